//! The Grundy values of one piece, as its block holds them: the low byte of each in order of rank,
//! and then, unless they are all zero, the high bytes.

use std::ops::Range;

use nimgrid_shared::SearchError;

pub(super) fn encode(values: &[u16]) -> Vec<u8> {
    let mut block: Vec<u8> = values.iter().map(|&value| value as u8).collect();
    if values.iter().any(|&value| value > 0xff) {
        block.extend(values.iter().map(|&value| (value >> 8) as u8));
    }
    block
}

/// The values of `range` in a piece of `size` positions, checked to be below `limit`.
pub(super) fn decode(
    block: &[u8],
    size: usize,
    range: Range<usize>,
    limit: usize,
) -> Result<Vec<u16>, SearchError> {
    let damaged = || SearchError::damaged("a block of Grundy values does not fit its piece");
    let (low, high) = block.split_at_checked(size).ok_or_else(damaged)?;
    let values: Vec<u16> = match high.len() {
        0 => low[range].iter().map(|&low| low.into()).collect(),
        length if length == size => {
            let bytes = low[range.clone()].iter().zip(&high[range]);
            bytes.map(|(&low, &high)| u16::from_le_bytes([low, high])).collect()
        }
        _ => return Err(damaged()),
    };
    let greatest = values.iter().fold(0, |greatest, &value| value.max(greatest));
    if usize::from(greatest) < limit { Ok(values) } else { Err(damaged()) }
}
