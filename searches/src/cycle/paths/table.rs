//! Bounds on the values of positions already searched.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{INFINITE, Score};

/// What an entry costs beside its key.
const ENTRY_BYTES: u64 = 96;

/// Keys are kept whole, not hashed, so an entry is never taken for another. When it is full it is
/// emptied.
#[derive(Default)]
pub struct Table(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    bounds: HashMap<Box<[u8]>, (Score, Score)>,
    bytes: u64,
}

impl Table {
    pub const MOST_BYTES: u64 = 128 << 20;

    /// The lower and upper bounds known.
    pub fn get(&self, key: &[u8]) -> Option<(Score, Score)> {
        self.lock().bounds.get(key).copied()
    }

    pub fn narrow(&self, key: &[u8], bound: Score, is_lower: bool, most_bytes: u64) {
        let mut entries = self.lock();
        entries.bytes += key.len() as u64 + ENTRY_BYTES;
        if entries.bytes > most_bytes.min(Self::MOST_BYTES) {
            *entries = Entries::default();
        }
        let (lower, upper) = entries.bounds.entry(key.into()).or_insert((-INFINITE, INFINITE));
        if is_lower { *lower = bound.max(*lower) } else { *upper = bound.min(*upper) }
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
