//! The kernel against the plain rules.

use nimgrid_shared::Local;
use proptest::prelude::*;

use super::kernel::{Search, Table};
use super::parts::Start;
use super::rules::Strip;
use crate::kit::replay::Budget;
use crate::kit::testing::{objections, seeded};

fn agree(strip: &Strip, table_bytes: u64) {
    let (table, mut budget) = (Table::new(table_bytes), Budget::new(u64::MAX));
    let plain = strip.winning_moves(&budget).unwrap();
    let mut search = Search::new(&table, &mut budget);
    for (step, after) in strip.moves() {
        assert_eq!(search.is_won(&after).unwrap(), !plain.contains(&step), "{step:?} in {strip:?}");
    }
}

proptest! {
    #![proptest_config(seeded(22, 200))]

    #[test]
    fn the_search_agrees_with_the_rules_even_if_its_table_is_too_small(
        rears in [1..4, 1..4],
        others in [prop::collection::vec(0..3, 0..3), prop::collection::vec(0..3, 0..3)],
        gap in 0..5_usize,
        bytes in prop::sample::select(vec![1 << 12, 1 << 18]),
    ) {
        let red = others[1].iter().chain([&rears[1]]).map(|height| -height).collect();
        agree(&Strip([vec![rears[0]], others[0].clone(), vec![0; gap], red].concat()), bytes);
    }
}

#[test]
fn the_longest_and_the_tallest_positions_fit_their_keys() {
    for (blue, gap, red) in [(2, 54, -2), (3, 54, -1), (24, 1, -24)] {
        agree(&Strip([vec![blue], vec![0; gap], vec![red]].concat()), 1 << 20);
    }
    agree(&Strip([vec![23], vec![0; 31], vec![1, 0, -1]].concat()), 1 << 20);
}

#[test]
fn a_start_passes_its_replay_unless_it_is_changed() {
    let (start, mut local) = (Start { towers: 2, height: 2, gap: 2 }, Local::unruly(0));
    let mut winning = local.solve(&start).unwrap();
    assert_eq!(objections(&start, &winning, &local), [""; 0]);
    winning.pop_first().unwrap();
    assert_eq!(objections(&start, &winning, &local), ["starts"]);
}
