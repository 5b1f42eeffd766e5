//! Poset games: the value and the winning moves of every position.

mod input;
mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    Inputs, Keys, PartSpec, Registry, Results, RowSink, Search, SearchError, Table,
};
use serde::{Deserialize, Serialize};

use self::input::{Numbers, Options, Source};
use self::kernel::count_positions;
use self::parts::{Batch, MOST_IN_A_FAMILY, Method, Scoring};
use self::report::{Job, family, figure, replay, solve, tables};
use self::rules::{MOST_POSITIONS, Play, Shape};
use crate::kit::Result;

/// The default of `--max-positions` in a range.
const MOST_IN_A_RANGE: u64 = 1_000_000_000;

/// The `poset` search: every position of a poset game, or of each game in a range or a family.
///
/// ```
/// use nimgrid_searches::Poset;
/// use nimgrid_shared::{Local, row};
///
/// let summary = Local::default().run(&Poset::chains(&[2, 2, 2]), "summary")?;
/// assert_eq!(summary, [row![8, 19, 5, 3, 1, "(2,2,2)", "N"]]);
/// # Ok::<(), nimgrid_shared::SearchError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Poset {
    poset: Source,
    #[serde(default)]
    play: Play,
    #[serde(default)]
    extend: bool,
    /// Absent where it is the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_positions: Option<u64>,
}

impl Poset {
    /// The game on the product of chains with these numbers of elements.
    pub fn chains(lengths: &[u32]) -> Self {
        let poset = Source::Chains(lengths.to_vec());
        Self { poset, play: Play::Misere, extend: false, max_positions: None }
    }

    fn is_range(&self) -> bool {
        matches!(self.poset, Source::Divisors(Numbers::Range(_)))
    }

    fn bound(&self) -> u64 {
        let default = match self.poset {
            Source::Family(_) => MOST_IN_A_FAMILY,
            _ if self.is_range() => MOST_IN_A_RANGE,
            _ => MOST_POSITIONS,
        };
        self.max_positions.unwrap_or(default).min(MOST_POSITIONS)
    }

    /// The part that a family recorded.
    fn batch(&self, results: &dyn Results) -> Result<Option<Batch>> {
        let Source::Family(_) = self.poset else { return Ok(None) };
        results.parts_of(self)?.first().map(PartSpec::read).transpose()
    }

    fn job<'a>(&'a self, results: &'a dyn Results) -> Result<Job<'a>> {
        let mut methods = HashMap::new();
        for spec in results.parts_of(self)? {
            let method = Method::read(&spec)?;
            methods.extend(method.shapes().into_iter().map(|shape| (shape, method.clone())));
        }
        Ok(Job { poset: &self.poset, play: self.play, extend: self.extend, methods, results })
    }

    /// Each of its posets once.
    fn shapes(&self) -> Vec<Shape> {
        let Source::Divisors(numbers) = &self.poset else {
            return Vec::from_iter(self.poset.shape());
        };
        let (mut shapes, mut seen) = (Vec::new(), HashSet::new());
        for number in numbers.each() {
            let both = [Some(number.shape(false)), self.extend.then(|| number.shape(true))];
            shapes.extend(both.into_iter().flatten().filter(|shape| seen.insert(shape.clone())));
        }
        shapes
    }
}

impl Search for Poset {
    const NAME: &'static str = "poset";
    const ITEMS: &'static str = "positions";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(replay::values::<true>).part_replayed_by(replay::values::<false>);
        registry.part_replayed_by(family::replay).game::<solve::Solve>();
        // Games of two chains are Chomp's parts.
        crate::Chomp::register(registry);
    }

    fn from_options(options: Options, inputs: &mut Inputs) -> Result<Self> {
        let Options { poset, play, extend, max_positions } = options;
        let mut search = Self { poset: poset.read(inputs)?, play, extend, max_positions: None };
        search.max_positions = max_positions.filter(|&bound| bound != search.bound());
        Ok(search)
    }

    fn describe(&self) -> String {
        let play = if self.play == Play::Normal { " --play normal" } else { "" };
        let extend = if self.extend { " --extend" } else { "" };
        let bound = self.max_positions.map(|bound| format!(" --max-positions {bound}"));
        format!("{}{play}{extend}{}", self.poset, bound.unwrap_or_default())
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        if self.extend && !matches!(self.poset, Source::Divisors(_)) {
            let problem = "--extend multiplies a number by a new prime, so it needs --divisors";
            return Err(SearchError::bad_input(problem));
        }
        if let Source::Family(family) = &self.poset {
            let batch =
                Batch { family: family.clone(), play: self.play, max_positions: self.bound() };
            return Ok(vec![PartSpec::of(&batch)?]);
        }
        let mut games = Vec::new();
        for shape in self.shapes() {
            match count_positions(&shape, self.bound()) {
                // A range leaves a poset that is too large unresolved.
                Err(_) if self.is_range() => {}
                count => games.push((count?.positions, shape)),
            }
        }
        games.sort_by_key(|(positions, _)| *positions);
        let part = |(positions, shape)| {
            Method::choose(&shape, Scoring::of(&shape, self.play), positions).spec()
        };
        games.into_iter().map(part).collect()
    }

    fn tables(&self) -> Vec<Table> {
        tables::of(&self.poset, self.extend)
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
        match self.batch(results)? {
            Some(batch) => family::summary(&batch, results, sink),
            None => tables::rows(&self.job(results)?, table, keys, sink),
        }
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        if let Some(batch) = self.batch(results)? {
            return family::figure(&batch, results);
        }
        let draw = if self.is_range() { figure::of_range } else { figure::of_poset };
        draw(&self.job(results)?, &self.describe())
    }
}
