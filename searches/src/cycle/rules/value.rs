//! Players, and exact values.

use std::fmt;
use std::ops::Not;

use num_rational::Ratio;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Player {
    Max,
    Min,
}

impl Player {
    /// The one of two things that this player prefers; `a` if they are equal.
    pub fn best<T: PartialOrd>(self, a: T, b: T) -> T {
        if self.prefers(&b, &a) { b } else { a }
    }

    pub fn prefers<T: PartialOrd>(self, a: &T, b: &T) -> bool {
        if self == Self::Max { a > b } else { a < b }
    }

    /// An amount paid to Max, as this player's gain.
    pub fn gain(self, amount: i128) -> i128 {
        if self == Self::Max { amount } else { -amount }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Max { "max" } else { "min" }
    }
}

impl Not for Player {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Max { Self::Min } else { Self::Max }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Max { "Max" } else { "Min" })
    }
}

pub type Fraction = Ratio<i128>;

/// What Max is paid. A player who has no move loses without bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Payoff {
    MaxIsStuck,
    Finite(#[serde(deserialize_with = "read_fraction")] Fraction),
    MinIsStuck,
}

/// Refuses a fraction that comparing or negating could overflow with.
fn read_fraction<'de, D: Deserializer<'de>>(from: D) -> Result<Fraction, D::Error> {
    let fraction = Fraction::deserialize(from)?;
    let is_sound = *fraction.denom() > 0 && *fraction.numer() != i128::MIN;
    if is_sound { Ok(fraction) } else { Err(D::Error::custom("a fraction is out of range")) }
}

impl Payoff {
    pub fn stuck(player: Player) -> Self {
        if player == Player::Max { Self::MaxIsStuck } else { Self::MinIsStuck }
    }

    pub fn whole(amount: i128) -> Self {
        Self::Finite(amount.into())
    }

    /// Turns a payoff in a graph's whole weights into one in the user's.
    pub fn over(self, denominator: i128) -> Self {
        match self {
            Self::Finite(amount) if denominator != 1 => Self::Finite(amount / denominator),
            _ => self,
        }
    }

    pub fn sign(self) -> std::cmp::Ordering {
        self.cmp(&Self::whole(0))
    }
}

impl fmt::Display for Payoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MaxIsStuck => f.write_str("-inf"),
            Self::Finite(amount) => amount.fmt(f),
            Self::MinIsStuck => f.write_str("inf"),
        }
    }
}

impl From<Payoff> for nimgrid_shared::Value {
    fn from(payoff: Payoff) -> Self {
        match payoff {
            Payoff::Finite(amount) if amount.is_integer() => Self::Integer(*amount.numer()),
            _ => Self::Text(payoff.to_string()),
        }
    }
}
