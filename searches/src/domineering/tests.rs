//! The kernels and parts against the plain rules.

use std::collections::{BTreeMap, BTreeSet};

use nimgrid_shared::{Local, Part, Results};
use proptest::prelude::*;

use super::kernel::{Evaluator, regions};
use super::parts::{Census, Exploration, Scope, Strip};
use super::rules::Grid;
use crate::kit::replay::Budget;
use crate::kit::testing::{objections, seeded};
use crate::short_games::bounds::Search;
use crate::short_games::{Dyadic, Player};

/// A random walk in 16×16, so that every width of word is met.
fn grids(most_cells: usize) -> impl Strategy<Value = Grid> {
    let steps = prop::collection::vec((0..4_usize, 1..7_usize, prop::bool::weighted(0.1)), 0..14);
    steps.prop_map(move |steps| {
        let (mut grid, mut at) = (Grid(vec![vec![false; 16]; 16]), [8, 8]);
        let steps = steps.into_iter().flat_map(|step| std::iter::repeat_n(step, step.1));
        for (direction, _, is_lifted) in steps {
            let axis: &mut usize = &mut at[direction % 2];
            *axis = if direction < 2 { (*axis + 1).min(15) } else { axis.saturating_sub(1) };
            grid.0[at[0]][at[1]] |= !is_lifted && grid.free_squares().count() < most_cells;
        }
        grid
    })
}

proptest! {
    #![proptest_config(seeded(21, 100))]

    #[test]
    fn the_evaluator_agrees_with_the_rules(grid in grids(22)) {
        let evaluator = Evaluator::default();
        let plain = grid.value(&evaluator.games, &Budget::new(u64::MAX)).unwrap();
        assert_eq!(evaluator.grid(&grid, &mut || Ok(())).unwrap(), plain);
    }

    #[test]
    fn bounds_hold_at_every_step_and_close(grid in grids(18)) {
        let evaluator = Evaluator::default();
        let (games, value) = (&evaluator.games, evaluator.grid(&grid, &mut || Ok(())).unwrap());
        let [left, right] = Player::BOTH.map(|player| games.stop(value, player));
        let truth = [left, right, games.mean(value), games.temperature(value)];
        let options = |player| grid.moves(player).map(|domino| regions(&grid.after(domino))).collect();
        let mut search = Search::new(games, Player::BOTH.map(options)).unwrap();
        while !search.bounds().is_exact() {
            let mut bounds = search.bounds().all().into_iter().zip(truth);
            assert!(bounds.all(|([low, high], truth)| low <= truth && truth <= high));
            search.step().unwrap();
        }
        assert_eq!(search.bounds().all(), truth.map(|truth| [truth; 2]));
    }
}

#[test]
fn the_widest_shapes_agree_with_the_rules() {
    for side in [8, 12, 13] {
        let mut grid = Grid(vec![vec![false; side]; side]);
        (0..side).for_each(|at| (grid.0[at][0], grid.0[1][at]) = (true, true));
        let evaluator = Evaluator::default();
        let plain = grid.value(&evaluator.games, &Budget::new(u64::MAX)).unwrap();
        assert_eq!(evaluator.grid(&grid, &mut || Ok(())).unwrap(), plain);
    }
}

#[test]
fn a_box_has_the_census_of_its_connected_subsets() {
    for (rows, cols) in [(1, 1), (1, 2), (1, 16), (2, 2), (2, 7), (3, 3), (3, 5)] {
        let games = Default::default();
        let mut expected = BTreeMap::new();
        for bits in 1..1_u32 << (rows * cols) {
            let row = |row| (0..cols).map(|col| bits >> (row * cols + col) & 1 == 1).collect();
            let grid = Grid((0..rows).map(row).collect());
            let mut reached: BTreeSet<_> = grid.free_squares().take(1).collect();
            for _ in 0..rows * cols {
                for domino in Player::BOTH.into_iter().flat_map(|player| grid.moves(player)) {
                    if domino.iter().any(|square| reached.contains(square)) {
                        reached.extend(domino);
                    }
                }
            }
            let spans = |grid: &Grid| grid.0.iter().all(|row| row.contains(&true));
            if reached.len() == bits.count_ones() as usize
                && spans(&grid)
                && spans(&grid.transposed())
            {
                let value = grid.value(&games, &Budget::new(u64::MAX)).unwrap();
                *expected.entry(games.temperature(value)).or_insert(0) += 1;
            }
        }
        let census = Census { scope: Scope::Box { rows, cols }, run: 8 };
        assert_eq!(Local::default().solve(&census).unwrap()[&0].temperatures, expected);
    }
}

/// Units that come backwards meet their forms in another order.
fn solved_both_ways<P: Part>(part: &P, keys: &[u64]) -> (P::Answer, Local) {
    let mut runs = [Local::default(), Local::unruly(0)];
    let [first, second] = runs.each_mut().map(|local| {
        let answer = local.solve(part).unwrap();
        let block = |&key| (local as &dyn Results).block(part, key).unwrap();
        (postcard::to_stdvec(&answer).unwrap(), keys.iter().map(block).collect::<Vec<_>>(), answer)
    });
    assert!((&first.0, &first.1) == (&second.0, &second.1));
    (first.2, std::mem::take(&mut runs[0]))
}

#[test]
fn a_census_passes_its_replay_unless_it_is_changed() {
    let census = Census { scope: Scope::Cells(12), run: 64 };
    let keys: Vec<u64> = (0..60).map(|unit| 4 << 32 | unit).collect();
    let (mut tallies, local) = solved_both_ways(&census, &keys);
    assert_eq!(objections(&census, &tallies, &local), [""; 0]);
    *tallies.get_mut(&9).unwrap().temperatures.entry(Dyadic::ZERO).or_default() += 1;
    tallies.get_mut(&12).unwrap().hottest[9].mean = Dyadic::whole(7);
    assert_eq!(
        objections(&census, &tallies, &local),
        ["counts by temperature", "hottest positions"]
    );
}

#[test]
fn strips_pass_their_replay_unless_they_are_changed() {
    for n in 1..=5 {
        let (mut difference, local) = solved_both_ways(&Strip { n }, &[0][..usize::from(n > 1)]);
        assert_eq!(objections(&Strip { n }, &difference, &local), [""; 0]);
        difference.as_mut().unwrap().temperature = Dyadic::whole(1);
        assert_eq!(objections(&Strip { n }, &difference, &local), ["differences"]);
    }
}

#[test]
fn exploring_climbs_to_the_hottest_of_a_size_and_carries_on_from_fewer_rounds() {
    let part =
        Exploration { from: "..|..".into(), side: 5, cells: 11, seed: 1, rounds: 40, samples: 150 };
    let (mut found, local) = solved_both_ways(&part, &[]);
    let census = Local::default().solve(&Census::new(Scope::Cells(11))).unwrap();
    assert_eq!(found.0[&11][0].0.temperature, census[&11].hottest[0].temperature);
    assert!(
        found.0.values().flatten().all(|(find, _)| find.grid.0[0].len() <= 5 && find.cells() <= 11)
    );

    let mut in_two = Local::default();
    in_two.solve(&Exploration { rounds: 6, ..part.clone() }).unwrap();
    assert_eq!(in_two.solve(&part).unwrap().0, found.0);

    assert_eq!(objections(&part, &found, &local), [""; 0]);
    found.0.get_mut(&10).unwrap()[0].0.temperature = Dyadic::whole(3);
    assert_eq!(objections(&part, &found, &local), ["hottest positions"]);
}
