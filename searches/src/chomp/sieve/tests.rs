//! The sieve on every vector path, with leaves of any size.

use proptest::prelude::*;

use super::*;
use crate::chomp::forced::{Choices, Forcible, on_every_path};
use crate::chomp::method::Method;
use crate::chomp::tests::{check, seeded, small_boards};

impl Forcible for Sieve {
    fn solve_with(
        &self,
        choices: Choices,
        progress: &Progress,
        index: u64,
        cache: &OnceLock<Tables>,
        unit: &mut dyn Unit,
    ) -> Result<Findings, SearchError> {
        let tables = cache.get_or_init(|| self.tables(choices.leaf_size));
        self.solve_piece(choices.path(), tables, tables.schedule.key(progress, index)?, unit)
    }

    fn keys(&self, _: &dyn Results) -> Vec<u64> {
        self.pieces().all().map(|piece| piece.key).collect()
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_sieve_follows_the_rules(
        board in small_boards(7),
        piece in prop_oneof![1..20_u64, 20..4000_u64],
        leaf_size in prop_oneof![1..20_usize, 20..=BITS, Just(BITS)],
    ) {
        let sieve = Sieve { board, piece };
        check(&Method::Sieve(sieve.clone()), &*on_every_path(&sieve, leaf_size));
    }
}

#[test]
fn paths_and_leaves_agree_on_pieces_of_many_masks() {
    let sieve = Sieve { board: Board { rows: 10, cols: 13 }, piece: 150_000 };
    let findings = |leaf_size| on_every_path(&sieve, leaf_size).answer(&sieve).unwrap().unwrap();
    assert_eq!(findings(BITS), findings(3));
}
