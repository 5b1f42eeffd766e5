//! The moves within boxes so small that one mask holds a bit for each shape.

use crate::chomp::kernel::{Ranks, advance};
use crate::kit::simd::Bits512;

/// Tables for the boxes of one number of rows.
pub struct Leaf {
    /// The greatest width at which such a box fits in a mask.
    pub width: u32,
    /// For each shape within `width`: itself, and the shapes that can move to it.
    pub parents: Vec<Bits512>,
    /// For each shape within the `width` of the leaf of one row less: the shapes of that leaf which
    /// a bite in a first row above them cuts down to this shape.
    pub under_first_row: Vec<Bits512>,
}

/// The leaves of up to `rows` rows, each of at most `size` shapes.
pub fn leaves(ranks: &Ranks, rows: usize, size: usize) -> Vec<Leaf> {
    let leaf = |rows| {
        let width = ranks.widest(rows, size as u64);
        let under_first_row = match rows {
            0 => Vec::new(),
            _ => under_first_row(ranks, rows, ranks.widest(rows - 1, size as u64)),
        };
        Leaf { width, parents: parents(ranks, rows, width), under_first_row }
    };
    (0..=rows).map(leaf).collect()
}

fn parents(ranks: &Ranks, rows: usize, width: u32) -> Vec<Bits512> {
    let mut table = vec![Bits512::EMPTY; ranks.size(rows, width)];
    let mut shape = vec![0; rows];
    for parent in 0..table.len() {
        table[parent].insert(parent);
        for cut in 0..shape.first().copied().unwrap_or(0) {
            let mut child = parent as u64;
            for (row, &length) in shape.iter().enumerate().rev().filter(|&(_, &n)| n > cut) {
                child -= ranks.before(rows - row, length) - ranks.before(rows - row, cut);
                table[child as usize].insert(parent);
            }
        }
        advance(&mut shape);
    }
    table
}

fn under_first_row(ranks: &Ranks, rows: usize, width: u32) -> Vec<Bits512> {
    let mut table = vec![Bits512::EMPTY; ranks.size(rows, width)];
    let mut below = vec![0; rows - 1];
    for parent in 0..ranks.size(rows - 1, width) {
        for cut in 0..=width {
            let rest = ranks.rank(rows - 1, below.iter().map(|&length| cut.min(length)));
            table[(ranks.before(rows, cut) + rest) as usize].insert(parent);
        }
        advance(&mut below);
    }
    table
}
