//! Choosing what an idle thread does next.

use std::cmp::Reverse;
use std::time::Duration;

use nimgrid_shared::Id;

use super::jobs::Job;
use super::leases::{Lease, Purpose};
use super::workers::Worker;
use super::{Epoch, Now, Scheduler, WorkerId, placement};

/// A lease is slow once it has gone unreported for twice its time, and this.
const SLACK: Duration = Duration::from_secs(1);

/// Which units of a part with locality a thread may have.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Home,
    Anywhere,
}

impl Scheduler {
    pub(super) fn grant_leases(&mut self, now: Now) {
        self.close_finished_parts();
        let next_part = |job: &Job| {
            job.open_parts.iter().filter_map(|id| self.parts.get(id)).find(|p| p.has_work(true))
        };
        let mut open =
            self.jobs.values().filter(|job| job.is_active()).filter_map(next_part).peekable();
        if self.idle.is_empty() || self.audits.is_empty() && open.peek().is_none() {
            return;
        }
        // No unit is stolen from a worker that is waiting for it.
        if self.audits.is_empty() && open.any(|part| part.rules.has_locality()) {
            for id in std::mem::take(&mut self.idle) {
                if self.grant(id, Reach::Home, now).is_none() {
                    self.idle.push_back(id);
                }
            }
        }
        // Nothing is left for an ordinary worker with this much free memory, so nor for one with less.
        let mut starved = None;
        let mut refused = None;
        for id in std::mem::take(&mut self.idle) {
            let Some(worker) = self.workers.get(&id) else { continue };
            let (memory, is_ordinary) = (Some(worker.free_memory), worker.is_ordinary());
            let is_hopeless = memory <= starved || refused == Some(id);
            let mut grant =
                || self.grant_audit(id, now).or_else(|| self.grant(id, Reach::Anywhere, now));
            if is_hopeless || grant().is_none() {
                if is_ordinary && !is_hopeless && self.audits.is_empty() && !self.is_barred(id) {
                    starved = memory;
                }
                refused = Some(id);
                self.idle.push_back(id);
            }
        }
    }

    fn is_barred(&self, id: WorkerId) -> bool {
        let name = self.workers.get(&id).map(|worker| &worker.shown.name);
        self.parts.values().flat_map(|part| &part.record.barred).any(|barred| Some(barred) == name)
    }

    /// Jobs of the highest priority share the threads evenly: the one with the fewest leases goes
    /// next, and of those the one that has waited longest.
    fn grant(&mut self, id: WorkerId, reach: Reach, now: Now) -> Option<Epoch> {
        let worker = self.workers.get(&id)?;
        let is_open = |part: &&Id| {
            let part = self.parts.get(part);
            part.is_some_and(|part| part.has_work(!worker.has_suspect) && worker.can_take(part))
        };
        let (part, job) = (self.jobs.values())
            .filter(|job| job.is_active() && worker.serves(&job.record.name))
            .filter_map(|job| Some((*job.open_parts.iter().find(is_open)?, job)))
            .min_by_key(|(_, job)| (Reverse(job.record.priority), job.leases, job.last_served))?;
        let part = self.parts.get_mut(&part)?;

        // A worker has one suspect at a time, so that no other shares the blame for its crash.
        let suspect = if worker.has_suspect { None } else { part.take_suspect() };
        let purpose = if suspect.is_some() { Purpose::Suspect } else { Purpose::Work };
        let pace = part.pace.get(&id).copied().unwrap_or_else(|| part.guessed_pace());
        let by_time = (self.timing.lease.as_secs_f64() / pace) as u64;
        let (threads, mut ask_early) = (worker.shown.threads, false);
        let units = match suspect {
            Some(units) => units,
            None if part.rules.has_locality() => {
                if !part.homes.contains_key(&id) {
                    let able =
                        |(_, w): &(_, &Worker)| w.serves(&job.record.name) && w.could_take(part);
                    part.homes = placement::homes(part, self.workers.iter().filter(able));
                }
                let home = part.homes.get(&id)?.clone();
                let own = part.take_at(&home, threads, by_time);
                // The next lease waits for this one's last unit, so that must be short.
                ask_early = by_time >= 4 && part.free_at(&home) >= 2 * u64::from(threads);
                own.or_else(|| {
                    (reach == Reach::Anywhere).then(|| part.steal(&home, threads, by_time))?
                })?
            }
            // Leases shrink toward the end of a stage, so that all threads finish it together.
            None => part.take(by_time.min(part.free_units().div_ceil(2 * self.threads - 1)))?,
        };
        let lease = Lease::new(id, job.record.name.clone(), part.id, units, now);
        self.open_lease(Lease { purpose, ask_early, ..lease })
    }

    /// Lets threads that have nothing else to do race the slow leases of other workers. No lease is
    /// raced twice, or a unit that crashes workers could pass from one to the next for ever.
    pub(super) fn duplicate_slow_leases(&mut self, now: Now) {
        self.grant_leases(now);
        if self.idle.is_empty() {
            return;
        }
        let overdue = 2 * self.timing.lease + SLACK;
        let is_slow = |l: &Lease| matches!(l.purpose, Purpose::Work) && l.reported + overdue < now;
        for epoch in self.leases_where(is_slow) {
            self.race(epoch, now);
        }
    }

    fn race(&mut self, epoch: Epoch, now: Now) -> Option<()> {
        let slow = self.leases.get(&epoch)?;
        let part = self.parts.get(&slow.part)?;
        let is_fit = |id: &WorkerId| {
            let worker = self.workers.get(id).filter(|_| *id != slow.worker);
            worker.is_some_and(|worker| worker.serves(&slow.job) && worker.can_take(part))
        };
        let worker = self.idle.remove(self.idle.iter().position(is_fit)?)?;
        let lease = Lease::new(worker, slow.job.clone(), slow.part, slow.units.clone(), now);
        let twin = self.open_lease(Lease { purpose: Purpose::Race { twin: epoch }, ..lease })?;
        self.leases.get_mut(&epoch)?.purpose = Purpose::Race { twin };
        Some(())
    }
}
