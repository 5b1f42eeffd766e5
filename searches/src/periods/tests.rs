//! The kernel and the cycle search against the plain rules.

use std::collections::HashMap;

use nimgrid_shared::{Part, Plan, SearchError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::census::{Census, Leader};
use super::cube::Cube;
use super::cycle::Cycle;
use super::kernel;
use super::rules::{Rules, Sequence};
use super::sweep::Sweep;
use crate::{MoveSet, VectorPath};

/// The cycle, by remembering every window of max S values until one returns.
fn plain_cycle(rules: &Rules, sequence: Sequence) -> Cycle {
    let mut values = rules.values(sequence);
    let mut window: Vec<u32> = values.by_ref().take(rules.moves.max_move() as usize).collect();
    let (mut first_seen, mut start) = (HashMap::new(), 0);
    loop {
        if let Some(preperiod) = first_seen.insert(window.clone(), start) {
            return Cycle { period: start - preperiod, preperiod };
        }
        window.remove(0);
        window.push(values.advance());
        start += 1;
    }
}

/// The census of a cube, one set at a time.
fn plain_census(cube: Cube, top: usize) -> Census {
    let mut census = Census::default();
    for moves in cube.sets() {
        let rules = Rules { moves: MoveSet::from_bits(moves).unwrap(), overshoot: false };
        let Cycle { period, preperiod } = Cycle::find(&rules, Sequence::Outcome, u64::MAX).unwrap();
        *census.histogram.entry(period).or_default() += 1;
        census.leaders.push(Leader { moves, period, preperiod });
    }
    census.leaders.sort_by_key(|leader| (u64::MAX - leader.period, leader.moves));
    census.leaders.truncate(top);
    census
}

fn tuned_census(path: VectorPath, cube: Cube, top: usize) -> Census {
    kernel::census(path, cube, top, &mut || Ok(())).unwrap()
}

fn check_kernel(cube: Cube, top: usize) {
    let expected = plain_census(cube, top);
    for path in VectorPath::available() {
        assert_eq!(tuned_census(path, cube, top), expected, "{path}, {cube:?}");
    }
}

/// Sparse and dense cubes of up to 256 sets, most of them at the edge of a lane's width.
fn cubes() -> impl Strategy<Value = Cube> {
    let max_move = prop_oneof![1..=64_u32, 30..=33_u32, 62..=64_u32];
    let chosen = prop::collection::vec(any::<u64>(), 1..5);
    let open = prop::collection::vec(0..64_u32, 0..9);
    (max_move, chosen, open).prop_map(|(max_move, chosen, open)| {
        let whole = Cube::with_max_move(max_move);
        let open = open.iter().fold(0, |open, s| open | 1 << (s % max_move)) & whole.open;
        let chosen = chosen.iter().fold(whole.open & !open, |chosen, bits| chosen & bits);
        Cube { chosen: chosen | whole.chosen, open }
    })
}

fn games() -> impl Strategy<Value = Rules> {
    (prop::collection::vec(1..24_u32, 1..7), any::<bool>())
        .prop_map(|(moves, overshoot)| Rules { moves: MoveSet::new(moves).unwrap(), overshoot })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_kernel_follows_the_rules(cube in cubes(), top in 1..300_usize) {
        check_kernel(cube, top);
    }

    #[test]
    fn the_cycle_search_follows_the_rules(rules in games()) {
        for sequence in [Sequence::Outcome, Sequence::Nim] {
            let cycle = Cycle::find(&rules, sequence, u64::MAX);
            prop_assert_eq!(cycle, Some(plain_cycle(&rules, sequence)));
        }
    }

    #[test]
    fn outcomes_are_p_where_nim_values_are_0(rules in games()) {
        let expected = rules.values(Sequence::Nim).map(|value| value.min(1));
        prop_assert!(rules.values(Sequence::Outcome).take(200).eq(expected.take(200)));
    }

    #[test]
    fn overshooting_shifts_the_outcomes(rules in games()) {
        let shift = rules.moves.max_move() as usize + 1;
        let normal = Rules { overshoot: false, ..rules.clone() };
        let overshoot = Rules { overshoot: true, ..rules };
        let shifted = overshoot.values(Sequence::Outcome).skip(shift).take(200);
        prop_assert!(shifted.eq(normal.values(Sequence::Outcome).take(200)));
    }
}

#[test]
fn the_kernel_follows_the_rules_on_whole_spaces() {
    for max_move in 1..=14 {
        check_kernel(Cube::with_max_move(max_move), 7);
        check_kernel(Cube::with_max_move(max_move), usize::MAX);
    }
}

#[test]
fn the_kernel_takes_the_longest_and_shortest_jumps() {
    for max_move in 1..=64 {
        let Cube { chosen: largest, open: smaller } = Cube::with_max_move(max_move);
        let open = smaller & (1 | largest >> 1);
        check_kernel(Cube { chosen: largest, open }, 4);
        check_kernel(Cube { chosen: largest | smaller & !open, open }, 4);
    }
}

#[test]
fn the_kernel_counts_long_periods() {
    // {1,8,31,38,39} has the period 11,757.
    let chosen = [1, 8, 31, 39].iter().map(|s| 1 << (s - 1)).sum();
    check_kernel(Cube { chosen, open: 0b111 << 35 }, 3);
}

#[test]
fn neither_the_split_nor_the_path_matters() {
    for max_move in [19, 31, 32, 40, 63, 64] {
        let cube = Cube::with_max_move(max_move).piece(max_move - 17, 0x1024_0842_1090_4208);
        let paths = VectorPath::available();
        let mut merged = Census::default();
        for (piece, &path) in (0..32).zip(paths.iter().cycle()) {
            merged.merge(tuned_census(path, cube.piece(5, piece), 50), 50);
        }
        assert_eq!(merged.sets(), 1 << 16);
        for path in paths {
            assert_eq!(tuned_census(path, cube, 50), merged, "{path}, max S {max_move}");
        }
    }
}

#[test]
fn the_kernel_stops_when_told() {
    let whole = Cube::with_max_move(64);
    for path in VectorPath::available() {
        let stopped = kernel::census(path, whole, 1, &mut || Err(SearchError::Stopped));
        assert!(matches!(stopped, Err(SearchError::Stopped)));
    }
}

#[test]
fn the_largest_sweep_is_planned_lazily() {
    let sweep = Sweep::new(64, 1).unwrap();
    assert_eq!(sweep.estimate().unwrap().size, 1 << 63);
    assert!(matches!(sweep.start(), Plan::Stage(stage) if stage.units >= 10_u64.pow(12)));
    assert!(Sweep { max_move: 65, ..sweep }.estimate().is_err());
    assert!(Sweep { top: 0, ..sweep }.estimate().is_err());
}
