//! How records lie in an ordered map of bytes: RocksDB, or the simulation's stand-in.

use nimgrid_shared::engine::PackedBlock;
use nimgrid_shared::{BlockId, Bytes, Id, Stage};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{StoreError, keys};
use crate::records::{CommitRecord, PartRecord, SavedPart, ShareRecord, Snapshot, Write};

/// Changes to the map.
pub trait Batch {
    fn put(&mut self, key: Vec<u8>, value: &[u8]);
    fn delete(&mut self, key: Vec<u8>);
    fn delete_range(&mut self, from: Vec<u8>, to: Vec<u8>);

    fn put_record(&mut self, key: Vec<u8>, record: &impl Serialize) -> Result<(), StoreError> {
        self.put(key, &postcard::to_stdvec(record)?);
        Ok(())
    }

    fn add(&mut self, write: &Write) -> Result<(), StoreError> {
        match write {
            Write::Job(record) => self.put_record(keys::job(&record.name), record)?,
            Write::DeleteJob(name) => self.delete(keys::job(name)),
            Write::Part(part, record) => self.put_record(keys::part(*part), record)?,
            Write::Stage { part, number, stage } => {
                self.put_record(keys::stage(*part, *number), stage)?;
            }
            Write::Answer(part, answer) => self.put(keys::answer(*part), answer),
            Write::Checkpoint { part, unit, record: Some(record) } => {
                self.put_record(keys::checkpoint(*part, *unit), record)?;
            }
            Write::Checkpoint { part, unit, record: None } => {
                self.delete(keys::checkpoint(*part, *unit));
            }
            Write::Commit(part, commit) => {
                self.put_record(keys::commit(*part, commit.stage, commit.units.start), commit)?;
            }
            Write::Share(part, share) => {
                self.put_record(keys::share(*part, share.number), share)?
            }
            Write::Block(id, block) => self.put(keys::block(*id), block.bytes()),
            Write::DeleteCommit(part, commit) => {
                self.delete(keys::commit(*part, commit.stage, commit.units.start));
                for &key in &commit.output.blocks {
                    self.delete(keys::block(BlockId { owner: *part, key }));
                }
            }
            Write::DeleteShare(part, number) => self.delete(keys::share(*part, *number)),
            Write::Rewind(part, stage) => {
                self.delete(keys::answer(*part));
                self.delete_range(keys::stage(*part, stage + 1), keys::stage(*part, u64::MAX));
            }
            Write::Release(owner) => {
                let (from, to) = keys::all_data(*owner);
                self.delete_range(from, to);
                self.delete(keys::part(*owner));
            }
        }
        Ok(())
    }
}

pub type Entry = Result<(Box<[u8]>, Box<[u8]>), StoreError>;

/// Reading the map.
pub trait Records {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;
    /// For a value that has a checksum of its own.
    fn get_unchecked(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.get(key)
    }

    /// In the order of the keys.
    fn entries(&self, prefix: Vec<u8>) -> impl Iterator<Item = Entry>;

    fn scan<T: DeserializeOwned>(
        &self,
        prefix: Vec<u8>,
    ) -> impl Iterator<Item = Result<T, StoreError>> {
        self.entries(prefix).map(|entry| Ok(postcard::from_bytes(&entry?.1)?))
    }

    fn snapshot(&self) -> Result<Snapshot, StoreError> {
        let jobs = self.scan(keys::JOBS.into()).collect::<Result<_, _>>()?;
        let mut snapshot = Snapshot { jobs, ..Snapshot::default() };
        for entry in self.entries(keys::PARTS.into()) {
            let (key, record) = entry?;
            match (self.saved_part(&record), Id::from_bytes(&key[keys::PARTS.len()..])) {
                (Err(StoreError::Damaged(how)), Some(id)) => _ = snapshot.damaged.insert(id, how),
                (part, _) => snapshot.parts.push(part?),
            }
        }
        Ok(snapshot)
    }

    fn saved_part(&self, record: &[u8]) -> Result<SavedPart, StoreError> {
        let record: PartRecord = postcard::from_bytes(record)?;
        if record.finished {
            return Ok(SavedPart { record, stage: None, checkpoints: Vec::new() });
        }
        let id = record.spec.id();
        let checkpoint = |entry: Entry| {
            let (key, value) = entry?;
            Ok((keys::last_number(&key).unwrap_or_default(), postcard::from_bytes(&value)?))
        };
        let checkpoints = self.entries(keys::checkpoints(id)).map(checkpoint);
        let checkpoints = checkpoints.collect::<Result<_, StoreError>>()?;
        Ok(SavedPart { stage: Some(self.stage(id, record.stage)?), record, checkpoints })
    }

    fn stage(&self, part: Id, number: u64) -> Result<Stage<Bytes>, StoreError> {
        let missing = || StoreError::Damaged(format!("part {part} has lost stage {number}"));
        Ok(postcard::from_bytes(&self.get(&keys::stage(part, number))?.ok_or_else(missing)?)?)
    }

    /// By stage and first unit.
    fn commits(&self, part: Id) -> impl Iterator<Item = Result<CommitRecord, StoreError>> {
        self.scan(keys::commits(part))
    }

    /// By number, and so by stage.
    fn shares(&self, part: Id) -> impl Iterator<Item = Result<ShareRecord, StoreError>> {
        self.scan(keys::shares(part))
    }

    fn stored_answer(&self, part: Id) -> Result<Option<Bytes>, StoreError> {
        Ok(self.get(&keys::answer(part))?.map(Bytes::from))
    }

    fn block(&self, id: BlockId) -> Result<Option<PackedBlock>, StoreError> {
        let damaged = |_| StoreError::Damaged(format!("block {id} fails its checksum"));
        let bytes = self.get_unchecked(&keys::block(id))?;
        bytes.map(|bytes| PackedBlock::check(bytes.into()).map_err(damaged)).transpose()
    }
}
