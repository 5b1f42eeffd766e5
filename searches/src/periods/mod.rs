//! Subtraction sets with long periods.
//!
//! `rules` is the game. A job's `plan` has parts of three kinds:
//!
//! - A `sweep` finds the outcome periods of all sets with one largest move. It cuts them into
//!   `cube`s, and the `kernel` takes a `census` of each.
//! - A `hunt` asks a `question` of each set from a `source`: a `space` or a list. Small sets share
//!   the kernel's vectors in a `quick` pass; any set can be played on a `tape` to find its `cycle`.
//! - `explore` tries some of the sets of a space.
//!
//! `solve` explains one set.

mod census;
mod cube;
mod cycle;
mod error;
mod explore;
mod figure;
mod findings;
mod growth;
mod hunt;
mod kernel;
mod marks;
mod options;
mod plan;
mod question;
mod quick;
mod replay;
mod rules;
mod solve;
mod source;
mod space;
mod sweep;
mod tables;
mod tape;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    Find, Id, Inputs, PartSpec, Registry, Results, RowSink, Search, SearchError, Table,
};
use serde::{Deserialize, Serialize};

use self::error::ParameterError;
use self::explore::{Exploration, Schedule};
use self::hunt::Hunt;
use self::options::Options;
use self::plan::SpacePart;
use self::question::Question;
use self::rules::Sequence;
use self::solve::Subtraction;
use self::sweep::Sweep;
use self::tape::Player;
use crate::Span;
use crate::set_list::ListedSet;

const DEFAULT_TOP: u64 = 10;
const DEFAULT_STEPS: u64 = 10_u64.pow(11);
const DEFAULT_EXPLORING_STEPS: u64 = 10_u64.pow(8);

/// The search for subtraction sets with long periods.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Periods {
    #[serde(default, skip_serializing_if = "is_default")]
    max_move: Option<Span>,
    #[serde(default = "default_top")]
    top: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    size: Option<Span>,
    #[serde(default, skip_serializing_if = "is_default")]
    symmetric: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    list: Option<Listing>,
    #[serde(default, skip_serializing_if = "is_default")]
    sequence: Sequence,
    #[serde(default, skip_serializing_if = "is_default")]
    overshoot: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    max_steps: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    explore: Option<Schedule>,
}

/// A list of sets that travels with the job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing {
    input: Id,
    sets: u64,
    parameters: Vec<String>,
}

fn default_top() -> u64 {
    DEFAULT_TOP
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What the progress bar says of the longest period so far.
fn longest(period: u64, set: impl std::fmt::Display) -> Find {
    Find { score: period.into(), text: format!("period {period} for {set}") }
}

impl Periods {
    /// The search of every set whose largest move is in `max_move`, from 1 to 64, that lists the
    /// `top` longest outcome periods for each.
    pub fn new(max_move: Span, top: u64) -> Result<Self, SearchError> {
        let search = Self {
            max_move: Some(max_move),
            top,
            size: None,
            symmetric: false,
            list: None,
            sequence: Sequence::Outcome,
            overshoot: false,
            max_steps: None,
            explore: None,
        };
        search.parts()?;
        Ok(search)
    }

    fn default_steps(&self) -> u64 {
        if self.explore.is_some() { DEFAULT_EXPLORING_STEPS } else { DEFAULT_STEPS }
    }

    fn question(&self) -> Question {
        let max_steps = self.max_steps.unwrap_or(self.default_steps());
        Question { sequence: self.sequence, overshoot: self.overshoot, max_steps }
    }
}

impl Search for Periods {
    const NAME: &'static str = "periods";
    const ITEMS: &'static str = "sets";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part::<Sweep>().part::<Hunt>().part::<Exploration>().game::<Subtraction>();
    }

    fn from_options(options: Options, inputs: &mut Inputs) -> Result<Self, SearchError> {
        let Options { max_move, top, size, symmetric, sequence, overshoot, .. } = options;
        let Options { seed, rounds, samples, sample_only, .. } = options;
        let explore = options.explore.then_some(Schedule { seed, rounds, samples, sample_only });
        let mut search = Self {
            max_move,
            top,
            size,
            symmetric,
            sequence,
            overshoot,
            explore,
            list: None,
            max_steps: None,
        };
        search.max_steps = options.max_steps.filter(|&steps| steps != search.default_steps());
        if let Some(list) = options.list.read()? {
            for ListedSet { moves, .. } in &list.sets {
                Player::check(sequence, moves.moves().len() as u64, moves.max_move())?;
            }
            let (input, sets) = (inputs.add(list.encode()?), list.sets.len() as u64);
            search.list = Some(Listing { input, sets, parameters: list.parameters });
        }
        Ok(search)
    }

    fn describe(&self) -> String {
        let flag = |is_given: bool, flag: &str| is_given.then(|| flag.to_owned());
        let words = [
            self.max_move.map(|span| format!("--max-move {span}")),
            self.list.as_ref().map(|Listing { sets, parameters, .. }| match &parameters[..] {
                [] => format!("--sets (a list of {sets})"),
                names => format!("--family (a list of {sets}, in {})", names.join(", ")),
            }),
            self.size.map(|span| format!("--size {span}")),
            flag(self.symmetric, "--symmetric"),
            flag(self.sequence == Sequence::Nim, "--sequence nim"),
            flag(self.overshoot, "--overshoot"),
            self.max_steps.map(|steps| format!("--max-steps {steps}")),
            (self.top != DEFAULT_TOP).then(|| format!("--top {}", self.top)),
            self.explore.map(|Schedule { seed, rounds, samples, .. }| {
                format!("--explore --seed {seed} --rounds {rounds} --samples {samples}")
            }),
            flag(self.explore.is_some_and(|schedule| schedule.sample_only), "--sample-only"),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        self.question().check()?;
        let Some(list) = &self.list else {
            return self.space_parts()?.iter().map(SpacePart::spec).collect();
        };
        self.check_list(list)?;
        list.hunts(self.question()).map(|hunt| plan::checked(&hunt)).collect()
    }

    fn tables(&self) -> Vec<Table> {
        match (&self.list, self.explore) {
            (Some(list), _) => tables::of_list(&list.parameters),
            (None, Some(_)) => tables::of_explorations(),
            (None, None) => tables::of_spaces(),
        }
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        if self.tables().iter().all(|known| known.name != table) {
            return Err(ParameterError::Table(table.to_owned()).into());
        }
        let question = self.question();
        let wanted = match (table, &self.list) {
            ("growth", _) => {
                return growth::growth_rows(&self.records(results)?).into_iter().try_for_each(sink);
            }
            ("residuals", _) => {
                return growth::residual_rows(&self.records(results)?)
                    .into_iter()
                    .try_for_each(sink);
            }
            (_, Some(list)) => return list.rows(question, results, sink),
            ("top" | "finds", None) => (self.top as usize, 0),
            ("unresolved", None) => (0, usize::MAX),
            _ => (1, 0),
        };
        for part in self.space_parts()? {
            if let Some(standings) = part.standings(question, wanted, results)? {
                standings.rows(table, question.max_steps).into_iter().try_for_each(&mut *sink)?;
            }
        }
        Ok(())
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>, SearchError> {
        Ok(figure::records(self, &self.records(results)?))
    }
}
