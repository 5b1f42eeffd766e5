mod faults;
mod harness;
mod placement;
mod simulation;
mod sum;

use nimgrid_proto::v1::{self, JobState};
use nimgrid_shared::Id;
use nimgrid_shared::engine::PackedBlock;

use self::harness::{Harness, Held, MEMORY};
use self::sum::Sum;
use super::{Epoch, JobError, NewJob, Order};
use crate::records::{Snapshot, Wish, Write};

const HUGE: u64 = 1_000_000_000_000;

fn size(held: &Held) -> u64 {
    held.lease.end - held.lease.start
}

fn with_job(part: Sum) -> Harness {
    let mut world = Harness::new();
    world.submit("job", &[part]).unwrap();
    world
}

#[test]
fn leases_follow_each_workers_measured_speed() {
    let mut world = with_job(Sum::of(1, HUGE));
    let (fast, slow) = (world.join(1), world.join(1));
    for (worker, seconds, expected) in [(fast, 0.002, 2000), (slow, 0.2, 20)] {
        let first = world.want(worker).unwrap();
        assert_eq!(size(&first), 2, "the part guesses a second for each unit");
        world.finish_all(first, seconds);
        assert_eq!(size(&world.want(worker).unwrap()), expected);
    }
}

#[test]
fn a_job_of_many_parts_passes_each_once_and_wakes_its_followers_at_its_end() {
    let mut world = Harness::new();
    let parts = Vec::from_iter((0..200).map(|memory| Sum { memory, ..Sum::of(1, 1) }));
    world.submit("job", &parts).unwrap();
    let worker = world.join(1);
    for left in (0..parts.len()).rev() {
        let held = world.want(worker).unwrap();
        world.finish_all(held, 0.001);
        assert_eq!(world.scheduler.end_batch(world.now).jobs_changed, left == 0);
        assert_eq!(world.scheduler.jobs["job"].open_parts.len(), left);
    }
}

#[test]
fn the_end_of_a_stage_is_shared_out() {
    let mut world = with_job(Sum::of(1, 32));
    let worker = world.join(2);
    let first = world.want(worker).unwrap();
    world.finish_all(first, 0.0);
    assert_eq!(size(&world.want(worker).unwrap()), 10);
    assert_eq!(size(&world.want(worker).unwrap()), 7);
}

#[test]
fn a_silent_worker_loses_its_lease_and_its_late_result() {
    let mut world = with_job(Sum::of(1, 100));
    let (silent, alive) = (world.join(1), world.join(1));
    let (lost, kept) = (world.want(silent).unwrap(), world.want(alive).unwrap());
    for _ in 0..4 {
        world.scheduler.on_heartbeat(alive, v1::Heartbeat::default(), world.now);
        world.pass(10);
    }
    world.finish_all(lost.clone(), 1.0);
    assert_eq!(world.job("job").progress, 0.0);
    world.finish_all(kept, 2.0);
    assert_eq!(world.job("job").progress, 0.02);
    assert_eq!(world.want(alive).unwrap().lease.start, lost.lease.start);
    assert!(world.orders.contains(&(silent, Order::Disconnect)));
}

#[test]
fn only_the_holder_of_a_lease_can_report_on_it() {
    let mut world = with_job(Sum::of(1, 100));
    let (holder, other) = (world.join(1), world.join(1));
    let held = world.want(holder).unwrap();
    world.finish_all(Held { worker: other, ..held }, 1.0);
    assert_eq!(world.job("job").progress, 0.0);
}

#[test]
fn jobs_share_the_threads_evenly() {
    let mut world = with_job(Sum::of(1, HUGE));
    world.submit("other", &[Sum::of(2, HUGE)]).unwrap();
    let worker = world.join(1);
    let mut turns = vec![];
    for _ in 0..4 {
        let held = world.want(worker).unwrap();
        turns.push(world.scheduler.leases[&Epoch(held.lease.epoch)].job.clone());
        world.finish_all(held, 1.0);
    }
    assert_eq!(turns, ["job", "other", "job", "other"]);
}

#[test]
fn a_stage_waits_for_the_one_before() {
    let mut world = with_job(Sum::of(2, 1));
    let worker = world.join(2);
    let first = world.want(worker).unwrap();
    assert!(world.want(worker).is_none());
    world.finish_all(first, 1.0);
    assert_eq!(world.end_batch().len(), 1);
}

#[test]
fn a_settled_stage_revokes_its_other_leases() {
    let mut world = with_job(Sum { enough: Some(1), ..Sum::of(1, 100) });
    let worker = world.join(2);
    let (first, second) = (world.want(worker).unwrap(), world.want(worker).unwrap());
    world.finish_all(first, 1.0);
    world.end_batch();
    assert_eq!(world.orders, [(worker, Order::Revoke(Epoch(second.lease.epoch)))]);
    assert_eq!(world.job("job").state(), JobState::Done);
}

