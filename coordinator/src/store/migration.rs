//! Bringing a database of an earlier format up to this one, safely against a kill at any point.
//!
//! Each batch of rewritten entries is saved atomically with a mark of how far it reached. So the next
//! owner goes on from there, and no entry is rewritten twice.

use serde::{Deserialize, Serialize};

use super::{Batch, Records, StoreError, keys};

/// A step from one format to the next.
struct Migration {
    /// The entries that change.
    prefix: &'static [u8],
    rewrite: fn(&[u8]) -> Vec<u8>,
}

/// The steps from format 1 on. A released one never changes, so none uses the types of `records`.
const MIGRATIONS: [Migration; 1] = [
    // A part's record ends with its size, which is `None` for now.
    Migration { prefix: keys::PARTS, rewrite: |record| [record, &[0]].concat() },
];

/// Format 3 only adds kinds of key, so it has no step.
pub const FORMAT: u32 = 3;
pub const BATCH_BYTES: usize = 4 << 20;

/// How far a database has come. One of format 1 has no mark.
#[derive(Default, Serialize, Deserialize)]
struct Mark {
    steps_done: usize,
    /// The last key that the next step has rewritten, if it is begun.
    reached: Vec<u8>,
}

/// Hands `save` all that is left to do, in batches of about `batch_bytes`.
pub fn migrate<B: Batch + Default>(
    records: &impl Records,
    batch_bytes: usize,
    mut save: impl FnMut(B) -> Result<(), StoreError>,
) -> Result<(), StoreError> {
    let mark = records.get(keys::FORMAT)?.map(|mark| postcard::from_bytes(&mark)).transpose()?;
    let mut mark: Mark = mark.unwrap_or_default();
    let mut save = |mut batch: B, mark: &Mark| {
        batch.put_record(keys::FORMAT.into(), mark)?;
        save(batch)
    };
    while let Some(step) = MIGRATIONS.get(mark.steps_done) {
        let (mut batch, mut bytes) = (B::default(), 0);
        for entry in records.entries(step.prefix.into()) {
            let (key, value) = entry?;
            if *key > *mark.reached {
                batch.put(key.to_vec(), &(step.rewrite)(&value));
                (mark.reached, bytes) = (key.into(), bytes + value.len());
            }
            if bytes >= batch_bytes {
                save(std::mem::take(&mut batch), &mark)?;
                bytes = 0;
            }
        }
        mark = Mark { steps_done: mark.steps_done + 1, reached: Vec::new() };
        save(batch, &mark)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use rocksdb::WriteBatch;

    use super::*;
    use crate::store::{Claim, Store};

    /// Every entry of the first released store, after a migration that is cut off after some batches
    /// and then finished by the next owner; and whether it was cut off.
    fn migrated(mut batches: usize) -> (Vec<Box<[u8]>>, bool) {
        let folder = tempfile::tempdir().unwrap();
        let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stores/format-1.tar.gz");
        let unpacked = Command::new("tar").args(["-xzf", archive]).current_dir(&folder).status();
        assert!(unpacked.unwrap().success());
        let claim = || Claim::take(&folder.path().join("nimgrid-store")).unwrap();

        let store = Store::open_as_it_is(claim(), <_>::default()).unwrap();
        let cut_off = migrate(&store, 3000, |batch: WriteBatch| {
            batches = batches.checked_sub(1).ok_or(StoreError::Damaged("killed".into()))?;
            Ok(store.db.write(batch)?)
        });
        drop(store);
        let store = Store::open(claim(), <_>::default()).unwrap();
        assert_eq!(store.snapshot().unwrap().damaged, [].into());
        let entries = store.entries(Vec::new()).flat_map(|entry| <[_; 2]>::from(entry.unwrap()));
        (entries.collect(), cut_off.is_err())
    }

    #[test]
    fn a_migration_that_is_cut_off_anywhere_ends_as_an_unbroken_one() {
        let (unbroken, _) = migrated(usize::MAX);
        let runs = (0..).map(migrated).take_while(|(_, was_cut_off)| *was_cut_off);
        assert!(runs.inspect(|(entries, _)| assert!(*entries == unbroken)).count() > 2);
    }
}
