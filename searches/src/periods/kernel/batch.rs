//! The periods of unrelated sets with one largest move, up to 64.

use super::lanes::{self, Lanes, Task};
use super::{jumps, sliced};
use crate::VectorPath;
use crate::periods::rules::Sequence;

/// Some sets, and what to find of them.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// Bit s - 1 stands for the move s.
    pub sets: &'a [u64],
    pub max_move: u32,
    pub sequence: Sequence,
    pub overshoot: bool,
    /// From 1 to 2^24. A period is found only if preperiod + period is at most this, though it may
    /// be missed even then.
    pub max_steps: u32,
}

impl Batch<'_> {
    pub const MOVE_LIMIT: u32 = 64;

    /// The period of each set, or 0 where it was not found.
    pub fn periods(self, path: VectorPath) -> Vec<u32> {
        lanes::run(path, self.max_move, self)
    }
}

impl Task for Batch<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn run<V: Lanes>(self) -> Vec<u32> {
        match self.sequence {
            // Overshooting only shifts the outcomes.
            Sequence::Outcome => jumps::periods::<V>(self),
            Sequence::Nim => sliced::periods::<V>(self),
        }
    }
}
