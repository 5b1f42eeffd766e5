//! Taking in a job from another store. Of two equal parts, the one that is further on is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use nimgrid_shared::Id;
use nimgrid_shared::engine::{AnyPart, AnySearch};

use super::jobs::Job;
use super::part::{PartRun, count};
use super::{JobError, Scheduler};
use crate::records::{JobRecord, Origin, PartRecord, SavedPart, Wish, Write};

/// The job in a file.
pub struct Offer {
    /// In place of its own.
    pub name: Option<String>,
    pub job: JobRecord,
    pub origin: Origin,
    pub search: Arc<dyn AnySearch>,
    pub parts: Vec<OfferedPart>,
}

pub struct OfferedPart {
    pub record: PartRecord,
    /// Whether it lacks some of its blocks, and whether the store's own does.
    pub is_light: bool,
    pub is_ours_light: bool,
}

/// A part that has been checked, and whose packs are written.
pub struct ImportedPart {
    pub rules: Arc<dyn AnyPart>,
    pub saved: SavedPart,
    pub writes: Vec<Write>,
}

impl OfferedPart {
    fn is_better_than(&self, ours: &PartRecord) -> Result<bool, JobError> {
        let theirs = &self.record;
        let reach = |part: &PartRecord| (part.stage, count(&part.done), part.cpu_micros);
        Ok(match (theirs.finished, ours.finished) {
            (true, true)
                if (theirs.answer_digest, theirs.blocks_digest)
                    != (ours.answer_digest, ours.blocks_digest) =>
            {
                return Err(JobError::Conflict(format!(
                    "{} {}",
                    ours.spec.kind, ours.spec.parameters
                )));
            }
            (true, true) => self.is_ours_light && !self.is_light,
            // Blocks that were computed here are not given up for none.
            (true, false) => !self.is_light || ours.blocks_digest == 0,
            (false, true) => false,
            (false, false) => reach(theirs) > reach(ours),
        })
    }
}

impl Scheduler {
    /// The name that the job would get, and the parts that would be taken from its file.
    pub fn wanted_of(&self, offer: &Offer) -> Result<(String, BTreeSet<Id>), JobError> {
        let is_equal = |job: &&Job| {
            job.record.spec.id() == offer.job.spec.id() && job.record.parts == offer.job.parts
        };
        let namesake = self.jobs.get(&offer.job.name);
        let equal = namesake.into_iter().chain(self.jobs.values()).find(is_equal);
        let name =
            offer.name.as_ref().unwrap_or(equal.map_or(&offer.job.name, |job| &job.record.name));
        if let Some(other) = self.jobs.get(name).filter(|job| !is_equal(job)) {
            return Err(other.has_the_name());
        }
        self.check_readable(&offer.job.parts)?;
        let mut wanted = BTreeSet::new();
        for (id, part) in offer.job.parts.iter().zip(&offer.parts) {
            if self.parts.get(id).map_or(Ok(true), |ours| part.is_better_than(&ours.record))? {
                wanted.insert(*id);
            }
        }
        Ok((name.clone(), wanted))
    }

    /// Returns the job's name, and how many parts were taken. A new job that is unfinished is paused.
    pub fn on_import(
        &mut self,
        offer: &Offer,
        inputs: Vec<Write>,
        parts: BTreeMap<Id, ImportedPart>,
    ) -> Result<(String, usize), JobError> {
        let (name, wanted) = self.wanted_of(offer)?;
        if !wanted.iter().all(|id| parts.contains_key(id)) {
            return Err(JobError::ChangedMeanwhile);
        }
        self.revoke_leases(|lease| wanted.contains(&lease.part));
        self.effects.writes.extend(inputs);
        for (id, ImportedPart { rules, saved, writes }) in parts {
            if !wanted.contains(&id) {
                self.effects.writes.push(Write::Orphans(id));
                continue;
            }
            let replaced = self.parts.insert(id, PartRun::restore(rules, saved));
            self.effects
                .writes
                .extend(replaced.map(|_| Write::Release(id)).into_iter().chain(writes));
            self.changed_parts.insert(id);
        }
        if !self.jobs.contains_key(&name) {
            let is_done = offer.job.parts.iter().all(|id| self.parts[id].record.finished);
            let wish = if is_done { Wish::Run } else { Wish::Pause };
            let record = JobRecord { name: name.clone(), wish, priority: 0, ..offer.job.clone() };
            self.effects.writes.extend([
                Write::Job(record.clone()),
                Write::JobOrigin(name.clone(), offer.origin.clone()),
            ]);
            self.jobs.insert(name.clone(), Job::new(record, Some(offer.search.clone())));
        }
        self.reopen_parts();
        Ok((name, wanted.len()))
    }
}
