//! Dividing a worker's memory between its threads and its cached blocks.

use parking_lot::Mutex;

use crate::blocks::Blocks;

pub struct Budget {
    total: u64,
    threads: u64,
    /// What the leases under way need beyond their threads' even shares.
    excess: Mutex<u64>,
}

/// One lease's memory, until it is dropped.
pub struct Allotment<'a> {
    pub bytes: u64,
    excess: u64,
    budget: &'a Budget,
}

impl Budget {
    pub fn new(total: u64, threads: u32) -> Self {
        Self { total, threads: threads.into(), excess: Mutex::new(0) }
    }

    /// The threads share half evenly, and blocks get the other half, less what leases need beyond
    /// their shares. The coordinator sees to it that their needs fit in the whole.
    pub fn allot(&self, needed: u64, blocks: &Blocks) -> Allotment<'_> {
        let share = self.total / 2 / self.threads;
        let (excess, mut all_excess) = (needed.saturating_sub(share), self.excess.lock());
        *all_excess += excess;
        blocks.limit((self.total / 2).saturating_sub(*all_excess));
        Allotment { bytes: share + excess, excess, budget: self }
    }
}

impl Drop for Allotment<'_> {
    fn drop(&mut self) {
        *self.budget.excess.lock() -= self.excess;
    }
}
