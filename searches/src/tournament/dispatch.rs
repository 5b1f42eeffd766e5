//! Lines in real vector registers.
//!
//! Most kernels are safe Rust on arrays of words, which [`crate::compiled`] turns into vectors. A
//! loop that folds many lines into one would be cut the wrong way, across the lines, so it is a
//! [`Task`] on these.

use std::ops::{BitAnd, BitOr, BitXor};

use super::line::Line;
#[cfg(target_arch = "x86_64")]
use crate::compiled;
use crate::vector::{Instructions, VectorPath};

/// A [`Line`] in vector registers.
pub trait Vector:
    Copy
    + From<Line>
    + Into<Line>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
}

impl Vector for Line {}

/// A computation that works on any kind of vector.
pub trait Task {
    type Output;

    /// Implementations are `#[inline(always)]`.
    fn run<V: Vector>(self) -> Self::Output;
}

/// Runs `task` on the vectors of `path`.
pub fn run_task<T: Task>(path: VectorPath, task: T) -> T::Output {
    match path.instructions() {
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512 => compiled::run(
            path,
            #[inline(always)]
            || task.run::<x86::Avx512>(),
        ),
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2 => compiled::run(
            path,
            #[inline(always)]
            || task.run::<x86::Avx2>(),
        ),
        Instructions::Portable => task.run::<Line>(),
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;
    use std::ops::{BitAnd, BitOr, BitXor};

    use super::{Line, Vector};

    macro_rules! vector {
        ($name:ident, $registers:ty, $($trait:ident $method:ident $intrinsic:ident),*) => {
            #[derive(Clone, Copy)]
            pub struct $name($registers);

            impl Vector for $name {}

            impl From<Line> for $name {
                #[inline(always)]
                fn from(line: Line) -> Self {
                    // SAFETY: both are 64 bytes, of which any value is valid.
                    Self(unsafe { transmute::<Line, $registers>(line) })
                }
            }

            impl From<$name> for Line {
                #[inline(always)]
                fn from(vector: $name) -> Self {
                    // SAFETY: both are 64 bytes, of which any value is valid.
                    unsafe { transmute::<$registers, Line>(vector.0) }
                }
            }

            $(impl $trait for $name {
                type Output = Self;

                #[inline(always)]
                fn $method(mut self, other: Self) -> Self {
                    for index in 0..self.0.len() {
                        // SAFETY: only `run_task` hands out the type, and only on its path.
                        self.0[index] = unsafe { $intrinsic(self.0[index], other.0[index]) };
                    }
                    self
                }
            })*
        };
    }

    vector! {
        Avx512, [__m512i; 1],
        BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512, BitXor bitxor _mm512_xor_si512
    }
    vector! {
        Avx2, [__m256i; 2],
        BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256, BitXor bitxor _mm256_xor_si256
    }
}
