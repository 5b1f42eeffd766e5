//! Domineering as the bounded search sees it.
//!
//! Cutting a position between two columns only takes moves from Right, so it can only rise. Cut into
//! single columns, it is the number of dominoes that Left can place. Squares that Left can never use
//! need not be cut apart, and each domino in them counts for Right. The lower bound is the same, turned.

use super::shape::{Bits, Shape, each_bit};
use crate::short_games::bounds::{Ruleset, Sum};
use crate::short_games::{Dyadic, Game, Player};

impl<B: Bits> Ruleset for Shape<B> {
    fn options(&self, player: Player) -> Vec<Sum<Self>> {
        Shape::options(*self, player)
    }

    fn leaf_bounds(&self) -> [Game; 2] {
        let (bits, stride) = (self.squares().bits, self.squares().stride);
        let dominoes = |mut free: B, step: usize| {
            let fits = |&start: &B| {
                let domino = start | start << step;
                let fits = free & domino == domino;
                free = if fits { free ^ domino } else { free };
                fits
            };
            each_bit(bits & bits >> step).filter(fits).count() as i32
        };
        let lead = |ours: usize, theirs: usize| {
            dominoes(bits, ours) - dominoes(bits & !(bits << ours | bits >> ours), theirs)
        };
        [-lead(1, stride), lead(stride, 1)].map(|moves| Game::number(Dyadic::whole(moves)))
    }
}
