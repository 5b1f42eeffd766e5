//! Choosing the part that solves a game, and summing it up whichever it was.

use nimgrid_shared::{Estimate, Local, Part, PartSpec, Results, SearchError};

use super::census::census;
use super::error::PosetError;
use super::order::{Order, Shape};
use super::plan::{Scoring, Values};
use super::reader::{Reader, Table};
use super::rules::Play;
use crate::chomp::ChompValues;
use crate::verdict::Verdict;

/// A position's verdict and its winning moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Analysis {
    pub verdict: Verdict,
    pub winning: Vec<usize>,
}

/// How a game's verdicts follow from the values that are kept.
///
/// With a least element, one part serves both plays. Normal play adds the move to the empty set,
/// of value 0, to every position, and so by induction adds 1 to every value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub play: Play,
    scoring: Scoring,
}

impl Reading {
    pub fn of(shape: &Shape, play: Play) -> Self {
        let scoring = match play {
            _ if shape.has_least_element() => Scoring::Poisoned,
            Play::Misere => Scoring::Outcomes,
            Play::Normal => Scoring::Normal,
        };
        Self { play, scoring }
    }

    fn is_shifted(self) -> bool {
        self.play == Play::Normal && self.scoring == Scoring::Poisoned
    }

    pub fn verdict(self, kept: u32) -> Verdict {
        let value = kept + u32::from(self.is_shifted());
        Verdict { lost: value == 0, grundy: (self.scoring != Scoring::Outcomes).then_some(value) }
    }

    /// The verdict on the empty set, where the other player has just taken the last element.
    pub fn at_the_end(self) -> Verdict {
        Verdict::outcome(self.play == Play::Normal)
    }
}

#[derive(Clone, Debug)]
enum Solver {
    /// Element x lies in row `x % rows`.
    Chomp(ChompValues),
    General(Values),
}

/// How one game is solved.
#[derive(Clone, Debug)]
pub(super) struct Method {
    solver: Solver,
    reading: Reading,
    pub positions: u64,
}

/// What a finished part says of the whole poset.
#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub p_positions: u64,
    pub opening: Analysis,
}

impl Method {
    /// The method for a poset of at most `most` positions.
    pub fn choose(shape: &Shape, reading: Reading, most: u64) -> Result<Self, PosetError> {
        let positions = census(shape, most)?.positions;
        let chomp = match shape {
            Shape::Chains(lengths) => match lengths[..] {
                [cols, rows] => ChompValues::new(rows, cols),
                _ => None,
            },
            Shape::Covers(_) => None,
        };
        let general = || Solver::General(Values::new(shape.clone(), reading.scoring, positions));
        Ok(Self { solver: chomp.map_or_else(general, Solver::Chomp), reading, positions })
    }

    pub fn spec(&self) -> Result<PartSpec, SearchError> {
        match &self.solver {
            Solver::Chomp(part) => part.spec(),
            Solver::General(part) => PartSpec::of(part),
        }
    }

    pub fn estimate(&self) -> Result<Estimate, SearchError> {
        match &self.solver {
            Solver::Chomp(part) => part.estimate(),
            Solver::General(part) => part.estimate(),
        }
    }

    /// Solves the game on this thread.
    pub fn solve(&self, local: &mut Local) -> Result<(), SearchError> {
        match &self.solver {
            Solver::Chomp(part) => part.solve(local),
            Solver::General(part) => local.solve(part).map(drop),
        }
    }

    pub fn is_finished(&self, results: &dyn Results) -> Result<bool, SearchError> {
        Ok(results.encoded_answer(self.spec()?.id())?.is_some())
    }

    /// The summary, if the part is finished.
    pub fn summary(
        &self,
        order: &Order,
        results: &dyn Results,
    ) -> Result<Option<Summary>, SearchError> {
        let (p_positions, mut opening) = match &self.solver {
            Solver::Chomp(part) => {
                let Some(p_positions) = part.p_positions(results)? else { return Ok(None) };
                (p_positions, self.reader(results)?.analyse(order, &[order.all()])?.remove(0))
            }
            Solver::General(part) => {
                let Some(findings) = results.answer(part)? else { return Ok(None) };
                let value = findings.value.ok_or(SearchError::damaged("a poset has no value"))?;
                if findings.openings.iter().any(|&x| x as usize >= order.size()) {
                    return Err(SearchError::damaged("an opening is no element of its poset"));
                }
                let winning = findings.openings.iter().map(|&x| x as usize).collect();
                let verdict = self.reading.verdict(value.into());
                (findings.p_positions, Analysis { verdict, winning })
            }
        };
        if self.reading.is_shifted() {
            opening.winning = vec![0];
            return Ok(Some(Summary { p_positions: 0, opening }));
        }
        Ok(Some(Summary { p_positions, opening }))
    }

    /// Opens the values of the finished part.
    pub fn reader<'a>(&self, results: &'a dyn Results) -> Result<Reader<'a>, SearchError> {
        let table = match &self.solver {
            Solver::Chomp(part) => Table::Chomp(part.clone()),
            Solver::General(part) => Table::General(self.spec()?.id(), Box::new(part.index()?)),
        };
        Ok(Reader::new(table, self.reading, results))
    }
}
