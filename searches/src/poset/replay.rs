//! Checking the stored values of a poset against the plain rules.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nimgrid_shared::{Bytes, Replay, Results, SearchError};

use super::census::{MOST_POSITIONS, census};
use super::elements::Elements;
use super::index::Index;
use super::order::Order;
use super::plan::{Findings, Scoring, Values};
use super::ranks::{DECIDED, Ranks};
use crate::arithmetic::mex;
use crate::replay::{Budget, Rationed, judge};
use crate::value_block::Run;

/// The bytes of blocks that may be read, and of the numbering that finds positions in them.
const BYTES: u64 = 256 << 20;
const RANKS_BYTES: u64 = 128 << 20;
/// A step is one element of a position that is looked up.
const STEPS: u64 = 100_000_000;
/// A poset with no more positions than this has them all checked.
const SAMPLES: u64 = 2000;

const OPENINGS: &str = "posets' openings";
const POSITIONS: &str = "down-sets";

struct Stored<'a> {
    part: &'a Values,
    order: Order,
    index: Index,
    ration: Rationed<'a>,
    blocks: HashMap<u32, Bytes>,
    steps: Budget,
}

/// A position's stored value, and what those of its options make of it.
struct Reckoning {
    stored: u32,
    derived: u32,
    winning: Vec<u32>,
}

pub(super) fn values(
    part: &Values,
    findings: &Findings,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<(), SearchError> {
    let census = census(&part.shape, MOST_POSITIONS)?;
    if census.ranks_bytes > RANKS_BYTES {
        replay.skip(OPENINGS, 1);
        return Ok(());
    }
    let (order, index) = (part.shape.order()?, part.index()?);
    let (ration, steps) = (Rationed::new(results, BYTES), Budget::new(STEPS));
    let mut stored = Stored { part, order, index, ration, blocks: HashMap::new(), steps };

    let agrees = stored.reckon(&stored.order.all())?.map(|whole| {
        let value = findings.value.map(u32::from);
        [Some(whole.stored), Some(whole.derived)] == [value; 2]
            && whole.winning == findings.openings
    });
    let fault =
        || "the poset's value or its winning openings do not follow from its options".into();
    judge(replay, OPENINGS, agrees, fault);

    let mut random = oorandom::Rand64::new(0);
    let (positions, is_sampled) = (census.positions, census.positions > SAMPLES);
    let mut p_positions = (!is_sampled).then_some(0);
    for turn in 1..=positions.min(SAMPLES) {
        let rank = if is_sampled { random.rand_range(1..positions + 1) } else { turn };
        let reckoning = stored.reckon(&stored.down_set(rank))?;
        let values = reckoning.map(|reckoning| (reckoning.stored, reckoning.derived));
        p_positions = p_positions.zip(values).map(|(sum, (value, _))| sum + u64::from(value == 0));
        judge(replay, POSITIONS, values.map(|(stored, derived)| stored == derived), || {
            format!("the value of down-set {rank} does not follow from those of its options")
        });
    }
    if let Some(count) = p_positions {
        let fault = || format!("the poset has {count} P-positions, not {}", findings.p_positions);
        replay.check("totals", count == findings.p_positions, fault);
    }
    Ok(())
}

impl Stored<'_> {
    fn down_set(&self, mut rank: u64) -> Elements {
        let (mut id, mut taken) = (Ranks::ROOT, self.order.none());
        while id != DECIDED {
            let node = self.index.ranks.node(id);
            id = if rank < node.skipped { node.without } else { node.with };
            if rank >= node.skipped {
                taken.insert(node.first as usize);
                rank -= node.skipped;
            }
        }
        taken
    }

    fn value(&mut self, position: &Elements) -> Result<Option<u32>, SearchError> {
        let (piece, offset) = self.index.locate(position);
        let block = match self.blocks.entry(piece) {
            Entry::Occupied(kept) => kept.into_mut(),
            Entry::Vacant(place) => {
                let read = self.ration.attempt(|results| results.block(self.part, piece.into()))?;
                let Some(block) = read else { return Ok(None) };
                place.insert(block)
            }
        };
        Ok(Some(Run::of_block(block, self.index.size_of(piece))?.get(offset).into()))
    }

    /// Looks up a position and its options, if the budget allows.
    fn reckon(&mut self, position: &Elements) -> Result<Option<Reckoning>, SearchError> {
        if !self.steps.spend((position.len() * (16 + self.order.size())) as u64) {
            return Ok(None);
        }
        let options: Vec<_> = self.order.options(position, self.part.scoring.play()).collect();
        let (mut values, mut winning) = (Vec::new(), Vec::new());
        for (element, left) in options {
            let Some(value) = self.value(&left)? else { return Ok(None) };
            values.push(value);
            winning.extend((value == 0).then_some(element as u32));
        }
        let derived = match self.part.scoring {
            Scoring::Outcomes => mex(values).min(1),
            Scoring::Normal | Scoring::Poisoned => mex(values),
        };
        Ok(self.value(position)?.map(|stored| Reckoning { stored, derived, winning }))
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::Local;

    use super::*;
    use crate::poset::order::Shape;
    use crate::testing::{Forged, objections};

    #[test]
    fn a_wrong_opening_count_or_value_is_contradicted() {
        let fence = Shape::Covers(vec![vec![], vec![], vec![], vec![0, 1], vec![1, 2], vec![2]]);
        for (shape, scoring, is_small) in [
            (fence.clone(), Scoring::Normal, true),
            (fence, Scoring::Outcomes, true),
            (Shape::of_chains([3, 3, 3]), Scoring::Poisoned, true),
            (Shape::of_chains([4, 3, 3]), Scoring::Poisoned, false),
        ] {
            let (part, mut local) =
                (Values { shape, scoring, slab: 8, piece: 64 }, Local::default());
            let right = local.solve(&part).unwrap();
            assert!(objections(&part, &right, &local).is_empty());

            let mut wrong = right.clone();
            wrong.openings.push(1);
            wrong.p_positions += 1;
            let expected = if is_small { &[OPENINGS, "totals"][..] } else { &[OPENINGS] };
            assert_eq!(objections(&part, &wrong, &local), expected);

            let forged = Forged(&local, |_, block: &mut Vec<u8>| *block.last_mut().unwrap() ^= 1);
            assert!(objections(&part, &right, &forged).contains(&POSITIONS));
        }
    }
}
