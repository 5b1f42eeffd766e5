//! Looking positions up in the blocks of a finished table.

use std::cell::{Cell, RefCell};

use nimgrid_shared::{BlockId, Bytes, Id, PartSpec, Results};
use rustc_hash::FxHashMap;

use super::{Layered, LayeredTable};
use crate::kit::Result;

/// Where a position lies.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The key of its piece's block, and the positions in that piece.
    pub key: u64,
    pub size: usize,
    /// Its index in the piece.
    pub index: usize,
}

impl<L: Layered> LayeredTable<L> {
    /// What `decode` reads at each place, given the block. Only those blocks are read, and each once.
    pub fn read<T: Clone + Default>(
        &self,
        results: &dyn Results,
        places: impl IntoIterator<Item = Place>,
        decode: impl Fn(&[u8], Place) -> Result<T>,
    ) -> Result<Vec<T>> {
        let owner = PartSpec::of(self)?.id();
        let mut places: Vec<(usize, Place)> = places.into_iter().enumerate().collect();
        places.sort_unstable_by_key(|(_, place)| place.key);
        let mut answers = vec![T::default(); places.len()];
        for places in places.chunk_by(|a, b| a.1.key == b.1.key) {
            let block = results.content(BlockId { owner, key: places[0].1.key })?;
            for &(asked, place) in places {
                answers[asked] = decode(&block, place)?;
            }
        }
        Ok(answers)
    }
}

/// Results that keep the blocks that were read lately, for one look-up after another.
pub struct BlockCache<'a> {
    results: &'a dyn Results,
    blocks: RefCell<FxHashMap<BlockId, Bytes>>,
    bytes: Cell<usize>,
}

impl<'a> BlockCache<'a> {
    const MOST_BYTES: usize = 1 << 30;

    pub fn new(results: &'a dyn Results) -> Self {
        Self { results, blocks: RefCell::default(), bytes: Cell::new(0) }
    }
}

impl Results for BlockCache<'_> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>> {
        self.results.finished_specs(kind)
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>> {
        self.results.encoded_answer(part)
    }

    fn content(&self, block: BlockId) -> Result<Bytes> {
        let mut blocks = self.blocks.borrow_mut();
        if let Some(content) = blocks.get(&block) {
            return Ok(content.clone());
        } else if self.bytes.get() > Self::MOST_BYTES {
            blocks.clear();
            self.bytes.set(0);
        }
        let content = self.results.content(block)?;
        self.bytes.set(self.bytes.get() + content.len());
        Ok(blocks.entry(block).or_insert(content).clone())
    }
}
