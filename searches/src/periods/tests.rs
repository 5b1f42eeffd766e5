//! The kernels, the cycle search and the spaces against the plain rules.

use std::collections::HashMap;

use nimgrid_shared::{Bytes, Id, Local, Part, Plan, SearchError, Unit};
use proptest::prelude::*;

use super::kernel::sweep::census::Leader;
use super::kernel::{
    Batch, Census, Cube, Ending, OneSetKernel, Periodicity, period_finder, sweep, symmetric,
};
use super::parts::{SetBySet, Settings, Source, Space, Sweep, Symmetric};
use super::rules::{Initial, Rules, Sequence};
use crate::kit::simd::VectorPath;
use crate::kit::testing::seeded;
use crate::kit::{MoveSet, Result, Span};

/// The cycle, by remembering every window of max S values, if it takes at most `max_steps`.
fn plain_cycle(rules: &Rules, sequence: Sequence, max_steps: u64) -> Option<Periodicity> {
    let (window, fixed) = (rules.moves.max_move() as usize, rules.fixed_heaps() as usize);
    let values = rules.values(sequence, fixed + max_steps as usize + window);
    let values: Vec<u8> = values.into_iter().map(|value| value as u8).collect();
    let mut first_seen = HashMap::new();
    // A window fixes what follows it only if the rule gives all of that.
    let mut windows = values.windows(window).zip(0_usize..).skip(fixed.saturating_sub(window));
    let (first, again) =
        windows.find_map(|(window, at)| Some((first_seen.insert(window, at)?, at)))?;
    let period = again - first;
    let preperiod =
        (0..first).rfind(|&heap| values[heap] != values[heap + period]).map_or(0, |last| last + 1);
    let cycle = Periodicity { period: period as u64, preperiod: preperiod as u64 };
    Some(cycle).filter(|cycle| cycle.steps() <= max_steps)
}

/// The census of a cube, one set at a time.
fn plain_census(cube: Cube, top: usize) -> Census {
    let mut census = Census::default();
    for moves in cube.sets() {
        let rules =
            Rules { moves: MoveSet::from_bits(moves).unwrap(), overshoot: false, initial: None };
        let Periodicity { period, preperiod } =
            Periodicity::find(&rules, Sequence::Outcome, u64::MAX).unwrap().unwrap();
        *census.histogram.entry(period).or_default() += 1;
        census.leaders.push(Leader { moves, period, preperiod });
    }
    census.leaders.sort_by_key(|leader| (u64::MAX - leader.period, leader.moves));
    census.leaders.truncate(top);
    census
}

fn tuned_census(path: VectorPath, cube: Cube, top: usize) -> Census {
    sweep::census(path, cube, top, &mut || Ok(())).unwrap()
}

fn check_kernel(cube: Cube, top: usize) {
    let expected = plain_census(cube, top);
    for path in VectorPath::available() {
        assert_eq!(tuned_census(path, cube, top), expected, "{path}, {cube:?}");
    }
}

/// Sparse and dense cubes of up to 256 sets, most of them at the edge of a lane's width.
fn cubes() -> impl Strategy<Value = Cube> {
    let max_move = prop_oneof![1..=64_u32, 30..=33_u32, 49..=53_u32, 62..=64_u32];
    let chosen = prop::collection::vec(any::<u64>(), 1..5);
    let open = prop::collection::vec(0..64_u32, 0..9);
    (max_move, chosen, open).prop_map(|(max_move, chosen, open)| {
        let whole = Cube::with_max_move(max_move);
        let open = open.iter().fold(0, |open, s| open | 1 << (s % max_move)) & whole.open;
        let chosen = chosen.iter().fold(whole.open & !open, |chosen, bits| chosen & bits);
        Cube { chosen: chosen | whole.chosen, open }
    })
}

/// Games whose moves are within a word, at the edges of words, or several words long.
fn games() -> impl Strategy<Value = Rules> {
    let sets = |moves: std::ops::Range<u32>| prop::collection::vec(moves, 1..7);
    let edges = prop::sample::select(vec![1, 2, 10, 11, 12, 53, 54, 63, 64, 65, 127, 128, 129]);
    let moves =
        prop_oneof![sets(1..24), sets(1..80), sets(1..700), prop::collection::vec(edges, 1..6)];
    (moves, any::<bool>()).prop_map(|(moves, overshoot)| Rules {
        moves: MoveSet::new(moves).unwrap(),
        overshoot,
        initial: None,
    })
}

