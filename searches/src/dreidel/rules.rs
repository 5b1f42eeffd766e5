//! Dreidel, plainly.
//!
//! All put 1 in the pot whenever it is empty, and spin in turn. The four faces are equally likely: take
//! nothing, take the pot, take half of it rounded up, or pay. A player pays what they can.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const MOST_PLAYERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Until {
    /// The first player is out
    Ruin,
    /// One player is left
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Out {
    /// At no money
    Zero,
    /// On failing to pay in full
    Short,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub players: usize,
    /// What the fourth face costs.
    pub put: u16,
    pub until: Until,
    pub out: Out,
}

/// A game before a spin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    /// Those who are still in.
    pub players: u16,
    pub pot: u16,
    /// From the one who spins.
    pub purses: [u16; MOST_PLAYERS],
}

impl Rules {
    /// The state before the first spin, unless the first ante ends the game.
    pub fn start(self, dollars: u16) -> Option<State> {
        let state = State { players: self.players as u16, pot: 0, purses: [dollars; MOST_PLAYERS] };
        self.settle(state, [false; MOST_PLAYERS], 0)
    }

    /// The state after each face, unless it ends the game.
    pub fn spin(self, state: State) -> [Option<State>; 4] {
        let take = |amount: u16| {
            let mut after = state;
            after.pot -= amount;
            after.purses[0] += amount;
            self.settle(after, [false; MOST_PLAYERS], 1)
        };
        let (mut paid, mut is_out) = (state, [false; MOST_PLAYERS]);
        is_out[0] = self.pay(&mut paid, 0, self.put);
        [take(0), take(state.pot), take(state.pot.div_ceil(2)), self.settle(paid, is_out, 1)]
    }

    /// Returns whether that puts the player out.
    fn pay(self, state: &mut State, player: usize, due: u16) -> bool {
        let paid = due.min(state.purses[player]);
        state.purses[player] -= paid;
        state.pot += paid;
        if self.out == Out::Zero { state.purses[player] == 0 } else { paid < due }
    }

    /// Takes the ante if it is due, and drops those who are out. `first` is the next in turn.
    fn settle(
        self,
        mut state: State,
        mut is_out: [bool; MOST_PLAYERS],
        first: usize,
    ) -> Option<State> {
        let players = usize::from(state.players);
        if state.pot == 0 {
            (0..players).for_each(|player| is_out[player] |= self.pay(&mut state, player, 1));
        }
        let mut next = State { pot: state.pot, ..State::default() };
        for player in (first..players).chain(0..first).filter(|&player| !is_out[player]) {
            next.purses[usize::from(next.players)] = state.purses[player];
            next.players += 1;
        }
        let fewest = if self.until == Until::Ruin { self.players } else { 2 };
        (usize::from(next.players) >= fewest).then_some(next)
    }

    /// The expected number of spins: the sum of the chances that each is made, down to one in 10^15.
    /// It fails if that takes over `most` spins from some state or other.
    pub fn expected_spins(self, dollars: u16, mut most: usize) -> Option<f64> {
        let mut chances = BTreeMap::from_iter(self.start(dollars).map(|start| (start, 1.0)));
        let mut spins = 0.0;
        while let still_playing @ 1e-15.. = chances.values().sum() {
            spins += still_playing;
            most = most.checked_sub(chances.len())?;
            for (state, chance) in std::mem::take(&mut chances) {
                for next in self.spin(state).into_iter().flatten() {
                    *chances.entry(next).or_default() += chance / 4.0;
                }
            }
        }
        Some(spins)
    }
}
