//! Tournaments of partizan subtraction sets.
//!
//! `rules` is the game. The `plan` cuts the pairs of `players` into a `grid`, and the `kernel` plays
//! each `tile` of it. The `graph` of the tiles gives the 3-cycles and the ranking. `solve` explains
//! one pair.

#[allow(unsafe_code)]
mod dispatch;
mod figure;
mod findings;
mod graph;
mod grid;
mod kernel;
mod line;
mod lookup;
mod plan;
mod players;
mod predictors;
mod replay;
mod roster;
mod rules;
mod solve;
mod tables;
#[cfg(test)]
mod tests;
mod tile;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    Inputs, Keys, PartSpec, Registry, Results, Row, RowSink, Search, SearchError, Table,
};
use serde::{Deserialize, Serialize};

use self::kernel::QUICK_MOVE_LIMIT;
use self::plan::RoundRobin;
use self::players::{Listing, Players};
use self::solve::Partizan;
use self::tables::Finished;
use crate::count::count;
use crate::set_list::SetListOptions;
use crate::{MoveSet, Span};

const DEFAULT_MAX_STEPS: u64 = 50_000_000;

/// The search that plays every two of some subtraction sets against each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tournament {
    #[serde(skip_serializing_if = "Option::is_none")]
    max_move: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<Listing>,
    #[serde(default)]
    overshoot: bool,
    #[serde(default = "default_max_steps")]
    max_steps: u64,
}

fn default_max_steps() -> u64 {
    DEFAULT_MAX_STEPS
}

/// Play subtraction sets against each other, and rank them by dominance
///
/// Left takes s counters from a heap, for some s in one set, Right likewise for another, and who
/// cannot move loses. A set dominates if its player wins every large heap, whoever starts. This
/// plays every pair of sets, and finds the ranking, the 3-cycles and the longest periods.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Tables: summary, ranking, cycles, records, pairs, predictors

Examples:
  nimgrid run tournament --max-move 1..12
  nimgrid run tournament --max-move 1..30 --size 2 --table ranking
  nimgrid run tournament --max-move 1..10 --overshoot --table predictors
  nimgrid run tournament --family '{s,2s+1}' --param s=1..50 --table ranking")]
pub struct Options {
    /// The largest move of a set, from 1 to 64: 1..12 is every non-empty subset of 1..12
    #[arg(long, value_name = "A..B", conflicts_with_all = ["sets", "family"])]
    #[arg(allow_negative_numbers = true)]
    max_move: Option<Span>,

    /// Keep the sets with this many moves: a range such as 2..3, or one number
    #[arg(long, value_name = "A..B", conflicts_with_all = ["sets", "family"])]
    #[arg(allow_negative_numbers = true)]
    size: Option<Span>,

    #[command(flatten)]
    list: SetListOptions,

    #[command(flatten)]
    play: Play,
}

/// The flags that say how a pair is played.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
struct Play {
    /// Let a move take more counters than there are: reaching zero or less wins
    #[arg(long)]
    overshoot: bool,

    /// How many heaps to search for the period of a pair before calling it unresolved
    #[arg(long, value_name = "N", value_parser = count, default_value_t = DEFAULT_MAX_STEPS)]
    #[arg(allow_negative_numbers = true)]
    max_steps: u64,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum ParameterError {
    #[error(
        "give the players in one way: --max-move A..B with any --size, --sets FILE, or --family"
    )]
    Players,
    #[error(
        "--max-move cannot include {0}; give largest moves from 1 to {QUICK_MOVE_LIMIT}, as in 1..12, \
         or list larger sets with --sets or --family"
    )]
    MaxMove(u64),
    #[error("--size cannot include 0; a set has at least one move")]
    Size,
    #[error("a tournament needs at least 2 distinct sets, and this has {0}")]
    TooFew(u128),
    #[error(
        "{0} sets make {pairs} pairs, but a tournament takes at most {limit} sets; \
         lower --max-move, narrow --size or list fewer",
        pairs = .0 * (.0 - 1) / 2,
        limit = Players::LIMIT
    )]
    TooMany(u128),
    #[error("--max-steps cannot be 0; allow at least 1")]
    MaxSteps,
    #[error("these players cannot be cut into tiles of side {0}")]
    Side(usize),
    #[error(
        "tournament has no table called '{0}'; try summary, ranking, cycles, records, pairs, predictors"
    )]
    Table(String),
}

