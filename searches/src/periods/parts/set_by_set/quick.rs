//! The quick pass: many sets to a unit, each with a small budget.

use std::cmp::Reverse;
use std::ops::Range;

use nimgrid_shared::{SearchError, Unit};
use serde::{Deserialize, Serialize};

use super::SetBySet;
use super::findings::Findings;
use crate::kit::simd::VectorPath;
use crate::kit::stored::{encode, resume};
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::Batch;
use crate::periods::parts::{Settings, Space};
use crate::periods::rules::Sequence;

/// The most steps that a set gets here: some milliseconds.
const QUICK_STEPS: u64 = 1 << 23;
/// The sets that go through the vector lanes at a time.
const BATCH: u64 = 1 << 16;

/// A unit of the quick pass, and its checkpoint.
#[derive(Default, Serialize, Deserialize)]
struct Pass {
    /// The sets that have not been touched.
    ranks: Range<u64>,
    /// The sets that the lanes gave up on.
    stragglers: Vec<u64>,
    /// The longest periods that the lanes found, with their ranks. They have no preperiods yet.
    contenders: Vec<(Reverse<u64>, u64)>,
    findings: Findings,
}

/// The findings of these sets of `part`.
pub fn pass(part: &SetBySet, ranks: Range<u64>, unit: &mut dyn Unit) -> Result<Findings> {
    let sets = part.source.open(|input| unit.input(input))?;
    let size = ranks.end - ranks.start;
    let mut pass =
        resume(unit)?.unwrap_or_else(|| Pass { ranks: ranks.clone(), ..Pass::default() });
    if !pass.fits(ranks) {
        return Err(SearchError::damaged("a checkpoint does not fit its sets"));
    }
    while !pass.ranks.is_empty() || !pass.stragglers.is_empty() {
        if let Some(space) = part.source.narrow_space().filter(|_| pass.stragglers.is_empty()) {
            pass.play_batch(part, space)?;
        } else if let Some(rank) = pass.stragglers.pop().or_else(|| pass.ranks.next()) {
            let moves = sets.get(rank)?;
            let settings = part.settings.within(budget(part.settings.sequence, &moves));
            match settings.ask(moves)? {
                Some(cycle) => pass.findings.add_solved(rank, cycle),
                None if settings == part.settings => pass.findings.add_unresolved(rank, None),
                None => pass.findings.long.push(rank),
            }
        }
        if unit.checkpoint_due()? {
            pass.findings.tidy(part.leaders());
            let left = pass.ranks.end - pass.ranks.start + pass.stragglers.len() as u64;
            unit.checkpoint(encode(&pass)?, 1.0 - left as f64 / size as f64)?;
        }
    }
    for (Reverse(period), rank) in pass.contenders {
        pass.findings.leaders.push((rank, part.settings.confirm(sets.get(rank)?, period)?));
    }
    pass.findings.tidy(part.leaders());
    Ok(pass.findings)
}

/// The steps that a set gets here. The more moves it has, the more each step costs.
fn budget(sequence: Sequence, moves: &MoveSet) -> u64 {
    let cost = 1 + moves.moves().len() as u64 / 32;
    QUICK_STEPS / if sequence == Sequence::Nim { cost * cost } else { cost }
}

/// Whether the bound is so low that an unresolved set may as well start again, with no trail.
pub fn is_brief(settings: &Settings) -> bool {
    settings.max_steps <= QUICK_STEPS
}

/// The steps that a set gets in the vector lanes. Past these, it is sooner played by itself.
fn lane_steps(settings: &Settings) -> u32 {
    let worthwhile = if settings.sequence == Sequence::Nim { 1 << 15 } else { 1 << 17 };
    settings.max_steps.min(worthwhile) as u32
}

impl Pass {
    fn fits(&self, ranks: Range<u64>) -> bool {
        let mut named = self.stragglers.iter().chain(self.contenders.iter().map(|(_, rank)| rank));
        let mut counts =
            self.findings.histogram.values().copied().chain([self.findings.unresolved.into()]);
        self.ranks.end == ranks.end
            && (ranks.start..=ranks.end).contains(&self.ranks.start)
            && named.all(|rank| ranks.contains(rank))
            && counts.all(|sets| sets <= u128::from(ranks.end - ranks.start))
    }

    fn play_batch(&mut self, part: &SetBySet, space: Space) -> Result<()> {
        let ranks = self.ranks.start..self.ranks.end.min(self.ranks.start + BATCH);
        self.ranks.start = ranks.end;
        let batch = Batch {
            sets: &space.bits(ranks.clone()),
            max_move: space.max_move,
            sequence: part.settings.sequence,
            overshoot: part.settings.overshoot,
            initial: part.settings.initial.as_ref(),
            max_steps: lane_steps(&part.settings),
        };
        let periods = batch.periods(VectorPath::for_unit()?);

        // The contenders so far have lesser ranks, so they win ties.
        let (contenders, top) = (&mut self.contenders, part.leaders());
        let to_beat = contenders.get(top - 1).map_or(0, |&(Reverse(period), _)| period);
        let mut counts = vec![0_u32; periods.iter().max().map_or(0, |&most| most as usize + 1)];
        for (rank, period) in ranks.zip(periods) {
            counts[period as usize] += 1;
            match u64::from(period) {
                0 => self.stragglers.push(rank),
                period if period > to_beat => contenders.push((Reverse(period), rank)),
                _ => {}
            }
        }
        for (period, &sets) in (0..).zip(&counts).skip(1).filter(|&(_, &sets)| sets > 0) {
            *self.findings.histogram.entry(period).or_default() += u128::from(sets);
        }
        if contenders.len() >= top {
            contenders.select_nth_unstable(top - 1);
            contenders.truncate(top);
        }
        Ok(())
    }
}
