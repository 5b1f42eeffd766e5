//! Values as answers, checkpoints, blocks and the memo hold them: in `postcard`.

use super::Result;
use nimgrid_shared::{Part, PartSpec, Results, SearchError, Unit};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(SearchError::failed)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(SearchError::damaged)
}

/// A recorded part with its answer, if it is finished.
pub fn finished<P: Part>(spec: &PartSpec, results: &dyn Results) -> Result<Option<(P, P::Answer)>> {
    let part = spec.read()?;
    results.encoded_answer(spec.id())?.map(|answer| Ok((part, decode(&answer)?))).transpose()
}

/// Those of a job's parts that are finished, with their answers.
pub fn all_finished<P: Part>(
    parts: &[PartSpec],
    results: &dyn Results,
) -> Result<Vec<(P, P::Answer)>> {
    parts.iter().filter_map(|spec| finished(spec, results).transpose()).collect()
}

/// The parts of a job, or why the first invalid one is so.
pub fn checked<P: Part>(parts: impl IntoIterator<Item = P>) -> Result<Vec<PartSpec>> {
    parts.into_iter().map(|part| part.estimate().and_then(|_| PartSpec::of(&part))).collect()
}

/// A recorded part with its state and the summary of its stage so far, if it is under way.
#[expect(clippy::type_complexity, reason = "these are the three things that it returns")]
pub fn under_way<P: Part>(
    spec: &PartSpec,
    results: &dyn Results,
) -> Result<Option<(P, P::State, P::Summary)>> {
    let Some((state, summary)) = results.encoded_stage(spec.id())? else { return Ok(None) };
    let summary = if summary.is_empty() { P::Summary::default() } else { decode(&summary)? };
    Ok(Some((spec.read()?, decode(&state)?, summary)))
}

/// The last checkpoint of a unit, if it was begun before.
pub fn resume<T: DeserializeOwned>(unit: &dyn Unit) -> Result<Option<T>> {
    unit.resumed().map(|checkpoint| decode(&checkpoint)).transpose()
}

/// Saves `state`, if a checkpoint is due.
pub fn offer_checkpoint(unit: &mut dyn Unit, state: &impl Serialize, progress: f64) -> Result<()> {
    if unit.checkpoint_due()? {
        unit.checkpoint(encode(state)?, progress)?;
    }
    Ok(())
}