#[test]
fn a_checkpoint_frees_the_rest_of_its_lease_and_passes_to_the_next_worker() {
    let mut world = with_job(Sum::of(1, 100));
    let (first, second) = (world.join(1), world.join(2));
    let mut long = world.want(first).unwrap();
    world.checkpoint(&mut long, "half");
    assert_eq!(world.want(second).unwrap().lease.start, 1);
    world.scheduler.on_disconnect(first);
    let resumed = world.want(second).unwrap().lease;
    assert_eq!((resumed.start, resumed.end, resumed.checkpoint), (0, 1, Some("half".into())));
}

#[test]
fn a_job_of_higher_priority_gets_every_thread_that_it_can_use() {
    let mut world = with_job(Sum::of(1, HUGE));
    world.submit("urgent", &[Sum::of(2, 2)]).unwrap();
    world.scheduler.on_priority("urgent", 1).unwrap();
    let worker = world.join(3);
    let leases = [(); 3].map(|()| Epoch(world.want(worker).unwrap().lease.epoch));
    assert_eq!(
        leases.map(|epoch| &*world.scheduler.leases[&epoch].job),
        ["urgent", "urgent", "job"]
    );
}

#[test]
fn a_workers_leases_fit_in_its_memory_together() {
    let mut world = with_job(Sum { memory: MEMORY / 2, ..Sum::of(1, 100) });
    let worker = world.join(4);
    let [first, second, third] = [(); 3].map(|()| world.want(worker));
    assert!(second.is_some() && third.is_none());
    world.finish_all(first.unwrap(), 1.0);
    assert_eq!(world.end_batch().len(), 1);
}

#[test]
fn a_part_goes_only_to_a_worker_with_the_memory_for_it() {
    let mut world = with_job(Sum { memory: MEMORY + 1, ..Sum::of(1, 10) });
    let worker = world.join(1);
    assert!(world.want(worker).is_none());
    assert!(world.job("job").note.contains("memory"));
}

#[test]
fn jobs_share_parts_until_the_last_is_deleted() {
    let (shared, own) = (Sum::of(1, 5), Sum::of(1, 15));
    let mut world = with_job(shared);
    world.run_out();
    world.submit("wider", &[shared, own]).unwrap();
    assert_eq!(world.job("wider").progress, 0.25);
    assert_eq!(world.scheduler.on_delete("job"), Ok(false));
    assert_eq!(world.scheduler.on_delete("wider"), Ok(true));
    world.end_batch();
    assert_eq!(world.writes.iter().filter(|write| matches!(write, Write::Release(_))).count(), 2);
}

#[test]
fn a_name_stands_for_one_job() {
    let mut world = with_job(Sum::of(1, 5));
    assert_eq!(world.submit("", &[Sum::of(1, 5)]).unwrap(), "job");
    assert!(matches!(world.submit("job", &[Sum::of(1, 6)]), Err(JobError::NameTaken { .. })));
    let id = world.job("job").id;
    assert_eq!(world.job(&id[..6]).name, "job");
    assert!(world.scheduler.status(&id[..5]).is_err());
    world.submit("twin", &[Sum::of(1, 5)]).unwrap();
    assert!(world.scheduler.status(&id).unwrap_err().to_string().ends_with("one of job, twin"));
}

#[test]
fn an_equal_job_under_another_name_writes_its_inputs_again() {
    let mut world = Harness::new();
    for name in ["job", "twin"] {
        let inputs = vec![(Id::of_input(b"x"), PackedBlock::pack(b"x").unwrap())];
        let job = NewJob { inputs, ..world.new_job(name, &[Sum::of(1, 5)]) };
        world.scheduler.on_submit(job).unwrap();
    }
    world.end_batch();
    assert_eq!(world.writes.iter().filter(|write| matches!(write, Write::Input(..))).count(), 2);
}

#[test]
fn a_job_too_large_for_the_disk_changes_nothing() {
    let mut world = Harness::new();
    let job = NewJob { free_space: Some(9), ..world.new_job("job", &[Sum::of(1, 5)]) };
    assert_eq!(world.scheduler.on_submit(job), Err(JobError::NoRoom { needed: 10, free: 9 }));
    world.end_batch();
    assert_eq!(world.writes, []);
}

#[test]
fn a_run_leaves_other_unfinished_jobs_alone() {
    let mut before = with_job(Sum::of(1, 5));
    before.end_batch();
    let jobs = before.scheduler.jobs.into_values().map(|job| job.record).collect();
    let parts = before.scheduler.parts.into_values().map(|part| crate::records::SavedPart {
        record: part.record,
        stage: part.stage,
        checkpoints: vec![],
    });
    let mut world =
        Harness::restored(Snapshot { jobs, parts: parts.collect(), ..<_>::default() }, false);
    world.run_out();
    assert_eq!(world.job("job").progress, 0.0);
    world.scheduler.on_wish("job", Wish::Run).unwrap();
    world.run_out();
    assert_eq!(world.job("job").state(), JobState::Done);
}

#[test]
fn rate_and_time_left_follow_recent_progress() {
    let mut world = with_job(Sum::of(1, 100));
    let worker = world.join(1);
    world.pass(0);
    for _ in 0..5 {
        let held = world.want(worker).unwrap();
        world.finish_all(held, 2.0);
        world.pass(2);
    }
    let job = world.job("job");
    assert_eq!((job.rate, job.seconds_left), (Some(1.0), Some(90.0)));
}
