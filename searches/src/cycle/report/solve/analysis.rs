//! Solving a graph on this thread, from its start or after some moves.

use nimgrid_shared::{Inputs, Results, Row, SearchError, Value, row};

use crate::cycle::kernel::paths::{BUDGET, Line, PathSearch, Searcher, Table, budget};
use crate::cycle::kernel::{GameKind, Play, Solution};
use crate::cycle::parts::{Listing, Split};
use crate::cycle::report::tables::outcome;
use crate::cycle::rules::{Arena, Graph, Payoff};
use crate::kit::Result;

/// The searches of one command are left to `nimgrid run` after so much work, or about a minute.
const PATIENCE: u64 = 400 * BUDGET;

pub struct Analyst<'a> {
    game: GameKind,
    pub draw_length: bool,
    results: &'a dyn Results,
    /// The positions visited so far, and the edges laid out for that.
    work: u64,
}

impl<'a> Analyst<'a> {
    pub fn new(game: GameKind, draw_length: bool, results: &'a dyn Results) -> Self {
        Self { game, draw_length, results, work: 0 }
    }

    /// The solution, and best play that begins with `played`.
    pub fn after(&mut self, graph: &Graph, played: &[u32]) -> Result<(Solution, Play)> {
        let needs_line = self.game == GameKind::FirstCycle || self.draw_length;
        let line = if needs_line { self.find_line(graph, played)? } else { None };
        let solution = Solution::of(self.game, graph, line, &mut || Ok(()))?;
        let play = solution.play_after(graph, played);
        Ok((solution, play))
    }

    /// Searches the paths, unless that is long and a job has done it.
    fn find_line(&mut self, graph: &Graph, played: &[u32]) -> Result<Option<Line>> {
        let Some(paths) = self.game.path_game(graph) else { return Ok(None) };
        let (table, mut search) = (Table::default(), PathSearch::default());
        // The moves of the first-cycle game are the graph's edges.
        search.series.line = played.to_vec();
        let mut searcher = Searcher::new(&paths, &table, Table::MOST_BYTES);
        let mut is_stored = played.is_empty();
        self.work += 10 * graph.targets.len() as u64;
        while self.work < PATIENCE || searcher.positions() == 0 && self.work < 2 * PATIENCE {
            let line = search.advance(&mut searcher, budget(&paths, BUDGET));
            if line.is_some() {
                self.work += searcher.positions() % BUDGET;
                return Ok(line);
            } else if std::mem::take(&mut is_stored)
                && let Some(line) = self.stored_line(graph)?
            {
                return Ok(Some(line));
            }
            self.work += BUDGET;
        }
        Err(SearchError::failed(if played.is_empty() {
            "this graph needs a long search; solve it with `nimgrid run cycle --file` and the same \
             flags, then ask again"
        } else {
            "this position needs a long search; play more moves, or leave out --options"
        }))
    }

    fn stored_line(&self, graph: &Graph) -> Result<Option<Line>> {
        let mut listing = Listing::default();
        listing.add(&Graph { label: String::new(), ..graph.clone() });
        let split = Split { game: self.game, graph: listing.into_family(&mut Inputs::default()) };
        Ok(self.results.answer(&split)?.flatten())
    }

    /// The row of the position after `played`, and then one for each of its options if they are wanted.
    pub fn examine(
        &mut self,
        graph: &Graph,
        played: &[u32],
        (solution, play): (&Solution, &Play),
        has_options: bool,
    ) -> Result<Vec<Row>> {
        let arena = Arena::new(graph);
        let here = arena.after_all(played);
        let (vertex, mover) = (arena.vertex(here), arena.mover(here));
        let best = play.edges.get(played.len()).map(|&edge| edge as usize);
        let options = arena.moves(here).filter(|_| has_options).map(|edge| (Some(edge), "option"));
        let mut rows = Vec::new();
        for (edge, relation) in [(best, "position")].into_iter().chain(options) {
            let there = edge.map_or(here, |edge| arena.after(here, edge));
            let (value, rest): (Value, Row) = match solution {
                Solution::FirstCycle(_) => {
                    let other = edge.filter(|_| edge != best);
                    let other =
                        other.map(|edge| self.after_option(graph, played, edge)).transpose()?;
                    let (value, play) =
                        other.as_ref().map_or((solution.value(graph), play), |(v, p)| (*v, p));
                    (value.into(), row![play.line_name(graph), play.cycle_name(graph)])
                }
                Solution::MeanPayoff(proof) => {
                    (proof.value(there).over(graph.denominator).into(), row![])
                }
                Solution::Repetition { wins, .. } => {
                    let win = wins[there];
                    let distance = win.map(|win| win.distance + u32::from(edge.is_some()));
                    let winner = win.map(|win| win.winner);
                    (
                        outcome(winner, mover).into(),
                        row![winner.map(|winner| winner.name()), distance],
                    )
                }
            };
            let step = edge.map(|edge| graph.path_name(vertex, &[edge as u32]));
            let place =
                row![&*graph.label, graph.name(vertex).into_owned(), mover.name(), value, step];
            rows.push([place, rest, row![relation]].concat());
        }
        Ok(rows)
    }

    /// The first-cycle value and best play, if `edge` follows `played`.
    fn after_option(
        &mut self,
        graph: &Graph,
        played: &[u32],
        edge: usize,
    ) -> Result<(Payoff, Play)> {
        let edges = [played, &[edge as u32]].concat();
        let play = Solution::FirstCycle(Line { score: 0, edges: edges.clone() }).play(graph);
        let Some(before) = play.cycle else {
            return self.after(graph, &edges).map(|(solution, play)| (solution.value(graph), play));
        };
        Ok((graph.sum(&edges[before..]), play))
    }
}
