//! Domineering: the temperatures of its positions, and the hunt for the hottest.

mod input;
mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Inputs, PartSpec, Registry, Results, RowSink, Search, SearchError, Table};
use serde::{Deserialize, Serialize};

use self::input::{Exploring, Options};
use self::parts::{Census, Exploration, Scope, Strip};
use self::report::{Job, figure, replay, solve, tables};
use self::rules::Grid;
use crate::kit::Result;
use crate::kit::stored::checked;
use crate::kit::wording::shell_word;

/// The `domineering` search.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Domineering(Job);

fn exploration(options: Exploring) -> Result<Exploration> {
    let Exploring { from, side, max_cells, rounds, samples, seed } = options;
    let mut grid: Grid = from.unwrap_or_default().parse()?;
    if let [region] = kernel::regions(&grid)[..] {
        grid = region.position.grid();
    }
    let cells = max_cells.unwrap_or((grid.free_squares().count() + 4).min(Exploration::MOST_CELLS));
    Ok(Exploration { from: grid.to_string(), side, cells, seed, rounds, samples })
}

impl Search for Domineering {
    const NAME: &'static str = "domineering";
    const ITEMS: &'static str = "positions";

    type Options = Options;

    fn register(registry: &mut Registry) {
        replay::register(registry);
        registry.game::<solve::Solve>();
    }

    fn from_options(options: Options, _: &mut Inputs) -> Result<Self> {
        Ok(Self(match options {
            Options { rows: Some(rows), cols: Some(cols), .. } => Job::Grid { rows, cols },
            Options { cells: Some(cells), .. } => Job::Cells(cells),
            Options { strips: Some(strips), .. } => Job::Strips(strips),
            Options { exploring, .. } => Job::Explore(exploration(exploring)?),
        }))
    }

    fn describe(&self) -> String {
        match &self.0 {
            Job::Grid { rows, cols } => format!("--rows {rows} --cols {cols}"),
            Job::Cells(cells) => format!("--cells {cells}"),
            Job::Strips(strips) => format!("--strips {strips}"),
            Job::Explore(Exploration { from, side, cells, seed, rounds, samples }) => format!(
                "--explore --from {} --box {side} --max-cells {cells} --rounds {rounds} \
                 --samples {samples} --seed {seed}",
                shell_word(from)
            ),
        }
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        match self.0 {
            Job::Grid { rows, cols } => {
                checked([Census::new(Scope::Box { rows: rows.min(cols), cols: rows.max(cols) })])
            }
            Job::Cells(cells) if cells.first() == 0 => {
                Err(SearchError::bad_input("cells count from 1"))
            }
            Job::Cells(cells) => checked([Census::new(Scope::Cells(cells.last() as usize))]),
            Job::Strips(strips) => checked(strips.numbers().map(|n| Strip { n: n as usize })),
            Job::Explore(ref exploration) => checked([exploration.clone()]),
        }
    }

    fn tables(&self) -> Vec<Table> {
        tables::of(&self.0)
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        tables::rows(&self.0, &results.parts_of(self)?, table, results)?
            .into_iter()
            .try_for_each(sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        figure::hottest(&self.0, &results.parts_of(self)?, results)
    }
}
