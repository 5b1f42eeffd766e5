//! A layered table, whichever kind of part solves it, and looking positions up in its blocks.

use std::cell::{Cell, RefCell};
use std::ops::Deref;

use nimgrid_shared::{BlockId, Bytes, Id, Local, PartSpec, Results};
use rustc_hash::FxHashMap;

use super::{Layered, LayeredPart};
use crate::kit::Result;

/// A table, and which of its two kinds of part solves it.
#[derive(Clone, Debug)]
pub struct LayeredTable<L> {
    layered: L,
    is_lined_up: bool,
}

impl<L> Deref for LayeredTable<L> {
    type Target = L;

    fn deref(&self) -> &L {
        &self.layered
    }
}

impl<L: Clone, const IS_LINED_UP: bool> From<&LayeredPart<L, IS_LINED_UP>> for LayeredTable<L> {
    fn from(part: &LayeredPart<L, IS_LINED_UP>) -> Self {
        Self { layered: part.0.clone(), is_lined_up: IS_LINED_UP }
    }
}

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
    /// As a new job plans it.
    pub fn new(layered: L) -> Self {
        Self { layered, is_lined_up: true }
    }

    /// The table of a recorded part, if that is of one of its kinds.
    pub fn of(spec: &PartSpec) -> Option<Result<Self>> {
        match &spec.kind {
            kind if kind == L::KIND => Some(spec.read().map(|p: LayeredPart<L>| (&p).into())),
            kind if kind == L::FIRST_KIND => {
                Some(spec.read().map(|part: LayeredPart<L, false>| (&part).into()))
            }
            _ => None,
        }
    }

    /// Every such table that is finished in `results`.
    pub fn finished(results: &dyn Results) -> Result<Vec<Self>> {
        let specs = [results.finished_specs(L::KIND)?, results.finished_specs(L::FIRST_KIND)?];
        Ok(specs.iter().flatten().filter_map(|spec| Self::of(spec)?.ok()).collect())
    }

    pub fn spec(&self) -> Result<PartSpec> {
        let kind = if self.is_lined_up { L::KIND } else { L::FIRST_KIND };
        Ok(PartSpec { kind: kind.into(), ..PartSpec::of(&self.part::<true>())? })
    }

    /// Solves it on this thread.
    pub fn solve(&self, local: &mut Local) -> Result<L::Findings> {
        match self.is_lined_up {
            true => local.solve(&self.part::<true>()),
            false => local.solve(&self.part::<false>()),
        }
    }

    /// The findings, if it is finished.
    pub fn findings(&self, results: &dyn Results) -> Result<Option<L::Findings>> {
        match self.is_lined_up {
            true => results.answer(&self.part::<true>()),
            false => results.answer(&self.part::<false>()),
        }
    }

    pub fn block(&self, results: &dyn Results, key: u64) -> Result<Bytes> {
        results.content(BlockId { owner: self.spec()?.id(), key })
    }

    fn part<const IS_LINED_UP: bool>(&self) -> LayeredPart<L, IS_LINED_UP> {
        LayeredPart(self.layered.clone())
    }

    /// What `decode` reads at each place, given the block. Only those blocks are read, and each once.
    pub fn read<T: Clone + Default>(
        &self,
        results: &dyn Results,
        places: impl IntoIterator<Item = Place>,
        decode: impl Fn(&[u8], Place) -> Result<T>,
    ) -> Result<Vec<T>> {
        let owner = self.spec()?.id();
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