/// A sequence, whether moves may overshoot, and the first outcomes: as they can go together.
fn kinds_of_play() -> impl Strategy<Value = (Sequence, bool, Option<Initial>)> {
    let sequences = prop_oneof![Just(Sequence::Outcome), Just(Sequence::Nim)];
    let given = prop_oneof![1..9_usize, 1..200_usize].prop_flat_map(|heaps| {
        prop::collection::vec(prop::bool::weighted(0.7), heaps)
            .prop_map(|wins| Initial::Given(wins.into()))
    });
    prop_oneof![
        4 => (sequences, any::<bool>(), Just(None)),
        1 => Just((Sequence::Outcome, false, Some(Initial::Misere))),
        2 => given.prop_map(|given| (Sequence::Outcome, false, Some(given))),
    ]
}

/// A game in any kind of play, and one of its sequences.
fn sequences() -> impl Strategy<Value = (Rules, Sequence)> {
    (games(), kinds_of_play()).prop_map(|(rules, (sequence, overshoot, initial))| {
        (Rules { overshoot, initial, ..rules }, sequence)
    })
}

/// Up to 20 symmetric sets with one largest move, which is often at the edge of a word.
fn symmetric_sets() -> impl Strategy<Value = Vec<MoveSet>> {
    prop_oneof![symmetric::MAX_MOVES, 64..=65_u32, 127..=128_u32].prop_flat_map(|m| {
        let halves = prop::collection::vec(prop_oneof![1..=m / 2, 1..m, 1..9_u32], 0..4);
        let mirrored = move |half: Vec<u32>| {
            MoveSet::new(half.iter().flat_map(|&s| [s, m - s]).chain([m])).unwrap()
        };
        prop::collection::vec(halves.prop_map(mirrored), 1..=20)
    })
}

