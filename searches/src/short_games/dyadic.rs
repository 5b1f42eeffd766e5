//! Exact fractions whose denominators are powers of two.

use std::fmt;
use std::ops::{Add, Neg, Sub};

use nimgrid_shared::Value;
use serde::{Deserialize, Serialize};

use super::TooLarge;

/// A whole number of ticks of 1/2^32. Nothing is rounded: what would need a finer tick fails.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "(i64, u32)", into = "(i64, u32)")]
pub struct Dyadic(i64);

impl Dyadic {
    pub const PLACES: u32 = 32;
    pub const ZERO: Self = Self(0);
    pub const TICK: Self = Self(1);
    /// The largest number in a game. Twenty of these can be added with no overflow.
    pub const LARGEST: Self = Self::whole(100_000_000);

    pub const fn whole(number: i32) -> Self {
        Self((number as i64) << Self::PLACES)
    }

    /// `numerator` / 2^`exponent`.
    pub fn new(numerator: i64, exponent: u32) -> Result<Self, TooLarge> {
        let spare = Self::PLACES.checked_sub(exponent).ok_or(TooLarge::Fraction)?;
        Self(numerator.checked_mul(1 << spare).ok_or(TooLarge::Number)?).within_limits()
    }

    pub fn within_limits(self) -> Result<Self, TooLarge> {
        (-Self::LARGEST..=Self::LARGEST).contains(&self).then_some(self).ok_or(TooLarge::Number)
    }

    /// Its numerator and exponent, in lowest terms.
    pub fn terms(self) -> (i64, u32) {
        let twos = self.0.trailing_zeros().min(Self::PLACES);
        (self.0 >> twos, Self::PLACES - twos)
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn half(self) -> Result<Self, TooLarge> {
        if self.0 % 2 == 0 { Ok(Self(self.0 / 2)) } else { Err(TooLarge::Fraction) }
    }

    /// That of the number as a game: -1/2^n for k/2^n in lowest terms.
    pub fn temperature(self) -> Self {
        Self(-1 << (Self::PLACES - self.terms().1))
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::whole(1).0 as f64
    }

    /// The simplest number between two ends, if there is any. An end is a number and whether that is
    /// allowed, or nothing if there is no limit on that side.
    pub fn simplest_between(
        low: Option<(Self, bool)>,
        high: Option<(Self, bool)>,
    ) -> Result<Option<Self>, TooLarge> {
        let least = low.map_or(-i64::MAX, |(end, is_allowed)| end.0 + i64::from(!is_allowed));
        let most = high.map_or(i64::MAX, |(end, is_allowed)| end.0 - i64::from(!is_allowed));
        let simplest_positive = |least: i64, most: i64| {
            let integer = (((least - 1) >> Self::PLACES) + 1) << Self::PLACES;
            if integer <= most { integer } else { most & (-1 << ((least - 1) ^ most).ilog2()) }
        };
        let ticks = match (least, most) {
            _ if least > most => {
                let has_room = low.zip(high).is_some_and(|(low, high)| low.0 < high.0);
                return if has_room { Err(TooLarge::Fraction) } else { Ok(None) };
            }
            (1.., _) => simplest_positive(least, most),
            (_, ..0) => -simplest_positive(-most, -least),
            _ => 0,
        };
        Self(ticks).within_limits().map(Some)
    }
}

impl Add for Dyadic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Dyadic {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Dyadic {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl TryFrom<(i64, u32)> for Dyadic {
    type Error = TooLarge;

    fn try_from((numerator, exponent): (i64, u32)) -> Result<Self, TooLarge> {
        Self::new(numerator, exponent)
    }
}

impl From<Dyadic> for (i64, u32) {
    fn from(number: Dyadic) -> Self {
        number.terms()
    }
}

impl From<Dyadic> for Value {
    fn from(number: Dyadic) -> Self {
        match number.terms() {
            (integer, 0) => integer.into(),
            _ => number.to_string().into(),
        }
    }
}

impl fmt::Display for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.terms() {
            (integer, 0) => f.pad(&integer.to_string()),
            (numerator, exponent) => f.pad(&format!("{numerator}/{}", 1_u64 << exponent)),
        }
    }
}

impl fmt::Debug for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
