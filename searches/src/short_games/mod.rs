//! Short partizan games: their canonical forms, sums, order and thermographs.
//!
//! This knows no ruleset. `rules.rs` has the plain definitions, which all the rest is tested against.

pub mod bounds;
pub mod catalogue;
mod dyadic;
mod forms;
mod games;
mod notation;
mod order;
pub mod report;
#[cfg(test)]
pub mod rules;
pub mod solve;
#[cfg(test)]
mod tests;
mod thermograph;

pub use self::dyadic::Dyadic;
pub use self::forms::Game;
pub use self::games::{Games, Options};
pub use self::thermograph::Thermograph;

/// Left likes large values, and Right small ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    Left,
    Right,
}

impl Player {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn opponent(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// What a number is worth to this player.
    fn worth(self, number: Dyadic) -> Dyadic {
        if self == Self::Left { number } else { -number }
    }
}

/// Who wins: Left, Right, the next to move, or the previous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Outcome {
    L,
    R,
    N,
    P,
}

/// A limit that some game is beyond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    #[error("the game is too large: it needs a number or a difference beyond {}", Dyadic::LARGEST)]
    Number,
    #[error("the game is too large: it needs a fraction finer than 1/2^{}", Dyadic::PLACES)]
    Fraction,
    #[error(
        "the game is too large: it needs a canonical form that is over {} moves deep",
        forms::DEEPEST
    )]
    Depth,
    #[error("the game is too large: it needs over {0} canonical forms")]
    Forms(usize),
    #[error("the game is too large: it needs over {0} positions")]
    Positions(usize),
    #[error("the game is too large: it needs over {0} comparisons")]
    Comparisons(u64),
}

crate::kit::bad_input!(TooLarge);