proptest! {
    #![proptest_config(seeded(1, ProptestConfig::default().cases))]

    #[test]
    fn the_kernel_follows_the_rules(cube in cubes(), top in 1..300_usize) {
        check_kernel(cube, top);
    }

    #[test]
    fn one_set_follows_the_rules((rules, sequence) in sequences(), words in 1..9_u64) {
        let mut kernel = OneSetKernel::new(&rules, sequence).unwrap();
        let mut recent = kernel.blank();
        for (heap, value) in (0..).zip(rules.values(sequence, 3000)) {
            if heap == 64 * recent.end {
                kernel.play(&mut recent, words);
            }
            prop_assert_eq!(recent.value(heap), value, "heap {}", heap);
        }
    }

    #[test]
    fn the_cycle_search_follows_the_rules((rules, sequence) in sequences()) {
        let find = |max_steps| Periodicity::find(&rules, sequence, max_steps).unwrap();
        let expected = plain_cycle(&rules, sequence, 10_000);
        prop_assert_eq!(find(10_000), expected);
        if let Some(cycle) = expected {
            prop_assert_eq!((find(cycle.steps()), find(cycle.steps() - 1)), (expected, None));
        }
    }

    #[test]
    fn a_batch_follows_the_rules(
        cube in cubes(),
        (sequence, overshoot, initial) in kinds_of_play(),
        max_steps in prop_oneof![Just(4096), 1..40_u32, 1..400_u32],
    ) {
        let sets: Vec<_> = cube.sets().take(70).collect();
        let (max_move, given) = (cube.max_move(), initial.as_ref());
        let batch = Batch { sets: &sets, max_move, sequence, overshoot, initial: given, max_steps };
        let periods: Vec<_> = VectorPath::available().into_iter().map(|p| batch.periods(p)).collect();
        for (index, &set) in sets.iter().enumerate() {
            let moves = MoveSet::from_bits(set).unwrap();
            let rules = Rules { moves, overshoot, initial: initial.clone() };
            let cycle = Periodicity::find(&rules, sequence, max_steps.into()).unwrap();
            for period in periods.iter().map(|periods| u64::from(periods[index])) {
                let is_short = cycle.is_some_and(|cycle| cycle.steps() <= (4 * batch.max_move).into());
                let may_give_up = max_steps < 4096 || !is_short;
                let is_right = cycle.is_some_and(|cycle| cycle.period == period);
                prop_assert!(is_right || period == 0 && may_give_up, "{}", rules.moves);
            }
        }
    }

    #[test]
    fn symmetric_sets_follow_the_rules(sets in symmetric_sets(), stop in 0..160_u64) {
        let plain = |moves: &MoveSet| {
            let rules = Rules { moves: moves.clone(), overshoot: false, initial: None };
            let cycle = plain_cycle(&rules, Sequence::Outcome, 64 * 160 - 1);
            assert!(cycle.is_none_or(|cycle| cycle.preperiod == 0), "{moves}");
            cycle.map(|cycle| cycle.period)
        };
        let expected: Vec<_> = sets.iter().map(plain).collect();
        for path in VectorPath::available() {
            let game = |moves: &MoveSet| symmetric::Game { moves: moves.clone(), recent: [0; 2], period: None };
            let mut games: Vec<_> = sets.iter().map(game).collect();
            symmetric::play(path, &mut games, 0..stop);
            symmetric::play(path, &mut games, stop..160);
            prop_assert_eq!(&Vec::from_iter(games.iter().map(|game| game.period)), &expected, "{}", path);
        }
    }

    #[test]
    fn outcomes_are_p_where_nim_values_are_0(rules in games()) {
        let expected = rules.values(Sequence::Nim, 200).into_iter().map(|value| value.min(1));
        prop_assert!(expected.eq(rules.values(Sequence::Outcome, 200)));
    }

    #[test]
    fn overshooting_shifts_the_outcomes(rules in games()) {
        let shift = rules.moves.max_move() as usize + 1;
        let normal = Rules { overshoot: false, ..rules.clone() };
        let overshoot = Rules { overshoot: true, ..rules };
        let shifted = overshoot.values(Sequence::Outcome, shift + 200).split_off(shift);
        prop_assert_eq!(shifted, normal.values(Sequence::Outcome, 200));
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
fn a_symmetric_part_agrees_with_its_sets_played_one_by_one() {
    for (max_move, size) in [(64, 4), (65, 5), (101, 3), (127, 5), (128, 4)] {
        let space = Space::new(max_move, Span::new(1, size).ok(), true);
        let mut going_on = Local::unruly(1);
        // Each builds on the one before. {max S} has the period 2 max S.
        let edge = 2 * u64::from(max_move);
        for max_steps in [1, edge - 1, edge, 640, 703, 704, 5000] {
            let settings = Settings {
                sequence: Sequence::Outcome,
                overshoot: false,
                max_steps,
                initial: None,
            };
            let plain = SetBySet { source: Source::Space(space), settings, top: Some(100) };
            let part = Symmetric { space, max_steps, top: 100 };
            let afresh = Local::default().solve(&part).unwrap();
            assert_eq!(going_on.solve(&part).unwrap(), afresh, "{part:?}");
            assert_eq!(
                Symmetric::findings(afresh),
                Local::default().solve(&plain).unwrap(),
                "{part:?}"
            );
        }
    }
}

#[test]
fn the_kernel_stops_when_told() {
    let whole = Cube::with_max_move(64);
    for path in VectorPath::available() {
        let stopped = sweep::census(path, whole, 1, &mut || Err(SearchError::Stopped));
        assert!(matches!(stopped, Err(SearchError::Stopped)));
    }
}

#[test]
fn the_largest_sweep_is_planned_lazily() {
    let sweep = Sweep { max_move: 64, top: 1 };
    assert_eq!(sweep.estimate().unwrap().size, 1 << 63);
    assert!(matches!(sweep.start(), Plan::Stage(stage) if stage.units >= 10_u64.pow(12)));
    assert!(Sweep { max_move: 65, ..sweep }.estimate().is_err());
    assert!(Sweep { top: 0, ..sweep }.estimate().is_err());
}

#[test]
fn spaces_number_their_sets_in_order() {
    let sizes = (1..=7).flat_map(|first| [0, 1, 4].map(|more| Span::new(first, first + more).ok()));
    for size in sizes.chain([None]) {
        for (max_move, symmetric) in (1..=12).flat_map(|m| [(m, false), (m, true)]) {
            let belongs = |&set: &u64| {
                let has = |s: u32| set >> (s - 1) & 1;
                size.is_none_or(|size| size.numbers().contains(&set.count_ones().into()))
                    && (!symmetric || (1..max_move).all(|s| has(s) == has(max_move - s)))
            };
            let expected: Vec<u64> = Cube::with_max_move(max_move).sets().filter(belongs).collect();
            let (space, sets) = (Space::new(max_move, size, symmetric), expected.len() as u64);
            assert_eq!(space.sets(), Some(sets), "{space:?}");
            for (rank, &set) in (0..).zip(&expected) {
                assert_eq!(space.set(rank), MoveSet::from_bits(set), "{space:?}");
            }
            if sets > 0 {
                assert_eq!(space.bits(sets / 5..sets), expected[sets as usize / 5..], "{space:?}");
            }
        }
    }
}

#[test]
fn large_spaces_are_numbered_lazily() {
    let triples = Space::new(1_000_000, Span::new(3, 3).ok(), false);
    let last = 999_999 * 999_998 / 2 - 1;
    assert_eq!(triples.sets(), Some(last + 1));
    assert_eq!(triples.set(last).unwrap().moves(), [999_998, 999_999, 1_000_000]);
    let symmetric = Space::new(64, None, true);
    assert_eq!(symmetric.sets(), Some(1 << 32));
    assert_eq!(symmetric.bits((1 << 32) - 2..1 << 32), [!(1 << 31), u64::MAX]);
    assert_eq!(Space::new(200, None, true).sets(), None);
}

/// A unit that has only a memo, and counts the slices of work that are done in it.
#[derive(Default)]
struct Remembering {
    memo: HashMap<Vec<u8>, Vec<u8>>,
    slices: u64,
}

impl Unit for Remembering {
    fn blocks(&mut self, _keys: &[u64]) -> Result<Vec<Bytes>> {
        unreachable!()
    }

    fn input(&mut self, _id: Id) -> Result<Bytes> {
        unreachable!()
    }

    fn publish(&mut self, _key: u64, _content: Vec<u8>) -> Result<()> {
        unreachable!()
    }

    fn recall(&mut self, key: &[u8]) -> Option<Vec<u8>> {
        self.memo.get(key).cloned()
    }

    fn remember(&mut self, key: &[u8], value: &[u8]) {
        self.memo.insert(key.to_vec(), value.to_vec());
    }

    fn memory(&self) -> u64 {
        unreachable!()
    }

    fn resumed(&self) -> Option<Bytes> {
        None
    }

    fn checkpoint_due(&mut self) -> Result<bool> {
        self.slices += 1;
        Ok(false)
    }

    fn checkpoint(&mut self, _state: Vec<u8>, _progress: f64) -> Result<()> {
        unreachable!()
    }
}

#[test]
fn the_memo_saves_work_and_changes_no_answer() {
    let mut unit = Remembering::default();
    let mut follow = |overshoot, sequence, max_steps| {
        let rules = Rules { moves: "2,16,61,75,77".parse().unwrap(), overshoot, initial: None };
        let ending = period_finder::follow(&rules, sequence, max_steps, None, &mut unit).unwrap();
        (matches!(ending, Ending::Solved(_)), std::mem::take(&mut unit.slices) > 0)
    };
    let (played, recalled, unresolved) = ((true, true), (true, false), (false, true));
    assert_eq!(follow(false, Sequence::Outcome, 4_000_000), played);
    assert_eq!(follow(false, Sequence::Outcome, 5_000_000), recalled);
    assert_eq!(follow(false, Sequence::Outcome, 3_000_000), unresolved);
    assert_eq!(follow(true, Sequence::Outcome, 4_000_000), played);
    assert!(follow(false, Sequence::Nim, 4_000_000).1);
}
