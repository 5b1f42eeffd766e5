//! Values as checkpoints, blocks and the memo hold them: in `postcard`.

use nimgrid_shared::{SearchError, Unit};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, SearchError> {
    postcard::to_stdvec(value).map_err(SearchError::failed)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, SearchError> {
    postcard::from_bytes(bytes).map_err(SearchError::damaged)
}

/// The last checkpoint of a unit, if it was begun before.
pub fn resume<T: DeserializeOwned>(unit: &dyn Unit) -> Result<Option<T>, SearchError> {
    unit.resumed().map(|checkpoint| decode(&checkpoint)).transpose()
}

/// Saves `state`, if a checkpoint is due.
pub fn offer_checkpoint(
    unit: &mut dyn Unit,
    state: &impl Serialize,
    progress: f64,
) -> Result<(), SearchError> {
    if unit.checkpoint_due()? {
        unit.checkpoint(encode(state)?, progress)?;
    }
    Ok(())
}
