//! `nimgrid solve cycle`: one graph, explained.

mod analysis;
mod moves;
mod text;

use std::path::PathBuf;

use nimgrid_shared::{Explanation, Game, Results, Row, SearchError};

use self::analysis::Analyst;
use super::{drawing, tables};
use crate::cycle::input::{RuleOptions, check_draw_length};
use crate::cycle::kernel::GameKind;
use crate::cycle::rules::Graph;
use crate::kit::Result;
use crate::kit::wording::printable_line;

/// Explain a game on one weighted digraph
///
/// The file's format is recognised by its content; --input-format lists them all.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("graph").args(["path", "file"]).required(true))]
#[command(after_help = "\
Examples:
  nimgrid solve cycle roads.csv --start Bern --dot play.dot
  nimgrid solve cycle roads.csv --start Bern --moves Basel,Genf --options
  nimgrid solve cycle circuit.d --owner min --dead-ends prune
  nimgrid solve cycle game.pg --game mean-payoff
  nimgrid solve cycle ko.txt --game repetition --draw-length")]
pub struct SolveCycle {
    /// The graph; - is standard input
    #[arg(value_name = "FILE")]
    path: Option<PathBuf>,

    #[arg(long, hide = true)]
    file: Option<PathBuf>,

    #[command(flatten)]
    rules: RuleOptions,

    /// Play these moves first: the vertices that they lead to, with `b #2` for a parallel edge
    #[arg(long, value_name = "VERTICES", num_args = 1.., allow_negative_numbers = true)]
    #[arg(conflicts_with = "draw_length")]
    moves: Vec<String>,

    /// List each move, with its value
    #[arg(long, conflicts_with = "draw_length")]
    options: bool,

    /// Also write the graph as DOT, with the best play marked
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
}

impl Game for SolveCycle {
    const NAME: &'static str = "cycle";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let (game, draw_length) = (self.rules.game(), self.rules.draw_length);
        check_draw_length(game, draw_length)?;
        let (graph, every_start) = self.graph()?;
        let is_examined = !self.moves.is_empty() || self.options;
        if every_start && (is_examined || self.dot.is_some()) {
            let problem = "--moves, --options and --dot need one start; name it with --start";
            return Err(SearchError::bad_input(problem));
        }
        let (mut lines, mut rows) = (vec![text::rules(game, &graph)], Vec::new());
        let mut table = tables::values(game, draw_length);
        let mut analyst = Analyst::new(game, draw_length, results);
        if every_start {
            explain_every_start(graph, &mut analyst, &mut lines, &mut rows)?;
        } else {
            let played = moves::read(&graph, game, &self.moves)?;
            let (solution, play) = analyst.after(&graph, &played)?;
            if let Some(dot) = &self.dot {
                std::fs::write(dot, drawing::dot(&graph, &solution, &play)).map_err(|error| {
                    SearchError::bad_input(format!("cannot write {}: {error}", dot.display()))
                })?;
            }
            if is_examined {
                table = tables::examined(game);
                rows = analyst.examine(&graph, &played, (&solution, &play), self.options)?;
                lines.extend(text::position(&graph, &played, &rows[0]));
                lines.extend(text::best_play(&graph, &solution, &play, played.len()));
                if self.options {
                    lines.extend(text::options(&rows));
                }
            } else {
                tables::value_rows(&graph, &solution, draw_length, false, &mut pushing(&mut rows))?;
                lines.push(text::verdict(&graph, &solution, draw_length));
                lines.extend(text::best_play(&graph, &solution, &play, 0));
                lines.extend(text::best_mean(&graph, &solution));
                if game != GameKind::FirstCycle {
                    lines.extend(text::positions(&rows));
                }
            }
        }
        Ok(Explanation {
            text: lines.iter().map(|line| printable_line(line)).collect(),
            table,
            rows,
        })
    }
}

impl SolveCycle {
    /// The graph, and whether it is searched from every vertex.
    fn graph(&self) -> Result<(Graph, bool)> {
        let path = self.path.clone().or(self.file.clone()).unwrap_or_default();
        let dot = self.dot.as_ref().and_then(|dot| dot.canonicalize().ok());
        if dot.is_some() && dot == path.canonicalize().ok() {
            let problem = "--dot would overwrite the graph itself; name another file";
            return Err(SearchError::bad_input(problem));
        }
        let (mut first, mut count) = (None, 0);
        self.rules.read(&path, false, &mut |graph, every_start| {
            first.get_or_insert((graph, every_start));
            count += 1;
        })?;
        first.filter(|_| count == 1).ok_or_else(|| {
            let (path, remedy) = (path.display(), "`nimgrid run cycle --file` solves a family");
            SearchError::bad_input(format!("{path} holds {count} graphs; {remedy}"))
        })
    }
}

fn pushing(rows: &mut Vec<Row>) -> impl FnMut(Row) -> Result<()> {
    |row| {
        rows.push(row);
        Ok(())
    }
}

fn explain_every_start(
    mut graph: Graph,
    analyst: &mut Analyst,
    lines: &mut Vec<String>,
    rows: &mut Vec<Row>,
) -> Result<()> {
    for start in 0..graph.vertices() as u32 {
        graph.start = start;
        let (solution, play) = analyst.after(&graph, &[])?;
        tables::value_rows(&graph, &solution, analyst.draw_length, true, &mut pushing(rows))?;
        let verdict = text::verdict(&graph, &solution, analyst.draw_length);
        lines.push(format!(
            "{verdict} Best play: {}",
            text::path(&graph, start as usize, &play.edges)
        ));
    }
    Ok(())
}
