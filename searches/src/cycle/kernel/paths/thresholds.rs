//! The questions that lead to a game's value, and then to its line of best play.

use serde::{Deserialize, Serialize};

use super::{INFINITE, Question, Score, Searcher};
use crate::cycle::rules::Player;

/// The value, and the play in which each move is the first best one in the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub score: Score,
    /// Edges of the graph.
    pub edges: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThresholdSeries {
    #[serde(deserialize_with = "super::read_score")]
    pub lower: Score,
    #[serde(deserialize_with = "super::read_score")]
    pub upper: Score,
    /// How far past the one known bound the next question goes.
    #[serde(deserialize_with = "super::read_score")]
    stride: Score,
    /// The moves of the line so far, and how many of the next position's moves are ruled out.
    pub line: Vec<u32>,
    ruled_out: usize,
    /// The last question's threshold; and, once the value is known, the move in question and its mover.
    #[serde(deserialize_with = "super::read_score")]
    threshold: Score,
    candidate: Option<(u32, Player)>,
}

impl Default for ThresholdSeries {
    fn default() -> Self {
        let (lower, upper) = (-INFINITE, INFINITE);
        Self { lower, upper, stride: 0, line: vec![], ruled_out: 0, threshold: 0, candidate: None }
    }
}

impl ThresholdSeries {
    /// The next question, or the line once there is none.
    pub fn question(&mut self, searcher: &mut Searcher) -> Result<Question, Line> {
        let (game, value) = (searcher.game, self.lower);
        let mut place = searcher.follow(&self.line);
        if self.lower < self.upper {
            // Forced moves are played once, not again for each question.
            while let moves = game.moves_from(place.vertex)
                && moves.len() == 1
                && searcher.closing(place, moves.start).is_none()
            {
                self.play(moves.start as u32);
                place = searcher.follow(&self.line);
            }
            self.threshold = self.next_threshold(searcher);
            return Ok(Question { path: Vec::new(), threshold: self.threshold });
        }
        loop {
            let moves = game.moves_from(place.vertex).skip(self.ruled_out);
            let mut candidates =
                moves.filter(|&m| searcher.closing(place, m).is_none_or(|p| p == value));
            let Some(step) = candidates.next() else { break };
            let is_last = searcher.closing(place, step).is_some();
            let is_lost = value == place.mover.gain(-INFINITE);
            if !is_last && !is_lost && candidates.next().is_some() {
                self.ruled_out = step - game.moves_from(place.vertex).start;
                self.candidate = Some((step as u32, place.mover));
                self.threshold = value + Score::from(place.mover == Player::Min);
                return Ok(Question { path: vec![step as u32], threshold: self.threshold });
            }
            self.play(step as u32);
            if is_last {
                break;
            }
            place = searcher.follow(&self.line);
        }
        let edges = self.line.iter().map(|&step| game.moves[step as usize].edge).collect();
        Err(Line { score: value, edges })
    }

    /// Each move that it names.
    pub fn moves(&self) -> impl Iterator<Item = u32> {
        self.line.iter().copied().chain(self.candidate.map(|(step, _)| step))
    }

    /// Takes the answer to the last question.
    pub fn learn(&mut self, bound: Score) {
        match self.candidate.take() {
            Some((step, mover)) if super::favours(mover, bound, self.threshold) => self.play(step),
            Some(_) => self.ruled_out = self.ruled_out.saturating_add(1),
            None if bound >= self.threshold => self.lower = bound,
            None => self.upper = bound,
        }
    }

    fn play(&mut self, step: u32) {
        self.line.push(step);
        self.ruled_out = 0;
    }

    /// Strides outward until the value is bracketed, then halves. Each bound is the payoff of some
    /// play, so huge weights cost few more questions than small ones.
    fn next_threshold(&mut self, searcher: &Searcher) -> Score {
        let game = searcher.game;
        self.stride = (2 * self.stride).clamp(game.typical_weight / 2 + 1, INFINITE / 4);
        let threshold = match (self.lower > -INFINITE, self.upper < INFINITE) {
            (false, false) => 0,
            (true, false) => (self.lower + self.stride).min(game.largest_payoff + 1),
            (false, true) => (self.upper + 1 - self.stride).max(-game.largest_payoff),
            (true, true) => self.lower + (self.upper - self.lower + 1) / 2,
        };
        threshold.clamp(self.lower + 1, self.upper)
    }
}
