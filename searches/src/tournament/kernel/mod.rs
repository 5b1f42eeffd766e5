//! Playing the pairs of one tile, by three methods, each of which passes on what it cannot settle.
//!
//! The `sieve` proves dominance for 512 pairs at once. The `lanes` find the short cycles of the
//! few pairs that are left. A `walk` takes one pair with a long cycle or a move above 64, and alone
//! can run out of steps. All three are exact, and the first two settle only pairs that a walk of
//! [`QUICK_STEPS`] would, so whether a pair is resolved does not depend on who played it.

mod graph;
mod grid;
mod lanes;
mod pair;
pub mod predictors;
mod roster;
mod sieve;
mod tile;
mod walk;

use std::task::Poll;

use nimgrid_shared::{SearchError, Unit};
use serde::{Deserialize, Serialize};

pub use self::graph::{Graph, Standing, Standings, Tally};
pub use self::grid::{Grid, Pair, Place};
pub use self::pair::{Ending, PairWalk, favoured_side};
pub use self::roster::{Roster, order};
use self::sieve::Sieve;
use self::tile::cells;
pub use self::tile::{Cell, Draw, Tile};
pub use self::walk::{CycleWalk, PreperiodWalk};
use super::rules::{Class, Rules};
use crate::kit::simd::{Bits512, VectorPath};
use crate::kit::stored::{offer_checkpoint, resume};
use crate::kit::{MoveSet, Result};

/// The largest move that the sieve and the lanes take.
pub const QUICK_MOVE_LIMIT: u32 = 64;
/// The last round of the lanes starts at heap 2^14 and lasts 2^14 heaps, as does one of a walk.
const QUICK_STEPS: u64 = 1 << 15;

/// The repeating part of a pair's outcomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RepeatingPart {
    /// Its least period.
    pub period: u64,
    pub class: Class,
}

/// How the pairs of a tournament are played.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    pub path: VectorPath,
    pub roster: &'a Roster,
    pub overshoot: bool,
    pub max_steps: u64,
}

/// A tile, played.
pub struct Played {
    pub tile: Tile,
    /// Some pairs with their periods. For each largest move, they include the first pair with the
    /// longest period.
    pub leaders: Vec<(Cell, u64)>,
}

/// The checkpoint of a tile. The rest of its work is quick to do again.
#[derive(Default, Serialize, Deserialize)]
struct Walks {
    finished: Vec<Option<RepeatingPart>>,
    current: Option<CycleWalk>,
}

#[derive(Debug, thiserror::Error)]
#[error("a checkpoint does not fit its pair of sets")]
struct Misfit;

