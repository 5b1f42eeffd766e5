//! Games that end when the path meets itself: first-cycle, and the draw length.
//!
//! The value and the line of best play are found by asking whether positions reach a series of
//! `thresholds`. `search` answers that by alpha-beta, with a `table` of bounds. What it cannot finish
//! within a budget becomes a `frontier` of smaller questions, which can be saved or cut into `shares`.

mod frontier;
mod game;
mod search;
mod shares;
mod table;
mod thresholds;

use nimgrid_shared::SearchError;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

pub use self::frontier::Finding;
use self::frontier::{Frontier, Solved};
pub use self::game::PathGame;
pub use self::search::Searcher;
pub use self::table::{News, Table};
pub use self::thresholds::{Line, ThresholdSeries};
use crate::cycle::rules::{Payoff, Player};
use crate::kit::Result;

/// A payoff in whole weights, with ±[`INFINITE`] for a player who is stuck.
pub type Score = i128;

const INFINITE: Score = 1 << 125;

/// The positions that a path search visits between chances to stop.
pub const BUDGET: u64 = if cfg!(test) { 3 } else { 400_000 };

/// A search along one long path must not be cut up.
pub fn budget(game: &PathGame, positions: u64) -> u64 {
    positions + if cfg!(test) { 0 } else { 4 * game.vertices() as u64 }
}

/// Reads a score or a threshold, and refuses one that sums could overflow with.
fn read_score<'de, D: Deserializer<'de>>(from: D) -> Result<Score, D::Error> {
    let score = Score::deserialize(from)?;
    let is_sound = (-INFINITE - 1..=INFINITE + 1).contains(&score);
    if is_sound { Ok(score) } else { Err(D::Error::custom("a score is out of range")) }
}

pub fn payoff(score: Score) -> Payoff {
    match score {
        INFINITE.. => Payoff::MinIsStuck,
        _ if score <= -INFINITE => Payoff::MaxIsStuck,
        _ => Payoff::whole(score),
    }
}

/// Is the value at least `threshold` once the series' line and then `path` are played? The answer
/// is a bound: a lower one that reaches the threshold, or an upper one that does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub path: Vec<u32>,
    #[serde(deserialize_with = "read_score")]
    pub threshold: Score,
}

/// Whether `bound` answers a question in `player`'s favour.
fn favours(player: Player, bound: Score, threshold: Score) -> bool {
    (bound >= threshold) == (player == Player::Max)
}

/// A series of thresholds under way, with what is left of its current question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PathSearch {
    pub series: ThresholdSeries,
    pub frontier: Option<Frontier>,
    /// The forks that the last step solved. No search saw them end, so no table has them yet.
    solved: Vec<Solved>,
}

impl PathSearch {
    /// Refuses a search that was read back, if it names moves or bounds that `game` cannot have.
    pub fn check(&self, game: &PathGame) -> Result<()> {
        let solved = self.solved.iter().flat_map(|(question, _)| question.path.iter().copied());
        let open = self.frontier.iter().flat_map(Frontier::moves);
        let mut moves = self.series.moves().chain(solved).chain(open);
        if moves.all(|step| (step as usize) < game.moves.len())
            && self.solved.iter().all(|(_, bound)| (-INFINITE..=INFINITE).contains(bound))
        {
            return Ok(());
        }
        Err(SearchError::damaged("a search under way does not fit its graph"))
    }

    /// Searches about `budget` positions, and returns the line of best play if that finds it.
    /// Otherwise there is a frontier.
    pub fn advance(&mut self, searcher: &mut Searcher, budget: u64) -> Option<Line> {
        let limit = searcher.positions() + budget;
        loop {
            self.prepare(searcher);
            if self.frontier.is_none() {
                self.solved.clear();
                match self.series.question(searcher) {
                    Ok(question) => self.frontier = Some(Frontier::new(question)),
                    Err(line) => return Some(line),
                }
            }
            if searcher.positions() > limit {
                return None;
            }
            // Each question gets a whole budget, so that one long path is never cut up.
            let end = searcher.positions() + budget.max(1);
            self.step(|_, question| {
                let left = end.checked_sub(searcher.positions())?;
                Some(searcher.search(question, left))
            });
        }
    }

    /// Brings a searcher and its table up to date.
    pub fn prepare(&self, searcher: &mut Searcher) {
        searcher.follow(&self.series.line);
        self.solved.iter().for_each(|(question, bound)| searcher.adopt(question, *bound));
    }

    /// Asks `find` about each leaf of the frontier that still matters, and takes in its findings.
    pub fn step(&mut self, find: impl FnMut(usize, &Question) -> Option<Finding>) {
        self.solved.clear();
        match self.frontier.take().map(|frontier| frontier.with(&mut self.solved, find)) {
            Some(Ok(frontier)) => self.frontier = Some(frontier),
            Some(Err(bound)) => {
                let before = self.series.line.len();
                self.series.learn(bound);
                // If the move in question has joined the line, paths now start after it.
                let played = self.series.line.len() - before;
                self.solved.iter_mut().for_each(|(question, _)| {
                    drop(question.path.drain(..played.min(question.path.len())))
                });
            }
            None => {}
        }
    }
}
