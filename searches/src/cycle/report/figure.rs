//! A small solved graph with its best play, or else how often each value occurs.

use std::collections::BTreeMap;

use nimgrid_shared::figure::{Bars, Drawing, Edge, Figure, Network, Node, Tone};

use super::drawing::{Mark, marks};
use super::tables::outcome;
use crate::cycle::kernel::{GameKind, Solution};
use crate::cycle::parts::Statistics;
use crate::cycle::rules::{Arena, Fraction, Graph, Payoff, Player};

/// The largest graph that is drawn whole, and the most vertices of a line of play that are.
const MOST_VERTICES: usize = 24;
const MOST_EDGES: usize = 80;
const MOST_PLAYED: usize = 60;
/// More values than this are put in ranges.
const MOST_BARS: usize = 40;

pub fn of_graph(game: GameKind, graph: &Graph, solution: &Solution) -> Figure {
    let is_small = graph.vertices() <= MOST_VERTICES && graph.targets.len() <= MOST_EDGES;
    if is_small || game == GameKind::FirstCycle {
        return network(game, graph, solution, is_small);
    }
    let (arena, mut counts) = (Arena::new(graph), BTreeMap::new());
    for value in arena.positions().filter_map(|position| value_at(graph, solution, position)) {
        *counts.entry(value).or_default() += 1;
    }
    let note =
        format!("A graph of {} vertices and {} edges.", graph.vertices(), graph.targets.len());
    bars(game, counts, "positions", note)
}

pub fn of_family(game: GameKind, statistics: &Statistics, instances: u64) -> Figure {
    let counts: BTreeMap<_, _> =
        statistics.spread.iter().map(|(&value, found)| (value, found.0)).collect();
    let note = match counts.values().sum::<u64>() {
        listed if listed == instances => {
            format!("The value at the start of each of {instances} graphs.")
        }
        listed => format!("The value at the start of the {listed} lowest of {instances} graphs."),
    };
    bars(game, counts, "graphs", note)
}

/// A first-cycle game has a value only at its start.
fn value_at(graph: &Graph, solution: &Solution, position: usize) -> Option<Payoff> {
    match solution {
        Solution::FirstCycle(_) => None,
        Solution::MeanPayoff(proof) => Some(proof.value(position).over(graph.denominator)),
        Solution::Repetition { wins, .. } => {
            Some(wins[position].map_or(Payoff::whole(0), |win| Payoff::stuck(!win.winner)))
        }
    }
}

fn spelt(game: GameKind, value: Payoff) -> String {
    match (game, value) {
        (GameKind::Repetition, Payoff::MaxIsStuck) => "Min wins".into(),
        (GameKind::Repetition, Payoff::MinIsStuck) => "Max wins".into(),
        (GameKind::Repetition, _) => "draw".into(),
        _ => value.to_string().replace('-', "−").replace("inf", "∞"),
    }
}

fn network(game: GameKind, graph: &Graph, solution: &Solution, is_whole: bool) -> Figure {
    let (arena, play, start) = (Arena::new(graph), solution.play(graph), graph.start as usize);
    // Each vertex that is drawn, and each edge with its source.
    let (mut vertices, mut edges) = (vec![start], Vec::new());
    if is_whole {
        vertices.extend((0..graph.vertices()).filter(|&vertex| vertex != start));
        edges.extend(vertices.iter().flat_map(|&v| graph.edges_from(v).map(move |edge| (v, edge))));
    } else {
        for &edge in play.edges.iter().take(MOST_PLAYED) {
            edges.push((vertices[vertices.len() - 1], edge as usize));
            vertices.extend(Some(graph.target(edge as usize)).filter(|v| !vertices.contains(v)));
        }
    }
    let has_owners = !graph.owners.is_empty() && game != GameKind::FirstCycle;
    let node = |&vertex: &usize| {
        let positions =
            arena.positions().take(2 * MOST_VERTICES).filter(|&p| arena.vertex(p) == vertex);
        let values = positions.filter_map(|position| match solution {
            Solution::Repetition { wins, .. } => Some(
                outcome(wins[position].map(|win| win.winner), arena.mover(position)).to_owned(),
            ),
            _ => value_at(graph, solution, position).map(|value| spelt(game, value)),
        });
        let mut values: Vec<String> = values.collect();
        values.dedup();
        Node {
            label: graph.name(vertex).into_owned(),
            detail: values.join(" | "),
            tone: Tone::Plain,
            is_square: has_owners && graph.owners[vertex] == Player::Max,
            is_ringed: vertex == start,
        }
    };
    let (marks, index) =
        (marks(graph, solution, &play), |vertex| vertices.iter().position(|&v| v == vertex));
    let edge = |&(from, edge): &(usize, usize)| {
        let tone = match marks[edge] {
            Mark::Plain => Tone::Plain,
            Mark::Strategy => Tone::Third,
            Mark::Line => Tone::First,
            Mark::Cycle => Tone::Second,
        };
        let label = if game == GameKind::Repetition {
            String::new()
        } else {
            spelt(game, graph.weight(edge))
        };
        Some(Edge { from: index(from)?, to: index(graph.target(edge))?, label, tone })
    };
    let (nodes, edges): (Vec<Node>, Vec<Edge>) =
        (vertices.iter().map(node).collect(), edges.iter().filter_map(edge).collect());
    let legend = [
        (Tone::First, "best play"),
        (Tone::Second, "the cycle of best play"),
        (Tone::Third, "other best moves"),
    ];
    let legend = legend.into_iter().filter(|(tone, _)| edges.iter().any(|edge| edge.tone == *tone));
    let has_two_values = nodes.iter().any(|node| node.detail.contains('|'));
    let notes = [
        (true, "Play starts at the ringed vertex."),
        (has_owners, "Max moves at squares, and Min at the others."),
        (!has_owners, "Turns alternate, Max first."),
        (game == GameKind::MeanPayoff, "Under each name is its value."),
        (game == GameKind::Repetition, "Under each name is the result for the player to move."),
        (has_two_values, "Of two, the first is for Max to move."),
        (!is_whole, "The graph is large, so only the line of best play is shown."),
        (!is_whole && play.edges.len() > MOST_PLAYED, "It goes on beyond the picture."),
    ];
    let notes: Vec<&str> = notes.into_iter().filter(|note| note.0).map(|note| note.1).collect();
    let value = spelt(game, solution.value(graph));
    let value = if game == GameKind::Repetition { value } else { format!("value {value}") };
    Figure {
        title: format!("The {} game from {}: {value}", game.name(), graph.name(start)),
        legend: legend.map(|(tone, meaning)| (tone, meaning.to_owned())).collect(),
        drawing: Drawing::Network(Network { is_hasse_diagram: false, nodes, edges }),
        note: notes.join(" "),
    }
}

