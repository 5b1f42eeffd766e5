//! Checking solutions against the plain rules.

use std::ops::Range;

use nimgrid_shared::{Replay, Results};

use crate::cycle::kernel::paths::{Line, payoff};
use crate::cycle::kernel::retrograde::Win;
use crate::cycle::kernel::{GameKind, Solution, mean_payoff, retrograde};
use crate::cycle::parts::{Batch, Split, Statistics};
use crate::cycle::rules::{self, Arena, Graph, Payoff, Player};
use crate::kit::Result;
use crate::kit::replay::{Budget, judge};

/// The vertices and edges of all the graphs that are checked.
const SIZE: u64 = 6_000_000;
/// The paths in all the games that are played out, and the longest of them.
const PATHS: u64 = 2_000_000;
const DEPTH: usize = 200;

const SOLUTIONS: &str = "graphs' solutions";
const MINIMAX: &str = "minimax values";
const TOTALS: &str = "totals";

pub fn batch(
    part: &Batch,
    statistics: &Statistics,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let (graphs, instances) = (part.graphs.open(|id| results.input(id))?, part.graphs.instances());
    let minimax = Minimax::sharing(instances);
    for example in &statistics.examples {
        let graph = graphs.get(example.instance)?;
        let plain = minimax.first_cycle(&graph).zip(minimax.mean_payoff(&graph));
        let plain = plain.map(|(a, b)| [a, b].map(|value| value.over(graph.denominator)));
        let agrees = plain.map(|values| values == [example.first_cycle, example.mean_payoff]);
        judge(replay, "disagreements", agrees, || format!("{} has other values", graph.label));
    }

    // The units that the budget covers are spread evenly.
    let (vertices, edges) = part.graphs.largest();
    let unit_size = part.instances_of(0).end * (vertices + edges + 32);
    let units = part.units().min(SIZE / unit_size);
    let (mut seen, mut unseen) = (Statistics::default(), instances);
    for unit in (0..units).map(|turn| turn * part.units() / units) {
        for (instance, solution) in part.instances_of(unit).zip(part.solutions(unit, results)?) {
            let graph = graphs.get(instance)?;
            solution.check_shape(&graph)?;
            check(part, &graph, &solution, &minimax, replay);
            seen.count(solution.value(&graph), 1, instance);
            unseen -= 1;
        }
    }
    replay.skip(SOLUTIONS, unseen);
    if units == part.units() {
        let agrees = unseen == 0 && seen.spread == statistics.spread;
        replay.check(TOTALS, agrees, || "the spread is not that of the graphs' values".into());
    }
    Ok(())
}

pub fn split(
    part: &Split,
    line: &Option<Line>,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let graph = part.graph.open(|id| results.input(id))?.get(0)?;
    let (arena, line) = (Arena::new(&graph), line.as_ref());
    let is_due = part.game == GameKind::FirstCycle
        || part.game == GameKind::Repetition && retrograde::wins(&arena)[arena.start()].is_none();
    let holds = line.is_some() == is_due && line.is_none_or(|line| pays(part.game, &graph, line));
    replay.check(SOLUTIONS, holds, || "the line of play is illegal or pays another value".into());
    line.inspect(|line| Minimax::sharing(1).check(part.game, &graph, line, replay));
    Ok(())
}

fn check(part: &Batch, graph: &Graph, solution: &Solution, minimax: &Minimax, replay: &mut Replay) {
    let arena = Arena::new(graph);
    let (holds, line) = match (part.game, solution) {
        (GameKind::FirstCycle, Solution::FirstCycle(line)) => (true, Some(line)),
        (GameKind::MeanPayoff, Solution::MeanPayoff(proof)) => {
            (mean_payoff::check(&arena, proof).is_ok(), None)
        }
        (GameKind::Repetition, Solution::Repetition { wins, draw }) => {
            let follows = arena.positions().all(|at| wins[at] == outcome(&arena, wins, at));
            let is_due = part.paths && wins[arena.start()].is_none();
            (follows && draw.is_some() == is_due, draw.as_ref())
        }
        _ => (false, None),
    };
    let holds = holds && line.is_none_or(|line| pays(part.game, graph, line));
    replay.check(SOLUTIONS, holds, || format!("the solution of {} breaks the rules", graph.label));
    line.inspect(|line| minimax.check(part.game, graph, line, replay));
}

