//! Who gets which units of a part that has locality.

use std::ops::Range;

use super::harness::Harness;
use super::sum::Sum;
use super::with_job;
use crate::scheduler::WorkerId;

fn with_local_job(stages: u64, units: u64) -> Harness {
    let mut world = with_job(Sum { has_locality: true, ..Sum::of(stages, units) });
    world.scheduler.timing.lease *= 1000;
    world
}

/// Lets a worker solve one lease.
fn solve(world: &mut Harness, worker: WorkerId) -> Range<u64> {
    let held = world.want(worker).unwrap();
    let units = held.lease.start..held.lease.end;
    world.finish_all(held, 1.0);
    units
}

#[test]
fn a_worker_has_the_same_share_of_every_stage_whoever_asks_first() {
    let mut world = with_local_job(2, 12);
    let workers = [world.join(1), world.join(1), world.join(1)];
    for order in [[2, 0, 1], [1, 2, 0]] {
        for expected in [0..3, 3..4] {
            for seat in order {
                let start = 4 * seat as u64;
                let expected = start + expected.start..start + expected.end;
                assert_eq!(solve(&mut world, workers[seat]), expected);
            }
        }
    }
}

#[test]
fn shares_follow_threads_and_a_newcomer_takes_the_seat_that_was_left() {
    let mut world = with_local_job(1, 16);
    let [first, second] = [world.join(1), world.join(3)];
    world.scheduler.on_disconnect(first);
    let third = world.join(1);
    assert_eq!([solve(&mut world, second), solve(&mut world, third)], [4..7, 0..3]);
}

#[test]
fn an_idle_worker_steals_from_the_far_end_of_the_nearest_share() {
    let mut world = with_local_job(1, 24);
    let [fast, near, far] = [world.join(1), world.join(1), world.join(1)];
    let _held = [world.want(near), world.want(far)];
    let solved = [(); 5].map(|()| solve(&mut world, fast));
    assert_eq!(solved, [0..6, 6..8, 15..16, 14..15, 23..24]);
}

#[test]
fn no_unit_is_stolen_from_a_worker_that_is_waiting_for_it() {
    let mut world = with_local_job(1, 1);
    let workers = [world.join(1), world.join(1), world.join(1)];
    workers.into_iter().for_each(|worker| world.scheduler.on_want(worker, world.now));
    assert_eq!(world.end_batch().pop().unwrap().worker, workers[1]);
}

#[test]
fn the_next_lease_is_asked_for_early_only_while_there_is_work_to_spare() {
    let mut world = with_local_job(1, 16);
    let worker = world.join(1);
    let leases = [(); 3].map(|()| world.want(worker).unwrap().lease);
    let asked = leases.map(|lease| (lease.start..lease.end, lease.ask_early));
    assert_eq!(asked, [(0..12, true), (12..15, false), (15..16, false)]);
}
