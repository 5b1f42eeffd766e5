//! The scheduler under random faults, in virtual time. A seed decides everything.
//!
//! `SEEDS=7..7` replays one, and `SEEDS=1..1000000` runs more than the usual few thousand.
//!
//! Safety: after every batch each unit is in exactly one place; what has been synced restores to
//! the live state, and has every pack that it names; and in the end the store passes `verify`, holds the
//! right answers and blocks, and after a sweep no other pack.
//! Liveness: once the faults end, every job is done in bounded time.

mod disk;
mod packs;
mod worker;

use std::panic::catch_unwind;

use nimgrid_proto::v1::JobState;
use nimgrid_shared::Local;
use oorandom::Rand32;

use self::disk::Disk;
use self::packs::Sweep;
use self::worker::{Message, Poison, Worker, block, steps_of};
use super::harness::{Harness, MEMORY};
use super::sum::Sum;
use crate::records::Wish;
use crate::scheduler::Order;
use crate::store::Records;
use crate::verify::findings::Findings;
use crate::verify::{ledger, repair};

/// Enough for several stuck threads to time out in turn.
const PATIENCE_SECONDS: u64 = 5000;
const JOBS: [&str; 2] = ["a", "b"];

#[test]
fn random_faults_change_no_answer_and_stop_no_job() {
    let seeds = std::env::var("SEEDS").unwrap_or("1..3000".into());
    let (first, last) = seeds.split_once("..").expect("SEEDS is like 1..100");
    for seed in first.parse().unwrap()..=last.parse().unwrap() {
        let outcome = catch_unwind(|| World::new(seed).run());
        assert!(outcome.is_ok(), "replay this with SEEDS={seed}..{seed}");
    }
}

