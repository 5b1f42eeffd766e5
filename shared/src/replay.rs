//! What checking an answer against the plain rules has found.

use std::collections::BTreeMap;

use crate::{Part, PartSpec, SearchError};

/// The outcome of [`Part::replay`](crate::Part::replay).
#[derive(Clone, Debug, Default)]
pub struct Replay {
    counts: BTreeMap<&'static str, Counts>,
    faults: Vec<String>,
    deferred: Vec<Deferred>,
}

/// A result that is too long to replay in one place.
#[derive(Clone, Debug)]
pub struct Deferred {
    /// What it counts as.
    pub kind: &'static str,
    /// Its answer says whether the plain rules agree.
    pub part: PartSpec,
    /// What is wrong if they do not.
    pub fault: String,
}

/// How many results of one kind were replayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Those that the plain rules were asked about.
    pub checked: u64,
    /// Those of them that the rules contradict.
    pub wrong: u64,
    /// Those beyond the reach of the plain rules.
    pub skipped: u64,
}

impl Replay {
    /// Only this many faults are described.
    const FAULTS: usize = 10;

    /// Counts one result. `kind` is a plural such as `record periods`, and `fault` says what is
    /// wrong, if the rules do not agree.
    pub fn check(&mut self, kind: &'static str, agrees: bool, fault: impl FnOnce() -> String) {
        let counts = self.counts.entry(kind).or_default();
        counts.checked += 1;
        counts.wrong += u64::from(!agrees);
        if !agrees && self.faults.len() < Self::FAULTS {
            self.faults.push(fault());
        }
    }

    /// Counts results that the plain rules would take too long over.
    pub fn skip(&mut self, kind: &'static str, count: u64) {
        if count > 0 {
            self.counts.entry(kind).or_default().skipped += count;
        }
    }

    /// Leaves a result to the workers, which solve `part` and store nothing of it. That part must be
    /// registered, and may use no blocks.
    #[doc(hidden)]
    pub fn defer(
        &mut self,
        kind: &'static str,
        part: &impl Part<Answer = bool>,
        fault: String,
    ) -> Result<(), SearchError> {
        self.deferred.push(Deferred { kind, part: PartSpec::of(part)?, fault });
        Ok(())
    }

    #[doc(hidden)]
    pub fn deferred(&self) -> &[Deferred] {
        &self.deferred
    }

    /// Each kind of result, with its counts.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, Counts)> {
        self.counts.iter().map(|(kind, counts)| (*kind, *counts))
    }

    /// What is wrong with the first few wrong results.
    pub fn faults(&self) -> &[String] {
        &self.faults
    }
}
