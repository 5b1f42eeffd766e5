//! The canonical form of a list, from which any one set can be read without the others.
//!
//! It is a `postcard` header (the names of the parameters, and the number of sets), the offset of
//! each set's record as four little-endian bytes, and the records (moves and values) in `postcard`.
//! A value is written as the `u32` with the same bits.

use std::ops::Range;

use nimgrid_shared::{Bytes, SearchError};

use super::{ListedSet, SetList};
use crate::kit::{MoveSet, Result};

const OFFSET_BYTES: usize = size_of::<u32>();

impl SetList {
    /// The bytes that [`EncodedList`] reads. They do not depend on how the list was spelled.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let header = (&self.parameters, self.sets.len());
        let mut encoded = postcard::to_stdvec(&header).map_err(SearchError::failed)?;
        let mut records = Vec::new();
        for ListedSet { moves, values } in &self.sets {
            encoded.extend((records.len() as u32).to_le_bytes());
            let values = Vec::from_iter(values.iter().map(|value| value.cast_unsigned()));
            records = postcard::to_extend(&(moves.moves(), values), records)
                .map_err(SearchError::failed)?;
        }
        encoded.append(&mut records);
        Ok(encoded)
    }
}

/// A [`SetList`] as a job's input.
#[derive(Clone, Debug)]
pub struct EncodedList {
    parameters: Vec<String>,
    offsets: Bytes,
    records: Bytes,
}

#[derive(Debug, thiserror::Error)]
#[error("the job's input is not the list of sets that its parameters describe")]
struct NotTheList;

impl EncodedList {
    /// Opens an input that should hold `sets` sets. This reads only its header.
    pub fn open(input: &Bytes, sets: u64) -> Result<Self> {
        let ((parameters, length), rest): ((_, usize), _) =
            postcard::take_from_bytes(input).map_err(SearchError::damaged)?;
        let (offsets, records) = rest
            .split_at_checked(length.saturating_mul(OFFSET_BYTES))
            .filter(|_| length as u64 == sets)
            .ok_or_else(|| SearchError::damaged(NotTheList))?;
        Ok(Self {
            parameters,
            offsets: input.slice_ref(offsets),
            records: input.slice_ref(records),
        })
    }

    /// Refuses a list that does not have so many parameters.
    pub fn with_parameters(self, count: usize) -> Result<Self> {
        if self.parameters.len() == count {
            Ok(self)
        } else {
            Err(SearchError::damaged(NotTheList))
        }
    }

    /// The set at this place in the list, from 0.
    pub fn get(&self, index: u64) -> Result<ListedSet> {
        let damaged = || SearchError::damaged(NotTheList);
        let offset = self.offsets.as_chunks().0.get(index as usize).ok_or_else(damaged)?;
        let record =
            self.records.get(u32::from_le_bytes(*offset) as usize..).ok_or_else(damaged)?;
        let (moves, values): (Vec<u32>, Vec<u32>) =
            postcard::from_bytes(record).map_err(SearchError::damaged)?;
        if values.len() != self.parameters.len() {
            return Err(damaged());
        }
        let values = values.into_iter().map(u32::cast_signed).collect();
        Ok(ListedSet { moves: MoveSet::new(moves).map_err(SearchError::damaged)?, values })
    }

    /// The sets at these places.
    pub fn slice(&self, places: Range<u64>) -> Result<Vec<ListedSet>> {
        places.map(|index| self.get(index)).collect()
    }
}
