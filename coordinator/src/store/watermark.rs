//! How much of the database was known to be on the disk, kept outside it.
//!
//! RocksDB cannot tell a log that a crash cut short from one that lost its end later. The mark is
//! written after each sync and is not synced itself, so it never claims too much.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

const DIGITS: usize = 20;

pub struct Watermark(File);

impl Watermark {
    pub fn open(store: &Path) -> io::Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        options.open(store.join("SYNCED")).map(Self)
    }

    /// A sequence number of RocksDB's; 0 if none was written.
    pub fn read(&self) -> u64 {
        let mut digits = [0; DIGITS];
        let read = self.0.read_exact_at(&mut digits, 0).ok();
        read.and_then(|()| str::from_utf8(&digits).ok()?.parse().ok()).unwrap_or(0)
    }

    pub fn write(&self, sequence: u64) -> io::Result<()> {
        self.0.write_all_at(format!("{sequence:0DIGITS$}\n").as_bytes(), 0)
    }
}
