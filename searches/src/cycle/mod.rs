//! Games on weighted digraphs.
//!
//! `rules` is the three games. `paths` solves first-cycle games and draw lengths, `mean_payoff` and
//! `retrograde` the others. A `batch` shares a `family` out by graph, and a `split` shares one search.

mod arena;
mod batch;
mod cost;
mod drawing;
mod family;
mod figure;
mod graph;
mod mean_payoff;
mod options;
mod pace;
mod paths;
mod read;
mod replay;
mod retrograde;
mod rules;
mod solution;
mod solve;
mod split;
mod survey;
mod tables;
#[cfg(test)]
mod tests;
mod value;

use std::sync::OnceLock;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Inputs, PartSpec, Registry, Results, RowSink, Search, SearchError, Table};
use serde::{Deserialize, Serialize};

use self::batch::Batch;
use self::family::Family;
use self::graph::Graph;
use self::paths::PathGame;
use self::solution::{GameKind, Solution};
use self::split::Split;
use crate::wording::quote;

/// The positions that a path search visits between chances to stop.
const BUDGET: u64 = if cfg!(test) { 3 } else { 400_000 };

/// Fails if the work is not wanted any more.
type Poll<'a> = &'a mut dyn FnMut() -> Result<(), SearchError>;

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

    /// Passes on each graph with its solution, once the job is finished.
    fn solutions(
        &self,
        results: &dyn Results,
        mut each: impl FnMut(&Graph, &Solution) -> Result<(), SearchError>,
    ) -> Result<(), SearchError> {
        let graphs = self.graphs.open(|id| results.input(id))?;
        let mut pass_on = |instance, solution: Solution| {
            let mut graph = graphs.get(instance)?;
            self.label.iter().for_each(|label| graph.label.clone_from(label));
            solution.check_shape(&graph)?;
            each(&graph, &solution)
        };
        let Some(line) = self.split().map_or(Ok(Some(None)), |split| results.answer(&split))?
        else {
            return Ok(());
        };
        let Some(batch) = self.batch() else {
            return line.map_or(Ok(()), |line| pass_on(0, Solution::FirstCycle(line)));
        };
        for unit in results.answer(&batch)?.map_or(0..0, |_| 0..batch.units()) {
            for (instance, mut solution) in
                batch.instances_of(unit).zip(batch.solutions(unit, results)?)
            {
                if let (Solution::Repetition { draw, .. }, Some(line)) = (&mut solution, &line) {
                    *draw = Some(line.clone());
                }
                pass_on(instance, solution)?;
            }
        }
        Ok(())
    }
}

impl Search for Cycle {
    const NAME: &'static str = "cycle";
    const ITEMS: &'static str = "graphs";

    type Options = options::Options;

    fn register(registry: &mut Registry) {
        registry.part::<Batch>().part::<Split>().game::<solve::SolveCycle>();
    }

    fn from_options(options: Self::Options, inputs: &mut Inputs) -> Result<Self, SearchError> {
        let (graphs, label) = options.family(inputs)?;
        Ok(Self { game: options.rules.game, draw_length: options.rules.draw_length, graphs, label })
    }

    fn describe(&self) -> String {
        let game = format!(
            "--game {}{}",
            self.game.name(),
            if self.draw_length { " --draw-length" } else { "" }
        );
        match &self.graphs {
            Family::Random { instances, vertices, degree, weights, seed } => format!(
                "{game} --random {instances} --vertices {vertices} --degree {degree} --weights {weights} --seed {seed}"
            ),
            Family::Listed { instances: 1, vertices, edges, .. } => {
                let label = self.label.as_ref().map_or("a graph".into(), |label| quote(label));
                format!("{game} on {label}: {vertices} vertices, {edges} edges")
            }
            Family::Listed { instances, vertices, .. } => {
                format!("{game} on {instances} graphs of up to {vertices} vertices")
            }
        }
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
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

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>, SearchError> {
        let mut drawn = None;
        if self.is_single() {
            self.solutions(results, |graph, solution| {
                drawn = Some(figure::of_graph(self.game, graph, solution));
                Ok(())
            })?;
        } else if let Some(survey) =
            self.batch().map_or(Ok(None), |batch| results.answer(&batch))?
        {
            drawn = Some(figure::of_family(self.game, &survey, self.graphs.instances()));
        }
        Ok(drawn)
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        if table == "values" {
            return self.solutions(results, |graph, solved| {
                tables::value_rows(graph, solved, self.draw_length, sink)
            });
        } else if table == "potentials" {
            return self
                .solutions(results, |graph, solved| tables::potential_rows(graph, solved, sink));
        }
        let Some(survey) = self.batch().map_or(Ok(None), |batch| results.answer(&batch))? else {
            return Ok(());
        };
        let graphs = self.graphs.open(|id| results.input(id))?;
        match table {
            "spread" => {
                tables::spread_rows(self.game, &survey, &graphs, self.graphs.instances(), sink)
            }
            "disagreements" => tables::disagreement_rows(&survey, &graphs, sink),
            _ => Err(SearchError::bad_input(format!("cycle has no table called '{table}'"))),
        }
    }
}

fn check_draw_length(game: GameKind, draw_length: bool) -> Result<(), SearchError> {
    if draw_length && game != GameKind::Repetition {
        return Err(SearchError::bad_input(
            "--draw-length belongs to the repetition game; add --game repetition",
        ));
    }
    Ok(())
}

/// A search along one long path must not be cut up.
fn budget(game: &PathGame, positions: u64) -> u64 {
    positions + if cfg!(test) { 0 } else { 4 * game.vertices() as u64 }
}

/// Fills a worker's cache if it is empty.
fn load<T>(
    cache: &OnceLock<T>,
    fill: impl FnOnce() -> Result<T, SearchError>,
) -> Result<&T, SearchError> {
    match cache.get() {
        Some(loaded) => Ok(loaded),
        None => fill().map(|loaded| cache.get_or_init(|| loaded)),
    }
}
