//! Crash: who wins when two armies of towers march at each other.

mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Inputs, PartSpec, Registry, Results, RowSink, Search, Table};
use serde::{Deserialize, Serialize};

use self::parts::Start;
use crate::kit::stored::{all_finished, checked};
use crate::kit::{Result, Span};

/// Find who wins Crash from equal armies, and by which first moves
#[derive(Clone, Debug, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(after_help = "Example:\n  nimgrid run crash --towers 2 --height 1..3 --gap 0..11")]
pub struct Crash {
    /// How many towers each side has, next to each other
    #[arg(long, default_value_t = 1)]
    towers: u64,
    /// The counters in each tower
    #[arg(long, value_name = "A..B")]
    height: Span,
    /// The empty squares between the armies
    #[arg(long, value_name = "A..B")]
    gap: Span,
}

impl Search for Crash {
    const NAME: &'static str = "crash";
    const ITEMS: &'static str = "positions";

    type Options = Self;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(report::replay).game::<report::Solve>();
    }

    fn from_options(options: Self, _: &mut Inputs) -> Result<Self> {
        Ok(options)
    }

    fn describe(&self) -> String {
        format!("--towers {} --height {} --gap {}", self.towers, self.height, self.gap)
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        let towers = self.towers;
        checked(self.height.pairs(self.gap).map(|(height, gap)| Start { towers, height, gap }))
    }

    fn tables(&self) -> Vec<Table> {
        vec![report::starts()]
    }

    fn rows(&self, _: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        all_finished(&results.parts_of(self)?, results)?.iter().map(report::row).try_for_each(sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        Ok(report::figure(self.towers, &all_finished(&results.parts_of(self)?, results)?))
    }
}
