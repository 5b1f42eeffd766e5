//! The sentences of an explanation.

use nimgrid_shared::Row;

use crate::cycle::kernel::{GameKind, Play, Solution};
use crate::cycle::rules::{Arena, Graph, Payoff, Player};

/// The text shows this many moves of a line, and this many positions or options.
const SHOWN_MOVES: usize = 60;
const SHOWN_ROWS: usize = 40;

pub fn rules(game: GameKind, graph: &Graph) -> String {
    let turns = match sole_owner(graph) {
        Some(owner) => format!("{owner} makes every move"),
        None if graph.owners.is_empty() => "Turns alternate, Max first".into(),
        None => "Each vertex's owner moves".into(),
    };
    match game {
        GameKind::FirstCycle => {
            format!("First-cycle game. {turns}, and Max is paid the sum of the first cycle.")
        }
        GameKind::MeanPayoff => {
            format!("Mean-payoff game. {turns}, and Max is paid the long-run mean.")
        }
        GameKind::Repetition => {
            format!(
                "Repetition game. {turns}; who cannot move loses, and repeating a position draws."
            )
        }
    }
}

fn sole_owner(graph: &Graph) -> Option<Player> {
    graph.owners.first().copied().filter(|first| graph.owners.iter().all(|owner| owner == first))
}

pub fn verdict(graph: &Graph, solution: &Solution, draw_length: bool) -> String {
    let (start, value) = (graph.name(graph.start as usize), solution.value(graph));
    let favoured = match value.sign() {
        std::cmp::Ordering::Equal => "neither player gains".to_owned(),
        sign => format!("{} wins", if sign.is_gt() { Player::Max } else { Player::Min }),
    };
    let Solution::Repetition { wins, draw } = solution else {
        return format!("From {start} the value is {value}: {favoured}.");
    };
    match (wins[Arena::new(graph).start()], draw) {
        (Some(win), _) if draw_length => format!(
            "From {start}, {favoured} at distance {}, so there is no draw length.",
            win.distance
        ),
        (Some(win), _) => format!("From {start}, {favoured} at distance {}.", win.distance),
        (None, Some(line)) => {
            format!("From {start} it is a draw. The draw length is {}.", line.edges.len())
        }
        (None, None) => format!("From {start} it is a draw."),
    }
}

pub fn path(graph: &Graph, from: usize, edges: &[u32]) -> String {
    match edges.split_at_checked(SHOWN_MOVES) {
        Some((shown, [_, ..])) => {
            format!("{} -> … ({} moves)", graph.path_name(from, shown), edges.len())
        }
        _ => graph.path_name(from, edges),
    }
}

/// How play goes on after its first `played` moves, and how it ends.
pub fn best_play(graph: &Graph, solution: &Solution, play: &Play, played: usize) -> Vec<String> {
    let (arena, mut lines) = (Arena::new(graph), Vec::new());
    if let Some(&next) = play.edges.get(played) {
        let here = arena.vertex(arena.after_all(&play.edges[..played]));
        lines.push(format!("Best move: {}", graph.path_name(here, &[next])));
        lines.push(format!("Best play: {}", path(graph, graph.start as usize, &play.edges)));
    }
    lines.push(match (play.cycle.map(|before| &play.edges[before..]), solution) {
        (None, _) => format!("{} has no move at {}.", play.to_move, graph.name(play.last)),
        (Some(cycle), Solution::Repetition { .. }) => {
            format!("Cycle:     {}", path(graph, play.last, cycle))
        }
        (Some(cycle), _) => format!("Cycle:     {}", weighed(graph, play.last, cycle)),
    });
    lines
}

fn weighed(graph: &Graph, from: usize, cycle: &[u32]) -> String {
    format!("{}, of length {} and sum {}", path(graph, from, cycle), cycle.len(), graph.sum(cycle))
}

/// Where one player makes every move, the best cycle of the whole graph, which the start may not reach.
pub fn best_mean(graph: &Graph, solution: &Solution) -> Option<String> {
    let (owner, Solution::MeanPayoff(proof)) = (sole_owner(graph)?, solution) else { return None };
    let better = |a, b| if owner.prefers(&proof.ranks[b], &proof.ranks[a]) { b } else { a };
    let best = (0..graph.vertices()).reduce(better)?;
    let Payoff::Finite(_) = proof.value(best) else {
        return Some("The graph has no cycle.".into());
    };
    let play = solution.play_from(graph, best, &[]);
    let (mean, cycle) = (proof.value(best).over(graph.denominator), &play.edges[play.cycle?..]);
    let extreme = if owner == Player::Max { "greatest" } else { "least" };
    Some(format!(
        "The {extreme} cycle mean of the graph is {mean}: {}",
        weighed(graph, play.last, cycle)
    ))
}

/// A line for each of the first rows, below a blank one.
fn listed(rows: &[Row], what: &str, line: impl Fn([String; 5]) -> String) -> Vec<String> {
    let cells =
        |row: &Row| [1, 2, 3, 4, 5].map(|c| row.get(c).map_or(String::new(), ToString::to_string));
    let shown = rows.iter().take(SHOWN_ROWS).map(cells).map(line);
    let more = (rows.len() > SHOWN_ROWS)
        .then(|| format!("… --format csv lists all {} {what}", rows.len()));
    [String::new()].into_iter().chain(shown).chain(more).collect()
}

pub fn positions(rows: &[Row]) -> Vec<String> {
    listed(rows, "positions", |[vertex, mover, value, step, _]| {
        let step = if step.is_empty() { "with no move".into() } else { format!("by {step}") };
        format!("At {vertex} with {mover} to move: {value}, {step}")
    })
}

/// Says what the position after `played` is worth, from its row.
pub fn position(graph: &Graph, played: &[u32], row: &Row) -> Vec<String> {
    let arena = Arena::new(graph);
    let mover = arena.mover(arena.after_all(played));
    let played = (!played.is_empty()).then(|| path(graph, graph.start as usize, played));
    let value = format!("At {} with {mover} to move the value is {}.", row[1], row[3]);
    played.map(|played| format!("Played:    {played}")).into_iter().chain([value]).collect()
}

/// Lists the rows that follow the position's.
pub fn options(rows: &[Row]) -> Vec<String> {
    let best = rows[0][3].to_string();
    listed(&rows[1..], "options", |[_, _, value, step, line]| {
        let line = if line.contains(" -> ") { format!(", by {line}") } else { String::new() };
        format!("{} {step}: {value}{line}", if value == best { "*" } else { " " })
    })
}
