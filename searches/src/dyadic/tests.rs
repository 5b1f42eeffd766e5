//! The kernel against the plain rules.

use nimgrid_shared::Local;
use num_bigint::BigUint;
use proptest::prelude::*;

use super::kernel::{Counter, Memo};
use super::rules::{Cube, fillings, meet};
use crate::kit::testing::{Recorder, objections, seeded};

proptest! {
    #![proptest_config(seeded(27, 150))]

    /// One memo serves all the starts in a cube, so a key that confuses two groups shows.
    #[test]
    fn the_ways_to_finish_any_start_are_those_of_the_rules(
        (dimensions, order, least) in prop::sample::select(vec![(2, 4, 1), (3, 3, 0), (3, 4, 6), (4, 4, 7), (6, 3, 2), (3, 5, 18)]),
        starts in prop::collection::vec(any::<[u16; 20]>(), 4),
    ) {
        let (cube, memo) = (Cube { dimensions, order }, Memo::default());
        for choices in starts {
            let (mut usable, mut missing) = (cube.bricks(), 1 << order);
            for choice in choices.into_iter().take(least) {
                let Some(&placed) = usable.get(usize::from(choice) % usable.len().max(1)) else { break };
                usable.retain(|brick| !meet(brick, &placed));
                missing -= 1;
            }
            let unit = &mut Recorder::default();
            let best = Counter { dimensions, memo: &memo, unit, solved: 0 }.count(&usable).unwrap();
            let ways = if best.placed == missing { best.ways } else { BigUint::ZERO };
            assert_eq!(ways, fillings(&usable, missing).into());
        }
    }
}

#[test]
fn a_count_passes_its_replay_unless_it_is_changed() {
    let (cube, mut local) = (Cube { dimensions: 3, order: 3 }, Local::unruly(0));
    let packings = local.solve(&cube).unwrap();
    assert_eq!(objections(&cube, &packings, &local), [""; 0]);
    assert_eq!(objections(&cube, &(packings + 1_u8), &local), ["counts"]);
    assert_eq!(objections(&cube, &BigUint::ZERO, &local), ["comparisons with bisection", "counts"]);
}
