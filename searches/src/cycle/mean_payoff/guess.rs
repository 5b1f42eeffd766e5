//! Nearly optimal strategies, by value iteration in floating point.
//!
//! A sweep here costs a tenth of an exact evaluation, and a few hundred of them leave policy iteration
//! a handful of evaluations in place of hundreds. Nothing's correctness depends on this file.

use nimgrid_shared::SearchError;

use crate::cycle::Poll;
use crate::cycle::arena::Arena;
use crate::cycle::retrograde::{Win, best_move};
use crate::cycle::value::Player;

/// Smaller games are left to policy iteration alone.
const LEAST_POSITIONS: usize = if cfg!(test) { 8 } else { 500 };
const SWEEPS_PER_ROUND: usize = 32;
const MOST_ROUNDS: usize = 64;
/// The guess is good enough when a round changes the move of one position in this many.
const SETTLED: usize = 300;

/// An edge for each position that has one. Where nobody can force a dead end, it keeps that so.
pub fn strategies(
    arena: &Arena,
    wins: &[Option<Win>],
    poll: Poll<'_>,
) -> Result<Vec<u32>, SearchError> {
    let first = |position| best_move(arena, wins, position).unwrap_or(0) as u32;
    let mut choices: Vec<u32> = arena.positions().map(first).collect();
    if choices.len() < LEAST_POSITIONS {
        return Ok(choices);
    }
    let mut game = Approximation::new(arena, wins);
    let mut fewest_changes = [usize::MAX; 4];
    for round in 0..MOST_ROUNDS {
        poll()?;
        let changes = game.round(&mut choices);
        let before = std::mem::replace(&mut fewest_changes[round % 4], changes);
        if changes * SETTLED <= choices.len() || changes >= before {
            break;
        }
    }
    Ok(choices)
}

/// The positions of finite value, Max's first, with the moves among them.
struct Approximation {
    positions: Vec<u32>,
    max_positions: usize,
    /// Each position's first two moves, since most have few; one move stands twice.
    pairs: Vec<[Move; 2]>,
    /// The further moves, by position.
    others: Vec<(u32, Move)>,
    /// The edges of `pairs`, and of `others`.
    pair_edges: Vec<[u32; 2]>,
    other_edges: Vec<u32>,
    values: Vec<f32>,
    scratch: Vec<f32>,
    /// Taken off each move, to keep the values bounded.
    mean: f32,
}

#[derive(Clone, Copy)]
struct Move {
    to: u32,
    weight: f32,
}

impl Move {
    fn worth(self, values: &[f32]) -> f32 {
        self.weight + values[self.to as usize]
    }
}

impl Approximation {
    fn new(arena: &Arena, wins: &[Option<Win>]) -> Self {
        let of = |player| {
            arena.positions().filter(move |&p| wins[p].is_none() && arena.mover(p) == player)
        };
        let positions: Vec<u32> =
            of(Player::Max).chain(of(Player::Min)).map(|p| p as u32).collect();
        let mut index = vec![0; wins.len()];
        positions.iter().enumerate().for_each(|(i, &position)| index[position as usize] = i as u32);
        let largest = arena.graph.weights.iter().map(|weight| weight.abs()).max().unwrap_or(0);
        let shift = (128 - largest.leading_zeros()).saturating_sub(31);

        let (mut pairs, mut pair_edges, mut others, mut other_edges) =
            (vec![], vec![], vec![], vec![]);
        for (i, position) in positions.iter().map(|&p| p as usize).enumerate() {
            let approximate = |edge: usize| Move {
                to: index[arena.after(position, edge)],
                weight: (arena.graph.weights[edge] >> shift) as i32 as f32,
            };
            let mut edges =
                arena.moves(position).filter(|&e| wins[arena.after(position, e)].is_none());
            let first = edges.next().unwrap_or_default();
            let pair = [first, edges.next().unwrap_or(first)];
            pairs.push(pair.map(approximate));
            pair_edges.push(pair.map(|edge| edge as u32));
            for edge in edges {
                others.push((i as u32, approximate(edge)));
                other_edges.push(edge as u32);
            }
        }
        let (values, max_positions) = (vec![0.0; positions.len()], of(Player::Max).count());
        let scratch = values.clone();
        Self {
            positions,
            max_positions,
            pairs,
            others,
            pair_edges,
            other_edges,
            values,
            scratch,
            mean: 0.0,
        }
    }

    /// Sweeps, plays greedily on the average of the values seen, and counts the moves that changed.
    fn round(&mut self, choices: &mut [u32]) -> usize {
        let mut average = vec![0.0; self.values.len()];
        for _ in 0..SWEEPS_PER_ROUND {
            let drift = self.sweep(0..self.max_positions, |a, b| if a > b { a } else { b })
                + self
                    .sweep(self.max_positions..self.values.len(), |a, b| if a < b { a } else { b });
            // A sweep advances play by one or two moves.
            self.mean += drift / (2 * self.values.len()) as f32;
            for (average, value) in average.iter_mut().zip(&self.values) {
                *average += value / SWEEPS_PER_ROUND as f32;
            }
        }
        // Starting again from the average damps the oscillation along the optimal cycles.
        self.values = average;

        let mut others = self.others.iter().zip(&self.other_edges).peekable();
        let mut changes = 0;
        for (i, (pair, edges)) in self.pairs.iter().zip(&self.pair_edges).enumerate() {
            let player = if i < self.max_positions { Player::Max } else { Player::Min };
            let option = |step: Move, edge: u32| (step.worth(&self.values), edge);
            let mut best = player.best(option(pair[0], edges[0]), option(pair[1], edges[1]));
            while let Some((&(_, step), &edge)) = others.next_if(|((at, _), _)| *at as usize == i) {
                best = player.best(best, option(step, edge));
            }
            let choice = &mut choices[self.positions[i] as usize];
            changes += usize::from(std::mem::replace(choice, best.1) != best.1);
        }
        changes
    }

    /// Updates one player's positions all at once, and returns roughly their total change.
    fn sweep(&mut self, own: std::ops::Range<usize>, best: impl Fn(f32, f32) -> f32) -> f32 {
        const SAMPLE: usize = 8;
        let Self { pairs, others, values, scratch, mean, .. } = self;
        for (new, [a, b]) in scratch[own.clone()].iter_mut().zip(&pairs[own.clone()]) {
            *new = best(a.worth(values), b.worth(values)) - *mean;
        }
        let other = |position: usize| others.partition_point(|&(at, _)| (at as usize) < position);
        for &(at, step) in &others[other(own.start)..other(own.end)] {
            scratch[at as usize] = best(scratch[at as usize], step.worth(values) - *mean);
        }
        let drift: f32 = own.clone().step_by(SAMPLE).map(|i| scratch[i] - values[i]).sum();
        values[own.clone()].copy_from_slice(&scratch[own]);
        drift * SAMPLE as f32
    }
}
