//! AVX2 vectors.

use std::arch::x86_64::*;

use crate::kit::simd::{Bits512, Isa, Lanes, Register};

isa! {
    Avx2 with "avx2,bmi1,bmi2,lzcnt,popcnt";
    YmmPair([__m256i; 2]):
        BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256, BitXor bitxor _mm256_xor_si256
}

impl Register for YmmPair {
    inline_always! {
        fn funnel(self, next: Self, shift: usize) -> Self {
            let ([a, b], [c, d]) = (self.0, next.0);
            intrinsics! {
                let right = _mm256_set1_epi64x(shift as i64);
                let left = _mm256_set1_epi64x(64 - shift as i64);
                Self([_mm256_srlv_epi64(a, right), _mm256_srlv_epi64(b, right)])
                    | Self([_mm256_sllv_epi64(c, left), _mm256_sllv_epi64(d, left)])
            }
        }
        fn open_words(self) -> u8 {
            type V = U64x4<false>;
            let (low, high, full) = (U64x4(self.0[0]), U64x4(self.0[1]), V::splat(!0));
            !(V::bits(low.equals(full)) | V::bits(high.equals(full)) << 4) as u8
        }
    }
}

/// For each choice of lanes, the order of 32-bit parts that packs them or spreads over them.
const fn orders<const CHOICES: usize>(spread: bool) -> [[u32; 8]; CHOICES] {
    let parts_per_lane = 8 / CHOICES.ilog2() as usize;
    let mut table = [[0; 8]; CHOICES];
    let mut choice = 0;
    while choice < CHOICES {
        let (mut part, mut packed) = (0, 0);
        while part < 8 {
            let (to, from) = if spread { (part, packed) } else { (packed, part) };
            table[choice][to] = from as u32;
            packed += choice >> (part / parts_per_lane) & 1;
            part += 1;
        }
        choice += 1;
    }
    table
}

static PACKINGS_OF_8: [[u32; 8]; 256] = orders(false);
static PACKINGS_OF_4: [[u32; 8]; 16] = orders(false);
static SPREADINGS_OF_8: [[u32; 8]; 256] = orders(true);
static SPREADINGS_OF_4: [[u32; 8]; 16] = orders(true);

