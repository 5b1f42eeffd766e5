//! The temperature of every polyomino in a box, or of every one up to some size.
//!
//! A move takes two cells, so a stage solves two sizes: the children and grandchildren of the largest
//! shapes so far. A unit takes a run of those, and publishes what it solves as one block.

use std::collections::BTreeMap;

use nimgrid_shared::{Estimate, Part, Plan, Stage, Unit};
use serde::{Deserialize, Serialize};

use super::table::{Finished, Tables, block_key};
use super::{Find, Scope};
use crate::domineering::kernel::{Bits, Shape};
use crate::kit::planning::{require, task};
use crate::kit::{Pool, Result};
use crate::short_games::{Dyadic, Game, Games};

/// How many of the hottest shapes each tally keeps.
const HOTTEST: usize = 10;
/// The most shapes whose descendants are one unit.
const LARGEST_RUN: u64 = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Census {
    pub scope: Scope,
    /// The most shapes whose descendants are one unit.
    pub run: u64,
}

/// The positions of a box, or of one size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub temperatures: BTreeMap<Dyadic, u64>,
    /// One of each shape, in the order of [`Find::rank`].
    pub hottest: Vec<Find>,
}

/// What some units have found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// By the number of cells, or at 0 for a box.
    pub tallies: BTreeMap<usize, Tally>,
    /// How many shapes of their stage's larger size they solved.
    largest: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    finished: Vec<Finished>,
    /// Of the finished stages, but `largest` is of the last alone.
    findings: Findings,
}

impl Tally {
    fn keep_hottest(&mut self) {
        self.hottest.sort_by_cached_key(Find::rank);
        self.hottest.truncate(HOTTEST);
    }
}

impl Findings {
    fn note<B: Bits>(&mut self, scope: Scope, shape: Shape<B>, value: Game, games: &Games) {
        let Some((tally, positions)) = scope.tally_of(shape) else { return };
        let (tally, temperature) =
            (self.tallies.entry(tally).or_default(), games.temperature(value));
        *tally.temperatures.entry(temperature).or_default() += positions;
        if tally.hottest.get(HOTTEST - 1).is_none_or(|last| temperature >= last.temperature) {
            tally.hottest.push(Find::new(shape.grid(), value, games));
            if tally.hottest.len().is_multiple_of(HOTTEST) {
                tally.keep_hottest();
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.largest = self.largest.saturating_add(other.largest);
        for (group, Tally { temperatures, hottest }) in other.tallies {
            let tally = self.tallies.entry(group).or_default();
            for (temperature, positions) in temperatures {
                let count = tally.temperatures.entry(temperature).or_default();
                *count = count.saturating_add(positions);
            }
            tally.hottest.extend(hottest);
            tally.keep_hottest();
        }
    }
}

impl Census {
    pub fn new(scope: Scope) -> Self {
        Self { scope, run: LARGEST_RUN }
    }

    /// The size of the larger shapes of a stage. The last stage has two sizes, and publishes nothing.
    fn cells_after(&self, stage: usize) -> usize {
        2 * stage + 2 - self.scope.cells() % 2
    }

    /// How many parents each unit has, in a stage with so many.
    fn run_length(&self, parents: u64) -> u64 {
        parents.div_ceil(64).clamp(self.run.div_ceil(32), self.run)
    }

    fn plan(&self, state: State) -> Plan<State, BTreeMap<usize, Tally>> {
        let cells = self.cells_after(state.finished.len());
        if cells > self.scope.cells() {
            return Plan::Done(state.findings.tallies);
        }
        let parents = state.findings.largest.max(1);
        let progress = self.scope.progress(cells.saturating_sub(2))..self.scope.progress(cells);
        Plan::Stage(Stage { units: parents.div_ceil(self.run_length(parents)), state, progress })
    }

    fn solve_run<B: Bits>(
        &self,
        state: &State,
        index: u64,
        tables: &Tables<B>,
        games: &Games,
        unit: &mut dyn Unit,
    ) -> Result<Findings> {
        let (stage, limits) = (state.finished.len(), self.scope.limits());
        let known = tables.read(&state.finished, limits, games, unit)?;
        let children = |shapes: &[Shape<B>]| -> Vec<Shape<B>> {
            shapes.iter().flat_map(|shape| shape.children(limits)).collect()
        };
        let run = self.run_length(state.findings.largest) as usize;
        let smaller = match stage {
            0 => vec![Shape::one_square()],
            _ => children(task(known.largest().chunks(run), index)?),
        };
        let larger = if self.cells_after(stage) > 1 { children(&smaller) } else { Vec::new() };
        let shapes = [smaller, larger].concat();
        let (mut findings, mut values) = (Findings::default(), Vec::with_capacity(shapes.len()));
        for (number, &shape) in shapes.iter().enumerate() {
            let value = shape.value(games, |region| known.value(region))?;
            findings.note(self.scope, shape, value, games);
            findings.largest += u64::from(shape.cells() == self.cells_after(stage));
            values.push(value);
            if number % 1024 == 1023 {
                unit.checkpoint_due()?;
            }
        }
        if self.cells_after(stage) < self.scope.cells() {
            unit.publish(block_key(stage, index), known.block(&shapes, &values, games)?)?;
        }
        findings.tallies.values_mut().for_each(Tally::keep_hottest);
        Ok(findings)
    }
}

/// What a worker's threads share.
#[derive(Default)]
pub struct Cache {
    games: Pool<Games>,
    narrow: Tables<u64>,
    wide: Tables<u128>,
}

impl Part for Census {
    const KIND: &'static str = "domineering/census";
    const VERSION: u32 = 1;

    type State = State;
    type Summary = Findings;
    type Answer = BTreeMap<usize, Tally>;
    type Cache = Cache;

    fn estimate(&self) -> Result<Estimate> {
        let is_valid = (1..=LARGEST_RUN).contains(&self.run);
        require(is_valid, || format!("a run has 1 to {LARGEST_RUN} shapes"))?;
        self.scope.estimate()
    }

    fn start(&self) -> Plan<State, Self::Answer> {
        self.plan(State::default())
    }

    fn next(&self, mut state: State, summary: Findings) -> Plan<State, Self::Answer> {
        let parents = std::mem::take(&mut state.findings.largest).max(1);
        let cells = self.cells_after(state.finished.len());
        state.finished.push(Finished { cells, blocks: parents.div_ceil(self.run_length(parents)) });
        state.findings.merge(summary);
        self.plan(state)
    }

    fn solve(
        &self,
        state: &State,
        index: u64,
        cache: &Cache,
        unit: &mut dyn Unit,
    ) -> Result<Findings> {
        cache.games.lend(|games| match self.scope.is_narrow() {
            true => self.solve_run(state, index, &cache.narrow, games, unit),
            false => self.solve_run(state, index, &cache.wide, games, unit),
        })
    }

    fn merge(&self, findings: &mut Findings, other: Findings) {
        findings.merge(other);
    }

    fn find(&self, state: &State, summary: &Findings) -> Option<nimgrid_shared::Find> {
        let tallies = state.findings.tallies.values().chain(summary.tallies.values());
        let hottest = tallies.filter_map(|tally| tally.hottest.first());
        hottest.min_by_key(|find| find.rank()).map(Find::announced)
    }
}
