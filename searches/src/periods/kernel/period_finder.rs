//! The period and preperiod of one set, in little more than one pass, and resumably.
//!
//! Any max S values in a row, a *window*, fix all later ones, so the first return of a window gives
//! the least period. The search leaves evenly spaced snapshots behind it, and drops every other one
//! as they pile up. The first snapshot on the cycle is the first to return. So the cycle begins after
//! the one before that, and two runs from there, a period apart, find where.

use nimgrid_shared::{SearchError, Unit};
use serde::{Deserialize, Serialize};

use super::one_set::{RecentValues, WORD};
use super::snapshots::{Return, Snapshots, differences};
use super::{OneSetKernel, TooDense};
use crate::kit::Result;
use crate::kit::stored::{decode, encode};
use crate::periods::rules::{Rules, Sequence};

/// The snapshots are thinned when this many strides have been played.
const STRIDES: u64 = 16;
/// The words played at a time, unless a window is longer or a stride shorter.
const CHUNK: u64 = 512;
/// The [cost](OneSetKernel::cost) between two chances to stop: a fraction of a millisecond.
const SLICE: u64 = 1 << 18;
/// Only the nim-values of huge sets have larger trails. They go without checkpoints.
const CHECKPOINT_BYTES: usize = 15 << 20;
/// No bound lets a search play this many words.
const MOST_WORDS: u64 = 1 << 55;

/// The least `period` and `preperiod` with f(n + period) = f(n) for all n from `preperiod` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Periodicity {
    pub period: u64,
    pub preperiod: u64,
}

impl Periodicity {
    /// The cycle, if its [`steps`](Self::steps) are at most `max_steps`.
    pub fn find(
        rules: &Rules,
        sequence: Sequence,
        max_steps: u64,
    ) -> Result<Option<Self>, TooDense> {
        let mut finder = PeriodFinder::new(rules, sequence, max_steps)?;
        while finder.advance() {}
        Ok(finder.phase.cycle(max_steps))
    }

    /// The heaps up to the end of the first period.
    pub fn steps(self) -> u64 {
        self.preperiod + self.period
    }

    /// The least heap that has the same value as `heap` by this cycle, as have the `reach` heaps
    /// below each.
    pub fn reduce(self, heap: u64, reach: u64) -> u64 {
        let start = self.preperiod + reach;
        if heap < start { heap } else { start + (heap - start) % self.period }
    }
}

/// How the search of a set ended. This depends only on the game and the bound.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Solved(Periodicity),
    /// The set takes more steps. Its *trail* lets a search with a higher bound go on from here.
    Unresolved(Vec<u8>),
}

/// [`Periodicity::find`] as the whole of a unit, with checkpoints and the memo, and from an
/// earlier trail if there is one.
pub fn follow(
    rules: &Rules,
    sequence: Sequence,
    max_steps: u64,
    trail: Option<&[u8]>,
    unit: &mut dyn Unit,
) -> Result<Ending> {
    let resumed = unit.resumed();
    let trail = resumed.as_deref().or(trail).map(decode).transpose();
    let mut finder = PeriodFinder::new(rules, sequence, max_steps)?;
    if let Some((phase, snapshots)) = trail? {
        finder.resume(phase, snapshots)?;
    }
    if finder.advance() {
        let mut key = encode(&(rules.moves.moves(), rules.overshoot, sequence))?;
        key.extend(rules.initial.iter().flat_map(|initial| initial.to_string().into_bytes()));
        let known = unit.recall(&key).and_then(|value| decode::<Periodicity>(&value).ok());
        if let Some(cycle) = known.filter(|cycle| cycle.steps() <= max_steps) {
            return Ok(Ending::Solved(cycle));
        }
        while finder.advance() {
            if unit.checkpoint_due()?
                && let trail = finder.trail()?
                && trail.len() <= CHECKPOINT_BYTES
            {
                unit.checkpoint(trail, finder.progress())?;
            }
        }
        if let Phase::Found(cycle) = finder.phase {
            unit.remember(&key, &encode(&cycle)?);
        }
    }
    match finder.phase.cycle(max_steps) {
        Some(cycle) => Ok(Ending::Solved(cycle)),
        None => finder.trail().map(Ending::Unresolved),
    }
}

/// The heaps that a trail has played with no return, and what preperiod + period then exceeds.
pub fn reach_of(trail: &[u8]) -> Option<(u64, u64)> {
    let (Phase::Period { recent, stride }, _) = postcard::take_from_bytes(trail).ok()? else {
        return None;
    };
    let proved = recent.end.saturating_sub(stride.saturating_add(recent.words() + 2));
    Some((recent.end.checked_mul(WORD)?, proved * WORD))
}

#[derive(Serialize, Deserialize)]
enum Phase {
    /// Looking for a return. Every multiple of `stride` words has a snapshot.
    Period {
        recent: RecentValues,
        stride: u64,
    },
    /// Comparing two runs, which agree from `cycle.preperiod` as far as they have gone.
    Preperiod {
        behind: RecentValues,
        ahead: RecentValues,
        cycle: Periodicity,
    },
    Found(Periodicity),
}

impl Phase {
    fn cycle(&self, max_steps: u64) -> Option<Periodicity> {
        match *self {
            Self::Found(cycle) if cycle.steps() <= max_steps => Some(cycle),
            _ => None,
        }
    }
}

/// A search under way.
struct PeriodFinder<'a> {
    kernel: OneSetKernel<'a>,
    max_steps: u64,
    phase: Phase,
    snapshots: Snapshots,
    /// The first stride: a power of two that is longer than a window, and than the fixed outcomes.
    first_stride: u64,
}

