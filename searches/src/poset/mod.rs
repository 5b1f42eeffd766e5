//! Poset games: the value and the winning moves of every position.

mod board;
mod census;
mod elements;
mod error;
mod figure;
mod index;
mod kernel;
mod layout;
mod lookup;
mod method;
mod numbers;
mod order;
mod plan;
mod primes;
mod ranks;
mod read;
mod reader;
mod replay;
mod rules;
mod solve;
mod source;
mod tables;
#[cfg(test)]
mod tests;
mod words;

use std::collections::HashSet;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    Inputs, Keys, PartSpec, Registry, Results, RowSink, Search, SearchError, Table,
};
use serde::{Deserialize, Serialize};

use self::census::MOST_POSITIONS;
use self::error::PosetError;
use self::method::{Method, Reading};
use self::numbers::Numbers;
use self::order::Shape;
use self::rules::Play;
use self::source::Source;
use crate::count::count;

/// The default of `--max-positions` in a range.
const MOST_IN_A_RANGE: u64 = 1_000_000_000;

/// The `poset` search: every position of a poset game, or of each divisor game in a range.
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

/// Solve every position of a divisor game, or of the game on any finite poset
///
/// A move takes an element and all that lie above it, and who takes the last element loses. In the
/// divisor game of N, a move names a divisor of N that is no multiple of one named before.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid run poset --divisors 1..100
  nimgrid run poset --divisors 12 --extend
  nimgrid run poset --chains 3x3x3 --table positions
  nimgrid run poset --file order.txt --play normal")]
pub struct Options {
    #[command(flatten)]
    poset: source::Flags,
    /// What taking the last element means
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    play: Play,
    /// List each position of the game of pN, for a prime p that does not divide N, as two of N's
    #[arg(long)]
    extend: bool,
    /// Leave larger games of a range unresolved [default: 1e9, or 1e11 for one poset]
    #[arg(long, value_name = "COUNT", value_parser = read_bound)]
    max_positions: Option<u64>,
}

fn read_bound(text: &str) -> Result<u64, String> {
    let bound = count(text).ok().filter(|bound| (1..=MOST_POSITIONS).contains(bound));
    bound.ok_or("give a whole number from 1 to 1e11".into())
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
        let default = if self.is_range() { MOST_IN_A_RANGE } else { MOST_POSITIONS };
        self.max_positions.unwrap_or(default).min(MOST_POSITIONS)
    }

    /// The method for one of its posets. A range leaves one that is too large unresolved.
    fn method(&self, shape: &Shape) -> Result<Option<Method>, PosetError> {
        let method = Method::choose(shape, Reading::of(shape, self.play), self.bound());
        if self.is_range() { Ok(method.ok()) } else { method.map(Some) }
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
        registry.part::<plan::Values>().game::<solve::Solve>();
        // Games of two chains are Chomp's parts.
        crate::Chomp::register(registry);
    }

    fn from_options(options: Options, inputs: &mut Inputs) -> Result<Self, SearchError> {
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

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        if self.extend && !matches!(self.poset, Source::Divisors(_)) {
            let problem = "--extend multiplies a number by a new prime, so it needs --divisors";
            return Err(SearchError::bad_input(problem));
        }
        let mut methods = Vec::new();
        for shape in self.shapes() {
            methods.extend(self.method(&shape)?);
        }
        methods.sort_by_key(|method| method.positions);
        methods.iter().map(Method::spec).collect()
    }

    fn tables(&self) -> Vec<Table> {
        tables::of(self)
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        tables::rows(self, table, results, sink)
    }

    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        match table {
            "positions" => lookup::positions(self, keys, results, sink),
            _ => self.rows(table, results, sink),
        }
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>, SearchError> {
        if self.is_range() {
            figure::of_range(self, results)
        } else {
            figure::of_poset(self, results)
        }
    }
}
