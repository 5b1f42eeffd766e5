//! Changes that a reader makes in memory alone: migrating a store, and leaving out deleted jobs.

use std::collections::HashMap;

use super::Batch;

/// New values for entries of the database, or none for those that are deleted.
#[derive(Default)]
pub struct Overlay(HashMap<Vec<u8>, Option<Vec<u8>>>);

impl Overlay {
    pub fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// The value of a key, if it is changed.
    pub fn get(&self, key: &[u8]) -> Option<Option<Vec<u8>>> {
        self.0.get(key).cloned()
    }
}

impl Batch for Overlay {
    fn put(&mut self, key: Vec<u8>, value: &[u8]) {
        self.0.insert(key, Some(value.into()));
    }

    fn delete(&mut self, key: Vec<u8>) {
        self.0.insert(key, None);
    }

    /// A range is the data of a part whose record goes too, and nothing reads that.
    fn delete_range(&mut self, _: Vec<u8>, _: Vec<u8>) {}
}
