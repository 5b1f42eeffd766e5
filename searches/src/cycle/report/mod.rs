//! What users read: tables, the plot, `solve`, and the replay for `verify`.

mod drawing;
mod figure;
pub mod replay;
pub mod solve;
pub mod tables;

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{Results, RowSink, SearchError};

use super::kernel::{GameKind, Solution};
use super::parts::{Batch, Family, Split, Statistics};
use super::rules::Graph;
use crate::kit::Result;

/// A job with the parts that it recorded.
pub struct Job<'a> {
    pub game: GameKind,
    pub graphs: &'a Family,
    pub label: Option<&'a String>,
    pub batch: Option<Batch>,
    pub split: Option<Split>,
    pub results: &'a dyn Results,
}

impl Job<'_> {
    pub fn rows(&self, table: &str, draw_length: bool, sink: &mut RowSink) -> Result<()> {
        if table == "values" {
            let is_start_alone = self.graphs.has_every_start();
            return self.solutions(|graph, solved| {
                tables::value_rows(graph, solved, draw_length, is_start_alone, sink)
            });
        } else if table == "potentials" {
            return self.solutions(|graph, solved| tables::potential_rows(graph, solved, sink));
        }
        let Some(found) = self.statistics()? else { return Ok(()) };
        let graphs = self.graphs.open(|id| self.results.input(id))?;
        match table {
            "spread" => {
                tables::spread_rows(self.game, &found, &graphs, self.graphs.instances(), sink)
            }
            "disagreements" => tables::disagreement_rows(&found, &graphs, sink),
            _ => Err(SearchError::bad_input(format!("cycle has no table called '{table}'"))),
        }
    }

    pub fn figure(&self) -> Result<Option<Figure>> {
        let (instances, mut drawn) = (self.graphs.instances(), None);
        if instances > 1 {
            return Ok(self
                .statistics()?
                .map(|found| figure::of_family(self.game, &found, instances)));
        }
        self.solutions(|graph, solution| {
            drawn = Some(figure::of_graph(self.game, graph, solution));
            Ok(())
        })?;
        Ok(drawn)
    }

    fn statistics(&self) -> Result<Option<Statistics>> {
        self.batch.as_ref().map_or(Ok(None), |batch| self.results.answer(batch))
    }

    /// Passes on each graph with its solution, once the job is finished.
    pub fn solutions(&self, mut each: impl FnMut(&Graph, &Solution) -> Result<()>) -> Result<()> {
        let results = self.results;
        let graphs = self.graphs.open(|id| results.input(id))?;
        let mut pass_on = |instance, solution: Solution| {
            let mut graph = graphs.get(instance)?;
            self.label.iter().for_each(|label| graph.label.clone_from(label));
            solution.check_shape(&graph)?;
            each(&graph, &solution)
        };
        let Some(line) =
            self.split.as_ref().map_or(Ok(Some(None)), |split| results.answer(split))?
        else {
            return Ok(());
        };
        let Some(batch) = &self.batch else {
            return line.map_or(Ok(()), |line| pass_on(0, Solution::FirstCycle(line)));
        };
        for unit in results.answer(batch)?.map_or(0..0, |_| 0..batch.units()) {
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
