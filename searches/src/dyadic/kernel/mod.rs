//! Counting the packings of a set of usable boxes.
//!
//! The boxes fall into groups that do not meet, and a packing of their union is one of each group's. One
//! box of a group covers any given point of it, and leaves a smaller set. A group has the count of its
//! images under the symmetries, so one image is the key of a memo.
//!
//! A group that cannot fill its union gives some count with too few boxes, which loses to any that can.

mod groups;
mod symmetry;

use dashmap::DashMap;
use nimgrid_shared::Unit;
use num_bigint::BigUint;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use self::groups::Overlaps;
use super::rules::Brick;
use crate::kit::Result;
use crate::kit::stored::{decode, encode};

/// A group goes to the worker's memo on disk if it took so many others.
const COSTLY: u64 = 10_000;

/// The most boxes that were placed, and in how many ways.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Best {
    pub placed: u32,
    pub ways: BigUint,
}

/// By each group's image, with a byte for each interval.
pub type Memo = DashMap<Box<[u8]>, Best, FxBuildHasher>;

pub struct Counter<'a> {
    pub dimensions: usize,
    pub memo: &'a Memo,
    pub unit: &'a mut dyn Unit,
    pub solved: u64,
}

impl Counter<'_> {
    pub fn count(&mut self, usable: &[Brick]) -> Result<Best> {
        self.product(Overlaps::new(usable, self.dimensions).groups(None))
    }

    fn product(&mut self, groups: Vec<Vec<Brick>>) -> Result<Best> {
        let mut all = Best { placed: 0, ways: 1_u8.into() };
        for group in groups {
            let Best { placed, ways } = match group.len() {
                1 => Best { placed: 1, ways: 1_u8.into() },
                _ => self.group(group)?,
            };
            (all.placed, all.ways) = (all.placed + placed, all.ways * ways);
        }
        Ok(all)
    }

    fn group(&mut self, mut group: Vec<Brick>) -> Result<Best> {
        symmetry::normalise(&mut group, self.dimensions);
        let key: Box<[u8]> =
            group.iter().flat_map(|brick| &brick[..self.dimensions]).copied().collect();
        if let Some(best) = self.memo.get(&key) {
            return Ok(best.clone());
        }
        let (before, named) = (self.solved, [&[self.dimensions as u8], &*key].concat());
        self.solved += 1;
        self.unit.checkpoint_due()?;
        let best = match self.unit.recall(&named) {
            Some(best) => decode(&best)?,
            None => self.cover_a_point(&group)?,
        };
        if self.solved - before > COSTLY {
            self.unit.remember(&named, &encode(&best)?);
        }
        self.memo.insert(key, best.clone());
        Ok(best)
    }

    fn cover_a_point(&mut self, group: &[Brick]) -> Result<Best> {
        let overlaps = Overlaps::new(group, self.dimensions);
        let mut best = Best { placed: 0, ways: BigUint::ZERO };
        for brick in overlaps.at_a_scarce_point() {
            let Best { placed, ways } = self.product(overlaps.groups(Some(brick)))?;
            if placed + 1 > best.placed {
                best = Best { placed: placed + 1, ways };
            } else if placed + 1 == best.placed {
                best.ways += ways;
            }
        }
        Ok(best)
    }
}
