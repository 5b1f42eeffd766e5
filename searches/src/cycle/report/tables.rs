//! The tables of a job on graphs.

use nimgrid_shared::{ColumnKind, RowSink, Table, Value, row};

use crate::cycle::kernel::{GameKind, Solution};
use crate::cycle::parts::{Disagreement, Graphs, Statistics};
use crate::cycle::rules::{Arena, Fraction, Graph, Payoff, Player};
use crate::kit::Result;

/// An example with more edges than this is named but not written out.
const LISTED_EDGES: usize = 200;

const PLACE: [(&str, &str); 3] = [
    ("instance", "the graph: its file, its digraph6 code and weights, or its number"),
    ("vertex", "where the token is"),
    ("to_move", "max or min"),
];

fn table(name: &str, columns: &[(&str, &str)]) -> Table {
    let payoffs = ["value", "max_potential", "min_potential", "first_cycle", "mean_payoff"];
    Table::new(name, columns)
        .with_kind(ColumnKind::Name, &["instance", "first", "vertex", "move"])
        .with_kind(ColumnKind::Fraction, &payoffs)
}

pub fn values(game: GameKind, draw_length: bool) -> Table {
    table("values", &value_columns(game, draw_length))
}

/// That of `solve` with `--moves` or `--options`.
pub fn examined(game: GameKind) -> Table {
    let relation = ("relation", "position, or option for a row that gives the value of its move");
    table("values", &[value_columns(game, false), vec![relation]].concat())
}

fn value_columns(game: GameKind, draw_length: bool) -> Vec<(&'static str, &'static str)> {
    let mut columns = PLACE.to_vec();
    columns.push(match game {
        GameKind::Repetition => ("value", "win, loss or draw, for the player to move"),
        _ => ("value", "what Max is paid; inf or -inf if a player can be left without a move"),
    });
    columns.push(("move", "the first best edge; #2 marks the second of parallel edges"));
    if game == GameKind::FirstCycle {
        columns
            .extend([("line", "best play from the start"), ("cycle", "the cycle that it closes")]);
    } else if game == GameKind::Repetition {
        columns
            .extend([("winner", "max or min"), ("distance", "the moves until the loser is stuck")]);
    }
    if draw_length {
        let meaning = "at a drawn start, the moves in which Max forces a repetition or a win";
        columns.extend([("draw_length", meaning), ("line", "the play that takes that long")]);
    }
    columns
}

pub fn potentials() -> Table {
    let meaning = "proves Max's strategy; for an infinite value, the distance to the dead end";
    let potentials = [("max_potential", meaning), ("min_potential", "the same for Min")];
    table("potentials", &[&PLACE[..], &potentials].concat())
}

pub fn spread() -> Table {
    let columns = [
        ("value", "a value at the start; empty for all those beyond the least 100,000"),
        ("instances", "how many graphs have it"),
        ("first", "the first of them"),
    ];
    table("spread", &columns)
}

pub fn disagreements() -> Table {
    let columns = [
        PLACE[0],
        ("vertices", "how many it has"),
        ("edges", "how many it has"),
        ("first_cycle", "its first-cycle value"),
        ("mean_payoff", "its mean payoff with turns alternating, which has another sign"),
        ("graph", "its edges, as from, to and weight"),
        ("out_of", "how many graphs of the family disagree"),
    ];
    table("disagreements", &columns)
}

