//! What the vectors of AVX2 and AVX-512 have in common.
//!
//! No type here can be named outside `simd`. A task meets one only as the [`Isa`](super::Isa) of a
//! [`VectorPath`](super::VectorPath), which exists only for instructions that this processor has.

/// Runs intrinsics in a method of a vector.
macro_rules! intrinsics {
    ($($code:tt)*) => {
        // SAFETY: a vector is used only on its own path; see the top of `x86/mod.rs`.
        unsafe { $($code)* }
    };
}

/// Defines an `Isa` for any of its lanes, and the bitwise operations of its `Register`.
macro_rules! isa {
    ($name:ident with $($features:literal),*;
     $register:ident($vectors:ty): $($trait:ident $method:ident $intrinsic:ident),*) => {
        #[derive(Clone, Copy)]
        pub struct $name<V>(pub std::marker::PhantomData<V>);

        impl<V: Lanes> Isa for $name<V> {
            type Register = $register;
            type Lanes = V;

            #[inline(always)]
            fn compiled<T>(self, work: impl FnOnce() -> T) -> T {
                $(#[target_feature(enable = $features)])*
                fn compiled<T>(work: impl FnOnce() -> T) -> T {
                    work()
                }
                intrinsics!(compiled(work))
            }
        }

        #[derive(Clone, Copy)]
        pub struct $register($vectors);

        impl From<Bits512> for $register {
            #[inline(always)]
            fn from(bits: Bits512) -> Self {
                // SAFETY: both are 64 bytes, of which any value is valid.
                Self(unsafe { std::mem::transmute::<Bits512, $vectors>(bits) })
            }
        }

        impl From<$register> for Bits512 {
            #[inline(always)]
            fn from(register: $register) -> Self {
                // SAFETY: both are 64 bytes, of which any value is valid.
                unsafe { std::mem::transmute::<$vectors, Self>(register.0) }
            }
        }

        $(impl std::ops::$trait for $register {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for index in 0..self.0.len() {
                    self.0[index] = intrinsics!($intrinsic(self.0[index], other.0[index]));
                }
                self
            }
        })*
    };
}

/// The methods of `Lanes` that do not depend on the width of a lane.
macro_rules! whole_vector {
    ($load:ident, $store:ident, $and:ident, $or:ident, $xor:ident) => {
        inline_always! {
            fn load(words: &[Self::Word]) -> Self {
                // SAFETY: the slice is one vector long, and the vector is on its own path.
                Self(unsafe { $load(words[..Self::LANES].as_ptr().cast()) })
            }
            fn store(self, words: &mut [Self::Word]) {
                // SAFETY: as above.
                unsafe { $store(words[..Self::LANES].as_mut_ptr().cast(), self.0) }
            }
            fn and(self, other: Self) -> Self { Self(intrinsics!($and(self.0, other.0))) }
            fn or(self, other: Self) -> Self { Self(intrinsics!($or(self.0, other.0))) }
            fn xor(self, other: Self) -> Self { Self(intrinsics!($xor(self.0, other.0))) }
        }
    };
}

pub mod avx2;
pub mod avx512;
