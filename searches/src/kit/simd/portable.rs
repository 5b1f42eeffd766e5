//! Plain integers as vectors of one lane, for any processor.

use std::marker::PhantomData;

use super::{Bits512, Isa, Lanes};

#[derive(Clone, Copy)]
pub struct Portable<V>(pub PhantomData<V>);

impl<V: Lanes> Isa for Portable<V> {
    type Register = Bits512;
    type Lanes = V;

    #[inline(always)]
    fn compiled<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

macro_rules! one_lane {
    ($($word:ty),*) => {$(
        impl Lanes for $word {
            type Word = Self;
            type Mask = bool;
            type Order = ();

            const LANES: usize = 1;

            inline_always! {
                fn splat(word: Self) -> Self { word }
                fn load(words: &[Self]) -> Self { words[0] }
                fn store(self, words: &mut [Self]) { words[0] = self }

                fn and(self, other: Self) -> Self { self & other }
                fn or(self, other: Self) -> Self { self | other }
                fn xor(self, other: Self) -> Self { self ^ other }
                fn add(self, other: Self) -> Self { self.wrapping_add(other) }
                fn shl(self, counts: Self) -> Self { self.unbounded_shl(counts as u32) }
                fn shr(self, counts: Self) -> Self { self.unbounded_shr(counts as u32) }
                fn leading_zeros(self) -> Self { <$word>::leading_zeros(self).into() }

                fn disjoint(self, other: Self) -> bool { self & other == 0 }
                fn equals(self, other: Self) -> bool { self == other }
                fn differs(self, other: Self, among: bool) -> bool { among & (self != other) }
                fn exceeds(self, other: Self, among: bool) -> bool { among & (self > other) }
                fn replace_where(self, mask: bool, other: Self) -> Self {
                    std::hint::select_unpredictable(mask, other, self)
                }
                fn bits(mask: bool) -> u32 { mask.into() }

                fn packing(_bits: u32) {}
                fn spreading(_bits: u32) {}
                fn rearrange(self, _order: ()) -> Self { self }
            }
        }
    )*};
}

one_lane!(u64, u128);
