//! Choosing vector instructions at run time.

use std::fmt;
use std::marker::PhantomData;

use nimgrid_shared::SearchError;

use super::portable::Portable;
#[cfg(target_arch = "x86_64")]
use super::x86::avx2::{Avx2, MANTISSA_BITS, U32x8, U64x4};
#[cfg(target_arch = "x86_64")]
use super::x86::avx512::{self, Avx512, U32x16, U64x8};
use super::{Isa, Task};
use crate::kit::Result;

/// A set of vector instructions that this processor has. Holding one is the proof that a kernel
/// compiled for it may be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorPath(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    /// `avx512f,avx512bw,avx512cd,avx512dq,avx512vl` and all of `Avx2`: Skylake-X, Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// `avx2,bmi1,bmi2,lzcnt,popcnt`.
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Portable,
}

#[cfg(test)]
thread_local! {
    /// The path of the units that a test solves on its thread.
    pub static FORCED: std::cell::Cell<Option<VectorPath>> = const { std::cell::Cell::new(None) };
}

/// `NIMGRID_VECTOR` names a path that this processor does not have.
#[derive(Debug, thiserror::Error)]
#[error("NIMGRID_VECTOR is '{wanted}', but this processor has only {available}")]
pub struct VectorError {
    wanted: String,
    available: String,
}

impl VectorPath {
    /// Every path that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let mut paths = vec![Self(Instructions::Portable)];
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2", "bmi1", "bmi2", "lzcnt", "popcnt") {
                paths.push(Self(Instructions::Avx2));
                if has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
                    paths.push(Self(Instructions::Avx512));
                }
            }
        }
        paths.reverse();
        paths
    }

    /// The fastest path, unless `NIMGRID_VECTOR` is set to `avx512`, `avx2` or `portable`.
    pub fn chosen() -> Result<Self, VectorError> {
        let wanted = std::env::var("NIMGRID_VECTOR").unwrap_or_default().to_lowercase();
        let paths = Self::available();
        let found = paths.iter().find(|path| wanted.is_empty() || path.to_string() == wanted);
        found.copied().ok_or_else(|| {
            let names: Vec<String> = paths.iter().map(Self::to_string).collect();
            VectorError { wanted, available: names.join(", ") }
        })
    }

    /// The [chosen](Self::chosen) path, for a unit.
    pub(crate) fn for_unit() -> Result<Self> {
        #[cfg(test)]
        if let Some(path) = FORCED.get() {
            return Ok(path);
        }
        Self::chosen().map_err(SearchError::bad_input)
    }

    /// Runs `task` with this path's instructions, and lanes of 64 bits.
    #[inline(always)]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => enter(Avx512::<U64x8>(PhantomData), task),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => enter(Avx2::<U64x4<false>>(PhantomData), task),
            Instructions::Portable => enter(Portable::<u64>(PhantomData), task),
        }
    }

    /// Runs `task` on the fastest lanes that have its `bits` top bits, at most 128.
    pub(crate) fn run_on_lanes<T: Task>(self, bits: u32, task: T) -> T::Output {
        match (self.0, bits) {
            (_, 65..) => enter(Portable::<u128>(PhantomData), task),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx512, ..=32) => enter(Avx512::<U32x16>(PhantomData), task),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, ..=32) => enter(Avx2::<U32x8>(PhantomData), task),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, 33..MANTISSA_BITS) => {
                enter(Avx2::<U64x4<true>>(PhantomData), task)
            }
            _ => self.run(task),
        }
    }

    /// Runs plain loops, compiled for this path.
    #[inline(always)]
    pub(crate) fn compiled<T>(self, loops: impl FnOnce() -> T) -> T {
        self.run(Loops(loops))
    }

    /// As [`compiled`](Self::compiled), for loops that count bits. AVX-512 needs a further feature
    /// for that, and without it runs the code for AVX2.
    #[inline(always)]
    pub(crate) fn counting<T>(self, loops: impl FnOnce() -> T) -> T {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 if is_x86_feature_detected!("avx512vpopcntdq") => {
                // SAFETY: the path vouches for AVX-512, and the further feature was just detected.
                unsafe { avx512::counting(loops) }
            }
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 | Instructions::Avx2 => Avx2::<U32x8>(PhantomData).compiled(loops),
            Instructions::Portable => loops(),
        }
    }
}

#[inline(always)]
fn enter<T: Task>(isa: impl Isa, task: T) -> T::Output {
    isa.compiled(
        #[inline(always)]
        || task.run(isa),
    )
}

struct Loops<F>(F);

impl<T, F: FnOnce() -> T> Task for Loops<F> {
    type Output = T;

    #[inline(always)]
    fn run<I: Isa>(self, _: I) -> T {
        self.0()
    }
}

impl fmt::Display for VectorPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "avx2",
            Instructions::Portable => "portable",
        })
    }
}
