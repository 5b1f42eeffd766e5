//! Random faults, against a real store: every unit must still count exactly once.

use nimgrid_shared::{Local, Results};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::harness::{Harness, Held, Sum};
use crate::records::Wish;
use crate::store::{Claim, Store};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_fault_changes_an_answer(steps in prop::collection::vec((0..40_u8, 0..1000_usize), 0..400)) {
        let parts = [Sum::of(3, 40), Sum::of(1, 300), Sum::of(5, 2)];
        let directory = tempfile::tempdir().unwrap();
        let store = Store::open(Claim::take(directory.path()).unwrap()).unwrap();
        let mut world = Harness::new();
        let mut workers = vec![world.join(2), world.join(3)];
        let mut held: Vec<Held> = vec![];
        world.submit("a", &parts[..2]).unwrap();
        world.submit("b", &parts[1..]).unwrap();

        for (step, choice) in steps {
            let (worker, job) = (choice % workers.len(), ["a", "b"][choice % 2]);
            let lease = choice.checked_rem(held.len());
            match (step, lease) {
                (0..14, _) => world.scheduler.on_want(workers[worker], world.now),
                (14..22, Some(lease)) => world.finish_all(held.swap_remove(lease), 0.3),
                (22..27, Some(lease)) => {
                    world.finish(&mut held[lease], 1, 0.1, step == 22);
                    held.retain(|held| held.lease.start < held.lease.end);
                }
                (27..30, Some(lease)) => world.checkpoint(&mut held[lease], "half"),
                (30, Some(lease)) => {
                    world.finish_all(held[lease].clone(), 0.3);
                    world.finish_all(held.swap_remove(lease), 0.3);
                }
                // The old connection's leases stay in `held`, to come back late.
                (31 | 32, _) => {
                    world.scheduler.on_disconnect(workers[worker]);
                    workers[worker] = world.join(3);
                }
                (33, _) => world.pass(16),
                (34, _) => _ = world.scheduler.on_wish(job, Wish::Pause),
                (35..38, _) => _ = world.scheduler.on_wish(job, Wish::Run),
                (38, _) => {
                    world.end_batch();
                    world.scheduler.on_delete("a").unwrap();
                    world.submit("a", &parts[..2]).unwrap();
                }
                (39, _) => {
                    world.end_batch();
                    store.apply(&world.writes).unwrap();
                    let restored = Harness::restored(store.snapshot().unwrap(), true);
                    for (live, read) in world.scheduler.parts.values().zip(restored.scheduler.parts.values()) {
                        prop_assert_eq!(&live.record, &read.record);
                        prop_assert_eq!(&live.stage, &read.stage);
                        prop_assert_eq!(&live.checkpoints, &read.checkpoints);
                    }
                    world = restored;
                    held.clear();
                    workers = vec![world.join(2), world.join(3)];
                }
                _ => {}
            }
            if choice % 3 > 0 {
                held.extend(world.end_batch());
            }
        }

        world.pass(31);
        world.scheduler.on_wish("a", Wish::Run).unwrap();
        world.scheduler.on_wish("b", Wish::Run).unwrap();
        world.run_out();
        store.apply(&world.writes).unwrap();
        for part in parts {
            let expected = Local::default().solve(&part).unwrap();
            prop_assert_eq!((&store as &dyn Results).answer(&part).unwrap(), Some(expected));
        }
    }
}
