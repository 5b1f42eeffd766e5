//! `nimgrid solve cycle`: one graph, explained.

use std::path::PathBuf;

use nimgrid_shared::{Explanation, Game, Inputs, Results, SearchError};

use super::{drawing, tables};
use crate::cycle::input::{RuleOptions, check_draw_length};
use crate::cycle::kernel::paths::{BUDGET, Line, PathSearch, Searcher, Table, budget};
use crate::cycle::kernel::{GameKind, Play, Solution};
use crate::cycle::parts::{Listing, Split};
use crate::cycle::rules::{Arena, Graph, Payoff, Player};
use crate::kit::Result;
use crate::kit::wording::printable_line;

/// The text shows this many moves of a line, and this many positions.
const SHOWN_MOVES: usize = 60;
const SHOWN_POSITIONS: usize = 40;
/// A search is left to `nimgrid run` after this many budgets, or about a minute.
const PATIENCE: usize = 400;

/// Explain a game on one weighted digraph
///
/// The file may be an edge list or CSV, DIMACS, DOT, PGSolver or digraph6.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("graph").args(["path", "file"]).required(true))]
#[command(after_help = "\
Examples:
  nimgrid solve cycle roads.csv --start Bern --dot play.dot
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

    /// Also write the graph as DOT, with the best play marked
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
}

impl Game for SolveCycle {
    const NAME: &'static str = "cycle";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let RuleOptions { game, draw_length, .. } = self.rules;
        check_draw_length(game, draw_length)?;
        let path = self.path.or(self.file).unwrap_or_default();
        let dot = self.dot.as_ref().and_then(|dot| dot.canonicalize().ok());
        if dot.is_some() && dot == path.canonicalize().ok() {
            let problem = "--dot would overwrite the graph itself; name another file";
            return Err(SearchError::bad_input(problem));
        }
        let (mut first, mut count) = (None, 0);
        self.rules.read(&path, false, &mut |graph| {
            first.get_or_insert(graph);
            count += 1;
        })?;
        let Some(graph) = first.filter(|_| count == 1) else {
            let path = path.display();
            return Err(SearchError::bad_input(format!(
                "{path} holds {count} graphs; `nimgrid run cycle --file` solves a family"
            )));
        };

        let needs_line = game == GameKind::FirstCycle || draw_length;
        let line = if needs_line { find_line(game, &graph, results)? } else { None };
        let solution = Solution::of(game, &graph, line, &mut || Ok(()))?;
        let play = solution.play(&graph);
        if let Some(dot) = &self.dot {
            std::fs::write(dot, drawing::dot(&graph, &solution, &play)).map_err(|error| {
                SearchError::bad_input(format!("cannot write {}: {error}", dot.display()))
            })?;
        }
        let mut rows = Vec::new();
        tables::value_rows(&graph, &solution, draw_length, &mut |row| {
            rows.push(row);
            Ok(())
        })?;

        let mut lines = verdict(&graph, &solution, &play, draw_length);
        if game != GameKind::FirstCycle {
            lines.push(String::new());
            for row in rows.iter().take(SHOWN_POSITIONS) {
                let [vertex, mover, value, step] = [1, 2, 3, 4].map(|cell| row[cell].to_string());
                let step =
                    if step.is_empty() { "with no move".into() } else { format!("by {step}") };
                lines.push(format!("At {vertex} with {mover} to move: {value}, {step}"));
            }
            if rows.len() > SHOWN_POSITIONS {
                lines.push(format!("… --format csv lists all {} positions", rows.len()));
            }
        }
        let text = lines.iter().map(|line| printable_line(line)).collect();
        Ok(Explanation { text, table: tables::values(game, draw_length), rows })
    }
}

/// Searches the paths, unless that is long and a job has done it.
fn find_line(game: GameKind, graph: &Graph, results: &dyn Results) -> Result<Option<Line>> {
    let Some(paths) = game.path_game(graph) else { return Ok(None) };
    let (table, mut search) = (Table::default(), PathSearch::default());
    let mut searcher = Searcher::new(&paths, &table, Table::MOST_BYTES);
    let mut advance = || search.advance(&mut searcher, budget(&paths, BUDGET));
    if let Some(line) = advance() {
        return Ok(Some(line));
    }
    let mut listing = Listing::default();
    listing.add(&Graph { label: String::new(), ..graph.clone() });
    let split = Split { game, graph: listing.into_family(&mut Inputs::default()) };
    let line = results.answer(&split)?.flatten().or_else(|| (0..PATIENCE).find_map(|_| advance()));
    let remedy = "this graph needs a long search; solve it with `nimgrid run cycle --file` and the \
                  same flags, then ask again";
    line.map(Some).ok_or_else(|| SearchError::failed(remedy))
}

fn verdict(graph: &Graph, solution: &Solution, play: &Play, draw_length: bool) -> Vec<String> {
    let arena = Arena::new(graph);
    let (start, value) = (graph.name(graph.start as usize), solution.value(graph));
    let turns = if graph.owners.is_empty() {
        "Turns alternate, Max first"
    } else {
        "Each vertex's owner moves"
    };
    let favoured = match value.sign() {
        std::cmp::Ordering::Equal => "neither player gains".to_owned(),
        sign => format!("{} wins", if sign.is_gt() { Player::Max } else { Player::Min }),
    };
    let mut lines = match solution {
        Solution::FirstCycle(_) => vec![
            format!("First-cycle game. {turns}, and Max is paid the sum of the first cycle."),
            format!("From {start} the value is {value}: {favoured}."),
        ],
        Solution::MeanPayoff(_) => vec![
            format!("Mean-payoff game. {turns}, and Max is paid the long-run mean."),
            format!("From {start} the value is {value}: {favoured}."),
        ],
        Solution::Repetition { wins, draw } => vec![
            format!(
                "Repetition game. {turns}; who cannot move loses, and repeating a position draws."
            ),
            match (wins[arena.start()], draw) {
                (Some(win), _) if draw_length => format!(
                    "From {start}, {favoured} at distance {}, so there is no draw length.",
                    win.distance
                ),
                (Some(win), _) => format!("From {start}, {favoured} at distance {}.", win.distance),
                (None, Some(line)) => {
                    format!("From {start} it is a draw. The draw length is {}.", line.edges.len())
                }
                (None, None) => format!("From {start} it is a draw."),
            },
        ],
    };
    let shorten = |from: usize, edges: &[u32]| match edges.split_at_checked(SHOWN_MOVES) {
        Some((shown, [_, ..])) => {
            format!("{} -> … ({} moves)", graph.path_name(from, shown), edges.len())
        }
        _ => graph.path_name(from, edges),
    };
    if let Some(&first) = play.edges.first() {
        lines.push(format!("Best move: {}", graph.path_name(graph.start as usize, &[first])));
        lines.push(format!("Best play: {}", shorten(graph.start as usize, &play.edges)));
    }
    lines.push(match (play.cycle.map(|before| &play.edges[before..]), solution) {
        (None, _) => format!("{} has no move at {}.", play.to_move, graph.name(play.last)),
        (Some(cycle), Solution::Repetition { .. }) => {
            format!("Cycle:     {}", shorten(play.last, cycle))
        }
        (Some(cycle), _) => {
            let sum = Payoff::whole(cycle.iter().map(|&edge| graph.weights[edge as usize]).sum());
            let (shown, sum) = (shorten(play.last, cycle), sum.over(graph.denominator));
            format!("Cycle:     {shown}, of length {} and sum {sum}", cycle.len())
        }
    });
    lines
}
