//! Checking the stored values of a poset against the plain rules.

use nimgrid_shared::{Replay, Results};

use crate::kit::Result;
use crate::kit::arithmetic::mex;
use crate::kit::layered::{BlockCache, LayeredPart, LayeredTable};
use crate::kit::replay::{Budget, Rationed, judge};
use crate::poset::kernel::{DECIDED, Ranks, count_positions};
use crate::poset::parts::{Findings, Index, Scoring, Values};
use crate::poset::rules::{Elements, MOST_POSITIONS, Order};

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
    part: &'a LayeredTable<Values>,
    order: Order,
    index: Index,
    ration: &'a Rationed<'a>,
    blocks: BlockCache<'a>,
    steps: Budget,
}

/// A position's stored value, and what those of its options make of it.
struct Reckoning {
    stored: u32,
    derived: u32,
    winning: Vec<u32>,
}

pub fn values<const IS_LINED_UP: bool>(
    part: &LayeredPart<Values, IS_LINED_UP>,
    findings: &Findings,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let part = &LayeredTable::from(part);
    let count = count_positions(&part.shape, MOST_POSITIONS)?;
    if count.ranks_bytes > RANKS_BYTES {
        replay.skip(OPENINGS, 1);
        return Ok(());
    }
    let (order, index) = (part.shape.order()?, part.index()?);
    let (ration, steps) = (&Rationed::new(results, BYTES), Budget::new(STEPS));
    let stored = Stored { part, order, index, ration, blocks: BlockCache::new(ration), steps };

    let agrees = stored.reckon(&stored.order.all())?.map(|whole| {
        let value = findings.value.map(u32::from);
        [Some(whole.stored), Some(whole.derived)] == [value; 2]
            && whole.winning == findings.openings
    });
    let fault =
        || "the poset's value or its winning openings do not follow from its options".into();
    judge(replay, OPENINGS, agrees, fault);

    let mut random = oorandom::Rand64::new(0);
    let (positions, is_sampled) = (count.positions, count.positions > SAMPLES);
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

    /// Looks up a position and its options, if the budget allows.
    fn reckon(&self, position: &Elements) -> Result<Option<Reckoning>> {
        if !self.steps.spend((position.len() * (16 + self.order.size())) as u64) {
            return Ok(None);
        }
        let options: Vec<_> = self.order.options(position, self.part.scoring.play()).collect();
        let asked = [position].into_iter().chain(options.iter().map(|(_, left)| left));
        let read = self.part.look_up(&self.index, &self.blocks, asked);
        let Some(mut values) = self.ration.unless_spent(read)? else { return Ok(None) };
        let stored = values.remove(0);
        let winning = options.iter().zip(&values).filter(|(_, value)| **value == 0);
        let winning = winning.map(|((element, _), _)| *element as u32).collect();
        let derived = match self.part.scoring {
            Scoring::Outcomes => mex(values).min(1),
            Scoring::Normal | Scoring::Poisoned => mex(values),
        };
        Ok(Some(Reckoning { stored, derived, winning }))
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::Local;

    use super::*;
    use crate::kit::testing::{Forged, objections};
    use crate::poset::parts::Marking;
    use crate::poset::rules::Shape;

    #[test]
    fn a_wrong_opening_count_or_value_is_contradicted() {
        let fence = Shape::Covers(vec![vec![], vec![], vec![], vec![0, 1], vec![1, 2], vec![2]]);
        for (shape, scoring, is_small) in [
            (fence.clone(), Scoring::Normal, true),
            (fence, Scoring::Outcomes, true),
            (Shape::of_chains([3, 3, 3]), Scoring::Poisoned, true),
            (Shape::of_chains([4, 3, 3]), Scoring::Poisoned, false),
        ] {
            let (part, mut local) = (
                LayeredPart::<_>(Values {
                    shape,
                    scoring,
                    slab: 8,
                    piece: 64,
                    marking: Marking::Early,
                }),
                Local::default(),
            );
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
