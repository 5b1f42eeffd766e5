//! The blocks in RAM, unpacked. The least recently used go first.

use std::collections::BTreeSet;

use lru::LruCache;
use nimgrid_shared::{BlockId, Bytes};

/// What is spent on an entry, beside its content.
const ENTRY_BYTES: u64 = 160;
/// The size of a block, until some are known.
const GUESSED_BYTES: u64 = 1 << 20;

pub struct Ram {
    blocks: LruCache<BlockId, Bytes>,
    /// Those of them that the memo should get.
    unsaved: BTreeSet<BlockId>,
    bytes: u64,
    pub max_bytes: u64,
}

impl Ram {
    pub fn new() -> Self {
        Self { blocks: LruCache::unbounded(), unsaved: BTreeSet::new(), bytes: 0, max_bytes: 0 }
    }

    pub fn get(&mut self, id: BlockId) -> Option<&Bytes> {
        self.blocks.get(&id)
    }

    pub fn put(&mut self, id: BlockId, content: Bytes, is_unsaved: bool) {
        self.bytes += cost(&content);
        self.bytes -= self.blocks.put(id, content).as_ref().map_or(0, cost);
        self.unsaved.extend(is_unsaved.then_some(id));
    }

    /// Drops blocks until the rest fit, and returns those that the memo should get.
    pub fn evict(&mut self) -> Vec<(BlockId, Bytes)> {
        let mut evicted = Vec::new();
        while self.bytes > self.max_bytes
            && let Some((id, oldest)) = self.blocks.pop_lru()
        {
            self.bytes -= cost(&oldest);
            evicted.extend(self.unsaved.remove(&id).then_some((id, oldest)));
        }
        evicted
    }

    /// One block that the memo should get, which is then taken for saved.
    pub fn take_unsaved(&mut self) -> Option<(BlockId, Bytes)> {
        let id = self.unsaved.pop_first()?;
        Some((id, self.blocks.peek(&id)?.clone()))
    }

    pub fn mean_bytes(&self) -> u64 {
        self.bytes.checked_div(self.blocks.len() as u64).unwrap_or(GUESSED_BYTES)
    }
}

fn cost(content: &Bytes) -> u64 {
    content.len() as u64 + ENTRY_BYTES
}
