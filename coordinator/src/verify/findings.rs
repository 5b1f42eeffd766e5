//! Telling the caller what is wrong, and remembering it for a repair.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use nimgrid_proto::v1::{self, verify_job_response::Kind};
use nimgrid_shared::{Id, SearchError};

use super::Tell;
use crate::records::{CommitRecord, Output};
use crate::scheduler::CheckedPart;

/// Further faults of one check are counted, but not described unless they name another worker.
const FAULTS_TOLD: u64 = 20;
pub const NEWS_EVERY: Duration = Duration::from_millis(250);

/// One kind of check, under way.
pub struct Check {
    name: &'static str,
    pub checked: u64,
    failed: u64,
    pub skipped: u64,
}

impl Check {
    pub fn new(name: &'static str) -> Self {
        Self { name, checked: 0, failed: 0, skipped: 0 }
    }
}

/// What a fault puts in doubt.
pub enum Doubt<'a> {
    /// All that these workers did.
    Workers(Vec<String>),
    /// What some units published, through no fault of their worker.
    Output(&'a Output),
    /// The whole part.
    Part,
    /// The whole part, unless another fault shows where.
    Unlocated,
}

#[derive(Default)]
pub struct Doubts {
    pub shares: BTreeSet<u64>,
    pub is_whole: bool,
    pub is_unlocated: bool,
}

pub struct Findings<'a> {
    tell: Tell<'a>,
    told_at: Instant,
    pub recomputed: u64,
    pub workers: BTreeSet<String>,
    pub parts: BTreeMap<Id, Doubts>,
}

impl<'a> Findings<'a> {
    pub fn new(tell: Tell<'a>) -> Self {
        let (workers, parts) = Default::default();
        Self { tell, told_at: Instant::now(), recomputed: 0, workers, parts }
    }

    pub fn has_faults(&self) -> bool {
        !self.parts.is_empty()
    }

    pub fn is_doubted(&self, part: Id) -> bool {
        self.parts.contains_key(&part)
    }

    /// Sends news now and then, which is how a caller that has gone is noticed.
    pub fn keep_alive(&mut self) -> Result<(), SearchError> {
        if self.told_at.elapsed() < NEWS_EVERY {
            return Ok(());
        }
        self.told_at = Instant::now();
        (self.tell)(Kind::Recomputed(self.recomputed))
    }

    pub fn fault(
        &mut self,
        check: &mut Check,
        part: &CheckedPart,
        what: &str,
        doubt: Doubt,
    ) -> Result<(), SearchError> {
        let doubts = self.parts.entry(part.id).or_default();
        let mut workers = Vec::new();
        match doubt {
            Doubt::Workers(names) => workers = names,
            Doubt::Output(output) => doubts.shares.extend(output.shares.last()),
            Doubt::Part => doubts.is_whole = true,
            Doubt::Unlocated => doubts.is_unlocated = true,
        }
        let spec = &part.record.spec;
        self.report(check, format!("{} {}: {what}", spec.kind, spec.parameters), workers)
    }

    /// Reports a fault, whether or not a repair can mend it.
    pub fn report(
        &mut self,
        check: &mut Check,
        message: String,
        workers: Vec<String>,
    ) -> Result<(), SearchError> {
        check.failed += 1;
        let known = self.workers.len();
        self.workers.extend(workers.iter().cloned());
        if check.failed > FAULTS_TOLD && self.workers.len() == known {
            return Ok(());
        }
        (self.tell)(Kind::Fault(v1::Fault { message, workers }))
    }

    pub fn close(&mut self, check: Check, detail: String) -> Result<(), SearchError> {
        let Check { name, checked, failed, skipped } = check;
        (self.tell)(Kind::Check(v1::Check { name: name.into(), checked, failed, detail, skipped }))
    }
}

/// Where a commit lies, for people.
pub fn place(commit: &CommitRecord) -> String {
    let (stage, first, last) = (commit.stage, commit.units.start, commit.units.end - 1);
    match first == last {
        true => format!("unit {first} of stage {stage}"),
        false => format!("units {first}..{last} of stage {stage}"),
    }
}
