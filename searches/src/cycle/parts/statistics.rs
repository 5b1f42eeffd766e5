//! What a family's instances have in common.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cycle::rules::Payoff;

/// The spread lists this many values, the least.
const VALUES: usize = 100_000;
const EXAMPLES: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// For each value at the start: how many instances have it, and the first of them.
    pub spread: BTreeMap<Payoff, (u64, u64)>,
    /// How many instances' first-cycle and mean-payoff values differ in sign, and the smallest.
    pub disagreeing: u64,
    pub examples: Vec<Disagreement>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Disagreement {
    pub vertices: u32,
    pub edges: u32,
    pub instance: u64,
    pub first_cycle: Payoff,
    pub mean_payoff: Payoff,
}

impl Statistics {
    pub fn count(&mut self, value: Payoff, instances: u64, first: u64) {
        let entry = self.spread.entry(value).or_insert((0, first));
        *entry = (entry.0.saturating_add(instances), entry.1.min(first));
        if self.spread.len() > VALUES {
            self.spread.pop_last();
        }
    }

    pub fn disagree(&mut self, instances: u64, examples: impl IntoIterator<Item = Disagreement>) {
        self.disagreeing = self.disagreeing.saturating_add(instances);
        self.examples.extend(examples);
        self.examples.sort_unstable();
        self.examples.truncate(EXAMPLES);
    }

    pub fn merge(&mut self, other: Self) {
        for (value, (instances, first)) in other.spread {
            self.count(value, instances, first);
        }
        self.disagree(other.disagreeing, other.examples);
    }
}
