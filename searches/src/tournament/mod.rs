//! Tournaments of partizan subtraction sets.

mod input;
mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    Inputs, Keys, PartSpec, Registry, Results, Row, RowSink, Search, SearchError, Table,
};
use serde::{Deserialize, Serialize};

use self::input::{DEFAULT_MAX_STEPS, Options, Play};
use self::kernel::QUICK_MOVE_LIMIT;
use self::parts::{Listing, ParameterError, Players, RoundRobin};
use self::report::solve::Partizan;
use self::report::{Finished, figure, lookup, replay, tables};
use crate::kit::{MoveSet, Result, Span};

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

impl Tournament {
    /// The tournament of every set whose largest move is in `max_move`, from 1 to 64, and whose
    /// number of moves is in `size`.
    pub fn new(max_move: Span, size: Option<Span>, overshoot: bool) -> Result<Self> {
        let (max_move, max_steps) = (Some(max_move), DEFAULT_MAX_STEPS);
        Self { max_move, size, list: None, overshoot, max_steps }.canonical()
    }

    /// The row of the `pairs` table for two sets in either order, read from its one tile. There is
    /// none unless the tournament is finished and they are two of its players.
    pub fn pair(&self, a: &MoveSet, b: &MoveSet, results: &dyn Results) -> Result<Option<Row>> {
        self.finished(results)?.map_or(Ok(None), |finished| lookup::pair(&finished, a, b))
    }

    fn finished<'a>(&self, results: &'a dyn Results) -> Result<Option<Finished<'a>>> {
        Finished::open(&results.parts_of(self)?, results)
    }

    /// Checks the parameters, and drops what of the two ranges holds no set.
    fn canonical(self) -> Result<Self> {
        let Players::Every { max_move, size } = self.part()?.players else { return Ok(self) };
        let span = |first, last| Span::new(first, last).map_err(SearchError::bad_input);
        let max_move = span(max_move.first().max(size.first()), max_move.last())?;
        let size = span(size.first(), size.last().min(max_move.last()))?;
        let size = (size != span(1, max_move.last())?).then_some(size);
        Ok(Self { max_move: Some(max_move), size, ..self })
    }

    fn part(&self) -> Result<RoundRobin> {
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
        registry.part_replayed_by(replay::round_robin).game::<Partizan>();
    }

    fn from_options(options: Options, inputs: &mut Inputs) -> Result<Self> {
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

    fn parts(&self) -> Result<Vec<PartSpec>> {
        Ok(vec![PartSpec::of(&self.part()?)?])
    }

    fn tables(&self) -> Vec<Table> {
        tables::all()
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        self.rows_with(table, &Keys::default(), results, sink)
    }

    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink,
    ) -> Result<()> {
        match self.finished(results)? {
            Some(finished) if table == "pairs" => lookup::pairs(&finished, keys, sink),
            finished => finished.map_or(Ok(()), |finished| finished.rows(table, sink)),
        }
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        let finished = self.finished(results)?;
        finished.map(|finished| figure::matrix(&finished, &self.describe())).transpose()
    }
}
