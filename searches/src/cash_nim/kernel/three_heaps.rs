//! Three heaps, in constant time for each position.
//!
//! The winning reply is unique, so two moves lower two heaps and keep the third: they stay on a *line*.
//! The loser chooses which of the two the winner takes from. So a position needs only, for each of its
//! three lines and each other heap, the least that the winner gets by way of a lower position.
//!
//! By its top bits, a cube has the smaller cubes 000, 011, 101 and 110. On a line that meets the first
//! and another, all of the first is lower. The last three do not depend on each other, so they are solved
//! side by side, in *lanes*.

use crate::kit::simd::VectorPath;

/// The heap that a line keeps, and the one that the winner takes from.
const WAYS: [(usize, usize); 6] = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
const MOST_LANES: usize = 243;
/// The minimum of nothing. Some heaps more or less leave it far above any other.
pub const NONE: i32 = 1 << 30;

/// Cubes that are solved side by side. They differ in which heap lacks each bit of `spread`.
#[derive(Clone, Copy)]
pub struct Cubes {
    corner: [u32; 3],
    spread: u32,
    lanes: usize,
}

impl Cubes {
    pub fn corner(&self, mut lane: usize) -> [u32; 3] {
        let (mut corner, mut bits) = (self.corner.map(|heap| heap | self.spread), self.spread);
        while let Some(bit) = bits.checked_ilog2() {
            corner[lane % 3] ^= 1 << bit;
            (lane, bits) = (lane / 3, bits ^ 1 << bit);
        }
        corner
    }

    /// Those of each corner.
    pub fn coins(&self) -> u32 {
        self.corner.iter().sum::<u32>() + 2 * self.spread
    }
}

/// Takes single positions, and what the winner gets from each.
pub trait Visitor {
    fn visit(&mut self, positions: Cubes, winners: &[i32]);

    /// Whether the rest may be left unsolved.
    fn has_enough(&self) -> bool {
        false
    }
}

/// Solves the positions of a cube that are within the `limits`.
///
/// *Minima* have an entry for each line, way and lane, in that order. It is the least, over some positions,
/// of what the winner gets from one and would take to reach it from the cube's corner. This is given
/// those over the positions below the cube, and returns those over its own.
pub fn solve(
    corner: [u32; 3],
    below: &[i32],
    limits: [u32; 3],
    path: VectorPath,
    visitor: &mut impl Visitor,
) -> Vec<i32> {
    let (mut own, mut solver) =
        (vec![NONE; below.len()], Solver { limits, path, visitor, spare: Vec::new() });
    solver.spare.resize_with(32, Vec::new);
    solver.solve(Cubes { corner, spread: 0, lanes: 1 }, (below.len() / 6) as u32, below, &mut own);
    own
}

struct Solver<'a, V> {
    limits: [u32; 3],
    path: VectorPath,
    visitor: &'a mut V,
    /// Room for minima, by the logarithm of the side.
    spare: Vec<Vec<i32>>,
}

impl<V: Visitor> Solver<'_, V> {
    fn solve(&mut self, cubes: Cubes, side: u32, below: &[i32], own: &mut [i32]) {
        if self.visitor.has_enough() || (0..3).any(|heap| cubes.corner[heap] > self.limits[heap]) {
            return own.fill(NONE);
        }
        self.path.compiled(
            #[inline(always)]
            || {
                if side == 1 {
                    self.finish(cubes, below, own)
                } else {
                    self.split(cubes, side / 2, below, own)
                }
            },
        );
    }

    #[inline(always)]
    fn finish(&mut self, cubes: Cubes, below: &[i32], own: &mut [i32]) {
        let (winners, others) = own.split_at_mut(cubes.lanes);
        let [a, b, c, d, e, f] =
            std::array::from_fn(|way| &below[way * cubes.lanes..][..cubes.lanes]);
        for lane in 0..cubes.lanes {
            winners[lane] =
                a[lane].min(b[lane]).min(c[lane]).min(d[lane]).min(e[lane]).min(f[lane]);
        }
        others.chunks_exact_mut(cubes.lanes).for_each(|way| way.copy_from_slice(winners));
        self.visitor.visit(cubes, winners);
    }

    #[inline(always)]
    fn split(&mut self, cubes: Cubes, half: u32, below: &[i32], own: &mut [i32]) {
        let (Cubes { corner, spread, lanes }, size, step) = (cubes, below.len() / 2, half as i32);
        let ((below_low, below_high), (low, high)) = (below.split_at(size), own.split_at_mut(size));
        self.solve(cubes, half, below_low, low);
        let is_within =
            (0..3).all(|heap| (corner[heap] | spread) + 2 * half - 1 <= self.limits[heap]);
        let together = if is_within && lanes < MOST_LANES { 3 } else { 1 };
        let mut room = std::mem::take(&mut self.spare[half.ilog2() as usize]);
        room.resize(room.len().max(2 * together * size), 0);
        let (given, found) = room[..2 * together * size].split_at_mut(together * size);
        high.fill(NONE);
        // Each of the other cubes is known by the heap that lacks the bit.
        for first in (0..3).step_by(together) {
            let places = || {
                let rows = (0..6 * half as usize).map(|row| (row * lanes, WAYS[row % 6]));
                rows.flat_map(move |(at, way)| {
                    (first..first + together).map(move |lacks| (at..at + lanes, way, lacks))
                })
            };
            for ((at, (kept, taken), lacks), given) in places().zip(given.chunks_exact_mut(lanes)) {
                let step = if taken == lacks { 0 } else { step };
                if kept == lacks {
                    let lower = below_low[at.clone()].iter().zip(&low[at]);
                    given
                        .iter_mut()
                        .zip(lower)
                        .for_each(|(given, (a, b))| *given = a.min(b) + step);
                } else {
                    given.iter_mut().zip(&below_high[at]).for_each(|(given, a)| *given = a + step);
                }
            }
            let next = match together {
                1 => Cubes {
                    corner: [0, 1, 2].map(|h| corner[h] + if h == first { 0 } else { half }),
                    ..cubes
                },
                _ => Cubes { corner, spread: spread | half, lanes: 3 * lanes },
            };
            self.solve(next, half, given, found);
            for ((at, (kept, taken), lacks), found) in places().zip(found.chunks_exact(lanes)) {
                let step = if taken == lacks { 0 } else { step };
                let own = if kept == lacks { &mut low[at] } else { &mut high[at] };
                own.iter_mut().zip(found).for_each(|(own, found)| *own = (found - step).min(*own));
            }
        }
        self.spare[half.ilog2() as usize] = room;
    }
}
