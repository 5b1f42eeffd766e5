//! Removing the packs that no address names, and giving back the disk of deleted jobs.
//!
//! A pack may be written long before it is reported, so the order matters. The packs are listed first,
//! then the leases, and then the addresses. A listed pack whose lease has ended was either counted
//! before that, and so is named, or never will be.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nimgrid_packs::{BlockStore, PackFile, PackName, Trouble};
use nimgrid_proto::Owner;
use nimgrid_shared::engine::show_error;
use nimgrid_shared::{Id, SearchError};
use tokio::runtime;
use tracing::warn;

use crate::driver::Handle;
use crate::records::Litter;
use crate::scheduler::{Epoch, Scheduler};
use crate::store::{Records, Store, StoreError};

const MARKED_EVERY: Duration = Duration::from_secs(2);
/// Parts under way are swept this often, or less so if that would take over a hundredth of the time.
const UNFINISHED_EVERY: Duration = Duration::from_secs(60);

/// The packs that may yet be reported.
pub struct Live {
    pub term: u64,
    pub leases: BTreeSet<Epoch>,
}

/// Those of the `listed` packs of a part that can go. `live` was taken after they were listed.
pub fn orphans(
    part: Id,
    listed: impl Iterator<Item = PackName>,
    live: &Live,
    records: &impl Records,
) -> Result<BTreeSet<PackName>, StoreError> {
    let is_live =
        |pack: &PackName| pack.term == live.term && live.leases.contains(&Epoch(pack.epoch));
    let named = records.packs_of(part)?;
    Ok(listed.filter(|pack| !is_live(pack) && !named.contains(pack)).collect())
}

/// Removes all the packs of some parts.
pub fn remove_packs(store: &Store, parts: &[Id]) -> Result<(), StoreError> {
    let (packs, terms) = (&store.packs, store.terms()?);
    for place in packs.places() {
        for part in folders_in(store, place)?.into_iter().filter(|part| parts.contains(part)) {
            packs
                .wait_for(place.remove(part, &our_packs(store, place, part, &terms)?))
                .flatten()?;
            place.remove_folder(part);
        }
    }
    Ok(())
}

/// The parts that have a folder in a place.
fn folders_in(store: &Store, place: &BlockStore) -> Result<Vec<Id>, StoreError> {
    match store.packs.wait_for(place.parts()).flatten() {
        Err(error) if error.trouble == Trouble::Unseen => Ok(Vec::new()),
        folders => Ok(folders?),
    }
}

/// A copy of the store may share the place, and its packs are of `terms` that this one never had.
fn our_packs(
    store: &Store,
    place: &BlockStore,
    part: Id,
    terms: &BTreeSet<u64>,
) -> Result<Vec<PackFile>, StoreError> {
    let mut files = store.packs.wait_for(place.packs(part)).flatten()?;
    files.retain(|file| store.packs.is_own(place) || terms.contains(&file.name.term));
    Ok(files)
}

#[derive(Clone)]
pub struct Sweeper {
    store: Arc<Store>,
    scheduler: Handle,
    owner: Owner,
    turn: Arc<Mutex<()>>,
}

impl Sweeper {
    pub fn new(store: Arc<Store>, scheduler: Handle, owner: Owner) -> Self {
        Self { store, scheduler, owner, turn: Arc::default() }
    }

    /// Sweeps now and then, until the scheduler stops.
    pub async fn run(self) {
        let (mut next_unfinished, mut last_trouble) = (Instant::now() + UNFINISHED_EVERY, None);
        while tokio::time::timeout(MARKED_EVERY, self.scheduler.stopped()).await.is_err() {
            let (began, mut parts) = (Instant::now(), Vec::new());
            if began >= next_unfinished {
                parts = self.scheduler.peek(Scheduler::active_parts).await.unwrap_or_default();
            }
            let trouble = self.sweep_aside(parts).await;
            if began >= next_unfinished {
                next_unfinished = Instant::now() + UNFINISHED_EVERY.max(100 * began.elapsed());
            }
            if trouble != last_trouble {
                trouble.iter().for_each(|trouble| warn!("{trouble}"));
                last_trouble = trouble;
            }
        }
    }

    /// No sweep starts until this is dropped.
    pub fn pause(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As [`sweep`](Self::sweep), from a task. It returns what went wrong.
    pub async fn sweep_aside(&self, also: Vec<Id>) -> Option<String> {
        let sweeper = self.clone();
        let error = tokio::task::spawn_blocking(move || sweeper.sweep(also)).await.ok()?.err();
        let error = error.filter(|error| !matches!(error, SearchError::Stopped))?;
        Some(format!("unused packs stay for now, since {}", show_error(&error)))
    }

    /// Sweeps the parts that are marked for it, these too, and all that the store no longer has. A
    /// client leaves the block store alone unless a deletion is unfinished.
    pub fn sweep(&self, also: Vec<Id>) -> Result<(), SearchError> {
        let _turn = self.pause();
        let marks = self.store.litter()?;
        let has_released = marks.iter().any(|(_, litter)| *litter == Litter::Released);
        let parts: BTreeSet<Id> = marks.iter().map(|(part, _)| *part).chain(also).collect();
        if parts.is_empty()
            || !self.store.is_owned()
            || self.owner == Owner::Client && !has_released
        {
            return Ok(());
        }
        let sweep = |place| self.sweep_place(place, &parts);
        let swept: Vec<_> = self.store.packs.places().iter().map(sweep).collect();
        // This needs room, which the packs have now left.
        if has_released {
            self.store.reclaim()?;
        }
        swept.into_iter().collect::<Result<(), _>>()?;
        Ok(self.store.clear_litter(&marks)?)
    }

    fn sweep_place(&self, place: &BlockStore, parts: &BTreeSet<Id>) -> Result<(), SearchError> {
        let (store, packs) = (&self.store, &self.store.packs);
        let terms = store.terms()?;
        for part in folders_in(store, place)? {
            let is_gone = !store.has_part(part)?;
            if !is_gone && !parts.contains(&part) {
                continue;
            }
            let mut files = our_packs(store, place, part, &terms)?;
            let leases =
                runtime::Handle::current().block_on(self.scheduler.peek(Scheduler::epochs));
            let live = Live { term: packs.term, leases: leases.or(Err(SearchError::Stopped))? };
            let listed = files.iter().map(|file| file.name);
            let orphans = orphans(part, listed, &live, &**store)?;
            files.retain(|file| orphans.contains(&file.name));
            if !files.is_empty() {
                // A crash must not bring their addresses back.
                store.sync()?;
                packs.wait_for(place.remove(part, &files)).flatten().map_err(StoreError::from)?;
            }
            if is_gone {
                place.remove_folder(part);
            }
        }
        Ok(())
    }
}
