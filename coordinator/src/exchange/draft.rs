//! The records of an import, in memory, and the checks that they pass before a store takes them.
//!
//! A file may come from anywhere. So what the scheduler takes for granted in a store is checked here.

use std::collections::BTreeMap;

use nimgrid_packs::{Address, PackError};
use nimgrid_proto::v1::verify_job_response::Kind;
use nimgrid_shared::engine::{PackedBlock, catching, show_error};
use nimgrid_shared::{Id, SearchError, Stage};

use crate::records::{Origin, Output, PartRecord, SavedPart, Write};
use crate::scheduler::{CheckedPart, Scope, check_name};
use crate::store::{Batch, BlockReader, Entry, Records, Store, StoreError};
use crate::verify::findings::Findings;
use crate::verify::ledger;

/// Far above any real count, and clear of overflow in sums.
const HUGE: u64 = 1 << 62;

/// Entries as a store would have them. Their blocks are in that store's packs already.
pub struct Draft<'a> {
    store: &'a Store,
    entries: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl<'a> Draft<'a> {
    pub fn of<'w>(
        store: &'a Store,
        writes: impl IntoIterator<Item = &'w Write>,
    ) -> Result<Self, StoreError> {
        let mut draft = Self { store, entries: BTreeMap::new() };
        writes.into_iter().try_for_each(|write| draft.add(write))?;
        Ok(draft)
    }

    /// Makes the checks of `verify` that solve nothing.
    pub fn check(&self, inputs: &[Id], parts: Vec<CheckedPart>) -> Result<(), SearchError> {
        let refuse_faults = |news| match news {
            Kind::Fault(fault) => Err(unsound(fault.message)),
            _ => Ok(()),
        };
        let (parts, unfinished) = parts.into_iter().partition(|part| part.record.finished);
        let scope = Scope { job: String::new(), inputs: inputs.into(), parts, unfinished };
        catching("the check", || ledger::check(&scope, self, &mut Findings::new(&refuse_faults)))
    }

    /// A part that was written here, if the scheduler can carry on with it.
    pub fn resumable(&self, part: Id) -> Result<SavedPart, SearchError> {
        let saved = self.part(part).map_err(|error| unsound(show_error(&error)))?;
        let fits = |SavedPart { record, stage, checkpoints }: &SavedPart| {
            let Some(Stage { units, .. }) = *stage else { return record.done.is_empty() };
            let is_open = |unit: &u64| *unit < units && !record.done.contains(unit);
            record.done.gaps(&(0..units)).next().is_some()
                && record.done.iter().all(|done| done.end <= units)
                && checkpoints.iter().all(|(unit, _)| is_open(unit))
        };
        saved
            .filter(fits)
            .ok_or_else(|| unsound(format!("the units of part {part} do not fit its stage")))
    }
}

pub fn unsound(how: impl std::fmt::Display) -> SearchError {
    SearchError::bad_input(format!(
        "its records do not add up ({how}); verify the job where it came from"
    ))
}

/// Whether a record's numbers are possible, and its words are no commands to a terminal.
pub fn is_plausible(write: &Write) -> bool {
    let is_share = |share: &f64| (0.0..=1.0).contains(share);
    let is_text = |text: &str| !text.contains(char::is_control);
    let has_hands = |output: &Output| !output.shares.is_empty();
    match write {
        Write::Job(job) => {
            check_name(&job.name).is_ok() && is_text(&job.version) && job.submitted < HUGE / 32
        }
        Write::Part(_, PartRecord { stage, shares, cpu_micros, find, .. }) => {
            u128::from(*stage.max(shares)).max(*cpu_micros) < HUGE.into()
                && find.iter().all(|find| is_text(&find.text))
        }
        Write::Stage { stage: Stage { units, progress, .. }, .. } => {
            *units > 0 && progress.start.is_finite() && progress.end.is_finite()
        }
        Write::Checkpoint { record: Some(begun), .. } => {
            is_share(&begun.progress) && has_hands(&begun.output)
        }
        Write::Commit(_, commit) => !commit.units.is_empty() && has_hands(&commit.output),
        Write::Share(_, share) => {
            share.number < HUGE
                && share.cpu_micros < HUGE.into()
                && is_text(&share.worker)
                && is_text(&share.version)
        }
        Write::Origin(_, origin) | Write::JobOrigin(_, origin) => {
            let Origin { file, exporter, exported, .. } = origin;
            is_text(file) && is_text(exporter) && *exported < 1 << 37
        }
        _ => true,
    }
}

impl Batch for Draft<'_> {
    fn put(&mut self, key: Vec<u8>, value: &[u8]) {
        self.entries.insert(key, value.into());
    }

    /// An import only adds.
    fn delete(&mut self, _: Vec<u8>) {}

    fn delete_range(&mut self, _: Vec<u8>, _: Vec<u8>) {}
}

impl Records for Draft<'_> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.entries.get(key).cloned())
    }

    fn entries(&self, prefix: Vec<u8>) -> impl Iterator<Item = Entry> {
        let entries = self
            .entries
            .range(prefix.clone()..)
            .take_while(move |(key, _)| key.starts_with(&prefix));
        entries.map(|(key, value)| Ok((key[..].into(), value[..].into())))
    }
}

impl BlockReader for Draft<'_> {
    fn read_packs(&self, part: Id, addresses: &[Address]) -> Vec<Result<PackedBlock, PackError>> {
        self.store.read_packs(part, addresses)
    }
}
