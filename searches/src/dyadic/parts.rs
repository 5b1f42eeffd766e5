//! One count, with a unit for each box that can lie at the origin. A worker's threads share a memo.

use std::collections::BTreeMap;

use nimgrid_shared::{Estimate, Part, Plan, Unit};
use num_bigint::BigUint;

use super::kernel::{Counter, Memo};
use super::rules::{Brick, Cube, HIGHEST_ORDER, MOST_DIMENSIONS, meet};
use crate::kit::Result;
use crate::kit::planning::{in_memory, one_stage, require, task};
use crate::kit::wording::two_figures;

const MOST_GROUPS: f64 = 1e8;

impl Cube {
    /// About how many a count solves. This is a fit to those that are in reach.
    fn groups(self) -> f64 {
        let order = f64::from(self.order);
        // Axes beyond the order add few new groups.
        let axes = (1.1 * (self.dimensions as f64 - 2.0)).min(order - 0.4).max(0.0);
        (0.8 * order + 1.7 * axes * 2.2_f64.powf(order - 4.0)).exp()
    }

    /// The boxes at the origin, up to the order of the axes, each with how many it stands for.
    fn first_bricks(self) -> BTreeMap<Brick, u32> {
        let mut firsts = BTreeMap::new();
        for mut brick in self.bricks().into_iter().filter(|b| b.iter().all(|i| i.is_power_of_two()))
        {
            brick[..self.dimensions].sort_unstable();
            *firsts.entry(brick).or_default() += 1;
        }
        firsts
    }
}

impl Part for Cube {
    const KIND: &'static str = "dyadic/cube";
    const VERSION: u32 = 1;

    type State = ();
    type Summary = BigUint;
    type Answer = BigUint;
    type Cache = Memo;

    fn estimate(&self) -> Result<Estimate> {
        let Self { dimensions, order } = *self;
        require((1..=MOST_DIMENSIONS).contains(&dimensions), || {
            format!("a cube has 1 to {MOST_DIMENSIONS} dimensions")
        })?;
        require(order <= HIGHEST_ORDER, || format!("the order is at most {HIGHEST_ORDER}"))?;
        let groups = self.groups();
        require(groups <= MOST_GROUPS, || {
            let about = two_figures(groups.log10());
            format!(
                "order {order} in {dimensions} dimensions has about {about} groups; \
                 the limit is {MOST_GROUPS:e}"
            )
        })?;
        let boxes = num_integer::binomial(dimensions + order as usize - 1, order as usize) << order;
        Ok(in_memory(groups, (5e-5 + 1e-8 * boxes as f64) * groups, 1200.0 * groups))
    }

    fn start(&self) -> Plan<(), BigUint> {
        one_stage(self.first_bricks().len())
    }

    fn next(&self, (): (), packings: BigUint) -> Plan<(), BigUint> {
        Plan::Done(packings)
    }

    fn solve(&self, (): &(), index: u64, memo: &Memo, unit: &mut dyn Unit) -> Result<BigUint> {
        let (first, images) = task(self.first_bricks(), index)?;
        let mut usable = self.bricks();
        usable.retain(|brick| !meet(brick, &first));
        let best = Counter { dimensions: self.dimensions, memo, unit, solved: 0 }.count(&usable)?;
        Ok(if best.placed + 1 == 1 << self.order { best.ways * images } else { BigUint::ZERO })
    }

    fn merge(&self, packings: &mut BigUint, more: BigUint) {
        *packings += more;
    }
}
