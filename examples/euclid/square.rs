//! The part that counts the P-positions among all pairs of heaps up to a bound.

use nimgrid_shared::{Estimate, Part, Plan, Replay, Results, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

use crate::rules;

/// The positions (a, b) with a and b in `1..=side`. Unit i takes those with a = i + 1.
#[derive(Serialize, Deserialize)]
pub struct Square {
    pub side: u64,
}

impl Square {
    /// Past this, a unit would need checkpoints.
    const LONGEST_SIDE: u64 = 10_000_000;
    /// The plain rules are too slow past this.
    const LONGEST_REPLAY: u64 = 1000;
}

impl Part for Square {
    const KIND: &'static str = "euclid/square";
    const VERSION: u32 = 1;

    type State = ();
    type Summary = u64;
    type Answer = u64;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate, SearchError> {
        if !(1..=Self::LONGEST_SIDE).contains(&self.side) {
            let (side, longest) = (self.side, Self::LONGEST_SIDE);
            return Err(SearchError::bad_input(format!(
                "--up-to: {side} is out of range; give a number from 1 to {longest}"
            )));
        }
        let size = u128::from(self.side).pow(2);
        Ok(Estimate { size, seconds: size as f64 * 3e-9, ..Estimate::default() })
    }

    fn start(&self) -> Plan<(), u64> {
        Plan::Stage(Stage { units: self.side, state: (), progress: 0.0..1.0 })
    }

    fn solve(&self, (): &(), index: u64, (): &(), _: &mut dyn Unit) -> Result<u64, SearchError> {
        Ok((1..=self.side).map(|b| u64::from(is_p_position(index + 1, b))).sum())
    }

    fn merge(&self, count: &mut u64, other: u64) {
        *count += other;
    }

    fn next(&self, (): (), count: u64) -> Plan<(), u64> {
        Plan::Done(count)
    }

    fn replay(&self, count: &u64, _: &dyn Results, replay: &mut Replay) -> Result<(), SearchError> {
        if self.side > Self::LONGEST_REPLAY {
            replay.skip("counts", 1);
            return Ok(());
        }
        let plain = rules::p_positions(self.side).len() as u64;
        replay.check("counts", plain == *count, || format!("the rules count {plain}, not {count}"));
        Ok(())
    }
}

/// The kernel. A player with a choice wins: the longest move leaves some position, the next longest
/// leaves one whose only move leads there, and so one of the two is P. Until then, play is forced.
pub fn is_p_position(a: u64, b: u64) -> bool {
    let (mut less, mut more, mut is_first_to_move) = (a.min(b), a.max(b), true);
    while less < more && more <= 2 * less {
        (less, more, is_first_to_move) = (more - less, less, !is_first_to_move);
    }
    is_first_to_move == (less == more)
}
