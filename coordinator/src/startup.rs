//! From an open store to its scheduler, and deleting a job when the store cannot be opened to write.

use std::path::Path;
use std::sync::Arc;

use nimgrid_shared::{Id, Registry};

use crate::records::Write;
use crate::scheduler::{JobError, Now, Scheduler, Timing};
use crate::store::{Claim, Deletions, MEMO, Records, Store, StoreError, hollow_out};
use crate::sweeper::remove_packs;

/// The scheduler of a store, with any [`Deletions`] carried out; and the parts that those released.
pub fn restore(
    store: &Store,
    registry: &Arc<Registry>,
    timing: Timing,
    awake: bool,
) -> Result<(Scheduler, Vec<Id>), StoreError> {
    let snapshot = store.snapshot()?;
    let deleted = snapshot.jobs.iter().filter(|job| store.deletions.has(job));
    let deleted: Vec<String> = deleted.map(|job| job.name.clone()).collect();
    let mut scheduler = Scheduler::restore(snapshot, registry, timing, awake);
    scheduler.term = store.packs.term;
    if store.deletions.is_empty() {
        return Ok((scheduler, Vec::new()));
    }
    deleted.iter().for_each(|job| _ = scheduler.on_delete(job));
    let writes = scheduler.end_batch(Now::ZERO).writes;
    store.apply(&writes)?;
    store.clear_deletions()?;
    let released = |write| if let Write::Release(part) = write { Some(part) } else { None };
    Ok((scheduler, writes.into_iter().filter_map(released).collect()))
}

/// Why a job could not be deleted from a full disk.
#[derive(Debug, thiserror::Error)]
pub enum DeletionError {
    /// No one job has that name or id.
    #[error("{0}")]
    NoJob(String),
    /// The store cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Deletes a job without writing a byte: it marks the job, and frees its blocks and the memo. This blocks.
pub fn delete_without_room(
    path: &Path,
    job: &str,
    registry: &Arc<Registry>,
) -> Result<(), DeletionError> {
    let _claim = Claim::take(path)?;
    let open = || {
        let store = Store::read_locked(path, registry.clone())?;
        restore(&store, registry, Timing::default(), false).map(|restored| (store, restored))
    };
    let (_, (scheduler, _)) = open()?;
    let record =
        scheduler.record_of(job).map_err(|e: JobError| DeletionError::NoJob(e.to_string()))?;
    _ = std::fs::remove_dir_all(path.join(MEMO));
    Deletions::add(path, record).map_err(|error| StoreError::Io(path.into(), error))?;
    let (store, (_, released)) = open()?;
    hollow_out(path, &released);
    Ok(remove_packs(&store, &released)?)
}
