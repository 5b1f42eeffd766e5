//! The period and preperiod of one set, in little more than one pass, and resumably.
//!
//! Any max S values in a row, a *window*, fix all later ones, so the first return of a window gives
//! the least period. The search leaves evenly spaced marks behind it, and drops every other one as
//! they pile up. The first mark on the cycle is the first to return. So the cycle begins after the
//! mark before that one, and two runs from there, a period apart, find where.

use nimgrid_shared::{SearchError, Unit};
use serde::{Deserialize, Serialize};

use super::ParameterError;
use super::marks::{Marks, Return, differences};
use super::rules::{Rules, Sequence};
use super::tape::{Player, Tape, WORD};
use crate::stored::{decode, encode};

/// The marks are thinned when this many strides have been played.
const STRIDES: u64 = 16;
/// The words played at a time, unless a window is longer or a stride shorter.
const CHUNK: u64 = 512;
/// The [cost](Player::cost) between two chances to stop: a fraction of a millisecond.
const SLICE: u64 = 1 << 18;
/// Only the nim-values of huge sets have larger trails. They go without checkpoints.
const CHECKPOINT_BYTES: usize = 15 << 20;
/// No bound lets a search play this many words.
const MOST_WORDS: u64 = 1 << 55;

/// The least `period` and `preperiod` with f(n + period) = f(n) for all n from `preperiod` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    pub period: u64,
    pub preperiod: u64,
}

impl Cycle {
    /// The cycle, if its [`steps`](Self::steps) are at most `max_steps`.
    pub fn find(
        rules: &Rules,
        sequence: Sequence,
        max_steps: u64,
    ) -> Result<Option<Self>, ParameterError> {
        let mut chase = Chase::new(rules, sequence, max_steps)?;
        while chase.advance() {}
        Ok(chase.phase.cycle(max_steps))
    }

    /// The heaps up to the end of the first period.
    pub fn steps(self) -> u64 {
        self.preperiod + self.period
    }

    /// The least heap that has the same value as `heap` by this cycle, as have the `reach` heaps
    /// below each.
    pub fn reduce(self, heap: u64, reach: u32) -> u64 {
        let start = self.preperiod + u64::from(reach);
        if heap < start { heap } else { start + (heap - start) % self.period }
    }
}

/// How the search of a set ended. This depends only on the game and the bound.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Solved(Cycle),
    /// The set takes more steps. Its *trail* lets a search with a higher bound go on from here.
    Unresolved(Vec<u8>),
}

/// [`Cycle::find`] as the whole of a unit, with checkpoints and the memo, and from an earlier trail
/// if there is one.
pub fn follow(
    rules: &Rules,
    sequence: Sequence,
    max_steps: u64,
    trail: Option<&[u8]>,
    unit: &mut dyn Unit,
) -> Result<Ending, SearchError> {
    let resumed = unit.resumed();
    let trail = resumed.as_deref().or(trail).map(decode).transpose();
    let mut chase = Chase::new(rules, sequence, max_steps)?;
    if let Some((phase, marks)) = trail? {
        chase.resume(phase, marks)?;
    }
    if chase.advance() {
        let key = encode(&(rules.moves.moves(), rules.overshoot, sequence))?;
        let known = unit.recall(&key).and_then(|value| decode::<Cycle>(&value).ok());
        if let Some(cycle) = known.filter(|cycle| cycle.steps() <= max_steps) {
            return Ok(Ending::Solved(cycle));
        }
        while chase.advance() {
            if unit.checkpoint_due()?
                && let trail = chase.trail()?
                && trail.len() <= CHECKPOINT_BYTES
            {
                unit.checkpoint(trail, chase.progress())?;
            }
        }
        if let Phase::Found(cycle) = chase.phase {
            unit.remember(&key, &encode(&cycle)?);
        }
    }
    match chase.phase.cycle(max_steps) {
        Some(cycle) => Ok(Ending::Solved(cycle)),
        None => chase.trail().map(Ending::Unresolved),
    }
}

#[derive(Serialize, Deserialize)]
enum Phase {
    /// Looking for a return. Every multiple of `stride` words has a mark.
    Period {
        tape: Tape,
        stride: u64,
    },
    /// Comparing two runs, which agree from `cycle.preperiod` as far as they have gone.
    Preperiod {
        behind: Tape,
        ahead: Tape,
        cycle: Cycle,
    },
    Found(Cycle),
}

impl Phase {
    fn cycle(&self, max_steps: u64) -> Option<Cycle> {
        match *self {
            Self::Found(cycle) if cycle.steps() <= max_steps => Some(cycle),
            _ => None,
        }
    }
}

/// A search under way.
struct Chase<'a> {
    player: Player<'a>,
    max_steps: u64,
    phase: Phase,
    marks: Marks,
    /// The first stride: a power of two that is longer than a window.
    first_stride: u64,
}

