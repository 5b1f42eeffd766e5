//! Subtraction sets with long periods.

mod input;
mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    Forecast, Inputs, Notation, Part, PartSpec, Registry, Results, RowSink, Search, Table,
};
use serde::{Deserialize, Serialize};

use self::input::{DEFAULT_TOP, Options};
use self::kernel::OneSetKernel;
use self::parts::{
    Exploration, Listing, LongReplay, ParameterError, SPAN_LIMIT, Schedule, SetBySet, Settings,
    Source, Space, Sweep, Symmetric,
};
use self::report::solve::Subtraction;
use self::report::{Job, figure, forecast, replay, tables};
use self::rules::{Initial, Sequence};
use crate::kit::input::{ListedSet, SetList, Typed};
use crate::kit::wording::joined;
use crate::kit::{MoveSet, Result, Span};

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
    #[serde(default, skip_serializing_if = "is_default")]
    initial: Option<Initial>,
    #[serde(default, skip_serializing_if = "is_default")]
    along: Option<String>,
    /// The flags that gave the list.
    #[serde(default, skip_serializing_if = "Typed::is_unknown", rename = "$typed")]
    typed: Typed,
}

fn default_top() -> u64 {
    DEFAULT_TOP
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Periods {
    /// The search of every set whose largest move is in `max_move`, from 1 to 64, that lists the
    /// `top` longest outcome periods for each.
    pub fn new(max_move: Span, top: u64) -> Result<Self> {
        let search = Self { max_move: Some(max_move), top, ..Self::blank() };
        search.parts()?;
        Ok(search)
    }

    fn blank() -> Self {
        let (max_move, size, symmetric, list, sequence, overshoot) = Default::default();
        let (top, (max_steps, explore, initial, along, typed)) = (DEFAULT_TOP, Default::default());
        Self {
            max_move,
            top,
            size,
            symmetric,
            list,
            sequence,
            overshoot,
            max_steps,
            explore,
            initial,
            along,
            typed,
        }
    }

    fn default_steps(&self) -> u64 {
        if self.explore.is_some() { DEFAULT_EXPLORING_STEPS } else { DEFAULT_STEPS }
    }

    fn settings(&self) -> Settings {
        let max_steps = self.max_steps.unwrap_or(self.default_steps());
        Settings {
            sequence: self.sequence,
            overshoot: self.overshoot,
            max_steps,
            initial: self.initial.clone(),
        }
    }

    /// A part for each largest move that has any sets.
    fn space_parts(&self) -> Result<Vec<PartSpec>> {
        let span = self.max_move.ok_or(ParameterError::NoSource)?;
        let (settings, top) = (self.settings(), Sweep::shared_top(self.top)?);
        let is_narrowed = self.size.is_some() || self.symmetric || self.explore.is_some();
        let limit = if is_narrowed { MoveSet::MOVE_LIMIT } else { Sweep::MOVE_LIMIT };
        for end in [span.last(), span.first()] {
            if !(1..=limit.into()).contains(&end) {
                return Err(ParameterError::MaxMove(end, limit).into());
            }
        }
        if span.last() - span.first() >= SPAN_LIMIT {
            return Err(ParameterError::LongSpan.into());
        }
        let (is_usual, max_steps) = (settings.has_usual_periods(), settings.max_steps);
        let sweeps = is_usual && max_steps >= DEFAULT_STEPS;
        let part = |space: Space| match (self.explore, settings.clone()) {
            (Some(schedule), settings) => checked(&Exploration { space, settings, schedule, top }),
            _ if sweeps && space.is_whole() && space.max_move <= Sweep::MOVE_LIMIT => {
                checked(&Sweep { max_move: space.max_move, top })
            }
            _ if is_usual && Symmetric::suits(space) => {
                checked(&Symmetric { space, max_steps, top })
            }
            (None, settings) => {
                checked(&SetBySet { source: Source::Space(space), settings, top: Some(top) })
            }
        };
        let spaces = span.numbers().map(|m| Space::new(m as u32, self.size, self.symmetric));
        let spaces = spaces.filter(|space| space.sets() != Some(0));
        let parts: Vec<_> = spaces.map(part).collect::<Result<_, _>>()?;
        if parts.is_empty() { Err(ParameterError::NoSets.into()) } else { Ok(parts) }
    }

    fn check_list(&self, list: &Listing) -> Result<(), ParameterError> {
        let misplaced = [
            ("--max-move", self.max_move.is_some()),
            ("--size", self.size.is_some()),
            ("--symmetric", self.symmetric),
            ("--explore", self.explore.is_some()),
            ("--top", self.top != DEFAULT_TOP),
        ];
        if let Some((flag, _)) = misplaced.into_iter().find(|&(_, is_given)| is_given) {
            return Err(ParameterError::NotForLists(flag));
        }
        // Queries add the column `job`.
        let fitted = self.along.iter().flat_map(|_| tables::fitted_columns());
        let columns =
            tables::SET_COLUMNS.iter().map(|&(column, _)| column).chain(["job"]).chain(fitted);
        let is_column = |name: &&String| columns.clone().any(|c| name.eq_ignore_ascii_case(c));
        if let Some(name) = list.parameters.iter().find(is_column) {
            return Err(ParameterError::ColumnName(name.clone()));
        }
        if (1..=SetList::SET_LIMIT as u64).contains(&list.sets) {
            Ok(())
        } else {
            Err(ParameterError::NotAList)
        }
    }

    fn job<'a>(&'a self, results: &'a dyn Results) -> Result<Job<'a>> {
        let (parts, list, along) = (results.parts_of(self)?, self.list.as_ref(), self.along());
        let (settings, top, space) = (self.settings(), self.top as usize, self.space_name());
        Ok(Job { parts, list, along, settings, top, space, results })
    }

    /// The place of `--along` among the parameters.
    fn along(&self) -> Option<usize> {
        let (list, along) = self.list.as_ref().zip(self.along.as_ref())?;
        list.parameters.iter().position(|name| name.eq_ignore_ascii_case(along))
    }

    /// What the `space` column says.
    fn space_name(&self) -> String {
        match (self.symmetric, self.size) {
            (false, None) => "all".into(),
            (true, None) => "symmetric".into(),
            (false, Some(size)) => format!("size {size}"),
            (true, Some(size)) => format!("symmetric, size {size}"),
        }
    }
}

/// Writes out `part`, if it is valid.
fn checked(part: &impl Part) -> Result<PartSpec> {
    part.estimate().and_then(|_| PartSpec::of(part))
}

impl Search for Periods {
    const NAME: &'static str = "periods";
    const ITEMS: &'static str = "sets";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(replay::sweep).part_replayed_by(replay::set_by_set);
        registry.part_replayed_by(replay::symmetric).part::<LongReplay>();
        registry.part_replayed_by(replay::exploration).game::<Subtraction>();
    }

    fn from_options(options: Options, inputs: &mut Inputs) -> Result<Self> {
        let Options { max_move, top, size, symmetric, sequence, along, .. } = options;
        let Options { seed, rounds, samples, sample_only, .. } = options;
        let explore = options.explore.then_some(Schedule { seed, rounds, samples, sample_only });
        let (overshoot, initial) = (options.convention.overshoot, options.convention.initial());
        let mut search = Self {
            max_move,
            top,
            size,
            symmetric,
            sequence,
            overshoot,
            explore,
            initial,
            along,
            ..Self::blank()
        };
        search.max_steps = options.max_steps.filter(|&steps| steps != search.default_steps());
        if let Some(list) = options.list.read()? {
            for ListedSet { moves, .. } in &list.sets {
                OneSetKernel::check(sequence, moves.moves().len() as u64, moves.max_move())?;
            }
            let (input, sets) = (inputs.add(list.encode()?), list.sets.len() as u64);
            search.list = Some(Listing { input, sets, parameters: list.parameters });
            search.typed = options.list.typed();
        }
        Ok(search)
    }

    fn describe(&self) -> String {
        let flag = |is_given: bool, flag: &str| is_given.then(|| flag.to_owned());
        let words = [
            self.max_move.map(|span| format!("--max-move {span}")),
            self.list.as_ref().map(|Listing { sets, parameters, .. }| match &parameters[..] {
                _ if !self.typed.is_unknown() => joined(&self.typed.0, ""),
                [] => format!("--sets (a list of {sets})"),
                names => format!("--family (a list of {sets}, in {})", names.join(", ")),
            }),
            self.size.map(|span| format!("--size {span}")),
            flag(self.symmetric, "--symmetric"),
            flag(self.sequence == Sequence::Nim, "--sequence nim"),
            flag(self.overshoot, "--overshoot"),
            self.initial.as_ref().map(Initial::flag),
            self.along.as_ref().map(|name| format!("--along {name}")),
            self.max_steps.map(|steps| format!("--max-steps {steps}")),
            (self.top != DEFAULT_TOP).then(|| format!("--top {}", self.top)),
            self.explore.map(|Schedule { seed, rounds, samples, .. }| {
                format!("--explore --seed {seed} --rounds {rounds} --samples {samples}")
            }),
            flag(self.explore.is_some_and(|schedule| schedule.sample_only), "--sample-only"),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        let settings = self.settings();
        settings.check()?;
        if let (Some(name), None) = (&self.along, self.along()) {
            return Err(ParameterError::Along(name.clone()).into());
        }
        let Some(list) = &self.list else { return self.space_parts() };
        self.check_list(list)?;
        let part = |source| checked(&SetBySet { source, settings: settings.clone(), top: None });
        list.slices().map(part).collect()
    }

    fn forecast(&self, inputs: &dyn Results) -> Result<Forecast> {
        forecast::of(&self.parts()?, inputs)
    }

    fn tables(&self) -> Vec<Table> {
        let tables = match (&self.list, self.explore) {
            (Some(list), _) => tables::of_list(&list.parameters, self.along()),
            (None, Some(_)) => tables::of_explorations(),
            (None, None) => tables::of_spaces(),
        };
        tables.into_iter().map(|table| table.with_notation(Notation::Tuple, &["moves"])).collect()
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        if self.tables().iter().all(|known| known.name != table) {
            return Err(ParameterError::Table(table.to_owned()).into());
        }
        self.job(results)?.rows(table, sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        figure::of(&self.job(results)?, self.explore.is_none(), &self.describe())
    }
}
