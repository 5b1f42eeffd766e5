//! The kernel, compiled once for each set of vector instructions.

use nimgrid_shared::{SearchError, Unit};

use super::bits::Line;
use super::block::PList;
use super::kernel::{Compiled, Kernel};
use super::leaves::Leaf;
use crate::VectorPath;
use crate::chomp::pieces::{Piece, Pieces, Source};
use crate::vector::Instructions;

/// The indices of the P-positions of `piece`, in ascending order.
pub(super) fn solve(
    path: VectorPath,
    pieces: &Pieces,
    leaves: &[Leaf],
    piece: &Piece,
    block_bytes: u64,
    unit: &mut dyn Unit,
) -> Result<Vec<u32>, SearchError> {
    let mut kernel = Kernel::new(&pieces.ranks, leaves, piece);
    macro_rules! run {
        ($compiled:expr) => {{
            pieces.each_source(piece, block_bytes, unit, |source, block| {
                $compiled.inherit(&mut kernel, source, &PList::new(block, source.size)?)
            })?;
            Ok(kernel.finish($compiled))
        }};
    }
    match path.instructions() {
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512 => run!(Avx512),
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2 => run!(Avx2),
        Instructions::Portable => run!(Portable),
    }
}

/// Defines a [`Compiled`] kernel. Only [`solve`] makes a value of one, from a [`VectorPath`].
macro_rules! compiled {
    ($name:ident, $register:ty $(, $features:literal)?) => {
        #[derive(Clone, Copy)]
        struct $name;

        impl Compiled for $name {
            type Register = $register;

            #[inline(always)]
            fn inherit(
                self,
                kernel: &mut Kernel,
                source: &Source,
                list: &PList,
            ) -> Result<(), SearchError> {
                $(#[target_feature(enable = $features)])?
                unsafe fn inherit(k: &mut Kernel, s: &Source, l: &PList) -> Result<(), SearchError> {
                    k.inherit($name, s, l)
                }
                // SAFETY: `self` exists only if the processor has these instructions.
                unsafe { inherit(kernel, source, list) }
            }

            #[inline(always)]
            fn widen(self, kernel: &mut Kernel, width: u32) {
                $(#[target_feature(enable = $features)])?
                unsafe fn widen(kernel: &mut Kernel, width: u32) {
                    kernel.widen::<$register>(width);
                }
                // SAFETY: `self` exists only if the processor has these instructions.
                unsafe { widen(kernel, width) }
            }

            #[inline(always)]
            fn descend(self, kernel: &mut Kernel, rows: usize, width: u32, base: u32) {
                $(#[target_feature(enable = $features)])?
                unsafe fn descend(kernel: &mut Kernel, rows: usize, width: u32, base: u32) {
                    kernel.descend($name, rows, width, base);
                }
                // SAFETY: `self` exists only if the processor has these instructions.
                unsafe { descend(kernel, rows, width, base) }
            }
        }
    };
}

compiled!(Portable, Line);
#[cfg(target_arch = "x86_64")]
compiled!(Avx2, x86::YmmPair, "avx2,bmi1,bmi2,lzcnt,popcnt");
#[cfg(target_arch = "x86_64")]
compiled!(Avx512, x86::Zmm, "avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi1,bmi2,lzcnt,popcnt");

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::super::bits::{Register, WORDS};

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
            // SAFETY: the `Avx2` kernel runs only where there is AVX2.
            let full = unsafe {
                let ones = _mm256_set1_epi64x(-1);
                let low = _mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0[0], ones));
                let high = _mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0[1], ones));
                _mm256_movemask_pd(low) | _mm256_movemask_pd(high) << 4
            };
            let mut words = [0; WORDS];
            self.store(&mut words);
            let word = full.trailing_ones() as usize;
            word * 64 + words[word % WORDS].trailing_ones() as usize
        }
    }
}
