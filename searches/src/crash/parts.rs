//! One start, with a unit for each first move. A worker's threads share one table.

use std::collections::BTreeSet;

use nimgrid_shared::{Estimate, Part, Plan, Unit};
use serde::{Deserialize, Serialize};

use super::kernel::{Host, LARGEST, MOST_COUNTERS, Search, Table};
use super::rules::{Move, Strip};
use crate::kit::planning::{in_memory, one_stage, require, task};
use crate::kit::wording::two_figures;
use crate::kit::{Cached, Result};

const MOST_POSITIONS: f64 = 1e10;
/// The bytes of the table for each position.
pub const BYTES: f64 = 10.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    pub towers: u64,
    pub height: u64,
    pub gap: u64,
}

/// Roughly how many positions a search solves, with two armies on so many squares. It is one in thirty of
/// the ways to place the counters for tall towers, and far fewer for low ones.
pub fn positions(counters: [u64; 2], squares: u64) -> Result<f64> {
    let all = counters[0].saturating_add(counters[1]);
    require(counters[0].max(counters[1]) <= MOST_COUNTERS, || {
        format!("an army has at most {MOST_COUNTERS} counters")
    })?;
    require(all.saturating_add(squares) <= LARGEST, || {
        format!("the squares and counters of a position are at most {LARGEST} together")
    })?;
    let placements: f64 = (1..=all).map(|i| (squares + i) as f64 / i as f64).product();
    Ok((placements / 30.0).ceil())
}

impl Start {
    pub fn strip(self) -> Strip {
        Strip::start(self.towers as usize, self.height as i32, self.gap as usize)
    }
}

/// The worker's memo keeps the costliest positions, so that a unit that is begun again goes on.
impl Host for &mut dyn Unit {
    fn pulse(&mut self, _: u64) -> Result<()> {
        self.checkpoint_due().map(drop)
    }

    fn recall(&mut self, key: u64) -> Option<bool> {
        Unit::recall(*self, &key.to_le_bytes()).map(|verdict| verdict == [1])
    }

    fn remember(&mut self, key: u64, is_won: bool) {
        Unit::remember(*self, &key.to_le_bytes(), &[is_won.into()]);
    }
}

impl Part for Start {
    const KIND: &'static str = "crash/start";
    const VERSION: u32 = 1;

    type State = ();
    /// The winning first moves.
    type Summary = BTreeSet<Move>;
    type Answer = BTreeSet<Move>;
    type Cache = Cached<Table>;

    fn estimate(&self) -> Result<Estimate> {
        let Self { towers, height, gap } = *self;
        require(towers.min(height) > 0, || "towers and their heights count from 1".into())?;
        let squares = towers.saturating_mul(2).saturating_add(gap);
        let positions = positions([towers.saturating_mul(height); 2], squares)?;
        require(positions <= MOST_POSITIONS, || {
            let about = two_figures(positions.log10());
            format!(
                "{towers} towers of {height} at gap {gap} need about {about} positions; \
                 the limit is {MOST_POSITIONS:e}"
            )
        })?;
        let estimate = in_memory(positions, 2e-7 * positions, BYTES * positions);
        Ok(Estimate { least_memory: estimate.memory / 4, ..estimate })
    }

    fn start(&self) -> Plan<(), BTreeSet<Move>> {
        one_stage(self.strip().moves().len())
    }

    fn next(&self, (): (), winning: BTreeSet<Move>) -> Plan<(), BTreeSet<Move>> {
        Plan::Done(winning)
    }

    fn solve(
        &self,
        (): &(),
        index: u64,
        cache: &Cached<Table>,
        mut unit: &mut dyn Unit,
    ) -> Result<BTreeSet<Move>> {
        let (step, after) = task(self.strip().moves(), index)?;
        let bytes = (BYTES * self.estimate()?.size as f64) as u64;
        let table = cache.get(unit, |unit| Ok(Table::new(bytes.min(unit.memory() / 4 * 3))))?;
        let wins = !Search::new(table, &mut unit).is_won(&after)?;
        Ok(wins.then_some(step).into_iter().collect())
    }

    fn merge(&self, winning: &mut BTreeSet<Move>, other: BTreeSet<Move>) {
        winning.extend(other);
    }
}
