//! Policy iteration in whole numbers.
//!
//! Under a pair of strategies each position leads to one cycle, and is worth that cycle's mean and
//! then a potential: what the way there gains on the mean. Min switches to better moves until there
//! are none; then Max does once, and so on. When neither can, the potentials prove the values.
//!
//! It ends because each switch of Max's raises the worth of some position and lowers none, and only
//! finitely many worths arise: while the means stay the same, every cycle that Min could close at its
//! mean keeps its potentials, and those fix all others.

use nimgrid_shared::SearchError;

use super::{Proof, excess};
use crate::cycle::Poll;
use crate::cycle::arena::Arena;
use crate::cycle::retrograde::Win;
use crate::cycle::value::{Fraction, Payoff, Player};

struct Policy<'a> {
    arena: &'a Arena<'a>,
    /// The positions of finite value, Max's and Min's.
    own: [Vec<u32>; 2],
    /// Each position's edge.
    choices: Vec<u32>,
    /// Ascending, from `MaxIsStuck` to `MinIsStuck`.
    values: Vec<Payoff>,
    ranks: Vec<u32>,
    potentials: Vec<i128>,
}

const UNSEEN: u32 = u32::MAX;
const ON_PATH: u32 = u32::MAX - 1;

/// Improves `choices`, which lead no drawn position to a won one, until they are optimal.
pub fn optimise(
    arena: &Arena,
    wins: &[Option<Win>],
    choices: Vec<u32>,
    poll: Poll<'_>,
) -> Result<Proof, SearchError> {
    let own = [Player::Max, Player::Min].map(|player| {
        let finite = arena.positions().filter(|&p| wins[p].is_none() && arena.mover(p) == player);
        finite.map(|position| position as u32).collect()
    });
    let mut policy = Policy {
        arena,
        own,
        choices,
        values: vec![Payoff::MaxIsStuck, Payoff::MinIsStuck],
        ranks: wins.iter().map(|win| win.is_some_and(|w| w.winner == Player::Max).into()).collect(),
        potentials: wins.iter().map(|win| win.map_or(0, |win| win.distance.into())).collect(),
    };
    loop {
        poll()?;
        policy.evaluate();
        if policy.improve(Player::Min).is_empty() {
            let switched = policy.improve(Player::Max);
            if switched.is_empty() {
                return Ok(policy.into_proof());
            }
            policy.hold_level_cycles(switched);
        }
    }
}