/// The items of `Lanes` that differ between widths of lane only in their intrinsics.
macro_rules! any_width {
    ($lanes:literal lanes, $packings:ident, $spreadings:ident;
     $splat:ident $add:ident $shl:ident $shr:ident $equal:ident $exceed:ident) => {
        type Mask = Self;
        type Order = U32x8;

        const LANES: usize = $lanes;

        whole_vector!(_mm256_loadu_si256, _mm256_storeu_si256, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

        inline_always! {
            fn splat(word: Self::Word) -> Self { Self(intrinsics!($splat(word.cast_signed()))) }
            fn add(self, other: Self) -> Self { Self(intrinsics!($add(self.0, other.0))) }
            fn shl(self, counts: Self) -> Self { Self(intrinsics!($shl(self.0, counts.0))) }
            fn shr(self, counts: Self) -> Self { Self(intrinsics!($shr(self.0, counts.0))) }

            fn disjoint(self, other: Self) -> Self { self.and(other).equals(Self::splat(0)) }
            fn equals(self, other: Self) -> Self { Self(intrinsics!($equal(self.0, other.0))) }
            fn differs(self, other: Self, among: Self) -> Self {
                Self(intrinsics!(_mm256_andnot_si256($equal(self.0, other.0), among.0)))
            }
            fn exceeds(self, other: Self, among: Self) -> Self {
                Self(intrinsics!($exceed(self.0, other.0))).and(among)
            }
            fn replace_where(self, mask: Self, other: Self) -> Self {
                Self(intrinsics!(_mm256_blendv_epi8(self.0, other.0, mask.0)))
            }
            fn as_vector(mask: Self) -> Option<Self> { Some(mask) }

            fn packing(bits: u32) -> U32x8 { U32x8::load(&$packings[bits as usize % (1 << $lanes)]) }
            fn spreading(bits: u32) -> U32x8 { U32x8::load(&$spreadings[bits as usize % (1 << $lanes)]) }
            fn rearrange(self, order: U32x8) -> Self {
                Self(intrinsics!(_mm256_permutevar8x32_epi32(self.0, order.0)))
            }
        }
    };
}

#[derive(Clone, Copy)]
pub struct U32x8(__m256i);

impl Lanes for U32x8 {
    type Word = u32;

    any_width! {
        8 lanes, PACKINGS_OF_8, SPREADINGS_OF_8;
        _mm256_set1_epi32 _mm256_add_epi32 _mm256_sllv_epi32 _mm256_srlv_epi32
        _mm256_cmpeq_epi32 _mm256_cmpgt_epi32
    }

    inline_always! {
        fn leading_zeros(self) -> Self {
            // Read it off the exponent of a float. Clearing the bit below the highest stops the
            // conversion from rounding up; a negative number saturates to 0, and zero is cut to 32.
            Self(intrinsics! {
                let sparse = _mm256_andnot_si256(_mm256_srli_epi32::<1>(self.0), self.0);
                let float = _mm256_castps_si256(_mm256_cvtepi32_ps(sparse));
                let exponent = _mm256_srli_epi32::<23>(float);
                let zeros = _mm256_subs_epu16(_mm256_set1_epi32(127 + 31), exponent);
                _mm256_min_epu32(zeros, _mm256_set1_epi32(32))
            })
        }
        fn bits(mask: Self) -> u32 {
            intrinsics!(_mm256_movemask_ps(_mm256_castsi256_ps(mask.0))) as u32
        }
    }
}

pub const MANTISSA_BITS: u32 = 52;
/// The `f64` that grows by exactly the number that is written into its mantissa.
const BASE: f64 = (1_u64 << MANTISSA_BITS) as f64;

/// If `IS_SHORT`, the task's bits and one more fit in a mantissa, where they are quicker to count.
#[derive(Clone, Copy)]
pub struct U64x4<const IS_SHORT: bool>(__m256i);

impl<const IS_SHORT: bool> U64x4<IS_SHORT> {
    inline_always! {
        /// [`BASE`] plus the number in the top bits.
        fn above_base(self) -> __m256d {
            intrinsics! {
                let top = _mm256_castsi256_pd(_mm256_srli_epi64::<12>(self.0));
                _mm256_or_pd(top, _mm256_set1_pd(BASE))
            }
        }
        /// The leading zeros of whole numbers as mantissas, read off their exponents.
        fn zeros_of(numbers: __m256d) -> Self {
            Self(intrinsics! {
                let exponent = _mm256_srli_epi64::<52>(_mm256_castpd_si256(numbers));
                _mm256_sub_epi64(_mm256_set1_epi64x(1023 + 51), exponent)
            })
        }
    }
}

impl<const IS_SHORT: bool> Lanes for U64x4<IS_SHORT> {
    type Word = u64;

    any_width! {
        4 lanes, PACKINGS_OF_4, SPREADINGS_OF_4;
        _mm256_set1_epi64x _mm256_add_epi64 _mm256_sllv_epi64 _mm256_srlv_epi64
        _mm256_cmpeq_epi64 _mm256_cmpgt_epi64
    }

    inline_always! {
        fn leading_ones(self) -> Self {
            if !IS_SHORT {
                return self.xor(Self::splat(u64::MAX)).leading_zeros();
            }
            let (number, full) = (self.above_base(), 2.0 * BASE - 1.0);
            Self::zeros_of(intrinsics!(_mm256_sub_pd(_mm256_set1_pd(full), number)))
        }
        fn leading_zeros(self) -> Self {
            if IS_SHORT {
                let number = self.above_base();
                return Self::zeros_of(intrinsics!(_mm256_sub_pd(number, _mm256_set1_pd(BASE))));
            }
            // The low half counts only where the high half is all zeros.
            let halves = U32x8(self.0).leading_zeros().0;
            Self(intrinsics! {
                let high = _mm256_srli_epi64::<32>(halves);
                let low_counts = _mm256_cmpeq_epi32(high, _mm256_set1_epi32(32));
                _mm256_add_epi64(high, _mm256_and_si256(halves, low_counts))
            })
        }
        fn bits(mask: Self) -> u32 {
            intrinsics!(_mm256_movemask_pd(_mm256_castsi256_pd(mask.0))) as u32
        }
    }
}
