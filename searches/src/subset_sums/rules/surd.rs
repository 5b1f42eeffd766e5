//! Exact sums of square roots.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

/// A sum of whole multiples of square roots, by their radicands. Those have no square factor and no
/// coefficient is zero, so equal numbers have equal terms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Surd(BTreeMap<u64, BigInt>);

impl Surd {
    pub fn term(coefficient: BigInt, radicand: u64) -> Self {
        Self((!coefficient.is_zero()).then_some((radicand, coefficient)).into_iter().collect())
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&BigInt, u64)> {
        self.0.iter().map(|(&radicand, coefficient)| (coefficient, radicand))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// This, and `factor` times another.
    pub fn plus(&self, factor: impl Into<BigInt>, other: &Self) -> Self {
        let (mut sum, factor) = (self.0.clone(), factor.into());
        other.terms().for_each(|(coefficient, radicand)| {
            *sum.entry(radicand).or_default() += coefficient * &factor
        });
        sum.retain(|_, coefficient| !coefficient.is_zero());
        Self(sum)
    }

    pub fn times(&self, factor: impl Into<BigInt>) -> Self {
        Self::default().plus(factor, self)
    }

    /// The divisor divides each coefficient.
    pub fn over(&self, divisor: &BigInt) -> Self {
        Self(
            self.terms().map(|(coefficient, radicand)| (radicand, coefficient / divisor)).collect(),
        )
    }

    /// How it compares with zero.
    pub fn sign(&self) -> Ordering {
        approximations(std::slice::from_ref(self), 0).0[0].cmp(&BigInt::ZERO)
    }
}

/// Whole numbers near 2^n times some numbers, and that n. Their errors are below the largest over 2^`bits`.
pub fn approximations(numbers: &[Surd], bits: u64) -> (Vec<BigInt>, u64) {
    let error = numbers
        .iter()
        .map(|n| n.0.values().map(Signed::abs).sum::<BigInt>())
        .max()
        .unwrap_or_default();
    let mut places = bits + error.bits() + 32;
    loop {
        let mut roots = BTreeMap::new();
        let mut term = |(coefficient, radicand): (&BigInt, u64)| {
            coefficient
                * &*roots
                    .entry(radicand)
                    .or_insert_with(|| (BigInt::from(radicand) << (2 * places)).sqrt())
        };
        let near: Vec<BigInt> =
            numbers.iter().map(|number| number.terms().map(&mut term).sum()).collect();
        if error.is_zero() || near.iter().any(|near| near.bits() > bits + error.bits()) {
            return (near, places);
        }
        places *= 2;
    }
}

impl Ord for Surd {
    fn cmp(&self, other: &Self) -> Ordering {
        self.plus(-1, other).sign()
    }
}

impl PartialOrd for Surd {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