struct World {
    random: Rand32,
    harness: Harness,
    disk: Disk,
    sweep: Sweep,
    workers: Vec<Worker>,
    parts: [Sum; 3],
    poison: Option<Poison>,
    has_liar: bool,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut random = Rand32::new(seed);
        let mut below = |end: u32| u64::from(random.rand_range(0..end));
        let parts = [
            Sum { has_locality: below(2) == 0, ..Sum::of(1 + below(3), 1 + below(12)) },
            Sum { memory: MEMORY / 2, has_locality: below(2) == 0, ..Sum::of(1, 13 + below(25)) },
            Sum { enough: Some(20), ..Sum::of(2, 4 + below(6)) },
        ];
        let poison = Poison { stage: below(2), unit: below(12), crashes: below(2) == 0 };
        let (poison, has_liar) = ((below(4) == 0).then_some(poison), below(4) == 0);
        let (harness, disk, workers) = (Harness::new(), Disk::default(), vec![]);
        Self { random, harness, disk, sweep: Sweep::Idle, workers, parts, poison, has_liar }
    }

    fn run(mut self) {
        self.submit();
        self.storm();
        self.calm();
        if std::mem::take(&mut self.has_liar) {
            JOBS.into_iter().for_each(|job| self.repair(job));
            self.storm();
            self.calm();
        }
        self.check_store();
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.rand_range(0..end as u32) as usize
    }

    /// The jobs share a part. Submitting them again resumes them.
    fn submit(&mut self) {
        self.harness.submit("a", &self.parts[..2]).unwrap();
        self.harness.submit("b", &self.parts[1..]).unwrap();
    }

    fn hire(&mut self) {
        let liar = self.has_liar && self.below(3) == 0;
        let (name, threads) = (if liar { "liar" } else { "w" }, 1 + self.below(3) as u32);
        let (id, term) = (self.harness.join_as(name, threads), self.harness.scheduler.term);
        self.workers.push(Worker::new(id, name, threads, term));
    }

    fn storm(&mut self) {
        for _ in 0..self.below(500) {
            self.workers.retain(|worker| !worker.is_dead || !worker.outbox.is_empty());
            if self.workers.len() < 3 {
                self.hire();
            }
            let (index, choice) = (self.below(self.workers.len()), self.below(1000));
            let (event, job, has_room) =
                (self.below(220), JOBS[choice % 2], self.workers.len() < 6);
            let (worker, scheduler) = (&mut self.workers[index], &mut self.harness.scheduler);
            match event {
                0..55 => self.deliver(index),
                55..85 if !worker.is_cut_off => worker.read_order(),
                85..130 => {
                    let (most, packs) = (1 + choice as u64 % 4, &mut self.disk.synced.packs);
                    worker.work(choice, most, choice % 7 == 0, self.poison, packs);
                }
                130..160 => self.end_batch(),
                160..168 => worker.heartbeat(),
                168..178 => self.harness.pass([1, 1, 3, 7, 20][choice % 5]),
                178..181 => self.check_restored(),
                181..183 => worker.die(),
                183..185 => worker.is_cut_off = !worker.is_cut_off,
                185 => worker.leave(),
                186 => worker.get_stuck(),
                187..190 => self.repeat_report(index),
                190 => {
                    _ = scheduler.on_wish(job, [Wish::Pause, Wish::Cancel][choice / 500].clone())
                }
                191 => _ = scheduler.on_priority(job, choice as i32 % 3),
                192 if choice < 300 => _ = scheduler.on_delete(job),
                193..196 => self.submit(),
                196 => self.crash(choice % 4),
                197 if has_room => self.hire(),
                198 => worker.kill(),
                199 => self.lose_pack(choice),
                200.. => self.step_sweep(),
                _ => {}
            }
        }
    }

    /// No new faults, but whatever is stuck, cut off or poisonous stays so. A user retries a failed
    /// job, and mends the poison once it is named.
    fn calm(&mut self) {
        self.submit();
        self.hire();
        let healthy = self.workers.len() - 1;
        let mut retries = 0;
        for _ in 0..PATIENCE_SECONDS {
            let parts = || self.harness.scheduler.parts.values();
            if parts().all(|part| part.record.finished) {
                self.end_batch();
                return self.check_restored();
            } else if parts().all(|part| part.record.finished || part.is_stuck()) {
                let mut aside = parts().flat_map(|part| &part.record.set_aside);
                self.poison.take_if(|poison| aside.any(|(unit, _)| *unit == poison.unit));
                retries += 1;
                assert!(retries < 4, "innocent units keep being set aside");
                self.submit();
            }
            if self.workers[healthy].is_dead && self.workers[healthy].outbox.is_empty() {
                self.hire();
                self.workers.swap_remove(healthy);
            }
            for index in 0..self.workers.len() {
                let worker = &mut self.workers[index];
                while !worker.is_cut_off && !worker.inbox.is_empty() {
                    worker.read_order();
                }
                let packs = &mut self.disk.synced.packs;
                (0..3).for_each(|thread| worker.work(thread, 8, false, self.poison, packs));
                worker.heartbeat();
                (0..worker.outbox.len()).for_each(|_| self.deliver(index));
            }
            self.harness.pass(1);
            self.end_batch();
        }
        panic!("the jobs do not finish: {:?}", self.harness.scheduler.all_jobs());
    }

    fn deliver(&mut self, index: usize) {
        let (worker, now) = (&mut self.workers[index], self.harness.now);
        let (id, scheduler) = (worker.id, &mut self.harness.scheduler);
        match if worker.is_cut_off { None } else { worker.outbox.pop_front() } {
            Some(Message::Want) => scheduler.on_want(id, now),
            Some(Message::Heartbeat(heartbeat)) => scheduler.on_heartbeat(id, heartbeat, now),
            Some(Message::Report(report)) => scheduler.on_report(id, report, now),
            Some(Message::Goodbye) => scheduler.on_goodbye(id, now),
            Some(Message::End) => scheduler.on_disconnect(id),
            None => {}
        }
    }

    /// Sends the last report of a lease twice.
    fn repeat_report(&mut self, index: usize) {
        let outbox = &mut self.workers[index].outbox;
        let is_last = |message: &&Message| matches!(message, Message::Report(r) if r.release);
        outbox.extend(outbox.iter().find(is_last).cloned());
    }

    fn end_batch(&mut self) {
        let leases = self.harness.end_batch().into_iter();
        let leases = leases.map(|held| (held.worker, Order::Lease(held.lease)));
        for (id, order) in leases.chain(self.harness.orders.drain(..)) {
            if let Some(worker) = self.workers.iter_mut().find(|w| w.id == id && !w.is_dead) {
                worker.inbox.push_back(order);
            }
        }
        self.disk.apply(std::mem::take(&mut self.harness.writes));
    }

    /// The coordinator dies, and with it every connection.
    fn crash(&mut self, kept_batches: usize) {
        self.disk.crash(kept_batches);
        let term = self.harness.scheduler.term + 1;
        self.harness = Harness::restored(self.disk.synced.snapshot().unwrap(), true);
        (self.harness.scheduler.term, self.sweep) = (term, Sweep::Idle);
        self.workers.clear();
    }

    /// Receipts leave after a sync, so this shows that nothing acknowledged can be lost.
    fn check_restored(&mut self) {
        self.end_batch();
        self.disk.sync();
        let (saved, live) = (self.disk.synced.snapshot().unwrap(), &self.harness.scheduler);
        assert!(saved.jobs.iter().eq(live.jobs.values().map(|job| &job.record)), "unsaved jobs");
        assert_eq!(saved.parts.len(), live.parts.len(), "unsaved parts");
        for (saved, live) in saved.parts.into_iter().zip(live.parts.values()) {
            assert_eq!((&saved.record, &saved.stage), (&live.record, &live.stage), "unsaved work");
            assert_eq!(saved.checkpoints, Vec::from_iter(live.checkpoints.clone()), "unsaved work");
        }
        let is_there = |pack| self.disk.synced.packs.contains_key(pack);
        assert!(self.named_packs().iter().all(is_there), "a pack that is needed was swept");
    }

    fn repair(&mut self, job: &str) {
        self.workers.iter_mut().filter(|worker| worker.name == "liar").for_each(Worker::die);
        let mut findings = Findings::new(&|_| Ok(()));
        findings.workers.insert("liar".into());
        let scope = self.harness.scheduler.scope_of(job).unwrap();
        let (repairs, _) = repair::plan(&scope, &self.disk.synced, &findings).unwrap();
        self.harness.scheduler.on_repair(job, repairs, 1).unwrap();
        self.check_restored();
    }

    fn check_store(&mut self) {
        (0..6).for_each(|_| self.step_sweep());
        let store = &self.disk.synced;
        assert!(store.packs.keys().eq(&self.named_packs()), "an orphan was left");
        for job in JOBS {
            assert_eq!(self.harness.job(job).state(), JobState::Done);
            let mut findings = Findings::new(&|_| Ok(()));
            ledger::check(&self.harness.scheduler.scope_of(job).unwrap(), store, &mut findings)
                .unwrap();
            assert!(!findings.has_faults(), "the store does not verify");
        }
        for part in self.harness.scheduler.parts.values() {
            let sum: Sum = serde_json::from_str(&part.record.spec.parameters).unwrap();
            let expected = Local::default().solve(&sum).unwrap();
            let answer = store.stored_answer(part.id).unwrap().unwrap();
            assert_eq!(postcard::from_bytes(&answer), Ok(expected), "a wrong answer");
            let units =
                (0..sum.stages).flat_map(|stage| (0..sum.units).map(move |unit| (stage, unit)));
            let blocks = units.flat_map(|(stage, unit)| {
                (0..steps_of(unit)).filter_map(move |step| block(&sum, stage, unit, step, false))
            });
            let digest = blocks.map(|(key, block)| block.digest(key)).fold(0, u128::wrapping_add);
            assert_eq!(part.record.blocks_digest, digest, "wrong blocks");
        }
    }
}
