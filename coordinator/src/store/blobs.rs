//! Freeing the disk of deleted blocks in the database, when there is no room to rewrite it.
//!
//! Inputs, and the blocks of formats 1 and 2, lie in RocksDB's files of large values. It never reads the
//! value of a deleted key, so a hole can take its place. The layout is that of its `blob_log_format.h`.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use nimgrid_shared::Id;

use super::directory::names_in;
use super::{DATABASE, keys};

/// A file starts with its magic number and version 1.
const START: [u8; 8] = (1 << 32 | 2_395_959_u64).to_le_bytes();
const FILE_HEADER_BYTES: u64 = 30;
/// It starts with the lengths of the key and of the value, which follow it.
const RECORD_HEADER_BYTES: usize = 32;

/// Nothing may read the blocks of these owners again. A file system without holes keeps them.
pub fn hollow_out(store: &Path, owners: &[Id]) {
    let (folder, owners) = (store.join(DATABASE), owners.iter().copied().collect());
    for name in names_in(&folder).into_iter().flatten().filter(|name| name.ends_with(".blob")) {
        // It ends with an error at the file's footer, at the latest.
        _ = hollow_out_file(&folder.join(name), &owners);
    }
}

fn hollow_out_file(path: &Path, owners: &HashSet<Id>) -> io::Result<()> {
    let (file, mut start) = (File::options().read(true).write(true).open(path)?, [0; START.len()]);
    file.read_exact_at(&mut start, 0)?;
    if start != START {
        return Ok(());
    }
    let (mut place, end) = (FILE_HEADER_BYTES, file.metadata()?.len());
    let mut record = [0; RECORD_HEADER_BYTES + keys::OWNER_BYTES];
    while place < end {
        file.read_exact_at(&mut record, place)?;
        let [key, value] = [0, 1].map(|field| u64::from_le_bytes(record.as_chunks().0[field]));
        let value_at = (place + RECORD_HEADER_BYTES as u64).saturating_add(key);
        place = value_at.saturating_add(value);
        if place <= end
            && keys::owner_of(&record[RECORD_HEADER_BYTES..]).is_some_and(|id| owners.contains(&id))
        {
            punch(&file, value_at, value)?;
        }
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn punch(file: &File, start: u64, length: u64) -> io::Result<()> {
    use rustix::fs::{FallocateFlags, fallocate};
    Ok(fallocate(file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, start, length)?)
}

#[cfg(not(target_os = "linux"))]
fn punch(_: &File, _: u64, _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
