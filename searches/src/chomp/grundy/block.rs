//! The Grundy values of one piece, in order of rank, to and from its block.

use std::ops::Range;

use nimgrid_shared::SearchError;

use crate::value_block::{Draft, Run};

pub(super) fn encode(values: &[u16]) -> Vec<u8> {
    let mut draft = Draft::new(values.len());
    draft.extend(values);
    draft.finish()
}

/// The values of `range` in a piece of `size` positions, checked to be below `limit`.
pub(super) fn decode(
    block: &[u8],
    size: usize,
    range: Range<usize>,
    limit: usize,
) -> Result<Vec<u16>, SearchError> {
    let values = Run::of_block(block, size)?.part(range).to_vec();
    let greatest = values.iter().fold(0, |greatest, &value| value.max(greatest));
    if usize::from(greatest) >= limit {
        return Err(SearchError::damaged("a block of Grundy values does not fit its piece"));
    }
    Ok(values)
}
