//! Counting what comes back from workers.

use std::ops::Range;

use nimgrid_packs::addresses;
use nimgrid_proto::v1::{self, report::Outcome};
use nimgrid_shared::engine::show_error;
use nimgrid_shared::{BlockId, Id, SearchError};
use xxhash_rust::xxh3::xxh3_128;

use super::backlog::Blame;
use super::leases::Purpose;
use super::part::Ending;
use super::{Epoch, Now, Scheduler, WorkerId};
use crate::records::{CheckpointRecord, CommitRecord, KeptSummary, Write};

impl Scheduler {
    pub fn on_report(&mut self, from: WorkerId, report: v1::Report, now: Now) {
        let epoch = Epoch(report.epoch);
        self.effects.receipts.push(from);
        self.heard_from(from, now);
        let Some(lease) = self.leases.get_mut(&epoch).filter(|lease| lease.worker == from) else {
            // Its part may have been swept for the last time before these packs were written.
            return self.effects.writes.extend(Id::from_bytes(&report.part).map(Write::Orphans));
        };
        (lease.reported, lease.moved) = (now, now);
        let (part, twin) = (lease.part, lease.twin());
        match (&report.outcome, &lease.purpose) {
            (None, _) if report.release => self.end_lease(epoch, None),
            (None, _) => {}
            (Some(Outcome::Failure(message)), _) => {
                self.end_lease(epoch, Some(Blame::Failed(message.clone())));
            }
            (Some(outcome), Purpose::Audit(_)) => self.on_audited(epoch, outcome),
            (Some(outcome), _) => {
                twin.into_iter().for_each(|twin| self.revoke(twin, None));
                match self.count(epoch, outcome, &report) {
                    Ok(Ending::Continues) => {
                        if report.release || self.leases[&epoch].units.is_empty() {
                            self.end_lease(epoch, None);
                        }
                    }
                    Ok(Ending::Complete | Ending::Settled) => {
                        self.close_lease(epoch);
                        self.on_stage_end(part);
                    }
                    Err(error) => self.revoke(epoch, Some(Blame::Failed(show_error(&error)))),
                }
            }
        }
    }

    /// Counts finished units or a checkpoint. An error counts nothing.
    fn count(
        &mut self,
        epoch: Epoch,
        outcome: &Outcome,
        report: &v1::Report,
    ) -> Result<Ending, SearchError> {
        let not_held = || SearchError::failed("it reported units that it does not hold");
        let lease = self.leases.get_mut(&epoch).ok_or_else(not_held)?;
        let part = self.parts.get_mut(&lease.part).ok_or_else(not_held)?;
        let worker = self.workers.get_mut(&lease.worker).ok_or_else(not_held)?;
        let (Range { start, end }, writes) = (lease.units.clone(), &mut self.effects.writes);

        let mut share = part.share_of(lease.worker, &worker.shown);
        share.cpu_micros += u128::from(report.cpu_micros);
        let begun = part.checkpoints.get(&start);
        let mut output = begun.map(|saved| saved.output.clone()).unwrap_or_default();
        output.shares.retain(|&number| number != share.number);
        output.shares.push(share.number);
        let term = self.term;
        let blocks = report.packs.iter().flat_map(|pack| addresses(term, epoch.0, pack));
        let blocks: Vec<_> = blocks.collect();
        for &(key, _, digest) in &blocks {
            output.blocks.push(key);
            output.blocks_digest = output.blocks_digest.wrapping_add(digest);
        }

        let ending = match outcome {
            Outcome::Finished(v1::Finished { units, summary })
                if (1..=end - start).contains(units) =>
            {
                let ending = part.finish(start..start + units, summary, &mut share, writes)?;
                let record = &mut part.record;
                record.blocks_digest = record.blocks_digest.wrapping_add(output.blocks_digest);
                let summary = match part.rules.is_repeatable() {
                    true => KeptSummary::Digest(xxh3_128(summary)),
                    false => KeptSummary::Whole(summary.clone()),
                };
                let (stage, settled) = (share.stage, ending == Ending::Settled);
                let commit =
                    CommitRecord { stage, units: start..start + units, output, summary, settled };
                writes.push(Write::Commit(part.id, commit));
                lease.units.start += units;
                worker.shown.units += units;
                let pace = report.wall_micros.max(1) as f64 / 1e6 / *units as f64;
                part.pace.extend((!part.record.finished).then_some((lease.worker, pace)));
                ending
            }
            Outcome::Checkpoint(v1::Checkpoint { state, progress }) => {
                let progress = if progress.is_nan() { 0.0 } else { progress.clamp(0.0, 1.0) };
                let record = CheckpointRecord { state: state.clone(), progress, output };
                part.checkpoint(start, record, writes);
                // A long unit does not hold up the rest of its lease.
                part.give_back(start + 1..end);
                lease.units.end = start + 1;
                Ending::Continues
            }
            _ => return Err(not_held()),
        };
        // Having got somewhere, it is neither suspect nor slow.
        worker.has_suspect &= !matches!(lease.purpose, Purpose::Suspect);
        lease.purpose = Purpose::Work;
        let owner = part.id;
        writes
            .extend(blocks.iter().map(|&(key, at, _)| Write::Address(BlockId { owner, key }, at)));
        part.keep_share(lease.worker, share, writes);
        part.record.cpu_micros += u128::from(report.cpu_micros);
        worker.shown.cpu_seconds += report.cpu_micros as f64 / 1e6;
        self.changed_parts.insert(owner);
        Ok(ending)
    }

    fn on_stage_end(&mut self, part: Id) {
        // What remains of an ended stage must not be given back to the next one.
        for lease in self.leases.values_mut().filter(|lease| lease.part == part) {
            lease.units = 0..0;
        }
        self.revoke_leases(|lease| lease.part == part);
        if let Some(record) = self.parts.get(&part).map(|p| &p.record).filter(|r| r.finished) {
            self.effects.writes.extend((record.blocks_digest != 0).then_some(Write::Orphans(part)));
        }
    }
}
