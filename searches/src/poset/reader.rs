//! Looking positions up in the blocks of a finished part.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nimgrid_shared::{BlockId, Bytes, Id, PartSpec, Results, SearchError};

use super::elements::Elements;
use super::index::Index;
use super::method::{Analysis, Reading};
use super::order::Order;
use crate::chomp::ChompValues;
use crate::value_block::Run;
use crate::verdict::Verdict;

/// The most that a reader keeps of the blocks that it has read.
const KEPT_BYTES: usize = 1 << 30;

/// Where the values are.
pub(super) enum Table {
    Chomp(ChompValues),
    General(Id, Box<Index>),
}

/// Looks positions up, from only the blocks that hold them.
pub(super) struct Reader<'a> {
    table: Table,
    reading: Reading,
    results: Keeping<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(table: Table, reading: Reading, results: &'a dyn Results) -> Self {
        let results = Keeping { results, blocks: RefCell::default(), bytes: Cell::new(0) };
        Self { table, reading, results }
    }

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
