//! One image of a group of boxes, which is nearly always the same for all its images.
//!
//! Zooming in on the group, exchanging axes, and exchanging the halves of an interval all keep its count.
//! The choice among those rests on hashes. A poor one costs time, but the key is still a true image.

use crate::dyadic::rules::{Brick, Interval, MOST_DIMENSIONS};

/// How often the hashes of the intervals are found, each time from the last.
const ROUNDS: usize = 2;

fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    word ^ word >> 32
}

/// Takes the least interval that holds all of an axis for [0, 1].
fn zoom(group: &mut [Brick], axis: usize) {
    let common = |mut a: Interval, mut b: Interval| {
        while a != b {
            (a, b) = (a.min(b), a.max(b) / 2);
        }
        a
    };
    let mut intervals = group.iter().map(|brick| brick[axis]);
    let holder =
        intervals.try_fold(group[0][axis], |a, b| Some(common(a, b)).filter(|&both| both > 1));
    if let Some(holder) = holder {
        for brick in group {
            brick[axis] -= (holder - 1) << (brick[axis].ilog2() - holder.ilog2());
        }
    }
}

pub fn normalise(group: &mut [Brick], dimensions: usize) {
    (0..dimensions).for_each(|axis| zoom(group, axis));
    let last = group
        .iter()
        .fold([1; MOST_DIMENSIONS], |last, brick| std::array::from_fn(|i| last[i].max(brick[i])));
    let size = 2_usize << last.into_iter().max().unwrap_or(1).ilog2();
    // For each axis and interval: a hash of the boxes within it, and one of its place as well.
    let (mut inner, mut colours) = (vec![0_u64; dimensions * size], vec![0_u64; dimensions * size]);
    colours
        .iter_mut()
        .enumerate()
        .for_each(|(at, colour)| *colour = mix((at % size).leading_zeros().into()));
    for round in 1..=ROUNDS {
        inner.fill(0);
        for brick in group.iter() {
            let places = (0..dimensions).map(|axis| axis * size + usize::from(brick[axis]));
            // The top bits count the boxes, so that the emptier half comes first.
            let hash = mix(places.clone().fold(0, |sum, at| colours[at].wrapping_add(sum))) >> 32
                | 1 << 48;
            places.for_each(|at| inner[at] += hash);
        }
        for (inner, colours) in inner.chunks_mut(size).zip(colours.chunks_mut(size)) {
            for whole in (1..size / 2).rev() {
                let halves = inner[2 * whole] + inner[2 * whole + 1];
                let hash = mix(inner[2 * whole]).wrapping_add(mix(inner[2 * whole + 1]));
                inner[whole] += (halves >> 48 << 48) + (hash >> 32);
            }
            if round < ROUNDS {
                (1..size)
                    .for_each(|at| colours[at] = mix(inner[at] ^ colours[at / 2].rotate_left(17)));
            }
        }
    }
    let mut images = vec![1; dimensions * size];
    for (inner, images) in inner.chunks(size).zip(images.chunks_mut(size)) {
        for half in 2..size {
            let is_second = (inner[half], half) > (inner[half ^ 1], half ^ 1);
            images[half] = 2 * images[half / 2] + u8::from(is_second);
        }
    }
    let mut axes: Vec<usize> = (0..dimensions).collect();
    axes.sort_by_key(|axis| inner[axis * size + 1]);
    for brick in group.iter_mut() {
        let old = *brick;
        brick
            .iter_mut()
            .zip(&axes)
            .for_each(|(new, &axis)| *new = images[axis * size + usize::from(old[axis])]);
    }
    group.sort_unstable_by_key(|&brick| u128::from_le_bytes(brick));
}
