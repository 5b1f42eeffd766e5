//! Compiling a closure once for each set of vector instructions. Only what is inlined into it gains
//! them, so it and the functions that it calls are `#[inline(always)]`.

use crate::vector::{Instructions, VectorPath};

/// Runs `kernel`, compiled for `path`.
#[inline(always)]
pub fn run<T>(path: VectorPath, kernel: impl FnOnce() -> T) -> T {
    match path.instructions() {
        // SAFETY: a `VectorPath` exists only for instructions that this processor has.
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512 => unsafe { avx512(kernel) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2 => unsafe { avx2(kernel) },
        Instructions::Portable => kernel(),
    }
}

/// As [`run`], for a kernel that counts bits. AVX-512 needs a further feature for that, and without
/// it runs the code for AVX2.
#[inline(always)]
pub fn run_counting<T>(path: VectorPath, kernel: impl FnOnce() -> T) -> T {
    match path.instructions() {
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512 if is_x86_feature_detected!("avx512vpopcntdq") => {
            // SAFETY: the path vouches for AVX-512, and the further feature was just detected.
            unsafe { avx512_counting(kernel) }
        }
        // SAFETY: the path vouches for its instructions, and both include AVX2.
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512 | Instructions::Avx2 => unsafe { avx2(kernel) },
        Instructions::Portable => kernel(),
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn avx2<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
fn avx512<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vpopcntdq")]
fn avx512_counting<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}
