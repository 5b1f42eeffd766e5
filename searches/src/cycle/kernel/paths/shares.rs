//! Where in a frontier each thread should work.
//!
//! One thread takes the leaves in order. A further one starts at a later move of some fork, which is
//! wasted if an earlier move succeeds. A player who has spent much on failed moves nearby is probably
//! losing there, and will have to try them all. This changes only the time taken.

use std::ops::Range;

use super::frontier::{Node, Shape};

/// Failures above a fork count this much less for each move between.
const FADING: f32 = 0.9;
/// Evidence of fewer budgets than this is weak.
const WEAK: f32 = 0.1;
/// A share that starts in a fork of fewer budgets than this may run dry, or leave its neighbour to.
const SMALL: f32 = 3.0;

/// The positions that Max and Min have spent on failed moves.
type Failures = [f32; 2];

#[derive(Clone, Copy, Default)]
struct Fork {
    /// The chance that its next child matters, and that a child fails.
    matters: f32,
    fails: f32,
    /// From 0 to 1, how much work a child promises.
    size: f32,
    above: Failures,
}

/// Cuts a tree into at most `most` runs of nodes, each starting where work is likely to matter.
pub fn shares(nodes: &[Node], most: usize, budget: f32) -> Vec<Range<usize>> {
    // At each fork, and down its first children.
    let mut below = vec![Failures::default(); nodes.len() + 1];
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Shape::Fork { mover, spent, .. } = node.shape {
            below[index] = below[index + 1];
            below[index][mover as usize] += spent as f32 / budget;
        }
    }
    let (mut forks, mut offers) = (vec![Fork::default()], Vec::new());
    forks[0].matters = 1.0;
    for (index, node) in nodes.iter().enumerate() {
        forks.truncate(node.depth as usize + 1);
        let Fork { matters, fails, size, mut above } = forks[node.depth as usize];
        forks[node.depth as usize].matters *= fails;
        if index > 0 && nodes[index - 1].shape == Shape::Open {
            offers.push((matters * size, index));
        }
        if let Shape::Fork { mover, spent, .. } = node.shape {
            let near = [0, 1].map(|player| below[index][player] + above[player] + WEAK);
            let searched = below[index][0] + below[index][1];
            above[mover as usize] += spent as f32 / budget;
            forks.push(Fork {
                matters,
                fails: near[mover as usize] / (near[0] + near[1]),
                size: searched / (searched + SMALL),
                above: above.map(|failures| failures * FADING),
            });
        }
    }
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let starts = offers.iter().take(most - 1).map(|&(_, start)| start);
    let mut cuts: Vec<usize> = starts.chain([0, nodes.len()]).collect();
    cuts.sort_unstable();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
