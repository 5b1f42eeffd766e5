//! Crash, plainly. These rules are our reading of a short outline.
//!
//! Blue towers of counters stand to the left of red ones on a strip. A move takes some counters from one
//! of the mover's towers, and sows them one to a square toward the enemy, from the next square on. Enemy
//! towers there are removed whole, and the mover's own grow. Who has no counters loses.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::kit::replay::Budget;

/// The height on each square. The mover's towers are positive and on the left, and the enemy's negative.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strip(pub Vec<i32>);

/// Towers count from 1 at the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Move {
    pub tower: u32,
    pub counters: u32,
}

impl Strip {
    pub fn start(towers: usize, height: i32, gap: usize) -> Self {
        Self([vec![height; towers], vec![0; gap], vec![-height; towers]].concat())
    }

    /// Each move, with the strip that it leaves, turned round for the other player.
    pub fn moves(&self) -> Vec<(Move, Self)> {
        let squares = (0..self.0.len()).rev().filter(|&square| self.0[square] > 0);
        let mut moves = Vec::new();
        for (tower, from) in (1..).zip(squares) {
            for counters in 1..=self.0[from] {
                let mut after = self.0.clone();
                after[from] -= counters;
                for height in after[from + 1..].iter_mut().take(counters as usize) {
                    *height = (*height).max(0) + 1;
                }
                let turned = after.into_iter().skip_while(|&height| height == 0).map(|h| -h);
                let mut turned: Vec<i32> = turned.collect();
                turned.reverse();
                moves.push((Move { tower, counters: counters as u32 }, Self(turned)));
            }
        }
        moves
    }

    /// The winning moves, if the budget has a step for each position on the way.
    pub fn winning_moves(&self, budget: &Budget) -> Option<Vec<Move>> {
        let (mut known, mut winning) = (HashMap::new(), Vec::new());
        for (step, after) in self.moves() {
            if !after.is_won(&mut known, budget)? {
                winning.push(step);
            }
        }
        Some(winning)
    }

    fn is_won(&self, known: &mut HashMap<Self, bool>, budget: &Budget) -> Option<bool> {
        if let Some(&is_won) = known.get(self) {
            return Some(is_won);
        }
        budget.spend(1).then_some(())?;
        let mut is_won = false;
        for (_, after) in self.moves() {
            is_won = is_won || !after.is_won(known, budget)?;
        }
        known.insert(self.clone(), is_won);
        Some(is_won)
    }
}
