//! Dividing a worker's memory.
//!
//! | Share | For |
//! | --- | --- |
//! | 1/2 | The threads, evenly |
//! | 1/32 each, or less | Blocks on their way in; blocks on their way out; the memo's buffers |
//! | The rest | Blocks in RAM, and what leases need beyond their threads' shares |

use std::sync::Arc;

use nimgrid_packs::PACK_BYTES;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::blocks::Blocks;

/// More than this makes no buffer faster: for each thread in each direction, and for the memo.
const ENOUGH: u64 = 4 * PACK_BYTES as u64;
/// A semaphore counts to 2^32 at a time.
const BYTES_PER_PERMIT: u64 = 1 << 10;

pub struct Budget {
    total: u64,
    threads: u64,
    /// What the leases under way need beyond their threads' even shares.
    excess: Mutex<u64>,
    unsent: Arc<Semaphore>,
}

/// One lease's memory, until it is dropped.
pub struct Allotment<'a> {
    pub bytes: u64,
    excess: u64,
    budget: &'a Budget,
}

impl Budget {
    pub fn new(total: u64, threads: u32) -> Self {
        let (excess, unsent) = (Mutex::new(0), Arc::new(Semaphore::new(0)));
        let budget = Self { total, threads: threads.into(), excess, unsent };
        budget.unsent.add_permits(budget.most_unsent() as usize);
        budget
    }

    /// What one thread's blocks may take on their way in, and again on their way out.
    pub fn in_transit(&self) -> u64 {
        ENOUGH.min(self.total / 32 / self.threads)
    }

    /// A thread reports its blocks once they take this much.
    pub fn for_report(&self) -> u64 {
        (self.in_transit() / 2).min(PACK_BYTES as u64)
    }

    pub fn for_memo(&self) -> u64 {
        ENOUGH.min(self.total / 32)
    }

    /// What the caches of the parts that have no lease here may take.
    pub fn for_idle_parts(&self) -> u64 {
        self.total / 16
    }

    /// Waits until a report of this size may be under way, which it may while the permit is held.
    pub async fn room_to_send(&self, bytes: u64) -> Option<OwnedSemaphorePermit> {
        let permits = self.most_unsent().min(bytes / BYTES_PER_PERMIT);
        self.unsent.clone().acquire_many_owned(permits as u32).await.ok()
    }

    /// The coordinator sees to it that the needs of the leases fit in the whole.
    pub fn allot(&self, needed: u64, blocks: &Blocks) -> Allotment<'_> {
        let share = self.total / 2 / self.threads;
        let (excess, mut all_excess) = (needed.saturating_sub(share), self.excess.lock());
        *all_excess += excess;
        let buffers = 2 * self.threads * self.in_transit() + self.for_memo();
        blocks.limit((self.total / 2 - buffers).saturating_sub(*all_excess));
        Allotment { bytes: share + excess, excess, budget: self }
    }

    /// In permits. The other half of the way out is what the threads are still gathering.
    fn most_unsent(&self) -> u64 {
        (self.threads * self.in_transit() / 2 / BYTES_PER_PERMIT).max(1)
    }
}

impl Drop for Allotment<'_> {
    fn drop(&mut self) {
        *self.budget.excess.lock() -= self.excess;
    }
}
