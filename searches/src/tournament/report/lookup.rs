//! Chosen pairs of a finished tournament, read from only the tiles that hold them.

use nimgrid_shared::{Keys, Row, RowSink};

use super::Finished;
use super::tables::pair_row;
use crate::kit::{MoveSet, Result};
use crate::tournament::kernel::{Cell, Pair, Place, order};
use crate::tournament::rules::Class;

/// The rows of `pairs` with a given `left`, a given `right`, or both.
pub fn pairs(finished: &Finished, keys: &Keys, sink: &mut RowSink) -> Result<()> {
    let sets = &finished.sets;
    let player = |text: &str| player(finished, &text.parse().ok()?);
    let wanted = match ["left", "right"].map(|column| keys.get(column).map(player)) {
        [None, None] => return finished.rows("pairs", sink),
        [Some(Some(left)), Some(Some(right))] if left < right => vec![Pair { left, right }],
        [Some(Some(left)), None] => {
            (left + 1..sets.len()).map(|right| Pair { left, right }).collect()
        }
        [None, Some(Some(right))] => (0..right).map(|left| Pair { left, right }).collect(),
        _ => Vec::new(),
    };
    classes(finished, wanted, |pair, class| sink(row(finished, pair, class)))
}

/// The row of `pairs` for two sets in either order, if they are distinct players.
pub fn pair(finished: &Finished, a: &MoveSet, b: &MoveSet) -> Result<Option<Row>> {
    let players = player(finished, a).zip(player(finished, b)).filter(|(a, b)| a != b);
    let wanted = players.map(|(a, b)| Pair { left: a.min(b), right: a.max(b) });
    let mut found = None;
    classes(finished, Vec::from_iter(wanted), |pair, class| {
        found = Some(row(finished, pair, class));
        Ok(())
    })?;
    Ok(found)
}

fn player(finished: &Finished, set: &MoveSet) -> Option<usize> {
    finished.sets.binary_search_by(|other| order(other, set)).ok()
}

fn row(finished: &Finished, pair: Pair, class: Option<Class>) -> Row {
    let [left, right] = [pair.left, pair.right].map(|player| finished.sets[player].to_string());
    pair_row(&left, &right, class, finished.favoured_side(pair, class))
}

/// Visits some pairs with their classes, reading each tile once.
pub fn classes(
    finished: &Finished,
    mut pairs: Vec<Pair>,
    mut visit: impl FnMut(Pair, Option<Class>) -> Result<()>,
) -> Result<()> {
    let grid = finished.grid;
    let bands = |pair: &Pair| (grid.locate(pair.right).0, grid.locate(pair.left).0);
    pairs.sort_by_key(bands);
    for pairs in pairs.chunk_by(|a, b| bands(a) == bands(b)) {
        let (right, left) = bands(&pairs[0]);
        let tile = finished.part.tile(Place { grid, right, left }, finished.results)?;
        for &pair in pairs {
            let cell = Cell::new(grid.locate(pair.right).1, grid.locate(pair.left).1);
            visit(pair, tile.class(cell))?;
        }
    }
    Ok(())
}
