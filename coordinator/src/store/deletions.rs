//! Marks for the jobs that were deleted while the database had no room to say so.
//!
//! A mark is an empty file, which a full disk still takes. Readers pass over a marked job, and the next
//! owner deletes it in the usual way.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::directory::names_in;
use crate::records::JobRecord;

const PREFIX: &str = "deleted-";

pub struct Deletions(BTreeSet<String>);

impl Deletions {
    pub fn read(store: &Path) -> io::Result<Self> {
        Ok(Self(names_in(store)?.into_iter().filter(|name| is_mark(name)).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, job: &JobRecord) -> bool {
        self.0.contains(&mark_of(job))
    }

    pub fn add(store: &Path, job: &JobRecord) -> io::Result<()> {
        File::create(store.join(mark_of(job)))?;
        File::open(store)?.sync_all()
    }

    pub fn clear(&self, store: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|mark| fs::remove_file(store.join(mark)))
    }
}

pub fn is_mark(name: &str) -> bool {
    let digits = name.strip_prefix(PREFIX).filter(|digits| digits.len() == 32);
    digits.is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// A later job of the same name has another.
fn mark_of(job: &JobRecord) -> String {
    format!("{PREFIX}{:032x}", xxh3_128_with_seed(job.name.as_bytes(), job.submitted))
}
