//! The values of one piece, as its block holds them: the low byte of each, and then, unless they are
//! all zero, the high bytes.

use std::ops::Range;

use crate::kit::Result;
use nimgrid_shared::SearchError;

/// Some consecutive values of a block.
#[derive(Clone, Copy, Debug)]
pub struct ValueSlice<'a> {
    pub low: &'a [u8],
    pub high: Option<&'a [u8]>,
}

impl<'a> ValueSlice<'a> {
    /// All the values in the block of a piece of `size`.
    pub fn of_block(block: &'a [u8], size: usize) -> Result<Self> {
        match block.split_at_checked(size) {
            Some((low, [])) => Ok(Self { low, high: None }),
            Some((low, high)) if high.len() == size => Ok(Self { low, high: Some(high) }),
            _ => Err(SearchError::damaged("a block of values does not fit its piece")),
        }
    }

    pub fn part(self, range: Range<usize>) -> Self {
        Self { low: &self.low[range.clone()], high: self.high.map(|high| &high[range]) }
    }

    pub fn zeros(self) -> u64 {
        // Counting in bytes lets the compiler use whole vectors.
        let count = |run: &[u8]| run.iter().fold(0_u8, |n, &low| n.wrapping_add((low == 0).into()));
        match self.high {
            None => self.low.chunks(128).map(|run| u64::from(count(run))).sum(),
            Some(high) => self.low.iter().zip(high).filter(|&(a, b)| a | b == 0).count() as u64,
        }
    }

    #[inline]
    pub fn to_vec(self) -> Vec<u16> {
        let Some(high) = self.high else { return self.low.iter().map(|&low| low.into()).collect() };
        self.low.iter().zip(high).map(|(&low, &high)| u16::from_le_bytes([low, high])).collect()
    }

    pub fn get(self, index: usize) -> u16 {
        u16::from_le_bytes([self.low[index], self.high.map_or(0, |high| high[index])])
    }
}

/// A block that is being filled.
pub struct ValueBlock {
    low: Vec<u8>,
    high: Option<Vec<u8>>,
}

impl ValueBlock {
    pub fn new(size: usize) -> Self {
        Self { low: Vec::with_capacity(size), high: None }
    }

    pub fn extend(&mut self, values: &[u16]) {
        if self.high.is_some() || values.iter().fold(0, |all, value| all | value) > 0xff {
            let high = self.high.get_or_insert_with(|| vec![0; self.low.len()]);
            high.extend(values.iter().map(|&value| (value >> 8) as u8));
        }
        self.low.extend(values.iter().map(|&value| value as u8));
    }

    pub fn values(&self) -> ValueSlice<'_> {
        ValueSlice { low: &self.low, high: self.high.as_deref() }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.low.extend(self.high.unwrap_or_default());
        self.low
    }
}
