//! Why a store cannot be used.

use std::io;
use std::path::PathBuf;

use nimgrid_packs::{BadPlace, PackError, Place};
use nimgrid_shared::SearchError;
use rocksdb::ErrorKind;

/// Why a store cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Something else is at the path.
    #[error("{0} is not a nimgrid store; give --store a store, or a new or empty directory")]
    NotAStore(PathBuf),
    /// A later release wrote the store.
    #[error(
        "the store {path} has format {found}, and this nimgrid reads up to {known}; upgrade it"
    )]
    Newer {
        /// The store.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// This release's.
        known: u32,
    },
    /// Another process has the store open.
    #[error("another nimgrid process has the store {0} open")]
    Owned(PathBuf),
    /// The file system has no locks.
    #[error("cannot lock the store {0}; put it on a file system that has locks")]
    Unlockable(PathBuf, #[source] io::Error),
    /// The directory cannot be read or written.
    #[error("cannot use the store {0}")]
    Io(PathBuf, #[source] io::Error),
    /// RocksDB refused.
    #[error("the store's database failed")]
    Database(#[source] rocksdb::Error),
    /// The disk is full, or failing.
    #[error("the store's disk failed; once it has room and works, jobs resume where they were")]
    Disk(#[source] rocksdb::Error),
    /// The database's log has lost its end.
    #[error(
        "the store {path} is damaged: it has lost its last {lost} saved changes; restore a backup, \
         or delete its SYNCED file to carry on from before them"
    )]
    Shortened {
        /// The store.
        path: PathBuf,
        /// How many keys were written after the last that remains.
        lost: u64,
    },
    /// The database cannot be opened, so it cannot be repaired either.
    #[error("the store {0} is damaged ({1}); restore a backup")]
    Ruined(PathBuf, String),
    /// A record is missing or makes no sense.
    #[error("the store is damaged ({0}); try `nimgrid verify --repair`, or restore a backup")]
    Damaged(String),
    /// Its block store failed.
    #[error(transparent)]
    Packs(#[from] PackError),
    /// The place that it remembers has nothing of it.
    #[error(
        "the block store {0} has none of this store's files; mount it, or give `run` or \
         `coordinator` the place where they are with --blocks"
    )]
    PlaceGone(Place),
    /// A line of its list of places makes no sense.
    #[error("{0}, line {1}")]
    Places(PathBuf, usize, #[source] BadPlace),
}

impl StoreError {
    /// Whether a full disk or quota is the cause.
    pub fn is_lack_of_room(&self) -> bool {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        match self {
            Self::Io(_, error) => matches!(error.kind(), StorageFull | QuotaExceeded),
            // RocksDB passes on only the system's words.
            Self::Disk(error) => {
                ["No space", "quota exceeded"].iter().any(|words| error.as_ref().contains(words))
            }
            _ => false,
        }
    }
}

/// The failure of a block store that is behind an error, if one is.
pub fn pack_error(error: &SearchError) -> Option<&PackError> {
    let SearchError::Failed(cause) = error else { return None };
    if let StoreError::Packs(error) = cause.downcast_ref()? { Some(error) } else { None }
}

impl From<postcard::Error> for StoreError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(format!("a record cannot be read: {error}"))
    }
}

impl From<rocksdb::Error> for StoreError {
    fn from(error: rocksdb::Error) -> Self {
        match error.kind() {
            ErrorKind::Corruption => Self::Damaged(error.into_string()),
            ErrorKind::IOError => Self::Disk(error),
            _ => Self::Database(error),
        }
    }
}

impl From<StoreError> for SearchError {
    fn from(error: StoreError) -> Self {
        Self::failed(error)
    }
}
