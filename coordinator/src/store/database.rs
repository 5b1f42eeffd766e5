//! Opening the RocksDB database, to own it or only to read it.

use std::path::Path;

use rocksdb::{
    BlockBasedOptions, Cache, DB, DBCompressionType, DBRecoveryMode, ErrorKind, LogLevel, Options,
};
use rustix::process::{Resource, getrlimit};

use super::watermark::Watermark;
use super::{DATABASE, StoreError};
use crate::security::RESERVED_FILES;

pub fn open(store: &Path, may_create: bool) -> Result<DB, StoreError> {
    let open = |mode| {
        let mut options = options(mode);
        options.create_if_missing(may_create);
        DB::open(&options, store.join(DATABASE))
    };
    // A power cut may garble what was never synced. Recovering from that discards the log from its first
    // bad record on, so a reader first makes sure that nothing acknowledged would go.
    match open(DBRecoveryMode::TolerateCorruptedTailRecords) {
        Err(error) if error.kind() == ErrorKind::Corruption => {
            drop(open_to_read(store)?);
            checked(store, open(DBRecoveryMode::PointInTime))
        }
        opened => checked(store, opened),
    }
}

/// It writes nothing, and keeps its tables open, so a later owner may replace them meanwhile.
pub fn open_to_read(store: &Path) -> Result<DB, StoreError> {
    let (mut options, folder) = (options(DBRecoveryMode::PointInTime), store.join(DATABASE));
    let files = folder.read_dir().map_or(0, Iterator::count) as u64;
    if getrlimit(Resource::Nofile).current.is_none_or(|most| 2 * files + RESERVED_FILES < most) {
        options.set_max_open_files(-1);
    }
    // Unless its column family is named, RocksDB reads a database of one table by a short cut that
    // misses the large values.
    let family = [(rocksdb::DEFAULT_COLUMN_FAMILY_NAME, options.clone())];
    checked(store, DB::open_cf_with_opts_for_read_only(&options, folder, family, false))
}

fn checked(store: &Path, opened: Result<DB, rocksdb::Error>) -> Result<DB, StoreError> {
    let db = opened.map_err(|error| match error.kind() {
        ErrorKind::Corruption => StoreError::Ruined(store.into(), error.into_string()),
        _ => error.into(),
    })?;
    match Watermark::read(store).saturating_sub(db.latest_sequence_number()) {
        0 => Ok(db),
        lost => Err(StoreError::Shortened { path: store.into(), lost }),
    }
}

fn options(recovery: DBRecoveryMode) -> Options {
    let mut options = Options::default();
    options.set_wal_recovery_mode(recovery);
    options.set_compression_type(DBCompressionType::None);
    options.set_write_buffer_size(8 << 20);
    let mut tables = BlockBasedOptions::default();
    tables.set_block_cache(&Cache::new_lru_cache(8 << 20));
    options.set_block_based_table_factory(&tables);
    options.set_max_open_files(64);
    options.set_max_file_opening_threads(1);
    options.set_log_level(LogLevel::Warn);
    options.set_keep_log_file_num(2);
    // Large values lie in files of their own, which compaction does not copy.
    options.set_enable_blob_files(true);
    options.set_min_blob_size(16 << 10);
    options
}