impl<'a> PeriodFinder<'a> {
    fn new(rules: &'a Rules, sequence: Sequence, max_steps: u64) -> Result<Self, TooDense> {
        let kernel = OneSetKernel::new(rules, sequence)?;
        let first_stride =
            (kernel.window().max(kernel.fixed_words()) + 1).next_power_of_two().max(8);
        let phase = Phase::Period { recent: kernel.blank(), stride: first_stride };
        let snapshots = Snapshots::new(kernel.window(), []);
        Ok(Self { kernel, max_steps, phase, snapshots, first_stride })
    }

    /// Goes on from a trail, if it can be one of this set.
    fn resume(&mut self, phase: Phase, snapshots: Vec<RecentValues>) -> Result<()> {
        let plays = |recent: &RecentValues| recent.end <= MOST_WORDS && self.kernel.fits(recent);
        let is_cycle = |cycle: &Periodicity| {
            cycle.period > 0 && cycle.period.max(cycle.preperiod) / WORD <= MOST_WORDS
        };
        let fits = match &phase {
            Phase::Period { recent, stride } => {
                let is_behind = |snapshot: &RecentValues| {
                    (self.first_stride..=recent.end).contains(&snapshot.end)
                };
                plays(recent)
                    && (self.first_stride..=MOST_WORDS).contains(stride)
                    && snapshots.iter().all(|snapshot| plays(snapshot) && is_behind(snapshot))
            }
            Phase::Preperiod { behind, ahead, cycle } => {
                snapshots.is_empty()
                    && plays(behind)
                    && plays(ahead)
                    && is_cycle(cycle)
                    && ahead.end <= behind.end + cycle.period / WORD + 1
            }
            Phase::Found(cycle) => snapshots.is_empty() && is_cycle(cycle),
        };
        if !fits {
            return Err(SearchError::damaged("a trail does not fit its set"));
        }
        (self.phase, self.snapshots) = (phase, Snapshots::new(self.kernel.window(), snapshots));
        Ok(())
    }

    fn trail(&self) -> Result<Vec<u8>> {
        let snapshots =
            if matches!(self.phase, Phase::Period { .. }) { self.snapshots.copies() } else { &[] };
        encode(&(&self.phase, snapshots))
    }

    fn progress(&self) -> f64 {
        let Phase::Period { recent, .. } = &self.phase else { return 1.0 };
        ((recent.end * WORD) as f64 / self.max_steps as f64).min(1.0)
    }

    /// Does a slice of the work, and says whether any may be left.
    fn advance(&mut self) -> bool {
        let mut spent = 0;
        while spent < SLICE {
            let Some(cost) = self.seek_period().or_else(|| self.seek_preperiod()) else {
                return false;
            };
            spent += cost;
        }
        true
    }

    /// Plays a chunk and returns its cost, unless this phase is over.
    fn seek_period(&mut self) -> Option<u64> {
        let Phase::Period { recent, stride } = &mut self.phase else { return None };
        // A cycle within the bound has a snapshot in its first stride, which has returned by now.
        if recent.end >= self.max_steps / WORD + *stride + self.kernel.window() + 4 {
            return None;
        }
        let words = CHUNK.max(self.first_stride).min(*stride);
        self.kernel.play(recent, words);
        let (cost, found) =
            (words * self.kernel.cost(recent), self.snapshots.first_return(recent, words));
        self.kernel.trim(recent);
        if let Some(found) = found {
            self.phase = self.rewind(found);
        } else if recent.end.is_multiple_of(*stride) {
            self.snapshots.push(recent.clone());
            if recent.end == STRIDES * *stride {
                *stride *= 2;
                // A few early snapshots stay, since a long period often has a short preperiod.
                let is_early = |end: u64| end.is_power_of_two() && end.ilog2() % 5 == 4;
                self.snapshots.retain(|end| end.is_multiple_of(*stride) || is_early(end));
            }
        }
        Some(cost)
    }

    /// Goes back to the last snapshot that is not on the cycle.
    fn rewind(&self, Return { period, snapshot }: Return) -> Phase {
        let snapshots = self.snapshots.copies();
        let behind = snapshots[..snapshot].last().cloned().unwrap_or_else(|| self.kernel.blank());
        let ahead =
            snapshots.iter().rfind(|snapshot| snapshot.end <= behind.end + period / WORD + 1);
        let ahead = ahead.cloned().unwrap_or_else(|| self.kernel.blank());
        let preperiod = behind.end.saturating_sub(self.kernel.window() + 1) * WORD;
        Phase::Preperiod { behind, ahead, cycle: Periodicity { period, preperiod } }
    }

    /// Plays a chunk and returns its cost, unless this phase is over.
    fn seek_preperiod(&mut self) -> Option<u64> {
        let Phase::Preperiod { behind, ahead, cycle } = &mut self.phase else { return None };
        let (window, chunk) = (self.kernel.window(), CHUNK.max(self.first_stride));
        let lag = behind.end + cycle.period / WORD + 1 - ahead.end;
        if lag > 0 {
            self.kernel.play(ahead, lag.min(chunk));
            return Some(lag.min(chunk) * self.kernel.cost(ahead));
        }
        let (first, words) = (behind.end.saturating_sub(window + 1), behind.end / 4);
        let words = words.clamp(self.first_stride, chunk);
        self.kernel.play(behind, words);
        self.kernel.play(ahead, words);
        let last_difference = (first..behind.end).rev().find_map(|word| {
            let bits = differences(behind, ahead, word * WORD, cycle.period);
            Some(word * WORD + u64::from(bits.checked_ilog2()?))
        });
        cycle.preperiod = last_difference.map_or(cycle.preperiod, |heap| heap + 1);
        let cost = 2 * words * self.kernel.cost(ahead);
        if cycle.preperiod + window * WORD <= behind.end * WORD {
            self.phase = Phase::Found(*cycle);
        }
        Some(cost)
    }
}
