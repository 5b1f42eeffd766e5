//! AVX-512 vectors.

use std::arch::asm;
use std::arch::x86_64::*;

use crate::kit::simd::{Bits512, Isa, Lanes, Register};

isa! {
    Avx512 with "avx2,bmi1,bmi2,lzcnt,popcnt", "avx512f,avx512bw,avx512cd,avx512dq,avx512vl";
    Zmm([__m512i; 1]):
        BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512, BitXor bitxor _mm512_xor_si512
}

/// Calls `work` compiled for AVX-512 with its further instructions that count bits.
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vpopcntdq")]
pub fn counting<T>(work: impl FnOnce() -> T) -> T {
    work()
}

impl Register for Zmm {
    inline_always! {
        fn funnel(self, next: Self, shift: usize) -> Self {
            let low = U64x8(self.0[0]).shr(U64x8::splat(shift as u64));
            Self([low.or(U64x8(next.0[0]).shl(U64x8::splat(64 - shift as u64))).0])
        }
        fn open_words(self) -> u8 {
            intrinsics!(_mm512_cmpneq_epi64_mask(self.0[0], _mm512_set1_epi64(-1)))
        }
        fn first_clear(self) -> usize {
            let ([words], open) = (self.0, self.open_words());
            let packed = intrinsics!(_mm512_mask_compress_epi64(words, open, words));
            let word = intrinsics!(_mm_cvtsi128_si64(_mm512_castsi512_si128(packed)));
            (u32::from(open).trailing_zeros() * 64 + word.trailing_ones()) as usize
        }
    }
}

/// Hides where a vector came from. Shifts already give zero for a count of the whole width. But the
/// compiler tests for that case with further instructions, if it sees that the count is one of leading
/// zeros, or how the result is used.
#[inline]
#[target_feature(enable = "avx512f")]
fn opaque(mut vector: __m512i) -> __m512i {
    // SAFETY: the assembly is only a comment.
    unsafe {
        asm!("/* {0} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags))
    };
    vector
}

/// Defines a vector from the intrinsics for its width of lane.
macro_rules! vector {
    ($name:ident: [$word:ty; $lanes:literal], $mask:ty;
     $splat:ident $add:ident $shl:ident $shr:ident $lzcnt:ident $testn:ident $equal:ident
     $differ:ident $exceed:ident $blend:ident $compress:ident $expand:ident $permute:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name(__m512i);

        impl Lanes for $name {
            type Word = $word;
            type Mask = $mask;
            type Order = __m512i;

            const LANES: usize = $lanes;

            whole_vector!(_mm512_loadu_si512, _mm512_storeu_si512, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

            inline_always! {
                fn splat(word: $word) -> Self { Self(intrinsics!($splat(word.cast_signed()))) }
                fn add(self, other: Self) -> Self { Self(intrinsics!($add(self.0, other.0))) }
                fn shl(self, counts: Self) -> Self { Self(intrinsics!(opaque($shl(self.0, counts.0)))) }
                fn shr(self, counts: Self) -> Self { Self(intrinsics!(opaque($shr(self.0, counts.0)))) }
                fn leading_zeros(self) -> Self { Self(intrinsics!(opaque($lzcnt(self.0)))) }

                fn disjoint(self, other: Self) -> $mask { intrinsics!($testn(self.0, other.0)) }
                fn equals(self, other: Self) -> $mask { intrinsics!($equal(self.0, other.0)) }
                fn differs(self, other: Self, among: $mask) -> $mask {
                    intrinsics!($differ(among, self.0, other.0))
                }
                fn exceeds(self, other: Self, among: $mask) -> $mask {
                    intrinsics!($exceed(among, self.0, other.0))
                }
                fn replace_where(self, mask: $mask, other: Self) -> Self {
                    Self(intrinsics!($blend(self.0, mask, other.0)))
                }
                fn bits(mask: $mask) -> u32 { mask.into() }

                fn packing(bits: u32) -> __m512i {
                    let lanes = Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]).0;
                    intrinsics!($compress(lanes, bits as $mask, lanes))
                }
                fn spreading(bits: u32) -> __m512i {
                    let lanes = Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]).0;
                    intrinsics!($expand(lanes, bits as $mask, lanes))
                }
                fn rearrange(self, order: __m512i) -> Self { Self(intrinsics!($permute(order, self.0))) }
            }
        }
    };
}

vector! {
    U32x16: [u32; 16], __mmask16;
    _mm512_set1_epi32 _mm512_add_epi32 _mm512_sllv_epi32 _mm512_srlv_epi32 _mm512_lzcnt_epi32
    _mm512_testn_epi32_mask _mm512_cmpeq_epi32_mask _mm512_mask_cmpneq_epi32_mask
    _mm512_mask_cmpgt_epi32_mask _mm512_mask_mov_epi32 _mm512_mask_compress_epi32
    _mm512_mask_expand_epi32 _mm512_permutexvar_epi32
}

vector! {
    U64x8: [u64; 8], __mmask8;
    _mm512_set1_epi64 _mm512_add_epi64 _mm512_sllv_epi64 _mm512_srlv_epi64 _mm512_lzcnt_epi64
    _mm512_testn_epi64_mask _mm512_cmpeq_epi64_mask _mm512_mask_cmpneq_epi64_mask
    _mm512_mask_cmpgt_epi64_mask _mm512_mask_mov_epi64 _mm512_mask_compress_epi64
    _mm512_mask_expand_epi64 _mm512_permutexvar_epi64
}
