//! The kernels and every table against the plain rules.

mod plain;

use nimgrid_shared::{Inputs, Local, PartSpec, Row};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;

use self::plain::Plain;
use super::input::DEFAULT_MAX_STEPS;
use super::kernel::Grid;
use super::parts::block::{pack, unpack};
use super::parts::{Listing, Players, RoundRobin};
use super::report::{Finished, tables};
use crate::kit::input::{ListedSet, SetList};
use crate::kit::simd::VectorPath;
use crate::kit::testing::{seeded, solve_on};
use crate::kit::{MoveSet, Span};

/// Checks every table on every vector path, with units interrupted wherever they allow it. Returns
/// the summary.
fn check(part: RoundRobin, inputs: &Inputs) -> Row {
    let sets = part.players.sets(|_| Ok(inputs.iter().next().unwrap().1.clone())).unwrap();
    let plain = Plain::new(&sets, part.overshoot, part.max_steps);
    let expected: Vec<_> =
        tables::all().into_iter().map(|table| (plain.rows(&table.name), table)).collect();
    for (index, path) in VectorPath::available().into_iter().enumerate() {
        let mut local = if index == 0 { Local::unruly(0) } else { Local::default() };
        local.add_inputs(inputs);
        let results = solve_on(path, &part, local);
        let finished = Finished::open(&[PartSpec::of(&part).unwrap()], &results).unwrap().unwrap();
        for (expected, table) in &expected {
            let mut rows = Vec::new();
            let mut sink = |row| {
                rows.push(row);
                Ok(())
            };
            finished.rows(&table.name, &mut sink).unwrap();
            assert_eq!(rows.len(), expected.len(), "{} on {path}", table.name);
            for (row, expected) in rows.iter().zip(expected) {
                assert_eq!(
                    (row, row.len()),
                    (expected, table.columns.len()),
                    "{} on {path}",
                    table.name
                );
            }
        }
    }
    plain.rows("summary").remove(0)
}

fn check_list(sets: Vec<MoveSet>, overshoot: bool, max_steps: u64, side: usize) -> Row {
    let (mut list, mut inputs) = (SetList::default(), Inputs::default());
    list.sets = sets.into_iter().map(|moves| ListedSet { moves, values: Vec::new() }).collect();
    let players = Players::Listed(Listing::new(list, &mut inputs).unwrap());
    check(RoundRobin { players, overshoot, max_steps, side }, &inputs)
}

fn every(max_move: &str, size: &str) -> Players {
    Players::Every { max_move: max_move.parse().unwrap(), size: size.parse().unwrap() }
}

/// Lists whose largest moves lie at the ends of each width of lane, and beyond the widest.
fn lists() -> impl Strategy<Value = Vec<MoveSet>> {
    proptest::sample::select(&[6, 16, 17, 32, 33, 64, 65, 90_u32][..]).prop_flat_map(|widest| {
        let sets =
            btree_set(btree_set(prop_oneof![1 => Just(widest), 6 => 1..=widest], 1..6), 2..24);
        sets.prop_map(|sets| sets.into_iter().map(|set| MoveSet::new(set).unwrap()).collect())
    })
}

proptest! {
    #![proptest_config(seeded(1, 96))]

    #[test]
    fn listed_sets_follow_the_rules(
        sets in lists(),
        overshoot: bool,
        max_steps in prop_oneof![1 => 1..300_u64, 1 => Just(1 << 15), 3 => Just(DEFAULT_MAX_STEPS)],
        side in 1..30_usize,
    ) {
        check_list(sets, overshoot, max_steps, side);
    }

    #[test]
    fn ranges_hold_the_sets_that_they_should(moves: [u8; 2], sizes: [u8; 2]) {
        let span = |[a, b]: [u64; 2]| Span::new(a.min(b), a.max(b)).unwrap();
        let [max_move, size] = [moves, sizes].map(|ends| span(ends.map(|end| u64::from(end % 10 + 1))));
        let is_in = |set: &MoveSet| {
            max_move.numbers().contains(&set.max_move().into())
                && size.numbers().contains(&(set.moves().len() as u64))
        };
        let all = (1..1 << 10).map(|bits| MoveSet::from_bits(bits).unwrap());
        let expected: Vec<MoveSet> = all.filter(is_in).collect();
        let players = Players::Every { max_move, size };
        prop_assert_eq!(players.count().ok(), Some(expected.len()).filter(|&count| count > 1));
        prop_assert_eq!(players.sets(|_| unreachable!()).unwrap(), expected);
    }

    #[test]
    fn a_block_is_refused_or_is_a_tile_that_packs_again(
        wins in vec(0..40_u8, 4),
        gaps in vec(prop_oneof![0..32_u8, Just(252)], 0..4),
        cut in prop_oneof![4 => Just(99), 1 => 0..32_usize],
        key in 0..3_u64,
    ) {
        let place = Grid { players: 9, side: 5 }.place(key);
        let mut block: Vec<u8> = wins.iter().flat_map(|&row| u64::from(row).to_le_bytes()).collect();
        block.extend(gaps);
        block.truncate(cut);
        if let Ok(tile) = unpack(place, &block) {
            for (row, (wins, drawn)) in tile.right_wins.iter().zip(tile.drawn.clone()).enumerate() {
                prop_assert!((*wins | drawn).bits().all(|column| place.pairs()[row].has(column)));
                prop_assert_eq!((*wins & drawn).count(), 0);
            }
            prop_assert_eq!(unpack(place, &pack(&tile, place)).unwrap(), tile);
        }
    }
}

#[test]
fn ranges_follow_the_rules() {
    for (players, overshoot, side) in [
        (every("1..6", "1..6"), false, 7),
        (every("1..7", "1..7"), true, 70),
        (every("1..20", "1..2"), false, 130),
        (every("62..64", "63..64"), true, 512),
        (every("64", "1..2"), false, 40),
    ] {
        let part = RoundRobin { players, overshoot, max_steps: DEFAULT_MAX_STEPS, side };
        check(part, &Inputs::default());
    }
}

#[test]
fn long_walks_resume_from_their_checkpoints() {
    let sets = ["7001", "9000", "1,8999", "3,4500,9000"].map(|set| set.parse().unwrap());
    let unresolved = |max_steps| check_list(sets.to_vec(), false, max_steps, 3).pop().unwrap();
    assert_eq!(unresolved(DEFAULT_MAX_STEPS), 0.into());
    assert_ne!(unresolved(30_000), 0.into());
}
