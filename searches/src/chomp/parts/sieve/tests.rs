//! The sieve on every vector path, with leaves of any size.

use std::cell::Cell;

use proptest::prelude::*;

use super::*;
use crate::chomp::parts::Method;
use crate::chomp::tests::{check, on_every_path, small_boards};
use crate::kit::layered::LayeredPart;
use crate::kit::simd::BITS;
use crate::kit::testing::seeded;

thread_local! {
    /// The most shapes in a leaf of the sieves that this thread solves.
    pub static LEAF_SIZE: Cell<usize> = const { Cell::new(BITS) };
}

fn solve(sieve: &Sieve, leaf_size: usize) -> Box<dyn Results> {
    LEAF_SIZE.set(leaf_size);
    let keys = |_: &dyn Results| sieve.pieces().all().map(|piece| piece.key).collect();
    Box::new(on_every_path(&LayeredPart::<_>(sieve.clone()), keys))
}

proptest! {
    #![proptest_config(seeded(1974, 60))]

    #[test]
    fn the_sieve_follows_the_rules(
        board in small_boards(7),
        piece in prop_oneof![1..20_u64, 20..4000_u64],
        leaf_size in prop_oneof![1..20_usize, 20..=BITS, Just(BITS)],
    ) {
        let sieve = Sieve { board, piece };
        check(&Method::Sieve(LayeredTable::new(sieve.clone())), &*solve(&sieve, leaf_size));
    }
}

#[test]
fn paths_and_leaves_agree_on_pieces_of_many_masks() {
    let sieve = LayeredTable::new(Sieve { board: Board { rows: 10, cols: 13 }, piece: 150_000 });
    let findings = |leaf_size| sieve.findings(&*solve(&sieve, leaf_size)).unwrap().unwrap();
    assert_eq!(findings(BITS), findings(3));
}
