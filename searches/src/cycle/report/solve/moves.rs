//! Reading `--moves`.

use std::collections::HashSet;

use crate::cycle::kernel::GameKind;
use crate::cycle::rules::{Arena, Graph};
use crate::kit::bad_input;
use crate::kit::input::quoting;
use crate::kit::wording::{joined, quote};

const SHOWN_CHOICES: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("--moves: a quote is not closed in {0}")]
    Quote(String),
    #[error("--moves: move {turn} leads to {to}, but from {from} the moves are: {choices}")]
    Illegal { turn: usize, from: String, to: String, choices: String },
    #[error(
        "--moves: move {0} closes a cycle, which ends the game; leave it out, and add --options"
    )]
    Over(usize),
}

bad_input!(MoveError);

/// The edges that `words` name, from the start.
pub fn read(graph: &Graph, game: GameKind, words: &[String]) -> Result<Vec<u32>, MoveError> {
    let arena = Arena::new(graph);
    let mut names = Vec::new();
    for word in words {
        names.extend(names_in(graph, word).ok_or_else(|| MoveError::Quote(quote(word)))?);
    }
    let (mut here, mut played) = (arena.start(), Vec::new());
    let mut seen = HashSet::from([arena.vertex(here)]);
    for (index, name) in names.iter().enumerate() {
        let from = arena.vertex(here);
        let edge = graph.edges_from(from).find(|&edge| graph.step_name(from, edge) == *name);
        // A line of play, as it is printed, starts with the start.
        if index == 0 && graph.name(from) == *name && (edge.is_none() || words[0].contains("->")) {
            continue;
        }
        let turn = played.len() + 1;
        let edge = edge.ok_or_else(|| {
            let choices = graph.edges_from(from).take(SHOWN_CHOICES);
            let choices = joined(choices.map(|edge| quote(&graph.step_name(from, edge))), ", ");
            let choices = if choices.is_empty() { "none".into() } else { choices };
            MoveError::Illegal { turn, from: quote(&graph.name(from)), to: quote(name), choices }
        })?;
        here = arena.after(here, edge);
        played.push(edge as u32);
        if game == GameKind::FirstCycle && !seen.insert(arena.vertex(here)) {
            return Err(MoveError::Over(turn));
        }
    }
    Ok(played)
}

/// The steps in one word: a name, a list such as `b,c #2`, or a line such as `a -> New York`.
fn names_in(graph: &Graph, word: &str) -> Option<Vec<String>> {
    let is_name = |text: &str| (0..graph.vertices()).any(|vertex| graph.name(vertex) == text);
    if is_name(word) {
        return Some(vec![word.to_owned()]);
    }
    let pieces = |separator| word.split(separator).map(|piece| piece.trim().to_owned()).collect();
    if word.contains("->") {
        return Some(pieces("->"));
    } else if word.split(',').all(|piece| is_name(piece.trim())) {
        return Some(pieces(","));
    }
    let mut names: Vec<String> = Vec::new();
    for name in quoting::listed(word)? {
        match names.last_mut() {
            Some(last) if name.starts_with('#') && !is_name(&name) => *last += &format!(" {name}"),
            _ => names.push(name),
        }
    }
    Some(names)
}
