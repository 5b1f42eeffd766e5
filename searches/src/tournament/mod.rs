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
use self::parts::{Against, Listing, Pairings, ParameterError, Players, RoundRobin};
use self::report::solve::Partizan;
use self::report::{Finished, against, figure, lookup, replay, tables};
use crate::kit::input::{SetList, SetListOptions, Typed};
use crate::kit::stored::finished;
use crate::kit::wording::shell_word;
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
    /// The only pairs that play, if not all do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    against: Option<Pairings>,
    /// The flags that gave the lists.
    #[serde(default, skip_serializing_if = "Typed::is_unknown", rename = "$typed")]
    typed: Typed,
}

fn default_max_steps() -> u64 {
    DEFAULT_MAX_STEPS
}

impl Tournament {
    /// The tournament of every set whose largest move is in `max_move`, from 1 to 64, and whose
    /// number of moves is in `size`.
    pub fn new(max_move: Span, size: Option<Span>, overshoot: bool) -> Result<Self> {
        let (max_move, max_steps) = (Some(max_move), DEFAULT_MAX_STEPS);
        Self { max_move, size, list: None, overshoot, max_steps, against: None, typed: Typed(None) }
            .canonical()
    }

    /// The row of the `pairs` table for two sets in either order, read from its one tile. There is
    /// none unless the tournament is finished and they are two of its players.
    pub fn pair(&self, a: &MoveSet, b: &MoveSet, results: &dyn Results) -> Result<Option<Row>> {
        self.finished(results)?.map_or(Ok(None), |finished| lookup::pair(&finished, a, b))
    }

    fn finished<'a>(&self, results: &'a dyn Results) -> Result<Option<Finished<'a>>> {
        if self.against.is_some() {
            Ok(None)
        } else {
            Finished::open(&results.parts_of(self)?, results)
        }
    }

    /// The part of a job with `--against`, if it is finished.
    fn finished_against(&self, results: &dyn Results) -> Result<Option<Against>> {
        let parts = self.against.as_ref().map_or(Ok(Vec::new()), |_| results.parts_of(self))?;
        let found = parts.first().map(|part| finished(part, results)).transpose()?;
        Ok(found.flatten().map(|(part, ())| part))
    }

    /// The job in which each of the players that these flags give meets only `opponent`.
    fn against(self, flags: &SetListOptions, opponent: &str, inputs: &mut Inputs) -> Result<Self> {
        let [left, right] = match flags.read_family_with("--against", opponent)? {
            Some(both) => both,
            None => {
                let every = || self.part()?.players.sets(|_| Err(ParameterError::Players.into()));
                let left = flags.read()?.map_or_else(|| SetList::of(every()?), Ok)?;
                let opponent: MoveSet = opponent.parse().map_err(SearchError::bad_input)?;
                let right = SetList::of(std::iter::repeat_n(opponent, left.sets.len()))?;
                [left, right]
            }
        };
        let (pairs, parameters) = (left.sets.len() as u64, left.parameters.clone());
        let [left, right] = [left.encode()?, right.encode()?].map(|list| inputs.add(list));
        let typed = format!("{} --against {}", self.players(), shell_word(opponent));
        let against = Some(Pairings { left, right, pairs, parameters });
        Ok(Self { max_move: None, size: None, against, typed: Typed(Some(typed)), ..self })
    }

    /// The flags that give the players.
    fn players(&self) -> String {
        let listed = self.list.map(|list| list.sets).or(self.against.as_ref().map(|it| it.pairs));
        let words = [
            self.max_move.map(|span| format!("--max-move {span}")),
            self.size.map(|span| format!("--size {span}")),
            self.typed.0.clone().or(listed.map(|sets| format!("{sets} listed sets"))),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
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
        registry
            .part_replayed_by(replay::round_robin)
            .part_replayed_by(against::replay)
            .game::<Partizan>();
    }

    fn from_options(options: Options, inputs: &mut Inputs) -> Result<Self> {
        let Options { max_move, size, list: flags, against, play: Play { overshoot, max_steps } } =
            options;
        let search = Self {
            max_move,
            size,
            list: None,
            overshoot,
            max_steps,
            against: None,
            typed: flags.typed(),
        };
        if let Some(opponent) = against {
            return search.against(&flags, &opponent, inputs);
        }
        let list = flags.read()?.map(|list| Listing::new(list, inputs)).transpose()?;
        Self { list, ..search }.canonical()
    }

    fn describe(&self) -> String {
        let Self { overshoot, max_steps, .. } = self;
        let words = [
            Some(self.players()),
            overshoot.then(|| "--overshoot".to_owned()),
            (*max_steps != DEFAULT_MAX_STEPS).then(|| format!("--max-steps {max_steps}")),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        let Self { against: Some(pairings), overshoot, max_steps, .. } = self.clone() else {
            return Ok(vec![PartSpec::of(&self.part()?)?]);
        };
        // Queries add the column `job`.
        let is_column = |name: &&String| {
            against::COLUMNS
                .iter()
                .map(|column| column.0)
                .chain(["job"])
                .any(|c| name.eq_ignore_ascii_case(c))
        };
        if let Some(name) = pairings.parameters.iter().find(is_column) {
            return Err(ParameterError::ColumnName(name.clone()).into());
        } else if self.max_move.or(self.size).is_some() || self.list.is_some() {
            return Err(ParameterError::Players.into());
        }
        Ok(vec![PartSpec::of(&Against { pairings, overshoot, max_steps })?])
    }

    fn tables(&self) -> Vec<Table> {
        self.against.as_ref().map_or_else(tables::all, |it| vec![against::table(&it.parameters)])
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
        if let Some(part) = self.finished_against(results)? {
            return against::rows(&part, results, sink);
        }
        match self.finished(results)? {
            Some(finished) if table == "pairs" => lookup::pairs(&finished, keys, sink),
            finished => finished.map_or(Ok(()), |finished| finished.rows(table, sink)),
        }
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        if let Some(part) = self.finished_against(results)? {
            return against::figure(&part, results, &self.describe()).map(Some);
        }
        let finished = self.finished(results)?;
        finished.map(|finished| figure::matrix(&finished, &self.describe())).transpose()
    }
}
