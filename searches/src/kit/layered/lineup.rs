//! Which pieces of a layer each unit solves.
//!
//! A worker gets the same share of the units of every stage, and must fetch what its pieces read. So
//! the pieces are lined up with those that read the same blocks side by side, and the line is cut into
//! units of equal work. A unit thus has one piece, several small ones, or none.

use std::ops::Range;

/// A piece, as it is lined up.
pub struct Site {
    pub piece: u64,
    /// Its work, in any measure.
    pub work: u64,
    /// Pieces that agree in the first of these read much the same blocks.
    pub coordinates: Vec<u32>,
}

/// The units of one layer, as many as it has pieces.
pub struct Lineup {
    /// Each piece with its unit, in order.
    line: Vec<(u64, u64)>,
}

impl Lineup {
    pub fn new(mut sites: Vec<Site>) -> Self {
        bisect(&mut sites, 0);
        let (units, all) = (sites.len() as u128, work(&sites).max(1));
        let mut before = 0;
        let place = |site: &Site| {
            let middle = before + u128::from(site.work) / 2;
            before += u128::from(site.work);
            (site.piece, (middle * units / all).min(units - 1) as u64)
        };
        Self { line: sites.iter().map(place).collect() }
    }

    /// Each unit has the piece of its own number.
    pub fn by_number(pieces: Range<u64>) -> Self {
        Self { line: pieces.zip(0..).collect() }
    }

    pub fn pieces(&self, unit: u64) -> impl Iterator<Item = u64> {
        let own = &self.line[self.line.partition_point(|&(_, other)| other < unit)..];
        own.iter().take_while(move |&&(_, other)| other == unit).map(|&(piece, _)| piece)
    }
}

/// Halves the work by one coordinate, each half by the next, and so on.
fn bisect(sites: &mut [Site], depth: usize) {
    if sites.len() < 2 || depth >= sites[0].coordinates.len() {
        return;
    }
    sites.sort_by(|a, b| a.coordinates[depth..].cmp(&b.coordinates[depth..]));
    let (all, mut before) = (work(sites), 0);
    let is_low = |site: &&Site| {
        before += u128::from(site.work);
        2 * before - u128::from(site.work) < all
    };
    let middle = sites.iter().take_while(is_low).count();
    let (low, high) = sites.split_at_mut(middle);
    bisect(low, depth + 1);
    bisect(high, depth + 1);
}

fn work(sites: &[Site]) -> u128 {
    sites.iter().map(|site| u128::from(site.work)).sum()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::kit::testing::seeded;

    proptest! {
        #![proptest_config(seeded(15, 200))]

        #[test]
        fn each_piece_has_one_unit_and_the_first_units_have_their_share_of_the_work(
            pieces in vec((0..100_u64, vec(0..4_u32, 3)), 1..40),
        ) {
            let site = |(piece, (work, coordinates))| Site { piece, work, coordinates };
            let lineup = Lineup::new((0..).zip(pieces.clone()).map(site).collect());
            let (units, all) = (pieces.len() as u64, pieces.iter().map(|p| p.0).sum::<u64>());
            let mut solved = Vec::new();
            for unit in 0..units {
                solved.extend(lineup.pieces(unit));
                let done: u64 = solved.iter().map(|&piece| pieces[piece as usize].0).sum();
                prop_assert!(done.abs_diff(all * (unit + 1) / units) <= 51);
            }
            solved.sort_unstable();
            prop_assert_eq!(solved, Vec::from_iter(0..units));
        }
    }
}
