//! Games that end when the path meets itself: first-cycle, and the draw length.
//!
//! An `inquiry` finds the value and the line of best play by asking whether positions reach
//! thresholds. `search` answers that by alpha-beta, with a `table` of bounds. What it cannot finish
//! within a budget becomes a `frontier` of smaller questions, which can be saved or shared out.

mod frontier;
mod game;
mod inquiry;
mod search;
mod table;

use serde::{Deserialize, Serialize};

pub use self::frontier::{Finding, Frontier};
pub use self::game::PathGame;
pub use self::inquiry::{Inquiry, Line};
pub use self::search::Searcher;
pub use self::table::Table;
use super::value::{Payoff, Player};

/// A payoff in whole weights, with ±[`INFINITE`] for a player who is stuck.
pub type Score = i128;

const INFINITE: Score = 1 << 125;

pub fn payoff(score: Score) -> Payoff {
    match score {
        INFINITE.. => Payoff::MinIsStuck,
        _ if score <= -INFINITE => Payoff::MaxIsStuck,
        _ => Payoff::whole(score),
    }
}

/// Is the value at least `threshold` once the inquiry's line and then `path` are played? The answer
/// is a bound: a lower one that reaches the threshold, or an upper one that does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub path: Vec<u32>,
    pub threshold: Score,
}

/// Whether `bound` answers a question in `player`'s favour.
fn favours(player: Player, bound: Score, threshold: Score) -> bool {
    (bound >= threshold) == (player == Player::Max)
}

/// An inquiry under way, with what is left of its current question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    pub inquiry: Inquiry,
    pub frontier: Option<Frontier>,
}

impl Contest {
    /// Searches about `budget` positions, and returns the line of best play if that finds it.
    /// Otherwise there is a frontier.
    pub fn advance(&mut self, searcher: &mut Searcher, budget: u64) -> Option<Line> {
        let limit = searcher.positions() + budget;
        searcher.follow(&self.inquiry.line);
        loop {
            let frontier = match self.frontier.take() {
                Some(frontier) => frontier,
                None => match self.inquiry.question(searcher) {
                    Ok(question) => Frontier::new(question),
                    Err(line) => return Some(line),
                },
            };
            let frontier = self.frontier.insert(frontier);
            if searcher.positions() > limit {
                return None;
            }
            frontier.choose_tasks(1);
            let finding = searcher.search(&frontier.task(0)?, budget);
            self.learn(&[(0, finding)]);
        }
    }

    /// Takes in what became of some of the frontier's tasks, in the order of the tasks.
    pub fn learn(&mut self, findings: &[(u64, Finding)]) {
        match self.frontier.take().map(|frontier| frontier.with(findings)) {
            Some(Ok(frontier)) => self.frontier = Some(frontier),
            Some(Err(bound)) => self.inquiry.learn(bound),
            None => {}
        }
    }
}
