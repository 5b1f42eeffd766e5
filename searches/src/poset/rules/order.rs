//! Finite posets, with their elements numbered so that each comes after all that lie below it.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Elements, PosetError, Size};

pub const MOST_ELEMENTS: usize = 8192;

/// A poset without its names, as a part holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    /// The product of chains of these lengths, with its elements in lexicographic order.
    Chains(Vec<u32>),
    /// For each element, the earlier ones that it covers.
    Covers(Vec<Vec<u32>>),
}

impl Shape {
    /// The one shape of all products of chains with these lengths.
    pub fn of_chains(lengths: impl IntoIterator<Item = u32>) -> Self {
        let mut lengths: Vec<u32> = lengths.into_iter().filter(|&length| length != 1).collect();
        lengths.sort_by(|a, b| b.cmp(a));
        Self::Chains(lengths)
    }

    /// How many elements there are, or `u128::MAX` if more.
    pub fn elements(&self) -> u128 {
        match self {
            Self::Chains(lengths) => lengths.iter().fold(1, |n, &m| n.saturating_mul(m.into())),
            Self::Covers(covers) => covers.len() as u128,
        }
    }

    pub fn has_least_element(&self) -> bool {
        match self {
            Self::Chains(_) => true,
            Self::Covers(covers) => covers.iter().skip(1).all(|lower| !lower.is_empty()),
        }
    }

    /// The size of some large antichain.
    pub fn rough_width(&self) -> u64 {
        let mut levels = vec![1_u64];
        match self {
            // Shortened chains are part of the poset, so their antichains are too.
            Self::Chains(lengths) => {
                for length in lengths.iter().take(64).map(|&length| length.min(256) as usize) {
                    let mut longer = vec![0_u64; levels.len() + length];
                    for (height, &count) in levels.iter().enumerate() {
                        let reached = longer[height..][..length].iter_mut();
                        reached.for_each(|sum| *sum = sum.saturating_add(count));
                    }
                    levels = longer;
                }
            }
            Self::Covers(covers) => {
                levels = vec![0; covers.len()];
                let mut heights: Vec<usize> = Vec::new();
                for lower in covers {
                    let below = lower.iter().filter_map(|&element| heights.get(element as usize));
                    let height = below.max().map_or(0, |height| height + 1);
                    levels[height] += 1;
                    heights.push(height);
                }
            }
        }
        levels.into_iter().max().unwrap_or(0)
    }

    /// How many elements there are, if that is within the limits.
    pub fn size(&self) -> Result<u32, PosetError> {
        match self.elements() {
            0 => Err(PosetError::Empty),
            count if count <= MOST_ELEMENTS as u128 => Ok(count as u32),
            count => {
                let width = self.rough_width();
                let is_wide = width > count.ilog2().into();
                let size = if is_wide { Size::Width(width) } else { Size::AtLeast(count) };
                Err(PosetError::Elements { count, size })
            }
        }
    }

    pub fn order(&self) -> Result<Order, PosetError> {
        let size = self.size()?;
        match self {
            Self::Chains(lengths) => {
                let lower = |element: u32| {
                    let steps = lengths.iter().scan(size, |step, &length| {
                        *step /= length;
                        Some((*step, length))
                    });
                    let steps =
                        steps.filter(|(step, length)| !(element / step).is_multiple_of(*length));
                    steps.map(|(step, _)| element - step).collect()
                };
                Ok(Order::new((0..size).map(lower).collect()))
            }
            Self::Covers(covers) => {
                let is_sorted = (0..).zip(covers).all(|(x, lower)| lower.iter().all(|&y| y < x));
                if is_sorted { Ok(Order::new(covers.clone())) } else { Err(PosetError::Unsorted) }
            }
        }
    }
}

/// The height, from 0, in each chain of an element of [`Shape::of_chains`].
pub fn heights(lengths: &[u32], mut element: u32) -> Vec<u32> {
    let mut axes: Vec<usize> = (0..lengths.len()).collect();
    axes.sort_by_key(|&axis| Reverse(lengths[axis]));
    let mut heights = vec![0; lengths.len()];
    for &axis in axes.iter().rev() {
        (element, heights[axis]) = (element / lengths[axis], element % lengths[axis]);
    }
    heights
}

