//! Games on weighted digraphs.

mod input;
mod kernel;
mod parts;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    Inputs, Part, PartSpec, Registry, Results, RowSink, Search, SearchError, Table,
};
use serde::{Deserialize, Serialize};

use self::input::{Options, check_draw_length};
use self::kernel::GameKind;
use self::parts::{Batch, Family, Split};
use self::report::{Job, replay, solve, tables};
use crate::kit::Result;
use crate::kit::wording::quote;

/// The search that solves a cycle game on one weighted digraph or on a family.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cycle {
    game: GameKind,
    #[serde(default)]
    draw_length: bool,
    graphs: Family,
    /// What to call a lone graph.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
}

impl Cycle {
    fn is_single(&self) -> bool {
        self.graphs.instances() == 1
    }

    fn needs_paths(&self) -> bool {
        self.game == GameKind::FirstCycle || self.draw_length
    }

    fn split(&self) -> Option<Split> {
        (self.is_single() && self.needs_paths())
            .then(|| Split { game: self.game, graph: self.graphs.clone() })
    }

    fn batch(&self) -> Option<Batch> {
        let paths = self.needs_paths() && !self.is_single();
        (paths || self.game != GameKind::FirstCycle).then(|| Batch {
            game: self.game,
            paths,
            graphs: self.graphs.clone(),
        })
    }

    fn job<'a>(&'a self, results: &'a dyn Results) -> Result<Job<'a>> {
        let (graphs, label) = (&self.graphs, self.label.as_ref());
        let mut job = Job { game: self.game, graphs, label, batch: None, split: None, results };
        for part in results.parts_of(self)? {
            match &part.kind[..] {
                Batch::KIND => job.batch = Some(part.read()?),
                _ => job.split = Some(part.read()?),
            }
        }
        Ok(job)
    }
}

impl Search for Cycle {
    const NAME: &'static str = "cycle";
    const ITEMS: &'static str = "graphs";

    type Options = Options;

    fn register(registry: &mut Registry) {
        registry.part_replayed_by(replay::batch).part_replayed_by(replay::split);
        registry.game::<solve::SolveCycle>();
    }

    fn from_options(options: Self::Options, inputs: &mut Inputs) -> Result<Self> {
        let (graphs, label) = options.family(inputs)?;
        Ok(Self {
            game: options.rules.game(),
            draw_length: options.rules.draw_length,
            graphs,
            label,
        })
    }

    fn describe(&self) -> String {
        let draw_length = if self.draw_length { " --draw-length" } else { "" };
        let game = format!("--game {}{draw_length}", self.game.name());
        match &self.graphs {
            Family::Random { instances, vertices, degree, weights, seed } => format!(
                "{game} --random {instances} --vertices {vertices} --degree {degree} --weights {weights} --seed {seed}"
            ),
            Family::Listed { instances: 1, vertices, edges, .. } => {
                let label = self.label.as_ref().map_or("a graph".into(), |label| quote(label));
                format!("{game} on {label}: {vertices} vertices, {edges} edges")
            }
            Family::Listed { instances, vertices, every_start: true, .. } => {
                format!("{game} from {instances} starts, on graphs of up to {vertices} vertices")
            }
            Family::Listed { instances, vertices, .. } => {
                format!("{game} on {instances} graphs of up to {vertices} vertices")
            }
        }
    }

    fn parts(&self) -> Result<Vec<PartSpec>> {
        check_draw_length(self.game, self.draw_length)?;
        self.graphs.check().map_err(SearchError::bad_input)?;
        self.batch().iter().map(PartSpec::of).chain(self.split().iter().map(PartSpec::of)).collect()
    }

    fn tables(&self) -> Vec<Table> {
        let tables = [
            Some(tables::values(self.game, self.draw_length)),
            (self.game == GameKind::MeanPayoff).then(tables::potentials),
            (!self.is_single()).then(tables::spread),
            (!self.is_single() && self.game == GameKind::FirstCycle).then(tables::disagreements),
        ];
        tables.into_iter().flatten().collect()
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
        self.job(results)?.rows(table, self.draw_length, sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        self.job(results)?.figure()
    }
}
