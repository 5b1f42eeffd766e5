//! A solved graph as DOT, which reads back as the same game.

use crate::cycle::kernel::{Play, Solution};
use crate::cycle::rules::{Arena, Graph, Player};

#[derive(Clone, Copy)]
pub enum Mark {
    Plain,
    /// A best move somewhere off the line of play.
    Strategy,
    Line,
    Cycle,
}

/// The part that each edge has in best play.
pub fn marks(graph: &Graph, solution: &Solution, play: &Play) -> Vec<Mark> {
    let arena = Arena::new(graph);
    let mut marks = vec![Mark::Plain; graph.targets.len()];
    if !matches!(solution, Solution::FirstCycle(_)) {
        let best = arena.positions().filter_map(|position| solution.best_move(&arena, position).1);
        best.for_each(|edge| marks[edge] = Mark::Strategy);
    }
    for (step, &edge) in play.edges.iter().enumerate() {
        marks[edge as usize] =
            if play.cycle.is_some_and(|from| step >= from) { Mark::Cycle } else { Mark::Line };
    }
    marks
}

/// The start has two outlines; Max's vertices are boxes. Best play is thick, and its cycle red.
pub fn dot(graph: &Graph, solution: &Solution, play: &Play) -> String {
    let marks = marks(graph, solution, play);
    // The start comes first, as that is where a reader of the file starts.
    let start = graph.start as usize;
    let vertices =
        [start].into_iter().chain((0..graph.vertices()).filter(|&vertex| vertex != start));
    let mut lines = vec!["digraph play {".to_owned()];
    lines.extend(vertices.map(|vertex| {
        let shape = match graph.owners.get(vertex) {
            Some(Player::Max) => "player=0, shape=box",
            Some(Player::Min) => "player=1, shape=circle",
            None => "shape=ellipse",
        };
        let ring = if vertex == start { ", peripheries=2" } else { "" };
        format!("  {} [{shape}{ring}];", quoted(graph, vertex))
    }));
    for vertex in 0..graph.vertices() {
        lines.extend(graph.edges_from(vertex).map(|edge| {
            let style = match marks[edge] {
                Mark::Plain => "color=gray60",
                Mark::Strategy => "color=blue",
                Mark::Line => "color=blue, penwidth=3",
                Mark::Cycle => "color=red, penwidth=3",
            };
            let (from, to) = (quoted(graph, vertex), quoted(graph, graph.target(edge)));
            format!("  {from} -> {to} [label=\"{}\", {style}];", graph.weight(edge))
        }));
    }
    lines.join("\n") + "\n}\n"
}

fn quoted(graph: &Graph, vertex: usize) -> String {
    format!("\"{}\"", graph.name(vertex).replace('\\', "\\\\").replace('"', "\\\""))
}
