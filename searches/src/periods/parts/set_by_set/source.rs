//! Where the sets come from.

use std::ops::Range;

use nimgrid_shared::{Bytes, Id, SearchError};
use serde::{Deserialize, Serialize};

use crate::kit::input::EncodedList;
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::Batch;
use crate::periods::parts::Space;

/// Some sets, each with a rank.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Source {
    Space(Space),
    /// A slice of a list that has `sets` sets in all.
    List {
        input: Id,
        sets: u64,
        ranks: Range<u64>,
    },
}

/// A [`Source`] whose sets can be read.
pub enum Sets {
    Space(Space),
    List(EncodedList),
}

impl Source {
    /// The most sets in a slice of a list. Each has its place in the answer.
    pub const SLICE: u64 = 1 << 14;

    /// The ranks of its sets. A space that is too large to number has none.
    pub fn ranks(&self) -> Range<u64> {
        match self {
            Self::Space(space) => 0..space.sets().unwrap_or(0),
            Self::List { ranks, .. } => ranks.clone(),
        }
    }

    /// The space, if its sets fit in vector lanes.
    pub fn narrow_space(&self) -> Option<Space> {
        match *self {
            Self::Space(space) if space.max_move <= Batch::MOVE_LIMIT => Some(space),
            _ => None,
        }
    }

    pub fn open(&self, read_input: impl FnOnce(Id) -> Result<Bytes>) -> Result<Sets> {
        match *self {
            Self::Space(space) => Ok(Sets::Space(space)),
            Self::List { input, sets, .. } => {
                EncodedList::open(&read_input(input)?, sets).map(Sets::List)
            }
        }
    }
}

impl Sets {
    pub fn get(&self, rank: u64) -> Result<MoveSet> {
        match self {
            Self::Space(space) => space.set(rank).map_err(SearchError::damaged),
            Self::List(list) => Ok(list.get(rank)?.moves),
        }
    }
}

/// A list of sets that travels with the job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    pub input: Id,
    pub sets: u64,
    pub parameters: Vec<String>,
}

impl Listing {
    pub fn slices(&self) -> impl Iterator<Item = Source> {
        let Self { input, sets, .. } = *self;
        let slice = move |first| Source::List {
            input,
            sets,
            ranks: first..sets.min(first + Source::SLICE),
        };
        (0..sets).step_by(Source::SLICE as usize).map(slice)
    }
}
