//! Choosing the part that solves a game, and reading its values whichever it was.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nimgrid_shared::{BlockId, Bytes, Estimate, Id, Local, Part, PartSpec, Results, SearchError};

use super::census::census;
use super::elements::Elements;
use super::error::PosetError;
use super::index::Index;
use super::order::{Order, Shape};
use super::plan::{Scoring, Values};
use super::rules::Play;
use crate::chomp::ChompValues;
use crate::value_block::Run;
use crate::verdict::Verdict;

/// The most that a reader keeps of the blocks that it has read.
const KEPT_BYTES: usize = 1 << 30;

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

    fn verdict(self, kept: u32) -> Verdict {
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
        let results = Keeping { results, blocks: RefCell::default(), bytes: Cell::new(0) };
        Ok(Reader { table, reading: self.reading, results })
    }
}

enum Table {
    Chomp(ChompValues),
    General(Id, Box<Index>),
}

/// Looks positions up, from only the blocks that hold them.
pub(super) struct Reader<'a> {
    table: Table,
    reading: Reading,
    results: Keeping<'a>,
}

impl Reader<'_> {
    /// The verdict on each of some down-sets.
    pub fn verdicts(&self, down_sets: &[Elements]) -> Result<Vec<Verdict>, SearchError> {
        let mut kept = self.kept(down_sets.iter().filter(|set| !set.is_empty()))?.into_iter();
        let verdict = |set: &Elements| match (!set.is_empty()).then(|| kept.next()).flatten() {
            Some(kept) => self.reading.verdict(kept),
            None => self.reading.at_the_end(),
        };
        Ok(down_sets.iter().map(verdict).collect())
    }

    fn kept<'p>(
        &self,
        positions: impl Iterator<Item = &'p Elements>,
    ) -> Result<Vec<u32>, SearchError> {
        match &self.table {
            Table::Chomp(part) => {
                let lengths = |position: &Elements| {
                    let mut lengths = vec![0; part.rows()];
                    position.iter().for_each(|element| lengths[element % part.rows()] += 1);
                    lengths
                };
                part.look_up(&self.results, &positions.map(lengths).collect::<Vec<_>>())
            }
            Table::General(owner, index) => {
                let value = |position| {
                    let (piece, offset) = index.locate(position);
                    let block =
                        self.results.content(BlockId { owner: *owner, key: piece.into() })?;
                    Ok(Run::of_block(&block, index.size_of(piece))?.get(offset).into())
                };
                positions.map(value).collect()
            }
        }
    }

    /// Analyses some positions, and checks each verdict against those of its options.
    pub fn analyse(
        &self,
        order: &Order,
        positions: &[Elements],
    ) -> Result<Vec<Analysis>, SearchError> {
        let mut asked = positions.to_vec();
        for position in positions {
            asked.extend(position.iter().map(|element| order.after(position, element)));
        }
        let verdicts = self.verdicts(&asked)?;
        let mut options = verdicts[positions.len()..].iter();
        let analyse = |(position, &verdict): (&Elements, &Verdict)| {
            let winning = position.iter().zip(&mut options).filter(|(_, option)| option.lost);
            let winning: Vec<usize> = winning.map(|(element, _)| element).collect();
            if verdict.lost != winning.is_empty() {
                return Err(SearchError::damaged("a position's outcome contradicts its options'"));
            }
            Ok(Analysis { verdict, winning })
        };
        positions.iter().zip(&verdicts).map(analyse).collect()
    }
}

/// Results that keep the blocks that were read lately.
struct Keeping<'a> {
    results: &'a dyn Results,
    blocks: RefCell<HashMap<BlockId, Bytes, rustc_hash::FxBuildHasher>>,
    bytes: Cell<usize>,
}

impl Results for Keeping<'_> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        self.results.finished_specs(kind)
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        self.results.encoded_answer(part)
    }

    fn content(&self, block: BlockId) -> Result<Bytes, SearchError> {
        let mut blocks = self.blocks.borrow_mut();
        if self.bytes.get() > KEPT_BYTES {
            blocks.clear();
            self.bytes.set(0);
        }
        Ok(match blocks.entry(block) {
            Entry::Occupied(kept) => kept.get().clone(),
            Entry::Vacant(place) => {
                let content = self.results.content(block)?;
                self.bytes.set(self.bytes.get() + content.len());
                place.insert(content).clone()
            }
        })
    }
}
