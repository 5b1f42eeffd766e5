//! The one part of a tournament: its stages, and its blocks.

mod against;
pub mod block;
mod error;
mod findings;
mod players;

use nimgrid_shared::{Estimate, Find, Part, Plan, Results, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

pub use self::against::{Against, Pairings};
pub use self::error::ParameterError;
pub use self::findings::Findings;
pub use self::players::{Listing, Players};
use super::kernel::{
    Graph, Grid, Kernel, Place, QUICK_MOVE_LIMIT, Roster, Standings, Tile, predictors,
};
use crate::kit::simd::{BITS, VectorPath};
use crate::kit::stored::{decode, encode};
use crate::kit::{Cached, Result};

/// The block of the [`Standings`]. The others are tiles, each under its [`Place::key`].
const STANDINGS: u64 = u64::MAX;

/// Every pair of some players, and the graph of who dominates whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoundRobin {
    pub players: Players,
    pub overshoot: bool,
    pub max_steps: u64,
    /// The players in a band.
    pub side: usize,
}

/// The stages, in order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Phase {
    /// A unit plays a tile and publishes it.
    Play,
    /// A unit finds the preperiod of a record.
    Preperiods,
    /// A unit counts what the draws of some tiles add to the 3-cycles. The last finds the standings.
    Graph,
}

/// What a worker builds once for all its threads.
#[derive(Default)]
pub struct Cache {
    roster: Cached<Roster>,
    graph: Cached<Graph>,
}

#[derive(Debug, thiserror::Error)]
#[error("the tournament has no unit {0} in this stage")]
struct NoSuchUnit(u64);

impl RoundRobin {
    pub fn new(players: Players, overshoot: bool, max_steps: u64) -> Result<Self, ParameterError> {
        let side = side(players)?;
        let part = Self { players, overshoot, max_steps, side };
        part.grid().map(|_| part)
    }

    /// Its tiles, if it is valid.
    pub fn grid(&self) -> Result<Grid, ParameterError> {
        let grid = Grid { players: self.players.count()?, side: self.side };
        if self.max_steps == 0 {
            Err(ParameterError::MaxSteps)
        } else if !(1..=BITS).contains(&self.side) || grid.bands() > BITS {
            Err(ParameterError::Side(self.side))
        } else {
            Ok(grid)
        }
    }

    /// Reads one tile of the finished part.
    pub fn tile(&self, place: Place, results: &dyn Results) -> Result<Tile> {
        block::unpack(place, &results.block(self, place.key())?)
    }

    /// Reads the standings of the finished part.
    pub fn standings(&self, results: &dyn Results) -> Result<Standings> {
        decode(&results.block(self, STANDINGS)?)
    }
}

impl Part for RoundRobin {
    const KIND: &'static str = "tournament/round-robin";
    const VERSION: u32 = 1;

    type State = (Phase, Findings);
    type Summary = Findings;
    type Answer = Findings;
    type Cache = Cache;

    fn estimate(&self) -> Result<Estimate> {
        let grid = self.grid()?;
        let (pairs, players) = (grid.pairs() as f64, grid.players as f64);
        // With AVX-512. Full tournaments are the cheapest, since sparse sets draw more, and later.
        let sparse = |max_move: f64| (4.0 + max_move.powi(3) / 900.0, 0.06);
        let (play_nanoseconds, draws) = match self.players {
            Players::Every { max_move, .. } => match max_move.last() as f64 {
                width if players > (width - 3.0).exp2() => (0.24 * width, 0.035),
                width => sparse(width),
            },
            Players::Listed(list) if list.max_move <= QUICK_MOVE_LIMIT => {
                sparse(list.max_move.into())
            }
            Players::Listed(list) => {
                let steps = 8 * u64::from(list.max_move);
                (6.0 * steps.min(self.max_steps) as f64, 0.06)
            }
        };
        let count_nanoseconds = draws * players / 400.0;
        let tiles = (pairs * (0.125 + 1.3 * draws)) as u64;
        let least_memory = Graph::memory(grid) + (32 << 20);
        Ok(Estimate {
            size: grid.pairs().into(),
            seconds: pairs * (play_nanoseconds + count_nanoseconds) * 1e-9,
            memory: least_memory + tiles,
            least_memory,
            disk: tiles,
        })
    }