impl Policy<'_> {
    fn next(&self, position: usize) -> usize {
        self.arena.after(position, self.choices[position] as usize)
    }

    /// Works out the values and potentials of the current choices.
    fn evaluate(&mut self) {
        let mut means = vec![Payoff::MaxIsStuck, Payoff::MinIsStuck];
        // Indices into `means`, until it is sorted.
        let mut found: Vec<u32> = self.ranks.iter().map(|&rank| rank.min(1)).collect();
        self.own.iter().flatten().for_each(|&position| found[position as usize] = UNSEEN);
        let mut path = Vec::new();
        for root in self.arena.positions() {
            let mut at = root;
            while found[at] == UNSEEN {
                found[at] = ON_PATH;
                path.push(at);
                at = self.next(at);
            }
            if found[at] == ON_PATH {
                let cycle = path.iter().rposition(|&position| position == at).unwrap_or(0);
                let mean = self.mean_of(&path[cycle..]);
                // A cycle that was there before keeps its potentials; a new one's are free.
                if self.values[self.ranks[at] as usize] != mean {
                    self.potentials[at] = 0;
                }
                found[at] = means.len() as u32;
                means.push(mean);
            }
            while let Some(position) = path.pop() {
                let mean = found[at];
                let gain =
                    excess(self.arena, self.choices[position] as usize, means[mean as usize]);
                self.potentials[position] = gain + self.potentials[at];
                found[position] = mean;
                at = position;
            }
        }
        self.values.clone_from(&means);
        self.values.sort_unstable();
        self.values.dedup();
        let rank = |mean: &Payoff| self.values.partition_point(|value| value < mean) as u32;
        let ranks: Vec<u32> = means.iter().map(rank).collect();
        found.iter_mut().for_each(|mean| *mean = ranks[*mean as usize]);
        self.ranks = found;
    }

    fn mean_of(&self, cycle: &[usize]) -> Payoff {
        let sum = cycle.iter().map(|&p| self.arena.graph.weights[self.choices[p] as usize]).sum();
        Payoff::Finite(Fraction::new(sum, cycle.len() as i128))
    }

    fn worth(&self, position: usize) -> (u32, i128) {
        (self.ranks[position], self.potentials[position])
    }

    fn worth_of_move(&self, position: usize, edge: usize) -> (u32, i128) {
        let (rank, potential) = self.worth(self.arena.after(position, edge));
        (rank, potential + excess(self.arena, edge, self.values[rank as usize]))
    }

    fn is_tight(&self, position: usize, edge: usize) -> bool {
        self.worth_of_move(position, edge) == self.worth(position)
    }

    /// Switches each of a player's positions to its best move, and returns those that changed.
    fn improve(&mut self, player: Player) -> Vec<usize> {
        let mut switched = Vec::new();
        for position in self.own[player as usize].iter().map(|&position| position as usize) {
            let (mut best, current) = (self.worth(position), self.choices[position] as usize);
            for edge in self.arena.moves(position).filter(|&edge| edge != current) {
                let worth = self.worth_of_move(position, edge);
                if player.prefers(&worth, &best) {
                    (best, self.choices[position]) = (worth, edge as u32);
                }
            }
            if self.choices[position] as usize != current {
                switched.push(position);
            }
        }
        switched
    }

    /// Wherever Min can stay on tight moves for ever, clear of Max's `switched` positions, makes Min
    /// do so. Those positions then keep their worth.
    fn hold_level_cycles(&mut self, mut lost: Vec<usize>) {
        let arena = self.arena;
        let mut ways = vec![0_u32; self.ranks.len()];
        self.own[Player::Max as usize].iter().for_each(|&position| ways[position as usize] = 1);
        lost.iter().for_each(|&position| ways[position] = 0);
        let mins = || self.own[Player::Min as usize].iter().map(|&position| position as usize);
        for position in mins() {
            ways[position] =
                arena.moves(position).filter(|&e| self.is_tight(position, e)).count() as u32;
        }
        while let Some(position) = lost.pop() {
            for (from, edge) in arena.moves_into(position) {
                let is_way = ways[from] > 0
                    && (self.choices[from] as usize == edge
                        || arena.mover(from) == Player::Min && self.is_tight(from, edge));
                ways[from] -= u32::from(is_way);
                if is_way && ways[from] == 0 {
                    lost.push(from);
                }
            }
        }
        for position in mins().filter(|&position| ways[position] > 0) {
            let stays =
                |&e: &usize| ways[arena.after(position, e)] > 0 && self.is_tight(position, e);
            if let Some(edge) = arena.moves(position).find(stays) {
                self.choices[position] = edge as u32;
            }
        }
    }

    /// Any tight move is optimal, so each position takes its first.
    fn into_proof(mut self) -> Proof {
        for position in self.own.iter().flatten().map(|&position| position as usize) {
            let mut earlier = self.arena.moves(position).start..self.choices[position] as usize;
            if let Some(edge) = earlier.find(|&edge| self.is_tight(position, edge)) {
                self.choices[position] = edge as u32;
            }
        }
        let Self { arena, mut choices, values, ranks, potentials, .. } = self;
        for (position, choice) in choices.iter_mut().enumerate() {
            *choice = choice.saturating_sub(arena.moves(position).start as u32);
        }
        Proof { values, ranks, choices, potentials, min_potentials: None }
    }
}
