//! What the units of a tournament find, apart from their blocks.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::tournament::kernel::predictors::Scores;
use crate::tournament::kernel::{Pair, Place, Played, Roster};
use crate::tournament::rules::Class;

/// Each stage fills in its own fields, so all of them merge into the answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    pub weak: u64,
    pub fair: u64,
    pub impartial: u64,
    pub predictors: Scores,
    /// By the largest move of a pair.
    pub records: BTreeMap<u32, Record>,
    /// Of the pairs in `records`, by the same keys.
    pub preperiods: BTreeMap<u32, u64>,
    /// A sum of terms of either sign, which is the count once all are in.
    pub three_cycles: i128,
}

/// The pairs with one largest move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The longest period, and the smallest pair with it.
    pub longest: Option<(u64, Pair)>,
    pub unresolved: u64,
}

impl Findings {
    /// The classes and records of one tile.
    pub fn of_tile(roster: &Roster, place: Place, played: &Played) -> Self {
        let mut findings = Self::default();
        let max_move = |row| roster.sets[place.pair(row, 0).right].max_move();
        for &(cell, period) in &played.leaders {
            let longest = Some((period, place.pair(cell.row(), cell.column())));
            findings.add_record(max_move(cell.row()), Record { longest, unresolved: 0 });
        }
        for cell in played.tile.unresolved() {
            findings.add_record(max_move(cell.row()), Record { longest: None, unresolved: 1 });
        }
        let classes = [Class::Weak, Class::Fair, Class::Impartial];
        let [weak, fair, impartial] = classes.map(|class| played.tile.count(Some(class)));
        Self { weak, fair, impartial, ..findings }
    }

    pub fn merge(&mut self, other: Self) {
        self.weak = self.weak.saturating_add(other.weak);
        self.fair = self.fair.saturating_add(other.fair);
        self.impartial = self.impartial.saturating_add(other.impartial);
        self.predictors.iter_mut().zip(other.predictors).for_each(|(own, other)| own.merge(other));
        other.records.into_iter().for_each(|(max_move, record)| self.add_record(max_move, record));
        self.preperiods.extend(other.preperiods);
        self.three_cycles = self.three_cycles.saturating_add(other.three_cycles);
    }

    pub fn unresolved(&self) -> u64 {
        self.records.values().map(|record| record.unresolved).fold(0, u64::saturating_add)
    }

    /// The longest period of all, and the least largest move of a pair with it.
    pub fn longest_period(&self) -> Option<(u64, u32)> {
        let periods = self.records.iter().rev();
        let periods = periods.filter_map(|(&max_move, record)| Some((record.longest?.0, max_move)));
        periods.max_by_key(|&(period, _)| period)
    }

    fn add_record(&mut self, max_move: u32, other: Record) {
        let record = self.records.entry(max_move).or_default();
        let both = record.longest.into_iter().chain(other.longest);
        record.longest = both.max_by_key(|&(period, pair)| (period, Reverse(pair)));
        record.unresolved = record.unresolved.saturating_add(other.unresolved);
    }
}
