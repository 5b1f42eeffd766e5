//! Checking results by the plain rules, which know no regions, symmetries or blocks.

use std::collections::{BTreeMap, BTreeSet};

use nimgrid_shared::{Registry, Replay, Results, SearchError};

use crate::domineering::parts::{
    Census, Difference, Exploration, Find, Population, Scope, Strip, Tally,
};
use crate::domineering::rules::{Grid, Square};
use crate::kit::Result;
use crate::kit::replay::{Budget, judge};
use crate::short_games::Games;

/// The positions that one replay may visit.
const POSITIONS: u64 = 4_000_000;
/// The census is repeated up to this many cells.
const COUNTED_CELLS: usize = 9;
/// A longer one has too many positions.
const LONGEST_STRIP: usize = 6;

pub fn register(registry: &mut Registry) {
    registry.part_replayed_by(census).part_replayed_by(exploration).part_replayed_by(strip);
}

/// The hottest come first, so that they are not the ones to be skipped.
fn check_hottest(mut finds: Vec<&Find>, replay: &mut Replay) {
    let (games, budget) = (Games::default(), Budget::new(POSITIONS));
    finds.sort_by_cached_key(|find| find.rank());
    for find in finds {
        let value = find.grid.value(&games, &budget);
        let agrees = value.map(|value| Find::new(find.grid.clone(), value, &games) == *find);
        judge(replay, "hottest positions", agrees, || {
            format!("{} does not have the stops, mean and temperature given", find.grid)
        });
    }
}

/// Every polyomino with one more square than these, with each image apart.
fn grown(polyominoes: &BTreeSet<Grid>) -> BTreeSet<Grid> {
    let mut larger = BTreeSet::new();
    for grid in polyominoes {
        let squares: BTreeSet<Square> = grid.free_squares().map(|(r, c)| (r + 1, c + 1)).collect();
        let around =
            squares.iter().flat_map(|&(r, c)| [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]);
        for (row, col) in around.filter(|square| !squares.contains(square)) {
            let (rows, cols) =
                (row.min(1)..=row.max(grid.0.len()), col.min(1)..=col.max(grid.0[0].len()));
            let is_free = |square| square == (row, col) || squares.contains(&square);
            larger.insert(Grid(
                rows.map(|r| cols.clone().map(|c| is_free((r, c))).collect()).collect(),
            ));
        }
    }
    larger
}

fn census(
    part: &Census,
    tallies: &BTreeMap<usize, Tally>,
    _: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let (games, budget) = (Games::default(), Budget::new(u64::MAX));
    let (mut polyominoes, mut counted) = (BTreeSet::from([Grid::empty(1, 1)]), BTreeMap::new());
    let is_small = matches!(part.scope, Scope::Cells(_)) || part.scope.cells() <= COUNTED_CELLS;
    for cells in (1..=part.scope.cells().min(COUNTED_CELLS)).filter(|_| is_small) {
        for grid in &polyominoes {
            let tally = match part.scope {
                Scope::Cells(_) => cells,
                Scope::Box { rows, cols } if (grid.0.len(), grid.0[0].len()) == (rows, cols) => 0,
                Scope::Box { .. } => continue,
            };
            let counts: &mut BTreeMap<_, u64> = counted.entry(tally).or_default();
            if let Some(value) = grid.value(&games, &budget) {
                *counts.entry(games.temperature(value)).or_default() += 1;
            }
        }
        if cells < COUNTED_CELLS {
            polyominoes = grown(&polyominoes);
        }
    }
    for (size, Tally { temperatures, hottest }) in tallies {
        let hottest = hottest.first().map(|find| &find.temperature);
        let agrees = match counted.get(size) {
            _ if hottest != temperatures.keys().next_back() => Some(false),
            counts => counts.map(|counts| counts == temperatures),
        };
        judge(replay, "counts by temperature", agrees, || "a count is wrong".into());
    }
    check_hottest(tallies.values().flat_map(|tally| &tally.hottest).collect(), replay);
    Ok(())
}

fn exploration(
    _: &Exploration,
    found: &Population,
    _: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let shown = found.0.values().flat_map(|kept| kept.iter().take(super::SHOWN));
    check_hottest(shown.map(|(find, _)| find).collect(), replay);
    Ok(())
}

fn strip(
    part: &Strip,
    found: &Option<Difference>,
    _: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let (games, budget) = (Games::default(), Budget::new(POSITIONS));
    let value = |grid: Grid| grid.value(&games, &budget).ok_or(SearchError::Stopped);
    let plain = (part.n <= LONGEST_STRIP).then(|| part.difference(&games, value).ok()).flatten();
    let agrees = plain.map(|plain| Some(plain) == *found);
    judge(replay, "differences", agrees, || format!("the difference for n = {} is wrong", part.n));
    Ok(())
}
