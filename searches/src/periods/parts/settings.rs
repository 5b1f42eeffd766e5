//! How each set is played, and for how long.

use nimgrid_shared::{SearchError, Unit};
use serde::{Deserialize, Serialize};

use super::{ParameterError, Space};
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::{Ending, OneSetKernel, Periodicity, TooDense, period_finder};
use crate::periods::rules::{Initial, Rules, Sequence};

/// A sequence, and a bound: a set is solved exactly if preperiod + period ≤ `max_steps`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub sequence: Sequence,
    pub overshoot: bool,
    pub max_steps: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial: Option<Initial>,
}

impl Settings {
    /// Far more than any machine can play, and clear of overflow.
    pub const STEP_LIMIT: u64 = 10_u64.pow(18);

    pub fn check(&self) -> Result<(), ParameterError> {
        if self.initial.is_some() && (self.overshoot || self.sequence == Sequence::Nim) {
            return Err(ParameterError::OutcomesOnly);
        }
        Self::check_bound(self.max_steps)
    }

    pub fn check_bound(max_steps: u64) -> Result<(), ParameterError> {
        match max_steps {
            1..=Self::STEP_LIMIT => Ok(()),
            _ => Err(ParameterError::MaxSteps(max_steps)),
        }
    }

    pub fn rules(&self, moves: MoveSet) -> Rules {
        Rules { moves, overshoot: self.overshoot, initial: self.initial.clone() }
    }

    /// Whether the sequence is that of the usual outcomes, or those shifted. Their periods are the same.
    pub fn has_usual_periods(&self) -> bool {
        self.sequence == Sequence::Outcome && !matches!(self.initial, Some(Initial::Given(_)))
    }

    /// Whether they suit every set in `space`.
    pub fn check_space(&self, space: Space) -> Result<()> {
        if !(1..=MoveSet::MOVE_LIMIT).contains(&space.max_move) {
            return Err(ParameterError::MaxMove(space.max_move.into(), MoveSet::MOVE_LIMIT).into());
        }
        if space.sets() == Some(0) {
            return Err(ParameterError::NoSets.into());
        }
        Ok(OneSetKernel::check(self.sequence, *space.sizes().end(), space.max_move)?)
    }

    /// The same settings, with a bound no higher than `max_steps`.
    pub fn within(&self, max_steps: u64) -> Self {
        Self { max_steps: self.max_steps.min(max_steps), ..self.clone() }
    }

    /// See [`Periodicity::find`].
    pub fn ask(&self, moves: MoveSet) -> Result<Option<Periodicity>, TooDense> {
        Periodicity::find(&self.rules(moves), self.sequence, self.max_steps)
    }

    /// The cycle of a set that a kernel has found to have this period.
    pub fn confirm(&self, moves: MoveSet, period: u64) -> Result<Periodicity> {
        let cycle = self.ask(moves.clone())?.filter(|cycle| cycle.period == period);
        cycle.ok_or_else(|| SearchError::failed(Disagreement(moves)))
    }

    /// See [`period_finder::follow`].
    pub fn follow(
        &self,
        moves: MoveSet,
        trail: Option<&[u8]>,
        unit: &mut dyn Unit,
    ) -> Result<Ending> {
        period_finder::follow(&self.rules(moves), self.sequence, self.max_steps, trail, unit)
    }

    /// A guess at the CPU time of one set that is played by itself. Periods cannot be foreseen;
    /// this is fair for all but the long ones.
    pub fn seconds_per_set(&self, max_move: u32, size: u64) -> f64 {
        let heaps =
            (4.0 * f64::from(max_move) * (size as f64).min(8.0).powi(2)).min(self.max_steps as f64);
        let planes = if self.sequence == Sequence::Nim { 4.0 } else { 1.0 };
        6e-6 + planes * (1e-6 + heaps * (16.0 + size as f64) * 1.5e-11)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("two kernels disagree on the period of {0}; please report this")]
struct Disagreement(MoveSet);
