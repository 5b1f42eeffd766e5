//! A scheduler with a toy search, pretend workers and a virtual clock.

use std::time::Duration;

use nimgrid_proto::v1::{self, report::Outcome};
use nimgrid_shared::engine::JobSpec;
use nimgrid_shared::{Local, PartSpec, Registry};

use super::sum::{Sum, Sums};
use crate::records::{Snapshot, Write};
use crate::scheduler::leases::Purpose;
use crate::scheduler::{JobError, NewJob, NewPart, Order, Scheduler, Timing, Verdict, WorkerId};

pub const MEMORY: u64 = 1000;

/// A lease as its worker knows it, which may be out of date.
#[derive(Clone, Debug)]
pub struct Held {
    pub worker: WorkerId,
    pub lease: v1::Lease,
}

pub struct Harness {
    pub scheduler: Scheduler,
    pub registry: Registry,
    pub now: Duration,
    /// Every write so far.
    pub writes: Vec<Write>,
    /// Every order but leases.
    pub orders: Vec<(WorkerId, Order)>,
    pub verdicts: Vec<Verdict>,
}

impl Harness {
    pub fn new() -> Self {
        Self::restored(Snapshot::default(), true)
    }

    pub fn restored(snapshot: Snapshot, awake: bool) -> Self {
        let mut registry = Registry::default();
        registry.search::<Sums>();
        let scheduler =
            Scheduler::restore(snapshot, &registry.clone().into(), Timing::default(), awake);
        let (now, writes, orders, verdicts) = Default::default();
        Self { scheduler, registry, now, writes, orders, verdicts }
    }

    pub fn new_job(&self, name: &str, parts: &[Sum]) -> NewJob {
        let parameters = serde_json::to_string(parts).unwrap();
        let spec = JobSpec { search: "sums".into(), parameters };
        let search = self.registry.open_search(&spec).unwrap();
        let new_part = |spec: PartSpec| {
            let rules = self.registry.open_part(&spec).unwrap();
            let (plan, built_on) = rules.start(&Local::default()).unwrap();
            NewPart { spec, rules, plan, built_on }
        };
        let parts = search.parts().iter().cloned().map(new_part).collect();
        let name = Some(name.to_owned()).filter(|name| !name.is_empty());
        let (inputs, priority, submitted, edition, free_space) = Default::default();
        NewJob { name, spec, search, parts, inputs, priority, submitted, edition, free_space }
    }

    pub fn submit(&mut self, name: &str, parts: &[Sum]) -> Result<String, JobError> {
        self.scheduler.on_submit(self.new_job(name, parts))
    }

    pub fn join(&mut self, threads: u32) -> WorkerId {
        self.join_as("w", threads)
    }

    pub fn join_as(&mut self, name: &str, threads: u32) -> WorkerId {
        let hello = v1::Hello { name: name.into(), threads, memory: MEMORY, ..Default::default() };
        self.scheduler.on_hello(hello, self.now)
    }

    /// Asks for one lease.
    pub fn want(&mut self, worker: WorkerId) -> Option<Held> {
        self.scheduler.on_want(worker, self.now);
        self.end_batch().pop()
    }

    /// Reports the first `units` of a lease, which took `seconds`.
    pub fn finish(&mut self, held: &mut Held, units: u64, seconds: f64, release: bool) {
        let (stage, _): (u64, u64) = postcard::from_bytes(&held.lease.state).unwrap();
        let range = held.lease.start..held.lease.start + units;
        let sum: u64 = range.map(|unit| Sum::term(stage, unit)).sum();
        let summary = postcard::to_stdvec(&sum).unwrap().into();
        held.lease.start += units;
        self.report(held, Outcome::Finished(v1::Finished { units, summary }), seconds, release);
    }

    pub fn finish_all(&mut self, mut held: Held, seconds: f64) {
        let units = held.lease.end - held.lease.start;
        self.finish(&mut held, units, seconds, true);
    }

    pub fn checkpoint(&mut self, held: &mut Held, state: &'static str) {
        held.lease.end = held.lease.start + 1;
        let checkpoint = v1::Checkpoint { state: state.into(), progress: 0.5 };
        self.report(held, Outcome::Checkpoint(checkpoint), 1.0, false);
    }

    pub fn report(&mut self, held: &Held, outcome: Outcome, seconds: f64, release: bool) {
        let (epoch, micros, outcome) = (held.lease.epoch, (seconds * 1e6) as u64, Some(outcome));
        let report = v1::Report { epoch, release, outcome, ..Default::default() };
        let report = v1::Report { wall_micros: micros, cpu_micros: micros, ..report };
        self.scheduler.on_report(held.worker, report, self.now);
    }

    /// Lets one worker do all there is to do.
    pub fn run_out(&mut self) {
        let worker = self.join(1);
        while let Some(held) = self.want(worker) {
            self.finish_all(held, 0.001);
        }
        self.scheduler.on_disconnect(worker);
    }

    pub fn pass(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.scheduler.on_tick(self.now);
    }

    pub fn job(&self, name: &str) -> v1::Job {
        self.scheduler.status(name).unwrap()
    }

    /// Returns the leases granted.
    pub fn end_batch(&mut self) -> Vec<Held> {
        let effects = self.scheduler.end_batch(self.now);
        self.check_invariants();
        self.writes.extend(effects.writes);
        self.verdicts.extend(effects.verdicts.into_iter().map(|(_, verdict)| verdict));
        let mut granted = vec![];
        for (worker, order) in effects.orders {
            match order {
                Order::Lease(lease) => granted.push(Held { worker, lease }),
                other => self.orders.push((worker, other)),
            }
        }
        granted
    }

    /// Each unit is in exactly one place, and the counts of leases agree with the leases.
    fn check_invariants(&self) {
        let Scheduler { parts, leases, jobs, workers, .. } = &self.scheduler;
        let mut held = vec![];
        for (epoch, lease) in leases {
            match (lease.twin().and_then(|twin| leases.get_key_value(&twin)), &lease.purpose) {
                (Some((other, twin)), _) if other < epoch => assert_eq!(twin.units, lease.units),
                (_, Purpose::Audit(_)) => {}
                _ => held.push(lease),
            }
        }
        for part in parts.values() {
            let leased = held.iter().filter(|lease| lease.part == part.id).map(|l| &l.units);
            let places = leased.chain(part.free.iter()).chain(part.suspects.iter());
            let mut ranges: Vec<_> = places.chain(part.record.done.iter()).cloned().collect();
            ranges.extend(part.record.set_aside.iter().map(|&(unit, _)| unit..unit + 1));
            ranges.sort_by_key(|range| range.start);
            let end = ranges.iter().fold(0, |end, range| {
                assert!(range.start == end && !range.is_empty(), "misplaced units: {ranges:?}");
                range.end
            });
            assert_eq!(end, part.stage.as_ref().map_or(0, |stage| stage.units), "lost units");
        }
        for (name, job) in jobs {
            let own = || leases.values().filter(|lease| lease.job == *name);
            assert_eq!(job.leases as usize, own().count());
            assert!(job.is_active() || own().all(|l| matches!(l.purpose, Purpose::Audit(_))));
        }
        for (id, worker) in workers {
            let own = || leases.values().filter(|lease| lease.worker == *id);
            assert_eq!(worker.shown.leases as usize, own().count());
            assert_eq!(own().map(|lease| lease.memory).sum::<u64>() + worker.free_memory, MEMORY);
            let suspects = own().filter(|lease| matches!(lease.purpose, Purpose::Suspect));
            assert_eq!(suspects.count(), usize::from(worker.has_suspect));
        }
    }
}
