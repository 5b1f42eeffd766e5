//! A path game laid out for searching.

use std::ops::Range;

use super::{INFINITE, Score};
use crate::cycle::rules::{Arena, Graph, Player};

/// How far ahead the guesses that order moves look, and how fast they discount.
const GUESS_MOVES: usize = 40;
const DISCOUNT: f32 = 0.97;
/// Bounds the time spent on guesses in a huge graph.
const GUESS_WORK: usize = 4_000_000;

pub struct PathGame {
    pub start: usize,
    first_move: Vec<u32>,
    pub moves: Vec<Move>,
    /// Empty where turns alternate.
    owners: Vec<Player>,
    /// Whether the payoff is the sum of the whole path, not of its cycle.
    pub pays_whole_path: bool,
    /// The mean size of a weight.
    pub typical_weight: Score,
    /// No finite payoff is larger in size.
    pub largest_payoff: Score,
}

pub struct Move {
    pub weight: Score,
    pub to: u32,
    /// The edge of the graph.
    pub edge: u32,
    /// The weight in units of the typical one.
    pub rough: f32,
    /// That plus a guess at what follows, when Max and when Min makes the move.
    pub promise: [f32; 2],
}

impl PathGame {
    pub fn first_cycle(graph: &Graph) -> Self {
        let moves = (0..graph.targets.len()).map(|e| (graph.target(e), e, graph.weights[e]));
        Self::new(graph.start as usize, graph.first_edge.clone(), moves, Vec::new())
    }

    /// The game on an arena's positions in which each move costs Max 1.
    pub fn draw_length(arena: &Arena) -> Self {
        let mut first_move = vec![0];
        arena
            .positions()
            .for_each(|p| first_move.push(first_move[p] + arena.moves(p).len() as u32));
        let moves =
            arena.positions().flat_map(|p| arena.moves(p).map(move |e| (arena.after(p, e), e, -1)));
        let owners = arena.positions().map(|position| arena.mover(position)).collect();
        Self { pays_whole_path: true, ..Self::new(arena.start(), first_move, moves, owners) }
    }

    fn new(
        start: usize,
        first_move: Vec<u32>,
        moves: impl Iterator<Item = (usize, usize, Score)>,
        owners: Vec<Player>,
    ) -> Self {
        let new_move = |(to, edge, weight): (usize, usize, Score)| Move {
            weight,
            to: to as u32,
            edge: edge as u32,
            rough: 0.0,
            promise: [0.0; 2],
        };
        let moves: Vec<Move> = moves.map(new_move).collect();
        let sizes = moves.iter().map(|step| step.weight.abs());
        let largest_payoff = sizes.clone().max().unwrap_or(0) * first_move.len() as Score;
        let count = moves.len().max(1) as f64;
        let typical_weight = ((sizes.map(|size| size as f64).sum::<f64>() / count) as Score).max(1);
        let pays_whole_path = false;
        let mut game = Self {
            start,
            first_move,
            moves,
            owners,
            pays_whole_path,
            typical_weight,
            largest_payoff,
        };
        game.guess();
        game
    }

    /// Plays a short discounted game that ignores the path.
    fn guess(&mut self) {
        let typical = self.typical_weight as f32;
        self.moves.iter_mut().for_each(|step| step.rough = step.weight as f32 / typical);
        let mut ahead = vec![[0.0_f32; 2]; self.vertices()];
        for _ in 0..GUESS_MOVES.min(self.vertices()).min(1 + GUESS_WORK / (1 + self.moves.len())) {
            for step in &mut self.moves {
                let [max, min] = ahead[step.to as usize];
                step.promise = [step.rough + min, step.rough + max];
            }
            for (vertex, ahead) in ahead.iter_mut().enumerate() {
                *ahead = [Player::Max, Player::Min].map(|player| {
                    let moves = self.moves[self.moves_from(vertex)].iter();
                    let best =
                        moves.map(|m| m.promise[player as usize]).reduce(|a, b| player.best(a, b));
                    DISCOUNT * best.unwrap_or(0.0)
                });
            }
        }
    }

    pub fn vertices(&self) -> usize {
        self.first_move.len() - 1
    }

    pub fn moves_from(&self, vertex: usize) -> Range<usize> {
        self.first_move[vertex] as usize..self.first_move[vertex + 1] as usize
    }

    /// Who moves from `vertex`, if `last` moved to it.
    pub fn mover(&self, vertex: usize, last: Player) -> Player {
        self.owners.get(vertex).copied().unwrap_or(!last)
    }

    /// The payoff when `player` has no move.
    pub fn stuck(&self, player: Player, sum: Score) -> Score {
        if self.pays_whole_path && player == Player::Min { sum } else { player.gain(-INFINITE) }
    }
}