/// A row for each position, or only for the start if the solution or the caller has no others.
pub fn value_rows(
    graph: &Graph,
    solution: &Solution,
    draw_length: bool,
    is_start_alone: bool,
    sink: &mut RowSink,
) -> Result<()> {
    let arena = Arena::new(graph);
    let start = arena.start();
    let is_start_alone = is_start_alone || matches!(solution, Solution::FirstCycle(_));
    let positions = if is_start_alone { start..start + 1 } else { arena.positions() };
    let values: Vec<Value> = match solution {
        Solution::MeanPayoff(proof) => {
            proof.values.iter().map(|v| v.over(graph.denominator).into()).collect()
        }
        _ => Vec::new(),
    };
    for position in positions {
        let (vertex, (mover, edge)) =
            (arena.vertex(position), solution.best_move(&arena, position));
        let name = graph.name(vertex).into_owned();
        let step = edge.map(|edge| [&name, " -> ", &graph.step_name(vertex, edge)].concat());
        let row = |value: Value| row![&*graph.label, name, mover.name(), value, step];
        sink(match solution {
            Solution::FirstCycle(_) => {
                let play = solution.play(graph);
                let names = row![play.line_name(graph), play.cycle_name(graph)];
                [row(solution.value(graph).into()), names].concat()
            }
            Solution::MeanPayoff(proof) => row(values[proof.ranks[position] as usize].clone()),
            Solution::Repetition { wins, draw } => {
                let win = wins[position];
                let mut row = row(outcome(win.map(|win| win.winner), mover).into());
                row.extend(row![win.map(|win| win.winner.name()), win.map(|win| win.distance)]);
                if draw_length {
                    let line = draw.as_ref().filter(|_| position == start);
                    row.extend(row![
                        line.map(|l| l.edges.len()),
                        line.map(|l| graph.path_name(vertex, &l.edges))
                    ]);
                }
                row
            }
        })?;
    }
    Ok(())
}

pub fn outcome(winner: Option<Player>, mover: Player) -> &'static str {
    winner.map_or("draw", |winner| if winner == mover { "win" } else { "loss" })
}

pub fn potential_rows(graph: &Graph, solution: &Solution, sink: &mut RowSink) -> Result<()> {
    let (arena, Solution::MeanPayoff(proof)) = (Arena::new(graph), solution) else { return Ok(()) };
    arena.positions().try_for_each(|position| {
        let [max, min] = [Player::Max, Player::Min].map(|player| {
            let potential = proof.potentials(player)[position];
            match proof.value(position) {
                Payoff::Finite(mean) => {
                    Payoff::Finite(Fraction::new(potential, *mean.denom())).over(graph.denominator)
                }
                _ => Payoff::whole(potential),
            }
        });
        let vertex = graph.name(arena.vertex(position)).into_owned();
        sink(row![&*graph.label, vertex, arena.mover(position).name(), max, min])
    })
}

pub fn spread_rows(
    game: GameKind,
    statistics: &Statistics,
    graphs: &Graphs,
    mut unlisted: u64,
    sink: &mut RowSink,
) -> Result<()> {
    for (&value, &(instances, first)) in &statistics.spread {
        let shown = match (game, value) {
            (GameKind::Repetition, Payoff::MaxIsStuck) => "min wins".into(),
            (GameKind::Repetition, Payoff::MinIsStuck) => "max wins".into(),
            (GameKind::Repetition, _) => "draw".into(),
            _ => Value::from(value),
        };
        sink(row![shown, instances, graphs.title(&graphs.get(first)?)])?;
        unlisted = unlisted.saturating_sub(instances);
    }
    if unlisted > 0 { sink(row![Value::Null, unlisted, Value::Null]) } else { Ok(()) }
}

pub fn disagreement_rows(
    statistics: &Statistics,
    graphs: &Graphs,
    sink: &mut RowSink,
) -> Result<()> {
    statistics.examples.iter().try_for_each(|example| {
        let graph = graphs.get(example.instance)?;
        let edges =
            (0..graph.vertices()).flat_map(|v| graph.edges_from(v).map(move |edge| (v, edge)));
        let edges = edges.map(|(v, e)| {
            format!("{} {} {}", graph.name(v), graph.name(graph.target(e)), graph.weight(e))
        });
        let listed =
            (graph.targets.len() <= LISTED_EDGES).then(|| edges.collect::<Vec<_>>().join("; "));
        let (label, out_of) = (graphs.title(&graph), statistics.disagreeing);
        let Disagreement { vertices, edges, first_cycle, mean_payoff, .. } = *example;
        sink(row![label, vertices, edges, first_cycle, mean_payoff, listed, out_of])
    })
}
