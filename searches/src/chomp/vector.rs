//! Compiling a kernel once for each set of vector instructions.

use super::register::{Mask, Register};
use crate::VectorPath;
use crate::vector::Instructions;

/// A set of instructions that this processor has.
pub(super) trait Isa: Copy {
    type Register: Register;

    /// Calls `work` compiled for these instructions, provided that it is `#[inline(always)]`.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;
}

/// Work that can be compiled for any [`Isa`].
pub(super) trait Vectorised {
    type Output;

    fn with(self, isa: impl Isa) -> Self::Output;
}

/// Does `work` with the instructions of `path`. Nothing else makes an [`Isa`].
pub(super) fn dispatch<W: Vectorised>(path: VectorPath, work: W) -> W::Output {
    match path.instructions() {
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512 => work.with(x86::Avx512),
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2 => work.with(x86::Avx2),
        Instructions::Portable => work.with(Portable),
    }
}

/// Hints that a word will be read soon.
#[inline(always)]
pub(super) fn prefetch(word: &u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect on the program.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(word).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = word;
}

#[derive(Clone, Copy)]
struct Portable;

impl Isa for Portable {
    type Register = Mask;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::Isa;
    use crate::chomp::register::{Register, WORDS};

    macro_rules! isa {
        ($name:ident, $register:ty, $features:literal) => {
            #[derive(Clone, Copy)]
            pub struct $name;

            impl Isa for $name {
                type Register = $register;

                #[inline(always)]
                fn run<T>(self, work: impl FnOnce() -> T) -> T {
                    #[target_feature(enable = $features)]
                    fn compiled<T>(work: impl FnOnce() -> T) -> T {
                        work()
                    }
                    // SAFETY: `dispatch` made `self` from a path that this processor has.
                    unsafe { compiled(work) }
                }
            }
        };
    }

    isa!(Avx512, Zmm, "avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi1,bmi2,lzcnt,popcnt");
    isa!(Avx2, YmmPair, "avx2,bmi1,bmi2,lzcnt,popcnt");

    /// Used only by the `Avx512` kernel.
    #[derive(Clone, Copy)]
    pub struct Zmm(__m512i);

    impl Register for Zmm {
        #[inline(always)]
        fn load(words: &[u64; WORDS]) -> Self {
            // SAFETY: both types are 64 bytes in which any bits are valid.
            Self(unsafe { transmute::<[u64; WORDS], __m512i>(*words) })
        }

        #[inline(always)]
        fn store(self, words: &mut [u64; WORDS]) {
            // SAFETY: both types are 64 bytes in which any bits are valid.
            *words = unsafe { transmute::<__m512i, [u64; WORDS]>(self.0) };
        }

        #[inline(always)]
        fn or(self, other: Self) -> Self {
            // SAFETY: the `Avx512` kernel runs only where there is AVX-512.
            Self(unsafe { _mm512_or_si512(self.0, other.0) })
        }

        #[inline(always)]
        fn funnel(self, next: Self, shift: usize) -> Self {
            // SAFETY: the `Avx512` kernel runs only where there is AVX-512.
            Self(unsafe {
                let low = _mm512_srlv_epi64(self.0, _mm512_set1_epi64(shift as i64));
                let high = _mm512_sllv_epi64(next.0, _mm512_set1_epi64(64 - shift as i64));
                _mm512_or_si512(low, high)
            })
        }

        #[inline(always)]
        fn first_clear(self) -> usize {
            // SAFETY: the `Avx512` kernel runs only where there is AVX-512.
            let (open, word) = unsafe {
                let open = _mm512_cmpneq_epi64_mask(self.0, _mm512_set1_epi64(-1));
                let packed = _mm512_mask_compress_epi64(self.0, open, self.0);
                (open, _mm_cvtsi128_si64(_mm512_castsi512_si128(packed)))
            };
            (u32::from(open).trailing_zeros() * 64 + word.trailing_ones()) as usize
        }

        #[inline(always)]
        fn splat(word: u64) -> Self {
            Self::load(&[word; WORDS])
        }

        #[inline(always)]
        fn open_words(self) -> u8 {
            // SAFETY: the `Avx512` kernel runs only where there is AVX-512.
            unsafe { _mm512_cmpneq_epi64_mask(self.0, _mm512_set1_epi64(-1)) }
        }
    }

    /// Used only by the `Avx2` kernel.
    #[derive(Clone, Copy)]
    pub struct YmmPair([__m256i; 2]);

    impl Register for YmmPair {
        #[inline(always)]
        fn load(words: &[u64; WORDS]) -> Self {
            // SAFETY: both types are 64 bytes in which any bits are valid.
            Self(unsafe { transmute::<[u64; WORDS], [__m256i; 2]>(*words) })
        }

        #[inline(always)]
        fn store(self, words: &mut [u64; WORDS]) {
            // SAFETY: both types are 64 bytes in which any bits are valid.
            *words = unsafe { transmute::<[__m256i; 2], [u64; WORDS]>(self.0) };
        }

        #[inline(always)]
        fn or(self, other: Self) -> Self {
            let ([a, b], [c, d]) = (self.0, other.0);
            // SAFETY: the `Avx2` kernel runs only where there is AVX2.
            Self(unsafe { [_mm256_or_si256(a, c), _mm256_or_si256(b, d)] })
        }

        #[inline(always)]
        fn funnel(self, next: Self, shift: usize) -> Self {
            let ([a, b], [c, d]) = (self.0, next.0);
            // SAFETY: the `Avx2` kernel runs only where there is AVX2.
            unsafe {
                let right = _mm256_set1_epi64x(shift as i64);
                let left = _mm256_set1_epi64x(64 - shift as i64);
                let low = Self([_mm256_srlv_epi64(a, right), _mm256_srlv_epi64(b, right)]);
                low.or(Self([_mm256_sllv_epi64(c, left), _mm256_sllv_epi64(d, left)]))
            }
        }

        #[inline(always)]
        fn first_clear(self) -> usize {
            let mut words = [0; WORDS];
            self.store(&mut words);
            let word = self.open_words().trailing_zeros() as usize;
            word * 64 + words[word % WORDS].trailing_ones() as usize
        }

        #[inline(always)]
        fn splat(word: u64) -> Self {
            Self::load(&[word; WORDS])
        }

        #[inline(always)]
        fn open_words(self) -> u8 {
            // SAFETY: the `Avx2` kernel runs only where there is AVX2.
            let full = unsafe {
                let ones = _mm256_set1_epi64x(-1);
                let low = _mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0[0], ones));
                let high = _mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0[1], ones));
                _mm256_movemask_pd(low) | _mm256_movemask_pd(high) << 4
            };
            !full as u8
        }
    }
}