impl<'a> Chase<'a> {
    fn new(rules: &'a Rules, sequence: Sequence, max_steps: u64) -> Result<Self, ParameterError> {
        let player = Player::new(rules, sequence)?;
        let first_stride = (player.window() + 1).next_power_of_two().max(8);
        let phase = Phase::Period { tape: player.blank(), stride: first_stride };
        let marks = Marks::new(player.window(), []);
        Ok(Self { player, max_steps, phase, marks, first_stride })
    }

    /// Goes on from a trail, if it can be one of this set.
    fn resume(&mut self, phase: Phase, marks: Vec<Tape>) -> Result<(), SearchError> {
        let plays = |tape: &Tape| tape.end <= MOST_WORDS && self.player.fits(tape);
        let is_cycle = |cycle: &Cycle| {
            cycle.period > 0 && cycle.period.max(cycle.preperiod) / WORD <= MOST_WORDS
        };
        let fits = match &phase {
            Phase::Period { tape, stride } => {
                let is_behind = |mark: &Tape| (self.first_stride..=tape.end).contains(&mark.end);
                plays(tape)
                    && (self.first_stride..=MOST_WORDS).contains(stride)
                    && marks.iter().all(|mark| plays(mark) && is_behind(mark))
            }
            Phase::Preperiod { behind, ahead, cycle } => {
                marks.is_empty()
                    && plays(behind)
                    && plays(ahead)
                    && is_cycle(cycle)
                    && ahead.end <= behind.end + cycle.period / WORD + 1
            }
            Phase::Found(cycle) => marks.is_empty() && is_cycle(cycle),
        };
        if !fits {
            return Err(SearchError::damaged("a trail does not fit its set"));
        }
        (self.phase, self.marks) = (phase, Marks::new(self.player.window(), marks));
        Ok(())
    }

    fn trail(&self) -> Result<Vec<u8>, SearchError> {
        let marks =
            if matches!(self.phase, Phase::Period { .. }) { self.marks.tapes() } else { &[] };
        encode(&(&self.phase, marks))
    }

    fn progress(&self) -> f64 {
        let Phase::Period { tape, .. } = &self.phase else { return 1.0 };
        ((tape.end * WORD) as f64 / self.max_steps as f64).min(1.0)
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
        let Phase::Period { tape, stride } = &mut self.phase else { return None };
        // A cycle within the bound has a mark in its first stride, which has returned by now.
        if tape.end >= self.max_steps / WORD + *stride + self.player.window() + 4 {
            return None;
        }
        let words = CHUNK.max(self.first_stride).min(*stride);
        self.player.play(tape, words);
        let (cost, found) = (words * self.player.cost(tape), self.marks.first_return(tape, words));
        self.player.trim(tape);
        if let Some(found) = found {
            self.phase = self.rewind(found);
        } else if tape.end.is_multiple_of(*stride) {
            self.marks.push(tape.clone());
            if tape.end == STRIDES * *stride {
                *stride *= 2;
                // A few early marks stay, since a long period often has a short preperiod.
                let is_early = |end: u64| end.is_power_of_two() && end.ilog2() % 5 == 4;
                self.marks.retain(|end| end.is_multiple_of(*stride) || is_early(end));
            }
        }
        Some(cost)
    }

    /// Goes back to the last mark that is not on the cycle.
    fn rewind(&self, Return { period, mark }: Return) -> Phase {
        let marks = self.marks.tapes();
        let behind = marks[..mark].last().cloned().unwrap_or_else(|| self.player.blank());
        let ahead = marks.iter().rfind(|mark| mark.end <= behind.end + period / WORD + 1);
        let ahead = ahead.cloned().unwrap_or_else(|| self.player.blank());
        let preperiod = behind.end.saturating_sub(self.player.window() + 1) * WORD;
        Phase::Preperiod { behind, ahead, cycle: Cycle { period, preperiod } }
    }

    /// Plays a chunk and returns its cost, unless this phase is over.
    fn seek_preperiod(&mut self) -> Option<u64> {
        let Phase::Preperiod { behind, ahead, cycle } = &mut self.phase else { return None };
        let (window, chunk) = (self.player.window(), CHUNK.max(self.first_stride));
        let lag = behind.end + cycle.period / WORD + 1 - ahead.end;
        if lag > 0 {
            self.player.play(ahead, lag.min(chunk));
            return Some(lag.min(chunk) * self.player.cost(ahead));
        }
        let (first, words) = (behind.end.saturating_sub(window + 1), behind.end / 4);
        let words = words.clamp(self.first_stride, chunk);
        self.player.play(behind, words);
        self.player.play(ahead, words);
        let last_difference = (first..behind.end).rev().find_map(|word| {
            let bits = differences(behind, ahead, word * WORD, cycle.period);
            Some(word * WORD + u64::from(bits.checked_ilog2()?))
        });
        cycle.preperiod = last_difference.map_or(cycle.preperiod, |heap| heap + 1);
        let cost = 2 * words * self.player.cost(ahead);
        if cycle.preperiod + window * WORD <= behind.end * WORD {
            self.phase = Phase::Found(*cycle);
        }
        Some(cost)
    }
}
