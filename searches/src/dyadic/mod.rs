//! The packings of the unit cube by dyadic boxes of equal volume.

mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Inputs, PartSpec, Registry, Results, RowSink, Search, Table};
use serde::{Deserialize, Serialize};

use self::rules::Cube;
use crate::kit::stored::{all_finished, checked};
use crate::kit::{Result, Span};

/// Count the packings of the unit cube by 2^n dyadic boxes of equal volume
#[derive(Clone, Debug, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(after_help = "Example:\n  nimgrid run dyadic --dimensions 2..3 --order 0..5")]
pub struct Dyadic {
    /// Those of the cube
    #[arg(long, value_name = "A..B")]
    dimensions: Span,
    /// The n of 2^n boxes
    #[arg(long, value_name = "A..B")]
    order: Span,
}

impl Search for Dyadic {
    const NAME: &'static str = "dyadic";
    const ITEMS: &'static str = "groups of boxes";

    type Options = Self;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(report::replay).game::<report::Solve>();
    }

    fn from_options(options: Self, _: &mut Inputs) -> Result<Self> {
        Ok(options)
    }

    fn describe(&self) -> String {
        format!("--dimensions {} --order {}", self.dimensions, self.order)
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        checked(self.dimensions.pairs(self.order).map(|(dimensions, order)| Cube {
            dimensions: dimensions as usize,
            order: order.try_into().unwrap_or(u32::MAX),
        }))
    }

    fn tables(&self) -> Vec<Table> {
        vec![report::table()]
    }

    fn rows(&self, _: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        all_finished(&results.parts_of(self)?, results)?.iter().map(report::row).try_for_each(sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        Ok(report::figure(&all_finished(&results.parts_of(self)?, results)?))
    }
}