/// What a position of the repetition game is, given what its options are. Distances fall along each
/// win, so only the right outcomes agree with this everywhere.
fn outcome(arena: &Arena, wins: &[Option<Win>], position: usize) -> Option<Win> {
    let mover = arena.mover(position);
    let won_by = |player: Player| {
        arena.moves(position).map(move |edge| {
            let win = wins[arena.after(position, edge)].filter(|win| win.winner == player);
            win.map(|win| win.distance.saturating_add(1))
        })
    };
    let win = won_by(mover).flatten().min().map(|distance| Win { winner: mover, distance });
    let delay = || won_by(!mover).try_fold(0, |longest, distance| Some(distance?.max(longest)));
    win.or_else(|| delay().map(|distance| Win { winner: !mover, distance }))
}

/// Whether a line is legal, goes on until the game ends and no further, and pays its score.
fn pays(game: GameKind, graph: &Graph, line: &Line) -> bool {
    let (arena, is_first_cycle) = (Arena::new(graph), game == GameKind::FirstCycle);
    let place = |position| if is_first_cycle { arena.vertex(position) } else { position };
    let (mut here, mut arrived) = (arena.start(), vec![None; arena.positions().len()]);
    for (turn, &edge) in line.edges.iter().enumerate() {
        let is_over = arrived[place(here)].replace(turn).is_some();
        if is_over || !arena.moves(here).contains(&(edge as usize)) {
            return false;
        }
        here = arena.after(here, edge as usize);
    }
    let alternate = [Player::Max, Player::Min][line.edges.len() % 2];
    let paid = match (arrived[place(here)], is_first_cycle) {
        (None, _) if !arena.moves(here).is_empty() => return false,
        (None, true) => Payoff::stuck(alternate),
        (Some(first), true) => {
            Payoff::whole(line.edges[first..].iter().map(|&e| graph.weights[e as usize]).sum())
        }
        (None, false) if arena.mover(here) == Player::Max => Payoff::MaxIsStuck,
        (_, false) => Payoff::whole(-(line.edges.len() as i128)),
    };
    paid == payoff(line.score)
}

/// Plays out every path of the games that have few enough.
struct Minimax {
    paths: Budget,
    most_in_a_game: u64,
}

impl Minimax {
    fn sharing(graphs: u64) -> Self {
        Self { paths: Budget::new(PATHS), most_in_a_game: PATHS / graphs.min(64) }
    }

    fn check(&self, game: GameKind, graph: &Graph, line: &Line, replay: &mut Replay) {
        let is_first_cycle = game == GameKind::FirstCycle;
        let plain = if is_first_cycle { self.first_cycle(graph) } else { self.draw_length(graph) };
        judge(replay, MINIMAX, plain.map(|value| value == payoff(line.score)), || {
            format!("best play on {} has another value", graph.label)
        });
    }

    fn first_cycle(&self, graph: &Graph) -> Option<Payoff> {
        let start = graph.start as usize;
        let affords = self.affords(start, &|v| graph.edges_from(v), &|_, edge| graph.target(edge));
        affords.then(|| rules::first_cycle(graph, &[]))
    }

    fn draw_length(&self, graph: &Graph) -> Option<Payoff> {
        self.in_arena(graph, |arena| rules::draw_length(arena, &[arena.start()]))
    }

    fn mean_payoff(&self, graph: &Graph) -> Option<Payoff> {
        self.in_arena(graph, |arena| rules::mean_payoff(arena, &[(arena.start(), 0)], &|_, _| true))
    }