    fn start(&self) -> Plan<Self::State, Findings> {
        let state = (Phase::Play, Findings::default());
        Plan::Stage(Stage { units: self.grid().map_or(0, Grid::tiles), state, progress: 0.0..0.7 })
    }

    fn next(&self, state: Self::State, summary: Findings) -> Plan<Self::State, Findings> {
        let (phase, mut findings) = state;
        findings.merge(summary);
        let (phase, units, progress) = match phase {
            Phase::Play => (Phase::Preperiods, findings.records.len() as u64, 0.7..0.71),
            Phase::Preperiods => {
                (Phase::Graph, self.grid().map_or(0, Graph::corrections) + 1, 0.71..1.0)
            }
            Phase::Graph => return Plan::Done(findings),
        };
        Plan::Stage(Stage { units, state: (phase, findings), progress })
    }

    fn solve(
        &self,
        (phase, earlier): &Self::State,
        index: u64,
        cache: &Cache,
        unit: &mut dyn Unit,
    ) -> Result<Findings> {
        let (grid, path) = (self.grid()?, VectorPath::for_unit()?);
        let roster = cache
            .roster
            .get(unit, |unit| Ok(Roster::new(self.players.sets(|id| unit.input(id))?, grid)))?;
        let kernel = Kernel { path, roster, overshoot: self.overshoot, max_steps: self.max_steps };
        let mut findings = Findings::default();
        match phase {
            Phase::Play if index >= grid.tiles() => {
                return Err(SearchError::damaged(NoSuchUnit(index)));
            }
            Phase::Play => {
                let place = grid.place(index);
                let played = kernel.play(place, unit)?;
                unit.publish(place.key(), block::pack(&played.tile, place))?;
                findings = Findings::of_tile(roster, place, &played);
                findings.predictors = predictors::score(path, roster, place, &played.tile);
            }
            Phase::Preperiods => {
                let record = earlier.records.iter().nth(index as usize);
                let (&max_move, record) = record.ok_or(SearchError::damaged(NoSuchUnit(index)))?;
                if let Some((period, pair)) = record.longest {
                    if pair.left.max(pair.right) >= grid.players {
                        return Err(SearchError::damaged(NoSuchUnit(index)));
                    }
                    findings.preperiods.insert(max_move, kernel.preperiod(pair, period, unit)?);
                }
            }
            Phase::Graph => {
                let graph = cache.graph.get(unit, |unit| load_graph(path, grid, unit))?;
                findings.three_cycles = if index < Graph::corrections(grid) {
                    graph.correction(path, index)
                } else {
                    let standings = encode(&graph.standings(unit)?)?;
                    unit.publish(STANDINGS, standings)?;
                    graph.cycles_by_degrees()
                };
            }
        }
        Ok(findings)
    }

    fn merge(&self, findings: &mut Findings, other: Findings) {
        findings.merge(other);
    }

    fn find(&self, (_, earlier): &Self::State, findings: &Findings) -> Option<Find> {
        let (period, max_move) = earlier.longest_period().or(findings.longest_period())?;
        Some(Find {
            score: period.into(),
            text: format!("period {period} with moves to {max_move}"),
        })
    }
}

/// Tiles are as large as the sieve takes, but pairs with large moves are slow, so those make at
/// least some hundreds of tiles to share out.
fn side(players: Players) -> Result<usize, ParameterError> {
    let count = players.count()?;
    Ok(match players {
        Players::Listed(list) if list.max_move > QUICK_MOVE_LIMIT => count.div_ceil(32).min(BITS),
        _ => BITS,
    })
}

/// Reads every tile.
fn load_graph(path: VectorPath, grid: Grid, unit: &mut dyn Unit) -> Result<Graph> {
    let mut graph = Graph::new(grid);
    for right in 0..grid.bands() {
        unit.checkpoint_due()?;
        let keys: Vec<u64> = grid.places(right).map(Place::key).collect();
        for (place, block) in grid.places(right).zip(unit.blocks(&keys)?) {
            let tile = block::unpack(place, &block)?;
            path.counting(
                #[inline(always)]
                || graph.add(place, tile),
            );
        }
    }
    Ok(graph.finish())
}
