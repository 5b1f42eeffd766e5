//! Having workers solve finished units again, for `verify`. Nothing here is stored.

use std::ops::Range;

use nimgrid_proto::v1::report::Outcome;
use nimgrid_shared::{Bytes, Id, PartSpec};

use super::backlog::Blame;
use super::leases::{Lease, Purpose};
use super::workers::Worker;
use super::{Epoch, Now, Scheduler, WorkerId};

/// How often an audit may fail, or lose its worker.
const TRIES: u8 = 3;

/// Units to solve again.
#[derive(Clone, Debug)]
pub struct Audit {
    /// Random, and shared by the audits of one verification. As an edition it empties every cache.
    pub session: u64,
    pub number: u64,
    pub job: String,
    pub part: Id,
    /// A part that checks that one, and is solved in its place.
    pub replay: Option<PartSpec>,
    pub state: Bytes,
    pub units: Range<u64>,
    /// The workers that solved them first. They are asked only if there is nobody else.
    pub authors: Vec<String>,
}

pub struct PendingAudit {
    pub audit: Audit,
    failures: u8,
}

#[derive(Debug, PartialEq)]
pub struct Verdict {
    pub number: u64,
    /// What the units gave, or why they gave nothing.
    pub outcome: Result<Recomputed, String>,
}

#[derive(Debug, PartialEq)]
pub struct Recomputed {
    pub worker: String,
    pub summary: Bytes,
    pub blocks_digest: u128,
}

impl Scheduler {
    pub fn on_audit(&mut self, audit: Audit) {
        self.audits.push_back(PendingAudit { audit, failures: 0 });
        self.drop_orphaned_audits(self.audits.len() - 1);
    }

    /// Forgets the audits of a verification that has ended.
    pub fn on_audits_withdrawn(&mut self, session: u64) {
        self.revoke_leases(
            |lease| matches!(&lease.purpose, Purpose::Audit(p) if p.audit.session == session),
        );
        self.audits.retain(|pending| pending.audit.session != session);
    }

    /// Ends the waiting audits, from this one on, whose job or finished part is gone.
    pub(super) fn drop_orphaned_audits(&mut self, from: usize) {
        for pending in self.audits.split_off(from) {
            let Audit { job, part, .. } = &pending.audit;
            let is_finished = self.parts.get(part).is_some_and(|part| part.record.finished);
            if is_finished && self.jobs.contains_key(job) {
                self.audits.push_back(pending);
            } else {
                self.pronounce(&pending.audit, Err("the job was deleted or repaired".into()));
            }
        }
    }

    pub(super) fn grant_audit(&mut self, id: WorkerId, now: Now) -> Option<Epoch> {
        let worker = self.workers.get(&id)?;
        let is_fit = |PendingAudit { audit, .. }: &PendingAudit| {
            let Some(part) = self.parts.get(&audit.part) else { return false };
            let is_neutral = |worker: &Worker| !audit.authors.contains(&worker.shown.name);
            let could = |other: &Worker| other.serves(&audit.job) && other.could_take(part);
            worker.serves(&audit.job)
                && worker.can_take(part)
                && (is_neutral(worker) || !self.workers.values().any(|w| is_neutral(w) && could(w)))
        };
        let pending = self.audits.remove(self.audits.iter().position(is_fit)?)?;
        let Audit { job, part, units, .. } = &pending.audit;
        let lease = Lease::new(id, job.clone(), *part, units.clone(), now);
        self.open_lease(Lease { purpose: Purpose::Audit(Box::new(pending)), ..lease })
    }

    pub(super) fn on_audited(&mut self, epoch: Epoch, outcome: &Outcome) {
        let (summary, digest) = match outcome {
            Outcome::Audited(audited) => (audited.summary.clone(), &audited.blocks_digest[..]),
            _ => Default::default(),
        };
        let Ok(digest) = digest.try_into() else {
            return self.revoke(epoch, Some(Blame::Failed("its report makes no sense".into())));
        };
        if let Some(Lease { purpose: Purpose::Audit(pending), worker, .. }) =
            self.close_lease(epoch)
            && let Some(worker) = self.workers.get(&worker)
        {
            let (worker, blocks_digest) = (worker.shown.name.clone(), u128::from_le_bytes(digest));
            self.pronounce(&pending.audit, Ok(Recomputed { worker, summary, blocks_digest }));
        }
    }

    pub(super) fn retry_audit(&mut self, mut pending: PendingAudit, failure: Option<String>) {
        pending.failures += u8::from(failure.is_some());
        match failure.filter(|_| pending.failures >= TRIES) {
            Some(failure) => self.pronounce(&pending.audit, Err(failure)),
            None => self.audits.push_front(pending),
        }
    }

    fn pronounce(&mut self, audit: &Audit, outcome: Result<Recomputed, String>) {
        self.effects.verdicts.push((audit.session, Verdict { number: audit.number, outcome }));
    }
}
