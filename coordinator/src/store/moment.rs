//! Reading many records as they all stood at one moment.

use nimgrid_packs::{Address, PackError};
use nimgrid_shared::Id;
use nimgrid_shared::engine::PackedBlock;
use rocksdb::{IteratorMode, Snapshot};

use super::{BlockReader, Entry, Records, Store, StoreError, scan_options};

pub struct Moment<'a> {
    store: &'a Store,
    snapshot: Snapshot<'a>,
}

impl Store {
    pub fn moment(&self) -> Moment<'_> {
        Moment { store: self, snapshot: self.db.snapshot() }
    }
}

impl Records for Moment<'_> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.store.changed(key).map_or_else(|| Ok(self.snapshot.get(key)?), Ok)
    }

    fn entries(&self, prefix: Vec<u8>) -> impl Iterator<Item = Entry> {
        let entries = self.snapshot.iterator_opt(IteratorMode::Start, scan_options(prefix));
        self.store.with_changes(entries.map(|entry| Ok(entry?)))
    }
}

impl BlockReader for Moment<'_> {
    fn read_packs(&self, part: Id, addresses: &[Address]) -> Vec<Result<PackedBlock, PackError>> {
        self.store.read_packs(part, addresses)
    }
}
