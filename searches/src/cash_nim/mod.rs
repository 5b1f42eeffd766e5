//! Cash Nim, or Candy Nim: how many coins the loser of a game of Nim can take.

mod input;
mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Inputs, Keys, PartSpec, Registry, Results, RowSink, Search, Table};
use serde::{Deserialize, Serialize};

use self::parts::Region;
use self::rules::Heaps;
use crate::kit::Result;
use crate::kit::stored::{all_finished, checked};
use crate::kit::wording::joined;

/// The `cash-nim` search.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CashNim {
    heaps: Heaps,
}

/// Find how many coins the loser of Nim can take, from every P-position at or below some heaps
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nimgrid run cash-nim --heaps 255,256,511 --table records")]
pub struct Options {
    /// The coins in each heap, as in 15,12,3
    #[arg(long, required = true, allow_hyphen_values = true)]
    heaps: Vec<String>,
}

impl Search for CashNim {
    const NAME: &'static str = "cash-nim";
    const ITEMS: &'static str = "positions";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(report::replay).game::<report::Solve>();
    }

    fn from_options(options: Options, _: &mut Inputs) -> Result<Self> {
        Ok(Self { heaps: Region::new(input::heaps(&options.heaps.join(","))?).heaps })
    }

    fn describe(&self) -> String {
        format!("--heaps {}", joined(&self.heaps, ","))
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        checked([Region::new(self.heaps.clone())])
    }

    fn tables(&self) -> Vec<Table> {
        report::tables().into()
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
        let regions = all_finished(&results.parts_of(self)?, results)?;
        regions
            .iter()
            .try_for_each(|solved| report::rows(table, keys.get("heaps"), solved, results, sink))
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        let regions = all_finished::<Region>(&results.parts_of(self)?, results)?;
        regions
            .first()
            .map_or(Ok(None), |(region, _)| Ok(report::figure(&region.records(results)?)))
    }
}
