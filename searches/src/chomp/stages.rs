//! The order in which the pieces of a board are solved.

use std::cmp::Reverse;

use nimgrid_shared::{Plan, SearchError, Stage};
use serde::{Deserialize, Serialize};

use super::findings::Findings;
use super::pieces::Pieces;

impl Pieces {
    /// Which piece each unit solves.
    pub fn schedule(&self) -> Schedule {
        let mut stages = vec![Vec::new(); self.stages()];
        self.each_with_stage(|stage, key, size| {
            stages[stage].push((Reverse(size), key));
        });
        let keys = stages.into_iter().map(|mut pieces| {
            pieces.sort_unstable();
            pieces.into_iter().map(|(_, key)| key).collect()
        });
        Schedule(keys.collect())
    }

    /// The first stage.
    pub fn start(&self) -> Plan<Progress, Findings> {
        let mut units = vec![0; self.stages()];
        self.each_with_stage(|stage, _, _| units[stage] += 1);
        Progress { stage: 0, units, findings: Findings::default() }.plan()
    }
}

/// The keys of the pieces of each stage, largest piece first.
pub(super) struct Schedule(Vec<Vec<u64>>);

impl Schedule {
    /// The key of the piece that a unit solves.
    pub fn key(&self, progress: &Progress, unit: u64) -> Result<u64, SearchError> {
        let key = self.0.get(progress.stage).and_then(|keys| keys.get(unit as usize));
        key.copied().ok_or_else(|| SearchError::damaged("the board has no such piece"))
    }

    /// The keys of the stage before.
    pub fn previous(&self, progress: &Progress) -> &[u64] {
        progress.stage.checked_sub(1).and_then(|stage| self.0.get(stage)).map_or(&[], Vec::as_slice)
    }
}

/// How far a board has been solved.
#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    stage: usize,
    /// The number of units in each stage.
    units: Vec<u64>,
    findings: Findings,
}

impl Progress {
    /// A single stage of a single unit.
    pub fn one_unit() -> Plan<Self, Findings> {
        Self { stage: 0, units: vec![1], findings: Findings::default() }.plan()
    }

    /// What follows this stage.
    pub fn next(mut self, findings: Findings) -> Plan<Self, Findings> {
        self.findings.merge(findings);
        self.stage = self.stage.saturating_add(1);
        self.plan()
    }

    fn plan(self) -> Plan<Self, Findings> {
        let Some(&units) = self.units.get(self.stage) else { return Plan::Done(self.findings) };
        let sum = |units: &[u64]| units.iter().map(|&units| units as f64).sum::<f64>();
        let (done, all) = (sum(&self.units[..self.stage]), sum(&self.units));
        Plan::Stage(Stage { units, progress: done / all..(done + units as f64) / all, state: self })
    }
}
