//! The periods of unrelated sets with one largest move, up to 64.

mod jumps;
mod sliced;

use crate::kit::simd::{Isa, Task, VectorPath};
use crate::periods::rules::{Initial, Sequence};

/// Some sets, and what to find of them.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// Bit s - 1 stands for the move s.
    pub sets: &'a [u64],
    pub max_move: u32,
    pub sequence: Sequence,
    pub overshoot: bool,
    pub initial: Option<&'a Initial>,
    /// From 1 to 2^24. A period is found only if preperiod + period is at most this, though it may
    /// be missed even then.
    pub max_steps: u32,
}

impl Batch<'_> {
    pub const MOVE_LIMIT: u32 = 64;

    /// The period of each set, or 0 where it was not found.
    pub fn periods(self, path: VectorPath) -> Vec<u32> {
        path.run_on_lanes(self.max_move, self)
    }
}

impl Task for Batch<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn run<I: Isa>(self, _: I) -> Vec<u32> {
        match self.sequence {
            // Overshooting and misère play only shift the outcomes.
            Sequence::Outcome => jumps::periods::<I::Lanes>(self),
            Sequence::Nim => sliced::periods::<I::Lanes>(self),
        }
    }
}
