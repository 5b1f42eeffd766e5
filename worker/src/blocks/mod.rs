//! Finding blocks: in RAM, then in the memo, then in the block store.
//!
//! Blocks are fetched in the background, each once however many threads miss it, and are unpacked by
//! the first thread to need them.
//!
//! Writing a block to the memo costs about as much as fetching it again. So a busy worker writes
//! only those that RAM cannot hold, and the rest wait until a thread is idle or the worker stops.

mod arrival;
mod ram;

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use nimgrid_shared::engine::PackedBlock;
use nimgrid_shared::{BlockId, Bytes, Id, SearchError};
use parking_lot::{Mutex, MutexGuard};

pub use self::arrival::Arrival;
use self::arrival::State;
use self::ram::Ram;
use crate::link::Link;
use crate::memo::Memo;

/// How often a thread that waits for a block asks whether it still should.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Blocks {
    ram: Mutex<Ram>,
    arrivals: Mutex<HashMap<BlockId, Weak<Arrival>>>,
    pub memo: Memo,
    is_beside_store: bool,
}

/// The blocks of one part, or one input.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// What the coordinator keeps them under.
    pub owner: Id,
    /// What this worker does, which tells the editions of a part apart.
    pub alias: Id,
    pub link: &'a Arc<Link>,
}

impl Source<'_> {
    fn id(&self, key: u64) -> BlockId {
        BlockId { owner: self.alias, key }
    }
}

impl Blocks {
    pub fn new(memo: Memo, is_beside_store: bool) -> Self {
        Self { ram: Mutex::new(Ram::new()), arrivals: Mutex::default(), memo, is_beside_store }
    }

    /// Sets how much RAM blocks may take.
    pub fn limit(&self, max_bytes: u64) {
        let mut ram = self.ram.lock();
        ram.max_bytes = max_bytes;
        self.evict(ram);
    }

    /// About how many blocks take this many bytes.
    pub fn count_in(&self, bytes: u64) -> usize {
        (bytes / self.ram.lock().mean_bytes()) as usize
    }

    /// Keeps a block that is not in the memo.
    pub fn keep(&self, source: Source, key: u64, content: Bytes) {
        self.keep_in_ram(source.id(key), content, self.uses_memo(source));
    }

    /// Writes one more block to the memo, and says whether there was one.
    pub fn save_one(&self) -> bool {
        let unsaved = self.ram.lock().take_unsaved();
        unsaved.map(|(id, content)| self.save(id, &content)).is_some()
    }

    /// Those of `keys` that are not in RAM.
    pub fn lacking(&self, source: Source, mut keys: Vec<u64>) -> Vec<u64> {
        let mut ram = self.ram.lock();
        keys.retain(|&key| ram.get(source.id(key)).is_none());
        keys
    }

    /// Sends for those of some blocks that are not on their way yet.
    pub fn expect(&self, source: Source, keys: &[u64]) -> Vec<Arc<Arrival>> {
        let (mut arrivals, mut new) = (self.arrivals.lock(), Vec::new());
        let join = |&key: &u64| {
            let known = arrivals.entry(source.id(key)).or_default();
            known.upgrade().unwrap_or_else(|| {
                let arrival = Arc::default();
                *known = Arc::downgrade(&arrival);
                new.push((key, known.clone()));
                arrival
            })
        };
        let expected = keys.iter().map(join).collect();
        drop(arrivals);
        if self.uses_memo(source) {
            new.retain(|(key, arrival)| {
                let found = self.memo.block(source.id(*key)).zip(arrival.upgrade());
                found.map(|(block, arrival)| arrival.settle(State::Recalled(block))).is_none()
            });
        }
        if !new.is_empty() {
            source.link.runtime.spawn(arrival::fetch(source.link.clone(), source.owner, new));
        }
        expected
    }

    /// Reads blocks. While it waits it calls `check`, and stops at its error.
    pub fn read(
        &self,
        source: Source,
        keys: &[u64],
        check: &dyn Fn() -> Result<(), SearchError>,
    ) -> Result<Vec<Bytes>, SearchError> {
        let mut found: Vec<Option<Bytes>> = vec![None; keys.len()];
        let mut has_failed = false;
        loop {
            let (mut ram, mut missing) = (self.ram.lock(), Vec::new());
            for (place, slot) in found.iter_mut().enumerate().filter(|(_, slot)| slot.is_none()) {
                *slot = ram.get(source.id(keys[place])).cloned();
                missing.extend(slot.is_none().then_some(place));
            }
            drop(ram);
            if missing.is_empty() {
                return Ok(found.into_iter().flatten().collect());
            }
            // The places that want one block are then side by side.
            missing.sort_by_key(|&place| keys[place]);
            let groups: Vec<_> = missing.chunk_by(|&a, &b| keys[a] == keys[b]).collect();
            let wanted: Vec<u64> = groups.iter().map(|places| keys[places[0]]).collect();
            let mut failure = None;
            for (places, arrival) in groups.into_iter().zip(self.expect(source, &wanted)) {
                match self.take(source, keys[places[0]], &arrival, check) {
                    Ok(content) => places.iter().for_each(|&place| found[place] = content.clone()),
                    Err(error) => failure = failure.or(Some(error)),
                }
            }
            // The first failure may be that of another block, which was fetched with these.
            if let Some(error) = failure
                && std::mem::replace(&mut has_failed, true)
            {
                return Err(error);
            }
        }
    }

    /// Forgets the blocks that were sent for and then not needed.
    pub fn tidy(&self) {
        self.arrivals.lock().retain(|_, arrival| arrival.strong_count() > 0);
        self.memo.close_if_removed();
    }

    /// Waits for a block and unpacks it, unless another thread has.
    fn take(
        &self,
        source: Source,
        key: u64,
        arrival: &Arrival,
        check: &dyn Fn() -> Result<(), SearchError>,
    ) -> Result<Option<Bytes>, SearchError> {
        let id = source.id(key);
        let mut state = loop {
            check()?;
            let state = arrival.wait(PATIENCE);
            if !matches!(*state, State::Coming) {
                break state;
            }
        };
        let unpack = |block: PackedBlock, is_unsaved: bool| {
            let content = block.unpack().map_err(SearchError::damaged)?;
            self.keep_in_ram(id, content.clone(), is_unsaved);
            Ok(Some(content))
        };
        let taken = match std::mem::replace(&mut *state, State::Taken) {
            State::Fetched(block) => unpack(block, self.uses_memo(source)),
            State::Recalled(block) => unpack(block, false),
            State::Failed(setback) => Err(setback.into()),
            State::Coming | State::Taken => return Ok(self.ram.lock().get(id).cloned()),
        };
        self.arrivals.lock().remove(&id);
        taken
    }

    /// Beside the store, a directory of packs is as near as the memo.
    fn uses_memo(&self, source: Source) -> bool {
        !(self.is_beside_store && source.link.route.is_directory())
    }

    fn keep_in_ram(&self, id: BlockId, content: Bytes, is_unsaved: bool) {
        let mut ram = self.ram.lock();
        ram.put(id, content, is_unsaved);
        self.evict(ram);
    }

    fn evict(&self, mut ram: MutexGuard<Ram>) {
        let evicted = ram.evict();
        drop(ram);
        evicted.into_iter().for_each(|(id, content)| self.save(id, &content));
    }

    fn save(&self, id: BlockId, content: &[u8]) {
        if let Ok(packed) = PackedBlock::pack(content) {
            self.memo.put_block(id, &packed);
        }
    }
}