impl Kernel<'_> {
    /// Plays every pair of a tile.
    pub fn play(self, place: Place, unit: &mut dyn Unit) -> Result<Played> {
        let rights = &self.roster.sets[place.grid.band(place.right)];
        // Right has the largest move of its pairs, so the rows with small moves come first.
        let is_quick =
            |right: &MoveSet| right.max_move() <= QUICK_MOVE_LIMIT && self.max_steps >= QUICK_STEPS;
        let quick = rights.partition_point(is_quick);
        let (mut played, open) = self.sift(place, &rights[..quick]);
        let mut cycles =
            self.run_lanes(place, &open[..open.partition_point(|cell| cell.row() < quick)]);
        cycles.resize(open.len(), None);
        self.walk_the_rest(place, &open, &mut cycles, unit)?;
        played.add(rights, &open, &cycles);
        Ok(played)
    }

    /// The preperiod of a pair whose period is known.
    pub fn preperiod(self, pair: Pair, period: u64, unit: &mut dyn Unit) -> Result<u64> {
        let rules = self.rules(pair);
        let mut walk = resume(unit)?.unwrap_or_else(|| PreperiodWalk::new(rules));
        if !walk.fits(rules) {
            return Err(SearchError::damaged(Misfit));
        }
        loop {
            if let Poll::Ready(preperiod) = walk.advance(rules, period) {
                return Ok(preperiod);
            }
            offer_checkpoint(unit, &walk, 0.0)?;
        }
    }

    fn rules(&self, pair: Pair) -> Rules<'_> {
        let sets = &self.roster.sets;
        Rules { left: &sets[pair.left], right: &sets[pair.right], overshoot: self.overshoot }
    }

    /// What the sieve proves in the first rows, and the pairs of the tile that are left, in order.
    fn sift(self, place: Place, rights: &[MoveSet]) -> (Played, Vec<Cell>) {
        let lefts = &self.roster.bands[place.left];
        let proved = self.path.run(Sieve { lefts, rights, overshoot: self.overshoot });
        self.path.counting(
            #[inline(always)]
            || {
                let mut open = place.pairs();
                let (mut right_wins, mut leaders) = (vec![Bits512::EMPTY; open.len()], Vec::new());
                let mut led = 0;
                for (row, (proved, right)) in proved.iter().zip(rights).enumerate() {
                    let dominated = open[row] & (proved.left | proved.right);
                    right_wins[row] = dominated & proved.right;
                    open[row] = open[row] ^ dominated;
                    if right.max_move() > led
                        && let Some(column) = dominated.least()
                    {
                        leaders.push((Cell::new(row, column), 1));
                        led = right.max_move();
                    }
                }
                let cells = cells(&open);
                let tile = Tile { right_wins, drawn: open, draws: Vec::new() };
                (Played { tile, leaders }, cells)
            },
        )
    }

    fn run_lanes(self, place: Place, open: &[Cell]) -> Vec<Option<RepeatingPart>> {
        let lefts = &self.roster.bits[place.grid.band(place.left)];
        let rights = &self.roster.bits[place.grid.band(place.right)];
        let sets = |index: usize| (lefts[open[index].column()], rights[open[index].row()]);
        let widest = open.last().map_or(0, |cell| rights[cell.row()].ilog2() + 1);
        self.path.compiled(
            #[inline(always)]
            || match widest {
                ..=16 => lanes::cycles::<u16>(open.len(), sets, self.overshoot),
                17..=32 => lanes::cycles::<u32>(open.len(), sets, self.overshoot),
                _ => lanes::cycles::<u64>(open.len(), sets, self.overshoot),
            },
        )
    }

    /// Walks each pair of `open` that has no cycle yet.
    fn walk_the_rest(
        self,
        place: Place,
        open: &[Cell],
        cycles: &mut [Option<RepeatingPart>],
        unit: &mut dyn Unit,
    ) -> Result<()> {
        let rest: Vec<usize> = (0..open.len()).filter(|&index| cycles[index].is_none()).collect();
        let mut walks: Walks = resume(unit)?.unwrap_or_default();
        while let Some(&index) = rest.get(walks.finished.len()) {
            let rules = self.rules(place.pair(open[index].row(), open[index].column()));
            if walks.current.as_ref().is_some_and(|walk| !walk.fits(rules)) {
                return Err(SearchError::damaged(Misfit));
            }
            let progress = walks.finished.len() as f64 / rest.len() as f64;
            let cycle = loop {
                let walk = walks.current.get_or_insert_with(|| CycleWalk::new(rules));
                match walk.advance(rules, self.max_steps) {
                    Poll::Ready(cycle) => break cycle,
                    Poll::Pending => offer_checkpoint(unit, &walks, progress)?,
                }
            };
            walks.finished.push(cycle);
            walks.current = None;
            offer_checkpoint(unit, &walks, progress)?;
        }
        rest.into_iter().zip(walks.finished).for_each(|(index, cycle)| cycles[index] = cycle);
        Ok(())
    }
}

impl Played {
    /// Enters the pairs that the sieve left open, which until now count as drawn.
    fn add(&mut self, rights: &[MoveSet], open: &[Cell], cycles: &[Option<RepeatingPart>]) {
        let Self { tile, leaders } = self;
        let max_moves: Vec<u32> = rights.iter().map(MoveSet::max_move).collect();
        let mut lead = (0, 0);
        tile.draws.reserve(open.len());
        for (&cell, cycle) in open.iter().zip(cycles) {
            let (row, column) = (cell.row(), cell.column());
            match *cycle {
                Some(RepeatingPart { period: 1, class }) => {
                    tile.drawn[row].remove(column);
                    if class == Class::RightDominates {
                        tile.right_wins[row].insert(column);
                    }
                }
                _ => tile.draws.push(Draw::new(cell, cycle.map(|cycle| cycle.class))),
            }
            if let Some(RepeatingPart { period, .. }) = *cycle
                && (max_moves[row], period) > lead
            {
                lead = (max_moves[row], period);
                leaders.push((cell, period));
            }
        }
    }
}
