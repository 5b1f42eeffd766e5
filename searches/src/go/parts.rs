//! One board, with a unit for each first move up to symmetry.
//!
//! A unit lowers Black's target until Black gets it, since White's wins are the cheaper to prove.

use std::collections::BTreeMap;

use nimgrid_shared::{Estimate, Part, Plan, SearchError, Unit};

use super::kernel::{Graph, Node, Proof};
use super::rules::{BLACK, Board, EMPTY, Position, WHITE};
use crate::kit::planning::{in_memory, one_stage, require, task};
use crate::kit::stored::{encode, resume};
use crate::kit::{Cached, Result};

const MOST_POINTS: usize = 10;
/// A larger tree would not fit in a checkpoint.
const LARGEST_SAVED: usize = 1_000_000;

/// The score after each legal first move, of those that are the least of their images.
pub type Openings = BTreeMap<usize, i32>;

impl Board {
    /// The least point to which a symmetry of the board takes this one.
    pub fn least_image(self, point: usize) -> usize {
        let nearest = |at: usize, length: usize| at.min(length - 1 - at);
        let (row, col) =
            (nearest(point / self.cols, self.rows), nearest(point % self.cols, self.cols));
        if self.rows == self.cols {
            row.min(col) * self.cols + row.max(col)
        } else {
            row * self.cols + col
        }
    }

    pub fn first_moves(self) -> impl Iterator<Item = (usize, Position)> {
        let points = (0..self.points()).filter(move |&point| self.least_image(point) == point);
        points.filter_map(move |point| Some((point, self.play(EMPTY, BLACK, point)?)))
    }
}

impl Part for Board {
    const KIND: &'static str = "go/board";
    const VERSION: u32 = 1;

    type State = ();
    type Summary = Openings;
    type Answer = Openings;
    type Cache = Cached<Graph>;

    fn estimate(&self) -> Result<Estimate> {
        let Self { rows, cols } = *self;
        require(rows.min(cols) > 0, || "rows and columns count from 1".into())?;
        require(rows.saturating_mul(cols) <= MOST_POINTS, || {
            format!("{rows}x{cols} has over {MOST_POINTS} points, which is the limit")
        })?;
        // The seconds for ten points, and the factor for each point.
        let (for_ten, factor) = if rows.min(cols) == 1 { (300.0, 40_f64) } else { (1.5, 7.0) };
        let seconds = for_ten * factor.powi(self.points() as i32 - 10);
        Ok(in_memory(1.0, seconds, 6e5 * seconds))
    }

    fn start(&self) -> Plan<(), Openings> {
        one_stage(self.first_moves().count())
    }

    fn next(&self, (): (), openings: Openings) -> Plan<(), Openings> {
        Plan::Done(openings)
    }

    fn solve(
        &self,
        (): &(),
        index: u64,
        cache: &Cached<Graph>,
        unit: &mut dyn Unit,
    ) -> Result<Openings> {
        let (point, position) = task(self.first_moves(), index)?;
        let (graph, points) = (cache.get(unit, |_| Ok(Graph::new(*self)))?, self.points() as i32);
        let (highest, mut saved): (i32, Option<Node>) = resume(unit)?.unwrap_or((points, None));
        for target in (1 - points..=highest.min(points)).rev() {
            let (mut proof, root) = Proof::new(graph, target, &[EMPTY, position], WHITE);
            let mut root = saved.take().unwrap_or(root);
            while root.verdict().is_none() {
                proof
                    .step(&mut root)
                    .ok_or_else(|| SearchError::damaged("the tree is impossible"))?;
                if unit.checkpoint_due()? {
                    let tree = (root.size() <= LARGEST_SAVED).then_some(&root);
                    unit.checkpoint(
                        encode(&(target, tree))?,
                        f64::from(points - target) / f64::from(2 * points),
                    )?;
                }
            }
            if root.verdict() == Some(true) {
                return Ok([(point, target)].into());
            }
        }
        Ok([(point, -points)].into())
    }

    fn merge(&self, openings: &mut Openings, other: Openings) {
        openings.extend(other);
    }
}