/// A poset that can be asked what lies above what.
pub struct Order {
    lower_covers: Vec<Vec<u32>>,
    above: Vec<Elements>,
}

impl Order {
    /// The poset that `lower` generates. It gives for each element some earlier ones below it.
    pub fn new(mut lower: Vec<Vec<u32>>) -> Self {
        let size = lower.len();
        let mut above: Vec<Elements> = (0..size).map(|x| Elements::of(size, [x])).collect();
        for element in (0..size).rev() {
            let (earlier, rest) = above.split_at_mut(element);
            lower[element].iter().for_each(|&below| earlier[below as usize].add(&rest[0]));
        }
        for candidates in &mut lower {
            let ascending = Elements::of(size, candidates.iter().map(|&below| below as usize));
            let mut later = ascending.clone();
            let is_cover = |&below: &usize| {
                later.remove(below);
                later.is_disjoint(&above[below])
            };
            *candidates = ascending.iter().filter(is_cover).map(|below| below as u32).collect();
        }
        Self { lower_covers: lower, above }
    }

    pub fn shape(&self) -> Shape {
        Shape::Covers(self.lower_covers.clone())
    }

    pub fn size(&self) -> usize {
        self.above.len()
    }

    pub fn set(&self, elements: impl IntoIterator<Item = usize>) -> Elements {
        Elements::of(self.size(), elements)
    }

    pub fn none(&self) -> Elements {
        self.set([])
    }

    pub fn all(&self) -> Elements {
        self.set(0..self.size())
    }

    /// An element with all that lie above it.
    pub fn above(&self, element: usize) -> &Elements {
        &self.above[element]
    }

    pub fn lower_covers(&self, element: usize) -> impl Iterator<Item = usize> {
        self.lower_covers[element].iter().map(|&below| below as usize)
    }

    /// Some elements with all that lie below them.
    pub fn down_set(&self, mut elements: Elements) -> Elements {
        for element in (0..self.size()).rev() {
            if elements.contains(element) {
                self.lower_covers(element).for_each(|below| elements.insert(below));
            }
        }
        elements
    }

    /// The maximal elements of a down-set.
    pub fn antichain(&self, position: &Elements) -> Elements {
        position.without(&self.set(position.iter().flat_map(|x| self.lower_covers(x))))
    }

    /// The poset of a down-set's elements, numbered in the same order.
    pub fn restricted(&self, position: &Elements) -> Shape {
        let members: Vec<usize> = position.iter().collect();
        let number = |element| members.partition_point(|&member| member < element) as u32;
        Shape::Covers(members.iter().map(|&x| self.lower_covers(x).map(number).collect()).collect())
    }

    /// The non-empty down-sets of `region`, which holds all that lies between any two of its
    /// elements. Each comes after its subsets.
    pub fn positions_in(&self, region: Elements) -> impl Iterator<Item = Elements> {
        let members: Vec<usize> = region.iter().collect();
        let mut missing = region.clone();
        std::iter::from_fn(move || {
            for &element in members.iter().rev() {
                if !missing.contains(element) {
                    missing.insert(element);
                } else if !self.lower_covers(element).any(|below| missing.contains(below)) {
                    missing.remove(element);
                    return Some(region.without(&missing));
                }
            }
            None
        })
        .fuse()
    }

    /// The positions from which one move leads to `position`, each with that move.
    pub fn parents(&self, position: &Elements) -> impl Iterator<Item = (usize, Elements)> {
        let outside = self.all().without(position);
        let is_open = |&x: &usize| self.lower_covers(x).all(|below| position.contains(below));
        let moves: Vec<usize> = outside.iter().filter(is_open).collect();
        moves.clone().into_iter().flat_map(move |taken| {
            let others = moves.iter().filter(|&&other| other != taken);
            let region = others.fold(self.above(taken).clone(), |r, &x| self.after(&r, x));
            self.positions_in(region).map(move |mut parent| {
                parent.add(position);
                (taken, parent)
            })
        })
    }
}
