//! Workers that are slow, stuck, crashing or wrong, one at a time.

use nimgrid_proto::v1::{self, JobState, report::Outcome};

use super::harness::{Harness, Held};
use super::sum::Sum;
use super::with_job;
use crate::records::Wish;
use crate::scheduler::{Audit, Epoch, Order};

/// Passes time while the workers of these leases heartbeat, the busy ones with rising steps.
fn beat(world: &mut Harness, seconds: u64, busy: &[&Held], stuck: &[&Held]) {
    for _ in 0..seconds {
        let busy = busy.iter().map(|held| (held, world.now.as_secs()));
        for (held, steps) in busy.chain(stuck.iter().map(|held| (held, 0))) {
            let steps = [(held.lease.epoch, steps)].into();
            let heartbeat = v1::Heartbeat { steps, ..Default::default() };
            world.scheduler.on_heartbeat(held.worker, heartbeat, world.now);
        }
        world.pass(1);
    }
}

#[test]
fn a_busy_worker_keeps_its_lease_and_a_stuck_one_loses_it() {
    let mut world = with_job(Sum::of(1, 100));
    let worker = world.join(2);
    let (busy, stuck) = (world.want(worker).unwrap(), world.want(worker).unwrap());
    beat(&mut world, 3000, &[&busy], &[&stuck]);
    world.end_batch();
    assert_eq!(world.orders, [(worker, Order::Revoke(Epoch(stuck.lease.epoch)))]);
    world.finish_all(busy, 3000.0);
    assert_eq!(world.job("job").progress, 0.02);
}

#[test]
fn an_idle_worker_races_a_slow_lease_and_only_the_winner_counts() {
    for slow_wins in [false, true] {
        let mut world = with_job(Sum::of(1, 1));
        let (first, second, third) = (world.join(1), world.join(1), world.join(1));
        let slow = world.want(first).unwrap();
        assert!(world.want(second).or(world.want(third)).is_none());
        beat(&mut world, 4, &[&slow], &[]);
        assert!(world.end_batch().is_empty());
        beat(&mut world, 10, &[&slow], &[]);
        let [twin] = world.end_batch().try_into().unwrap();
        let (winner, loser) = if slow_wins { (slow, twin) } else { (twin, slow) };
        world.finish_all(winner, 1.0);
        world.finish_all(loser.clone(), 1.0);
        world.end_batch();
        assert_eq!(world.orders, [(loser.worker, Order::Revoke(Epoch(loser.lease.epoch)))]);
        assert_eq!(world.job("job").cpu_seconds, 1.0);
    }
}

/// Runs workers of four threads, of which any that gets unit 70 crashes. Returns how many did.
fn crash_on_unit_70(world: &mut Harness) -> usize {
    for crashes in 0.. {
        let worker = world.join(4);
        loop {
            let mut leases = world.end_batch();
            leases.extend((leases.len()..4).filter_map(|_| world.want(worker)));
            if leases.is_empty() {
                return crashes;
            } else if leases.iter().any(|held| (held.lease.start..held.lease.end).contains(&70)) {
                break world.scheduler.on_disconnect(worker);
            }
            leases.into_iter().for_each(|held| world.finish_all(held, 0.2));
        }
    }
    unreachable!()
}

#[test]
fn a_unit_that_crashes_workers_is_set_aside_and_named_while_the_rest_goes_on() {
    let mut world = Harness::new();
    world.submit("job", &[Sum::of(1, 100), Sum::of(1, 50)]).unwrap();
    assert_eq!(crash_on_unit_70(&mut world), 5);
    let job = world.job("job");
    assert_eq!((job.state(), job.progress, &*job.digest), (JobState::Failed, 149.0 / 150.0, ""));
    assert!(job.note.starts_with("unit 70 of stage 0 of sum"), "{}", job.note);
    world.scheduler.on_wish("job", Wish::Run).unwrap();
    world.run_out();
    assert_eq!(world.job("job").state(), JobState::Done);
}

#[test]
fn a_part_whose_every_unit_fails_stops_early() {
    let mut world = with_job(Sum::of(1, 1_000_000));
    let worker = world.join(1);
    let mut failures = 0;
    while let Some(held) = world.want(worker) {
        world.report(&held, Outcome::Failure("out of cheese".into()), 1.0, true);
        failures += 1;
    }
    let job = world.job("job");
    assert_eq!((job.state(), failures), (JobState::Failed, 3 * 16));
    assert!(job.note.contains("(on w: out of cheese)") && job.note.contains("15 more"));
}

#[test]
fn workers_that_say_goodbye_count_no_failure() {
    let mut world = with_job(Sum::of(1, 1));
    for _ in 0..20 {
        let worker = world.join(1);
        world.want(worker).unwrap();
        world.scheduler.on_goodbye(worker, world.now);
        world.scheduler.on_disconnect(worker);
    }
    assert_eq!(world.job("job").note, "no worker is connected");
}

#[test]
fn an_audit_goes_to_its_author_only_if_there_is_nobody_else() {
    let mut world = with_job(Sum::of(1, 5));
    world.run_out();
    let part = world.scheduler.part_ids("job").unwrap()[0];
    let (job, state, authors) = ("job".into(), Default::default(), vec!["w".into()]);
    world.scheduler.on_audit(Audit {
        session: 7,
        number: 1,
        job,
        part,
        state,
        units: 0..5,
        authors,
        replay: None,
    });
    let (author, other) = (world.join(1), world.join_as("other", 1));
    assert!(world.want(author).is_none());
    let lease = world.want(other).unwrap().lease;
    assert!(lease.audit && lease.distrust_memo && lease.edition == 7);

    world.scheduler.on_disconnect(other);
    let [held] = world.end_batch().try_into().unwrap();
    let audited = v1::Audited { summary: "x".into(), blocks_digest: vec![0; 16].into() };
    world.report(&held, Outcome::Audited(audited), 1.0, true);
    world.end_batch();
    assert_eq!(world.verdicts[0].outcome.as_ref().unwrap().worker, "w");
}
