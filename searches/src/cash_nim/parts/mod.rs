//! Every P-position at or below some heaps, with a unit for each tile.
//!
//! A stage has the tiles whose corners have equally many coins. Its first unit publishes the records of
//! the stage before, so that no state grows large.

mod tally;
mod tiles;

use nimgrid_shared::{Estimate, Part, Plan, Results, Stage, Unit};
use serde::{Deserialize, Serialize};

use self::tally::{Count, Tally};
pub use self::tally::{Records, Totals};
use self::tiles::Loaded;
use super::rules::Heaps;
use crate::kit::planning::{in_memory, require, task};
use crate::kit::stored::{decode, encode};
use crate::kit::wording::two_figures;
use crate::kit::{Cached, Result};

const MOST_HEAPS: usize = 16;
/// The limit of all heaps but the largest, and that of the positions of four heaps or more.
const LARGEST: u32 = (1 << 20) - 1;
const MOST_POSITIONS: f64 = 2e9;
const MOST_SECONDS: f64 = 1e6;
/// Added to the number of a stage, it is the key of the last one's records.
const RECORDS: u64 = 1 << 63;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    /// Ascending.
    pub heaps: Heaps,
    /// That of a tile: a power of two.
    pub side: u32,
}

impl Region {
    pub fn new(mut heaps: Heaps) -> Self {
        heaps.sort_unstable();
        let region = Self { heaps, side: 1 };
        let side = if region.heaps.len() <= 3 {
            (region.reach() / 32).max(1024)
        } else {
            (region.reach() / 8).max(8)
        };
        Self { side: side.min(region.reach()), ..region }
    }

    /// The power of two that is above every heap of a P-position.
    fn reach(&self) -> u32 {
        self.heaps
            .iter()
            .rev()
            .nth(1)
            .map_or(1, |&second| (second.min(LARGEST) + 1).next_power_of_two())
    }

    /// The most that each heap of a P-position can be. Empty heaps come first, to make three.
    pub fn limits(&self) -> Heaps {
        self.padded(&self.heaps).iter().map(|&heap| heap.min(self.reach() - 1)).collect()
    }

    pub fn padded(&self, heaps: &[u32]) -> Heaps {
        (heaps.len()..3).map(|_| 0).chain(heaps.iter().copied()).collect()
    }

    fn stages(&self) -> u32 {
        self.limits().iter().map(|limit| limit / self.side).sum::<u32>() / 2 + 1
    }

    fn stage(&self, number: u32, so_far: Tally) -> Plan<(u32, Tally), Totals> {
        let done = |stage: u32| f64::from(stage) / f64::from(self.stages() + 1);
        let units = 1 + self.tiles(number).len() as u64;
        Plan::Stage(Stage {
            units,
            state: (number, so_far),
            progress: done(number)..done(number + 1),
        })
    }

    /// The least that the winner gets for each number of coins, once the part is finished.
    pub fn records(&self, results: &dyn Results) -> Result<Records> {
        let mut records = Records::default();
        for stage in 1..=self.stages() {
            records.merge(decode(&results.block(self, RECORDS + u64::from(stage))?)?);
        }
        Ok(records)
    }
}

impl Part for Region {
    const KIND: &'static str = "cash-nim/region";
    const VERSION: u32 = 1;

    /// The number of the stage, the totals before it, and the records of the last.
    type State = (u32, Tally);
    type Summary = Tally;
    type Answer = Totals;
    type Cache = Cached<Loaded>;

    fn estimate(&self) -> Result<Estimate> {
        let Self { heaps, side } = self;
        require((1..=MOST_HEAPS).contains(&heaps.len()), || {
            format!("a position has 1 to {MOST_HEAPS} heaps")
        })?;
        require(heaps.iter().rev().skip(1).all(|&heap| heap <= LARGEST), || {
            format!("only one heap may have over {LARGEST} coins")
        })?;
        let is_tiled = side.is_power_of_two() && (self.reach() / 32..=self.reach()).contains(side);
        require(heaps.is_sorted() && is_tiled, || {
            "the heaps must ascend, and the tiles fit them".into()
        })?;
        let (limits, reach) = (self.limits(), f64::from(self.reach()));
        let positions: f64 =
            limits.iter().rev().skip(1).map(|&limit| f64::from(limit + 1)).product();
        if limits.len() == 3 {
            let disk = (18.0 * positions / f64::from(*side) + 12.0 * reach) as u64;
            return Ok(Estimate {
                disk,
                ..in_memory(positions, 3e-9 * positions + 2e-6 * reach, 8e3 * f64::from(*side))
            });
        }
        // The winner gets about so much, and each coin of that is a reply to try.
        let winner = reach / f64::from(limits[limits.len() - 3] + 1).sqrt();
        let orders: f64 = limits
            .chunk_by(|a, b| a == b)
            .flat_map(|run| 1..=run.len())
            .map(|n| n as f64)
            .product();
        let seconds = positions * (8e-8 + 2e-9 * winner * limits.len() as f64 / orders);
        require(positions <= MOST_POSITIONS && seconds <= MOST_SECONDS, || {
            let [about, time] = [positions, seconds].map(|size| two_figures(size.log10()));
            format!(
                "these heaps need about {about} positions and {time} s; \
                 the limits are {MOST_POSITIONS:e} and {MOST_SECONDS:e}"
            )
        })?;
        Ok(Estimate {
            disk: (positions / orders) as u64,
            ..in_memory(positions, seconds, 4.5 * positions)
        })
    }

    fn start(&self) -> Plan<(u32, Tally), Totals> {
        self.stage(0, Tally::default())
    }

    fn next(&self, (stage, before): (u32, Tally), mut tally: Tally) -> Plan<(u32, Tally), Totals> {
        tally.totals.merge(before.totals);
        if stage < self.stages() { self.stage(stage + 1, tally) } else { Plan::Done(tally.totals) }
    }

    fn solve(
        &self,
        &(stage, ref before): &(u32, Tally),
        index: u64,
        cache: &Cached<Loaded>,
        unit: &mut dyn Unit,
    ) -> Result<Tally> {
        let Some(index) = index.checked_sub(1) else {
            unit.publish(RECORDS + u64::from(stage), encode(&before.records)?)?;
            return Ok(Tally::default());
        };
        let tile = task(self.tiles(stage), index)?;
        let mut count = Count::new(self, &tile);
        match tile.len() {
            3 => self.solve_three(&tile, &mut count, unit)?,
            _ => self.solve_many(&tile, &mut count, cache, unit)?,
        }
        Ok(count.finish())
    }

    fn merge(&self, tally: &mut Tally, other: Tally) {
        tally.totals.merge(other.totals);
        tally.records.merge(other.records);
    }
}
