//! How much of the database was known to be on the disk, kept outside it.
//!
//! RocksDB cannot tell a log whose end a crash cut or garbled from one that lost it later. The mark is
//! written after each sync and is not synced itself, so it never claims too much.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

pub const FILE: &str = "SYNCED";
const DIGITS: usize = 20;

pub struct Watermark(File);

impl Watermark {
    pub fn open(store: &Path) -> io::Result<Self> {
        let mut options = File::options();
        options.write(true).create(true).truncate(false);
        options.open(store.join(FILE)).map(Self)
    }

    /// A sequence number of RocksDB's; 0 if none was written.
    pub fn read(store: &Path) -> u64 {
        let mut digits = [0; DIGITS];
        let read = File::open(store.join(FILE)).and_then(|file| file.read_exact_at(&mut digits, 0));
        read.ok().and_then(|()| str::from_utf8(&digits).ok()?.parse().ok()).unwrap_or(0)
    }

    pub fn write(&self, sequence: u64) -> io::Result<()> {
        self.0.write_all_at(format!("{sequence:0DIGITS$}\n").as_bytes(), 0)
    }
}
