//! Dyadic packings, plainly.
//!
//! A dyadic interval is [0, 1], or a half of one, and a dyadic box has one on each axis. A packing of
//! order n fills the unit cube with 2^n boxes of volume 2^−n.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

pub const MOST_DIMENSIONS: usize = 16;
pub const HIGHEST_ORDER: u32 = 7;

/// [0, 1] is number 1, and the halves of number i are 2i and 2i + 1.
pub type Interval = u8;

/// Its interval on each axis. The axes that the cube lacks have [0, 1].
pub type Brick = [Interval; MOST_DIMENSIONS];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cube {
    pub dimensions: usize,
    pub order: u32,
}

/// Whether two boxes overlap: on each axis, one's interval holds the other's.
pub fn meet(a: &Brick, b: &Brick) -> bool {
    let holds =
        |outer: Interval, inner: Interval| (0..=HIGHEST_ORDER).any(|up| inner >> up == outer);
    a.iter().zip(b).all(|(&a, &b)| holds(a, b) || holds(b, a))
}

/// Where each of its intervals starts, in 128ths.
fn corner(brick: &Brick) -> [u8; MOST_DIMENSIONS] {
    brick.map(|interval| interval << interval.leading_zeros() & 127)
}

/// The ways to fill a gap that lacks so many boxes, one by one. The usable ones are those that fit it.
pub fn fillings(usable: &[Brick], missing: u32) -> u64 {
    let Some(first) = usable.iter().map(corner).min() else { return (missing == 0).into() };
    // Some box must cover the first corner.
    let rest = |brick| Vec::from_iter(usable.iter().copied().filter(|other| !meet(brick, other)));
    let covering = usable.iter().filter(|brick| corner(brick) == first);
    covering.map(|brick| fillings(&rest(brick), missing - 1)).sum()
}

impl Cube {
    /// Each box of the right volume.
    pub fn bricks(self) -> Vec<Brick> {
        let mut bricks = vec![([1; MOST_DIMENSIONS], 0)];
        for _ in 0..self.order {
            for (brick, first_axis) in std::mem::take(&mut bricks) {
                for (axis, half) in
                    (first_axis..self.dimensions).flat_map(|axis| [(axis, 0), (axis, 1)])
                {
                    let mut smaller = brick;
                    smaller[axis] = 2 * brick[axis] + half;
                    bricks.push((smaller, axis));
                }
            }
        }
        bricks.into_iter().map(|(brick, _)| brick).collect()
    }

    /// The packings that come from cutting the cube in half, and each half again, and so on. Those that
    /// can be cut across k given axes are 2^k packings of a lower order, which gives a sum with signs.
    pub fn by_bisection(self) -> BigUint {
        let mut counts = vec![BigUint::from(1_u8)];
        for order in 1..=self.order as usize {
            let mut sums = [BigUint::ZERO, BigUint::ZERO];
            for cuts in 1..=order.min(self.dimensions) {
                sums[cuts % 2] += counts[order - cuts].pow(1 << cuts)
                    * num_integer::binomial(self.dimensions, cuts);
            }
            counts.push(&sums[1] - &sums[0]);
        }
        counts.swap_remove(self.order as usize)
    }
}