impl From<ParameterError> for SearchError {
    fn from(error: ParameterError) -> Self {
        Self::bad_input(error)
    }
}

impl Tournament {
    /// The tournament of every set whose largest move is in `max_move`, from 1 to 64, and whose
    /// number of moves is in `size`.
    pub fn new(max_move: Span, size: Option<Span>, overshoot: bool) -> Result<Self, SearchError> {
        let (max_move, max_steps) = (Some(max_move), DEFAULT_MAX_STEPS);
        Self { max_move, size, list: None, overshoot, max_steps }.canonical()
    }

    /// The row of the `pairs` table for two sets in either order, read from its one tile. There is
    /// none unless the tournament is finished and they are two of its players.
    pub fn pair(
        &self,
        a: &MoveSet,
        b: &MoveSet,
        results: &dyn Results,
    ) -> Result<Option<Row>, SearchError> {
        Finished::open(self.part()?, results)?.map_or(Ok(None), |finished| finished.pair(a, b))
    }

    /// Checks the parameters, and drops what of the two ranges holds no set.
    fn canonical(self) -> Result<Self, SearchError> {
        let Players::Every { max_move, size } = self.part()?.players else { return Ok(self) };
        let span = |first, last| Span::new(first, last).map_err(SearchError::bad_input);
        let max_move = span(max_move.first().max(size.first()), max_move.last())?;
        let size = span(size.first(), size.last().min(max_move.last()))?;
        let size = (size != span(1, max_move.last())?).then_some(size);
        Ok(Self { max_move: Some(max_move), size, ..self })
    }

    fn part(&self) -> Result<RoundRobin, SearchError> {
        let any_size = Span::new(1, QUICK_MOVE_LIMIT.into()).map_err(SearchError::failed)?;
        let players = match (self.max_move, self.size, self.list) {
            (Some(max_move), size, None) => {
                Players::Every { max_move, size: size.unwrap_or(any_size) }
            }
            (None, None, Some(listing)) => Players::Listed(listing),
            _ => return Err(ParameterError::Players.into()),
        };
        Ok(RoundRobin::new(players, self.overshoot, self.max_steps)?)
    }
}

impl Search for Tournament {
    const NAME: &'static str = "tournament";
    const ITEMS: &'static str = "pairs";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part::<RoundRobin>().game::<Partizan>();
    }

    fn from_options(options: Options, inputs: &mut Inputs) -> Result<Self, SearchError> {
        let Options { max_move, size, list, play: Play { overshoot, max_steps } } = options;
        let list = list.read()?.map(|list| Listing::new(list, inputs)).transpose()?;
        Self { max_move, size, list, overshoot, max_steps }.canonical()
    }

    fn describe(&self) -> String {
        let Self { max_move, size, list, overshoot, max_steps } = self;
        let words = [
            max_move.map(|span| format!("--max-move {span}")),
            size.map(|span| format!("--size {span}")),
            list.map(|list| format!("{} listed sets", list.sets)),
            overshoot.then(|| "--overshoot".to_owned()),
            (*max_steps != DEFAULT_MAX_STEPS).then(|| format!("--max-steps {max_steps}")),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        Ok(vec![PartSpec::of(&self.part()?)?])
    }

    fn tables(&self) -> Vec<Table> {
        tables::all()
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        Finished::open(self.part()?, results)?.map_or(Ok(()), |finished| finished.rows(table, sink))
    }

    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        match Finished::open(self.part()?, results)? {
            Some(finished) if table == "pairs" => lookup::pairs(&finished, keys, sink),
            finished => finished.map_or(Ok(()), |finished| finished.rows(table, sink)),
        }
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>, SearchError> {
        let finished = Finished::open(self.part()?, results)?;
        finished.map(|finished| figure::matrix(&finished, &self.describe())).transpose()
    }
}
