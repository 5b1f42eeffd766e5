//! The units that wait for a lease: handing them out, taking them back, and setting aside those that
//! keep failing.

use std::ops::Range;

use nimgrid_shared::{Bytes, Stage};

use super::part::{PartRun, count};

/// A unit gets a strike when its lease is lost, and two when it fails. With this many it is leased
/// alone, and so blamed alone.
const SUSPECT: u8 = 2;
/// With this many it is set aside, having crashed or failed three times on its own.
const GUILTY: u8 = 5;
/// With this many units set aside the fault is not theirs, and the part stops.
const MOST_SET_ASIDE: usize = 16;
const REASON_CHARS: usize = 500;

/// Why a lease ended badly.
pub enum Blame {
    /// Its worker did this, and any of its units may be the cause.
    Lost(&'static str),
    /// Its first unit gave this error.
    Failed(String),
}

impl Blame {
    pub fn reason(&self, worker: &str) -> String {
        printable(&match self {
            Self::Lost(how) => format!("{worker} {how}"),
            Self::Failed(message) => format!("on {worker}: {message}"),
        })
    }
}

/// What a worker has said, made safe to show.
pub fn printable(text: &str) -> String {
    text.chars().take(REASON_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl PartRun {
    pub fn free_units(&self) -> u64 {
        count(&self.free)
    }

    pub fn has_work(&self, with_suspects: bool) -> bool {
        (!self.free.is_empty() || with_suspects && !self.suspects.is_empty())
            && self.record.set_aside.len() < MOST_SET_ASIDE
    }

    /// Whether it can get no further until the units set aside are tried again.
    pub fn is_stuck(&self) -> bool {
        let aside = self.record.set_aside.len();
        let is_rest_done =
            |stage: &Stage<Bytes>| count(&self.record.done) + aside as u64 == stage.units;
        aside >= MOST_SET_ASIDE || self.stage.as_ref().is_some_and(is_rest_done)
    }

    pub fn take_suspect(&mut self) -> Option<Range<u64>> {
        let unit = self.suspects.first()?.start;
        self.suspects.remove(unit..unit + 1);
        Some(unit..unit + 1)
    }

    /// Takes up to `wanted` of the first free units.
    pub fn take(&mut self, wanted: u64) -> Option<Range<u64>> {
        Some(self.take_from(self.free.first()?.clone(), wanted))
    }

    /// Takes up to `wanted` from the start of some free units. One with a checkpoint goes alone.
    pub fn take_from(&mut self, Range { start, end }: Range<u64>, wanted: u64) -> Range<u64> {
        let end = end.min(start.saturating_add(wanted.max(1)));
        let end = match self.checkpoints.range(start..end).next() {
            Some((&begun, _)) => begun.max(start + 1),
            None => end,
        };
        self.free.remove(start..end);
        start..end
    }

    pub fn give_back(&mut self, units: Range<u64>) {
        if units.is_empty() {
            return;
        }
        self.free.insert(units.clone());
        for (struck, _) in self.strikes.overlapping(&units).filter(|(_, n)| **n >= SUSPECT) {
            let suspects = struck.start.max(units.start)..struck.end.min(units.end);
            self.free.remove(suspects.clone());
            self.suspects.insert(suspects);
        }
    }

    /// Gives strikes to units that were just given back, and says whether one was set aside.
    pub fn blame(&mut self, units: Range<u64>, blame: &Blame, reason: String) -> bool {
        let first = units.start..units.start + 1;
        let (units, weight) = match blame {
            _ if units.is_empty() => return false,
            Blame::Lost(_) => (units, 1),
            Blame::Failed(_) => (first.clone(), 2),
        };
        let clip = |range: &Range<u64>| range.start.max(units.start)..range.end.min(units.end);
        let earlier = self.strikes.overlapping(&units).map(|(range, n)| (clip(range), n + weight));
        let earlier: Vec<_> = earlier.collect();
        self.strikes.insert(units.clone(), weight);
        self.strikes.extend(earlier);
        self.give_back(units);
        let is_guilty = self.strikes.get(&first.start).is_some_and(|&strikes| strikes >= GUILTY);
        if is_guilty {
            self.suspects.remove(first.clone());
            self.record.set_aside.push((first.start, reason));
        }
        is_guilty
    }

    /// Frees the units set aside, and says whether there were any.
    pub fn retry(&mut self) -> bool {
        let aside = std::mem::take(&mut self.record.set_aside);
        for &(unit, _) in &aside {
            self.strikes.insert(unit..unit + 1, SUSPECT);
            self.give_back(unit..unit + 1);
        }
        !aside.is_empty()
    }
}