fn bars(game: GameKind, counts: BTreeMap<Payoff, u64>, counted: &str, mut note: String) -> Figure {
    let width = range_width(&counts);
    let mut merged = BTreeMap::<Payoff, u64>::new();
    for (value, count) in counts {
        let place = match (value, width) {
            (Payoff::Finite(x), Some(width)) => {
                Payoff::Finite(width * (rough(x) / rough(width)).round() as i128)
            }
            _ => value,
        };
        *merged.entry(place).or_default() += count;
    }
    if let Some(width) = width {
        let finite: Vec<Fraction> = merged.keys().filter_map(finite).collect();
        let steps = std::iter::successors(finite.first().copied(), |x| Some(x + width));
        for step in steps.take_while(|x| Some(x) < finite.last()).take(2 * MOST_BARS) {
            merged.entry(Payoff::Finite(step)).or_default();
        }
        note += &format!(" Each value is rounded to a multiple of {}.", rough(width));
    }
    let even = if width.is_some() { "about even" } else { "even" };
    let legend =
        [(Tone::Second, "good for Min"), (Tone::Muted, even), (Tone::First, "good for Max")];
    let bar = |(value, count): (Payoff, u64)| {
        let label = match finite(&value).filter(|_| width.is_some()) {
            Some(x) => rough(x).to_string().replace('-', "−"),
            None => spelt(game, value),
        };
        (label, count, legend[(value.sign() as i8 + 1) as usize].0)
    };
    let bars: Vec<_> = merged.into_iter().map(bar).collect();
    let used = legend.iter().filter(|(tone, _)| bars.iter().any(|bar| bar.2 == *tone));
    Figure {
        title: format!("Values of the {} game", game.name()),
        legend: used.map(|&(tone, meaning)| (tone, meaning.to_owned())).collect(),
        drawing: Drawing::Bars(Bars { x_label: "value".into(), y_label: counted.into(), bars }),
        note,
    }
}

/// A round number to whose multiples the values must be rounded to fit, if they are many.
fn range_width(counts: &BTreeMap<Payoff, u64>) -> Option<Fraction> {
    let values: Vec<f64> = counts.keys().filter_map(finite).map(rough).collect();
    let (least, most) = (values.first()?, values.last()?);
    let wanted = ((most - least) / MOST_BARS as f64).max(1e-9 * most.abs().max(least.abs()));
    let powers = (-9..36).map(|power| Fraction::from(10).pow(power));
    let mut widths = powers.flat_map(|power| [1, 2, 5].map(|factor| power * factor));
    widths.find(|&width| rough(width) >= wanted).filter(|_| values.len() > MOST_BARS)
}

fn finite(value: &Payoff) -> Option<Fraction> {
    if let Payoff::Finite(fraction) = value { Some(*fraction) } else { None }
}

fn rough(fraction: Fraction) -> f64 {
    *fraction.numer() as f64 / *fraction.denom() as f64
}
