//! How records lie in an ordered map of bytes: RocksDB, or the simulation's stand-in.

use std::collections::BTreeSet;

use nimgrid_packs::{Address, PackError, PackName};
use nimgrid_shared::engine::PackedBlock;
use nimgrid_shared::{BlockId, Bytes, Id, SearchError, Stage};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{StoreError, keys};
use crate::records::{
    CommitRecord, JobRecord, Litter, Origin, PartRecord, SavedPart, ShareRecord, Snapshot, Write,
};

const READ_TOGETHER: usize = 8;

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
            Write::DeleteJob(name) => {
                self.delete(keys::job(name));
                self.delete(keys::job_origin(name));
            }
            Write::JobOrigin(name, origin) => self.put_record(keys::job_origin(name), origin)?,
            Write::Origin(part, origin) => self.put_record(keys::origin(*part), origin)?,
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
            Write::Input(id, block) => self.put(keys::block(BlockId::of_input(*id)), block.bytes()),
            Write::Address(id, address) => self.put_record(keys::address(*id), address)?,
            Write::Orphans(part) => self.put(keys::litter(*part, Litter::Orphans), &[]),
            Write::DeleteBlock(id) => {
                self.delete(keys::block(*id));
                self.delete(keys::address(*id));
            }
            Write::DeleteCommit(part, commit) => {
                self.delete(keys::commit(*part, commit.stage, commit.units.start));
                for &key in &commit.output.blocks {
                    self.add(&Write::DeleteBlock(BlockId { owner: *part, key }))?;
                }
            }
            Write::DeleteShare(part, number) => self.delete(keys::share(*part, *number)),
            Write::Rewind(part, stage) => {
                self.delete(keys::answer(*part));
                self.delete_range(keys::stage(*part, stage + 1), keys::stage(*part, u64::MAX));
                self.delete_range(keys::checkpoints(*part), keys::checkpoint(*part, u64::MAX));
                self.add(&Write::Orphans(*part))?;
            }
            Write::Release(owner) => {
                let (from, to) = keys::all_data(*owner);
                self.delete_range(from, to);
                self.delete(keys::part(*owner));
                self.put(keys::litter(*owner, Litter::Released), &[]);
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

    fn record<T: DeserializeOwned>(&self, key: Vec<u8>) -> Result<Option<T>, StoreError> {
        Ok(self.get(&key)?.map(|bytes| postcard::from_bytes(&bytes)).transpose()?)
    }

    fn job(&self, name: &str) -> Result<Option<JobRecord>, StoreError> {
        self.record(keys::job(name))
    }

    fn part(&self, part: Id) -> Result<Option<SavedPart>, StoreError> {
        self.get(&keys::part(part))?.map(|record| self.saved_part(&record)).transpose()
    }

    fn origin_of_job(&self, name: &str) -> Result<Option<Origin>, StoreError> {
        self.record(keys::job_origin(name))
    }

    fn origin_of(&self, part: Id) -> Result<Option<Origin>, StoreError> {
        self.record(keys::origin(part))
    }

    /// Whether a part came from a light export, and lacks some of its blocks.
    fn is_light(&self, part: Id) -> Result<bool, StoreError> {
        Ok(self.origin_of(part)?.is_some_and(|origin| origin.is_light))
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

    fn has_part(&self, part: Id) -> Result<bool, StoreError> {
        Ok(self.get(&keys::part(part))?.is_some())
    }

    fn address(&self, id: BlockId) -> Result<Option<Address>, StoreError> {
        self.record(keys::address(id))
    }

    /// The packs that the addresses of a part name.
    fn packs_of(&self, part: Id) -> Result<BTreeSet<PackName>, StoreError> {
        let mut packs = BTreeSet::new();
        for address in self.scan::<Address>(keys::addresses(part)) {
            packs.insert(address?.pack);
        }
        Ok(packs)
    }

    /// The parts that are to be swept.
    fn litter(&self) -> Result<Vec<(Id, Litter)>, StoreError> {
        let mark = |entry: Entry| Ok(keys::read_litter(&entry?.0));
        self.entries(keys::LITTER.into()).map(mark).filter_map(Result::transpose).collect()
    }

    fn terms(&self) -> Result<BTreeSet<u64>, StoreError> {
        let term = |entry: Entry| Ok(keys::last_number(&entry?.0).unwrap_or_default());
        self.entries(keys::TERMS.into()).map(term).collect()
    }
}

/// Reading blocks, wherever they lie.
pub trait BlockReader: Records {
    fn read_packs(&self, part: Id, addresses: &[Address]) -> Vec<Result<PackedBlock, PackError>>;

    /// The blocks in the order asked. It reads a few at a time.
    fn blocks(
        &self,
        owner: Id,
        keys: &[u64],
    ) -> impl Iterator<Item = Result<PackedBlock, SearchError>> {
        keys.chunks(READ_TOGETHER).flat_map(move |keys| {
            let ids = keys.iter().map(move |&key| BlockId { owner, key });
            let addresses: Vec<_> = ids.clone().map(|id| self.address(id)).collect();
            let known: Vec<Address> = addresses.iter().flatten().flatten().copied().collect();
            let mut read = self.read_packs(owner, &known).into_iter();
            ids.zip(addresses).map(move |(id, address)| {
                let block = match address? {
                    Some(_) => read.next().transpose().map_err(StoreError::from),
                    None => self.block_in_database(id),
                };
                match block? {
                    None if self.is_light(owner)? => Err(SearchError::LeftOut),
                    block => block.ok_or(SearchError::MissingBlock(id)),
                }
            })
        })
    }

    fn unpacked(&self, id: BlockId) -> Result<Bytes, SearchError> {
        let block = self.blocks(id.owner, &[id.key]).next().transpose()?;
        block.ok_or(SearchError::MissingBlock(id))?.unpack().map_err(SearchError::damaged)
    }

    fn block_in_database(&self, id: BlockId) -> Result<Option<PackedBlock>, StoreError> {
        let damaged = |_| StoreError::Damaged(format!("block {id} fails its checksum"));
        let bytes = self.get_unchecked(&keys::block(id))?;
        bytes.map(|bytes| PackedBlock::check(bytes.into()).map_err(damaged)).transpose()
    }
}
