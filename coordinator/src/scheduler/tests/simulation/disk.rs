//! A store in memory, laid out as the real one is, that a crash takes back to an earlier batch.

use std::collections::BTreeMap;

use nimgrid_packs::{Address, PackError, PackName, Place, Trouble};
use nimgrid_shared::engine::PackedBlock;
use nimgrid_shared::{Bytes, Id};

use crate::records::Write;
use crate::store::{Batch, BlockReader, Entry, Records, StoreError};

#[derive(Default)]
pub struct Map {
    entries: BTreeMap<Vec<u8>, Vec<u8>>,
    /// A pack is durable once it is written.
    pub packs: Packs,
}

pub type Packs = BTreeMap<(Id, PackName), Bytes>;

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
        self.entries.insert(key, value.into());
    }

    fn delete(&mut self, key: Vec<u8>) {
        self.entries.remove(&key);
    }

    fn delete_range(&mut self, from: Vec<u8>, to: Vec<u8>) {
        self.entries.retain(|key, _| !(&from..&to).contains(&key));
    }
}

impl Records for Map {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.entries.get(key).cloned())
    }

    fn entries(&self, prefix: Vec<u8>) -> impl Iterator<Item = Entry> {
        let entries =
            self.entries.range(prefix.clone()..).take_while(move |(k, _)| k.starts_with(&prefix));
        entries.map(|(key, value)| Ok((key[..].into(), value[..].into())))
    }
}

impl BlockReader for Map {
    fn read_packs(&self, part: Id, addresses: &[Address]) -> Vec<Result<PackedBlock, PackError>> {
        let read = |address: &Address| {
            let range = address.range().start as usize..address.range().end as usize;
            let pack = self.packs.get(&(part, address.pack));
            pack.map(|pack| address.check(pack.slice(range)).unwrap()).ok_or_else(|| PackError {
                place: Place::Directory("/".into()),
                trouble: Trouble::Missing(address.pack.to_string()),
            })
        };
        addresses.iter().map(read).collect()
    }
}
