//! Vectors of words: the few operations that the kernel needs, for each set of instructions.
//!
//! Each vector type is private to its module, which runs a [`Task`] on it from a function compiled
//! for its instructions. Everything below that function is `#[inline(always)]` and free of closures
//! that touch vectors, since code that is not inlined there is compiled without those instructions.

/// Marks each method `#[inline(always)]`.
macro_rules! inline_always {
    ($($method:item)*) => { $(#[inline(always)] $method)* };
}

/// Runs intrinsics in a method of a vector type that is private to its module.
#[cfg(target_arch = "x86_64")]
macro_rules! intrinsics {
    ($($code:tt)*) => {
        // SAFETY: only the module's `run` hands out the type, and it requires the instructions.
        unsafe { $($code)* }
    };
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
mod portable;

use crate::vector::{Instructions, VectorPath};

/// A computation that works on any kind of vector.
pub trait Task {
    type Output;

    /// Implementations are `#[inline(always)]`.
    fn run<V: Lanes>(self) -> Self::Output;
}

/// Runs `task` on the narrowest lanes of `path` that have its `bits` top bits, at most 128.
#[allow(unsafe_code)]
pub fn run<T: Task>(path: VectorPath, bits: u32, task: T) -> T::Output {
    match path.instructions() {
        _ if bits > 64 => task.run::<u128>(),
        // SAFETY: a `VectorPath` exists only for instructions that this processor has.
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512 => unsafe { avx512::run(bits, task) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2 => unsafe { avx2::run(bits, task) },
        Instructions::Portable => task.run::<u64>(),
    }
}

/// The unsigned integer in one lane.
pub trait Word: Copy + Default + Into<u128> {
    const BITS: u32;

    /// The low bits of `value`.
    fn truncate(value: u128) -> Self;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            const BITS: u32 = <$word>::BITS;

            #[inline(always)]
            fn truncate(value: u128) -> Self {
                value as Self
            }
        }
    )*};
}

words!(u32, u64, u128);

/// A vector of words. Operations act on each lane by itself, and arithmetic wraps.
pub trait Lanes: Copy {
    type Word: Word;
    /// A choice of lanes.
    type Mask: Copy;
    /// A rearrangement of lanes.
    type Order: Copy;

    const LANES: usize;
    /// The [`bits`](Lanes::bits) of all lanes.
    const ALL: u32 = (1 << Self::LANES) - 1;

    fn splat(word: Self::Word) -> Self;
    /// Reads the first `LANES` words.
    fn load(words: &[Self::Word]) -> Self;
    /// Overwrites the first `LANES` words.
    fn store(self, words: &mut [Self::Word]);

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    /// A shift by the whole width or more gives zero.
    fn shl(self, counts: Self) -> Self;
    /// A shift by the whole width or more gives zero.
    fn shr(self, counts: Self) -> Self;
    /// Zero gives the whole width or more. Both counts need all but the task's bits to be clear.
    fn leading_zeros(self) -> Self;
    #[inline(always)]
    fn leading_ones(self) -> Self {
        self.xor(splat(u128::MAX)).leading_zeros()
    }

    /// The lanes in which the two have no bit in common.
    fn disjoint(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    /// The lanes of `among` in which the two differ.
    fn differs(self, other: Self, among: Self::Mask) -> Self::Mask;
    /// The lanes of `among` where `self` is the greater. Both must have their top bits clear.
    fn exceeds(self, other: Self, among: Self::Mask) -> Self::Mask;
    /// `other` in the lanes of `mask`, and `self` elsewhere.
    fn replace_where(self, mask: Self::Mask, other: Self) -> Self;
    /// All ones in the lanes of `mask`, if that is how masks are kept. It is then quicker to mask an
    /// operand than to [replace](Lanes::replace_where) a result.
    #[inline(always)]
    fn as_vector(_mask: Self::Mask) -> Option<Self> {
        None
    }
    /// Bit i says whether `mask` has lane i.
    fn bits(mask: Self::Mask) -> u32;

    /// The rearrangement that brings the lanes named by `bits` to the front.
    fn packing(bits: u32) -> Self::Order;
    /// The rearrangement that spreads the front lanes over those named by `bits`.
    fn spreading(bits: u32) -> Self::Order;
    fn rearrange(self, order: Self::Order) -> Self;
}

/// The low bits of `value`, in every lane.
#[inline(always)]
pub fn splat<V: Lanes>(value: u128) -> V {
    V::splat(Word::truncate(value))
}
