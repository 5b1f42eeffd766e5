//! A store's packs, in all of its places. Apart from the start of a term, these calls block.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use nimgrid_packs::{Address, BlockStore, PackError, PackName, Place, Trouble};
use nimgrid_proto::v1;
use nimgrid_shared::engine::PackedBlock;
use nimgrid_shared::{Bytes, Id};
use tokio::runtime::{Builder, Runtime};

use super::{Claim, StoreError, free_space, places};

const LOOK_AGAIN: Duration = Duration::from_millis(200);

pub struct Packs {
    /// New packs go to the first.
    places: Vec<BlockStore>,
    own_place: Place,
    /// The number that names the store's folder in each place; 0 before its first term.
    pub folder: u64,
    /// It is 0 while no lease can be granted.
    pub term: u64,
    /// A network file system may take this long to show what another machine has written.
    lateness: Duration,
    /// The packs that were reported within that time, each with when.
    recent: Mutex<VecDeque<(PackName, Instant)>>,
}

impl Packs {
    pub fn open(store: &Path, folder: u64) -> Result<Self, StoreError> {
        let places = places::read(store)?.into_iter();
        let places = places.map(|place| BlockStore::new(place, folder)).collect();
        let (own_place, (lateness, recent)) = (places::own_place(store), <_>::default());
        Ok(Self { places, own_place, folder, term: 0, lateness, recent })
    }

    /// Marks the place for new packs with a new term. A `chosen` place is remembered once that works.
    pub async fn begin_term(
        &mut self,
        claim: &Claim,
        chosen: Option<&Place>,
        term: u64,
        lateness: Duration,
    ) -> Result<(), StoreError> {
        let moves = chosen.filter(|&place| place != self.place());
        if let Some(place) = moves {
            self.places.retain(|other| other.place() != place);
            self.places.insert(0, BlockStore::new(place.clone(), self.folder));
        } else if chosen.is_none() && !self.is_own(&self.places[0]) {
            // A file system that is not mounted would look as if it had lost every pack.
            self.places[0].check_mark(None).await.map_err(|error| match error.trouble {
                Trouble::Unseen => StoreError::PlaceGone(error.place),
                _ => error.into(),
            })?;
        }
        self.places[0].mark(term).await?;
        if moves.is_some() {
            places::write(claim, self.places.iter().map(BlockStore::place))?;
        }
        (self.term, self.lateness) = (term, lateness);
        Ok(())
    }

    /// Where new packs go.
    pub fn place(&self) -> &Place {
        self.places[0].place()
    }

    pub fn places(&self) -> &[BlockStore] {
        &self.places
    }

    /// Whether a place is inside the store, so that no copy of the store shares it.
    pub fn is_own(&self, place: &BlockStore) -> bool {
        *place.place() == self.own_place
    }

    pub fn free_space(&self) -> Option<u64> {
        if let Place::Directory(directory) = self.place() { free_space(directory) } else { None }
    }

    pub fn name_of(&self, part: Id, pack: PackName) -> String {
        self.places[0].name_of(part, pack)
    }

    pub fn write(
        &self,
        part: Id,
        pack: PackName,
        blocks: &[(u64, PackedBlock)],
    ) -> Result<v1::Pack, PackError> {
        self.wait_for(self.places[0].write(part, pack, blocks))?
    }

    pub fn note_reported(&self, pack: PackName) {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.back().is_none_or(|(last, _)| *last != pack) {
            let expired = recent.partition_point(|(_, at)| at.elapsed() >= self.lateness);
            recent.drain(..expired);
            recent.push_back((pack, Instant::now()));
        }
    }

    /// Each block, from the first place that has it.
    pub fn read(&self, part: Id, addresses: &[Address]) -> Vec<Result<PackedBlock, PackError>> {
        let first = self.places[0].read(part, addresses).collect::<Vec<_>>();
        let mut blocks = match self.wait_for(first) {
            Ok(blocks) => blocks,
            Err(error) => return vec![Err(error); addresses.len()],
        };
        blocks.sort_by_key(|(place, _)| *place);
        let retry = |(place, block): (usize, Result<PackedBlock, PackError>)| {
            let address = addresses[place];
            self.or_elsewhere(address.pack, block, async |store| {
                store.read_one(part, address).await
            })
        };
        blocks.into_iter().map(retry).collect()
    }

    pub fn read_whole(&self, part: Id, pack: PackName) -> Result<Bytes, PackError> {
        let read = async |store: &BlockStore| store.read_whole(part, pack).await;
        self.or_elsewhere(pack, self.wait_for(read(&self.places[0]))?, read)
    }

    /// Runs a transfer on threads of its own, for the callers may be all of Tokio's blocking ones.
    pub fn wait_for<T>(&self, transfer: impl Future<Output = T>) -> Result<T, PackError> {
        static RUNTIME: OnceLock<Runtime> = OnceLock::new();
        if let Some(runtime) = RUNTIME.get() {
            return Ok(runtime.block_on(transfer));
        }
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|error| PackError {
            place: self.place().clone(),
            trouble: Trouble::Away(error.to_string()),
        })?;
        Ok(RUNTIME.get_or_init(|| runtime).block_on(transfer))
    }

    /// If the first place lacks a pack, this waits for one that is new, and tries the other places.
    fn or_elsewhere<T>(
        &self,
        pack: PackName,
        mut outcome: Result<T, PackError>,
        read: impl AsyncFn(&BlockStore) -> Result<T, PackError>,
    ) -> Result<T, PackError> {
        let trouble =
            |outcome: &Result<T, PackError>| Some(outcome.as_ref().err()?.trouble.clone());
        let is_missing = |outcome: &_| matches!(trouble(outcome), Some(Trouble::Missing(_)));
        while is_missing(&outcome) && self.may_be_late(pack) {
            std::thread::sleep(LOOK_AGAIN);
            outcome = self.wait_for(read(&self.places[0]))?;
        }
        for place in &self.places[1..] {
            if is_missing(&outcome) {
                let other = self.wait_for(read(place))?;
                if !is_missing(&other) && trouble(&other) != Some(Trouble::Unseen) {
                    outcome = other;
                }
            }
        }
        outcome
    }

    fn may_be_late(&self, pack: PackName) -> bool {
        let recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        matches!(self.place(), Place::Directory(_))
            && recent.iter().any(|(name, at)| *name == pack && at.elapsed() < self.lateness)
    }
}