    fn in_arena(&self, graph: &Graph, play: impl FnOnce(&Arena) -> Payoff) -> Option<Payoff> {
        let arena = Arena::new(graph);
        let affords = self.affords(arena.start(), &|p| arena.moves(p), &|p, e| arena.after(p, e));
        affords.then(|| play(&arena))
    }

    /// Counts the paths from `start` that end when they meet themselves.
    fn affords(
        &self,
        start: usize,
        moves: &dyn Fn(usize) -> Range<usize>,
        after: &dyn Fn(usize, usize) -> usize,
    ) -> bool {
        let (mut path, own) = (vec![(start, moves(start))], Budget::new(self.most_in_a_game));
        while let Some((here, untried)) = path.last_mut() {
            let Some(next) = untried.next().map(|edge| after(*here, edge)) else {
                path.pop();
                continue;
            };
            if path.len() > DEPTH || !own.spend(1) || !self.paths.spend(1) {
                return false;
            }
            if path.iter().all(|(earlier, _)| *earlier != next) {
                path.push((next, moves(next)));
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::{Inputs, Local};

    use super::*;
    use crate::cycle::parts::{Family, Listing, WeightRange};
    use crate::kit::Span;
    use crate::kit::stored::encode;
    use crate::kit::testing::{Forged, objections};

    fn random(instances: u64) -> Family {
        let (vertices, weights) = (Span::new(5, 7).unwrap(), WeightRange::USUAL);
        Family::Random { instances, vertices, degree: 2, weights, seed: 3 }
    }

    #[test]
    fn a_wrong_solution_of_each_game_is_contradicted() {
        for game in [GameKind::FirstCycle, GameKind::MeanPayoff, GameKind::Repetition] {
            let part = Batch { game, paths: game != GameKind::MeanPayoff, graphs: random(60) };
            let mut local = Local::default();
            let mut statistics = local.solve(&part).unwrap();
            assert!(objections(&part, &statistics, &local).is_empty());

            let mut solutions = part.solutions(0, &local).unwrap();
            match &mut solutions[7] {
                Solution::FirstCycle(line) => drop(line.edges.pop()),
                Solution::MeanPayoff(proof) => proof.potentials[3] += 1 << 20,
                Solution::Repetition { wins, .. } => {
                    wins[3] = Some(Win { winner: Player::Max, distance: 2 });
                }
            }
            let bytes = encode(&solutions).unwrap();
            let forged = Forged(&local, |key, block: &mut Vec<u8>| {
                *block = bytes.chunks(100).nth(key as usize).unwrap_or_default().to_vec();
            });
            assert_eq!(objections(&part, &statistics, &forged), [SOLUTIONS]);

            statistics.spread.pop_first();
            assert_eq!(objections(&part, &statistics, &local), [TOTALS]);
        }
    }

    #[test]
    fn a_line_must_be_legal_pay_its_score_and_be_best() {
        let (mut listing, mut inputs) = (Listing::default(), Inputs::default());
        listing.add(&Graph::new(3, &[(0, 0, 1), (0, 1, 2), (0, 2, 9), (1, 0, 3), (2, 2, -4)]));
        let part = Split { game: GameKind::FirstCycle, graph: listing.into_family(&mut inputs) };
        let mut local = Local::default();
        local.add_inputs(&inputs);
        let line = |score, edges: &[u32]| Some(Line { score, edges: edges.to_vec() });
        assert_eq!(local.solve(&part).unwrap(), line(5, &[1, 3]));
        for (line, expected) in [
            (line(5, &[1, 3]), &[][..]),
            (line(5, &[3, 1]), &[SOLUTIONS]),
            (line(5, &[1]), &[SOLUTIONS]),
            (line(5, &[1, 3, 1]), &[SOLUTIONS]),
            (line(5, &[2, 4]), &[SOLUTIONS]),
            (line(1, &[0]), &[MINIMAX]),
            (None, &[SOLUTIONS]),
        ] {
            assert_eq!(objections(&part, &line, &local), expected, "{line:?}");
        }
    }
}
