//! A store in memory, laid out as the real one is, that a crash takes back to an earlier batch.

use std::collections::BTreeMap;

use nimgrid_shared::{BlockId, Bytes, Id, PartSpec, Results, SearchError};

use crate::records::Write;
use crate::store::{Batch, Entry, Records, StoreError};

#[derive(Default)]
pub struct Map(BTreeMap<Vec<u8>, Vec<u8>>);

#[derive(Default)]
pub struct Disk {
    /// What is sure to outlast a crash.
    pub synced: Map,
    unsynced: Vec<Vec<Write>>,
}

impl Disk {
    pub fn apply(&mut self, writes: Vec<Write>) {
        self.unsynced.extend((!writes.is_empty()).then_some(writes));
    }

    pub fn sync(&mut self) {
        self.crash(usize::MAX);
    }

    /// Keeps only so many of the batches that were not synced.
    pub fn crash(&mut self, kept: usize) {
        for write in self.unsynced.drain(..).take(kept).flatten() {
            self.synced.add(&write).unwrap();
        }
    }
}

impl Batch for Map {
    fn put(&mut self, key: Vec<u8>, value: &[u8]) {
        self.0.insert(key, value.into());
    }

    fn delete(&mut self, key: Vec<u8>) {
        self.0.remove(&key);
    }

    fn delete_range(&mut self, from: Vec<u8>, to: Vec<u8>) {
        self.0.retain(|key, _| !(&from..&to).contains(&key));
    }
}

impl Records for Map {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0.get(key).cloned())
    }

    fn entries(&self, prefix: Vec<u8>) -> impl Iterator<Item = Entry> {
        let entries =
            self.0.range(prefix.clone()..).take_while(move |(k, _)| k.starts_with(&prefix));
        entries.map(|(key, value)| Ok((key[..].into(), value[..].into())))
    }
}

impl Results for Map {
    fn finished_specs(&self, _: &str) -> Result<Vec<PartSpec>, SearchError> {
        Ok(vec![])
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        Ok(self.stored_answer(part)?)
    }

    fn content(&self, id: BlockId) -> Result<Bytes, SearchError> {
        self.block(id)?.ok_or(SearchError::MissingBlock(id))?.unpack().map_err(SearchError::damaged)
    }
}
