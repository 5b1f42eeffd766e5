//! Who plays in a tournament.

use nimgrid_shared::{Bytes, Id, Inputs, SearchError};
use num_integer::binomial;
use serde::{Deserialize, Serialize};

use super::ParameterError;
use crate::kit::input::{EncodedList, SetList};
use crate::kit::{MoveSet, Result, Span};
use crate::tournament::kernel::{QUICK_MOVE_LIMIT, order};

/// The players of a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Players {
    /// Every set with such a largest move and such a number of moves.
    Every {
        max_move: Span,
        size: Span,
    },
    Listed(Listing),
}

/// A job's input that lists distinct sets in [`order`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    input: Id,
    pub sets: u64,
    /// The largest move of any.
    pub max_move: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("the players are not distinct sets in ascending order of the sum of 2^s")]
struct Disordered;

impl Listing {
    /// Adds a list to `inputs`, in a form that does not depend on its order or its repeats.
    pub fn new(mut list: SetList, inputs: &mut Inputs) -> Result<Self> {
        list.parameters.clear();
        list.sets.iter_mut().for_each(|set| set.values.clear());
        list.sets.sort_by(|a, b| order(&a.moves, &b.moves));
        list.sets.dedup();
        let max_move = list.sets.last().map_or(0, |set| set.moves.max_move());
        Ok(Self { input: inputs.add(list.encode()?), sets: list.sets.len() as u64, max_move })
    }
}

impl Players {
    /// The most players. A worker holds a bit and a half for each ordered pair of them: 13 GB.
    pub const LIMIT: usize = 1 << 18;

    /// How many there are, if that makes a tournament.
    pub fn count(self) -> Result<usize, ParameterError> {
        let count = match self {
            Self::Listed(listing) => listing.sets.into(),
            Self::Every { max_move, size } => {
                let mut ends = [max_move.last(), max_move.first()].into_iter();
                if let Some(end) = ends.find(|end| !(1..=QUICK_MOVE_LIMIT.into()).contains(end)) {
                    return Err(ParameterError::MaxMove(end));
                }
                if size.first() == 0 {
                    return Err(ParameterError::Size);
                }
                let subsets = |moves: u64, size: u64| binomial(u128::from(moves), size.into());
                let sizes = size.first()..=size.last().min(max_move.last());
                sizes.map(|k| subsets(max_move.last(), k) - subsets(max_move.first() - 1, k)).sum()
            }
        };
        match count {
            ..2 => Err(ParameterError::TooFew(count)),
            _ if count > Self::LIMIT as u128 => Err(ParameterError::TooMany(count)),
            _ => Ok(count as usize),
        }
    }

    /// The sets, in [`order`]. `read` fetches an input.
    pub fn sets(self, read: impl FnOnce(Id) -> Result<Bytes>) -> Result<Vec<MoveSet>> {
        match self {
            Self::Every { max_move, size } => {
                let mut sets = Vec::new();
                for s in max_move.numbers() {
                    extend(&mut sets, 1 << (s - 1), size);
                }
                sets.into_iter()
                    .map(|set| MoveSet::from_bits(set).map_err(SearchError::failed))
                    .collect()
            }
            Self::Listed(Listing { input, sets, .. }) => {
                let listed = EncodedList::open(&read(input)?, sets)?.slice(0..sets)?;
                let sets: Vec<MoveSet> = listed.into_iter().map(|set| set.moves).collect();
                let is_ordered = sets.is_sorted_by(|a, b| order(a, b).is_lt());
                if is_ordered { Ok(sets) } else { Err(SearchError::bad_input(Disordered)) }
            }
        }
    }
}

/// Appends, in ascending order, the bits of each set of this size that is `set` with any smaller
/// moves added.
fn extend(sets: &mut Vec<u64>, set: u64, size: Span) {
    let moves = u64::from(set.count_ones());
    if size.numbers().contains(&moves) {
        sets.push(set);
    }
    if moves < size.last() {
        // There must be room below the new move for all that are still missing.
        for bit in size.first().saturating_sub(moves + 1)..set.trailing_zeros().into() {
            extend(sets, set | 1 << bit, size);
        }
    }
}
