//! Keeping a store to one owner, on every machine that sees it.
//!
//! That takes two locks. `flock` on `nimgrid.lock` also tells apart the holders within one process, but
//! on GPFS it holds only within a node. A POSIX record lock holds across nodes. It is taken on the file
//! that RocksDB locks in the same way, so an owner of any release is seen, and sees it.
//!
//! A process loses its record lock when it closes *any* handle on that file. So the file is opened only
//! under the `flock`, which shows that no owner is in this process.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use super::{DATABASE, StoreError};

pub const LOCK_FILE: &str = "nimgrid.lock";
const DATABASE_LOCK_FILE: &str = "LOCK";

/// The system gives it up when it is dropped, or its process dies.
pub struct Lock {
    // Declared first, so that it closes under the other.
    _record: Option<File>,
    _whole: Option<File>,
}

impl Lock {
    /// An owner's. This makes the directory if need be.
    pub fn exclusive(store: &Path) -> Result<Self, StoreError> {
        let open = |folder: &Path, name| {
            let open = |()| File::options().append(true).create(true).open(folder.join(name));
            fs::create_dir_all(folder).and_then(open).map_err(|e| StoreError::Io(store.into(), e))
        };
        let whole = open(store, LOCK_FILE)?;
        held(store, whole.try_lock())?;
        let record = open(&store.join(DATABASE), DATABASE_LOCK_FILE)?;
        held(store, try_record(&record, FlockOperation::NonBlockingLockExclusive))?;
        Ok(Self { _record: Some(record), _whole: Some(whole) })
    }

    /// Keeps owners out, and writes nothing.
    pub fn shared(store: &Path) -> Result<Self, StoreError> {
        let open = |path: &Path| match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            file => file.map(Some).map_err(|error| StoreError::Io(store.into(), error)),
        };
        let Some(whole) = open(&store.join(LOCK_FILE))? else {
            return Ok(Self { _record: None, _whole: None });
        };
        held(store, whole.try_lock_shared())?;
        let record = open(&store.join(DATABASE).join(DATABASE_LOCK_FILE))?;
        if let Some(record) = &record {
            held(store, try_record(record, FlockOperation::NonBlockingLockShared))?;
        }
        Ok(Self { _record: record, _whole: Some(whole) })
    }
}

/// Whether some process owns the store in `path`.
pub fn store_is_owned(path: &Path) -> bool {
    matches!(Lock::shared(path), Err(StoreError::Owned(_)))
}

fn try_record(file: &File, operation: FlockOperation) -> Result<(), TryLockError> {
    fcntl_lock(file, operation).map_err(|errno| match errno {
        Errno::AGAIN | Errno::ACCESS => TryLockError::WouldBlock,
        _ => TryLockError::Error(io::Error::from(errno)),
    })
}

fn held(store: &Path, attempt: Result<(), TryLockError>) -> Result<(), StoreError> {
    attempt.map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::Owned(store.into()),
        TryLockError::Error(error) => StoreError::Unlockable(store.into(), error),
    })
}
