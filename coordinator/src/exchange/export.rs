//! Writing out a job as it stands at one moment, while it may be running.

use nimgrid_shared::engine::AnySearch;
use nimgrid_shared::{BlockId, Bytes, Id, SearchError};

use super::file::{Item, Writer};
use super::light;
use crate::records::{Origin, SavedPart};
use crate::store::{BlockReader, Records, Store, StoreError};

/// With `light`, it leaves out the blocks of finished parts that no small table of that search reads.
pub fn export(
    job: &str,
    origin: Origin,
    light: Option<&dyn AnySearch>,
    store: &Store,
    send: &dyn Fn(Bytes) -> Result<(), SearchError>,
) -> Result<(), SearchError> {
    let moment = store.moment();
    let needed = light.map(|search| light::needed_blocks(search, store)).transpose()?;
    let job = moment
        .job(job)?
        .ok_or_else(|| SearchError::bad_input(format!("{job} has been deleted")))?;
    let (mut file, mut blocks) = (Writer::new(send), Vec::new());
    file.write(Item::Job(job.clone(), origin))?;
    for &input in &job.inputs {
        let id = BlockId::of_input(input);
        let block = moment.block_in_database(id)?.ok_or(SearchError::MissingBlock(id))?;
        file.write(Item::Input(input, block.bytes().clone()))?;
    }
    for &part in &job.parts {
        let saved = moment
            .part(part)?
            .ok_or_else(|| StoreError::Damaged(format!("part {part} is lost")))?;
        let (origin, mut keys) = (moment.origin_of(part)?, published(part, &saved, &moment)?);
        let count = keys.len();
        if origin.as_ref().is_some_and(|origin| origin.is_light) {
            keys.retain(|&key| !matches!(moment.address(BlockId { owner: part, key }), Ok(None)));
        }
        if let Some(needed) = needed.as_ref().filter(|_| saved.record.finished) {
            keys.retain(|&key| needed.contains(&BlockId { owner: part, key }));
        }
        file.write(Item::Part {
            record: saved.record.clone().into(),
            origin,
            is_light: keys.len() < count,
        })?;
        write_records(part, saved, &moment, &mut file)?;
        blocks.push((part, keys));
    }
    for (part, keys) in blocks {
        for (block, &key) in moment.blocks(part, &keys).zip(&keys) {
            file.write(Item::Block { part, key, packed: block?.bytes().clone() })?;
        }
    }
    file.write(Item::End)
}

/// The keys of a part's blocks, in the order in which units published them.
fn published(part: Id, saved: &SavedPart, records: &impl Records) -> Result<Vec<u64>, StoreError> {
    let mut keys = Vec::new();
    for commit in records.commits(part) {
        keys.extend(commit?.output.blocks);
    }
    keys.extend(saved.checkpoints.iter().flat_map(|(_, begun)| &begun.output.blocks));
    Ok(keys)
}

fn write_records(
    part: Id,
    saved: SavedPart,
    records: &impl Records,
    file: &mut Writer,
) -> Result<(), SearchError> {
    for number in 0..saved.record.stage + u64::from(!saved.record.finished) {
        file.write(Item::Stage(number, records.stage(part, number)?))?;
    }
    records
        .stored_answer(part)?
        .into_iter()
        .try_for_each(|answer| file.write(Item::Answer(answer)))?;
    saved
        .checkpoints
        .into_iter()
        .try_for_each(|(unit, begun)| file.write(Item::Checkpoint(unit, begun)))?;
    records.commits(part).try_for_each(|commit| file.write(Item::Commit(commit?)))?;
    records.shares(part).try_for_each(|share| file.write(Item::Share(share?)))
}
