//! The line method on every vector path, with blocks so small that it checkpoints often.

use proptest::prelude::*;

use super::*;
use crate::chomp::parts::Method;
use crate::chomp::tests::{check, on_every_path, small_boards};
use crate::kit::testing::seeded;

fn solve(thin: &Thin) -> impl Results {
    on_every_path(thin, |results| (0..thin.published(results).unwrap().ends.len() as u64).collect())
}

proptest! {
    #![proptest_config(seeded(1974, 40))]

    #[test]
    fn thin_boards_follow_the_rules(board in small_boards(MOST_ROWS), block in 1..40_usize) {
        let thin = Thin { board, block };
        check(&Method::Thin(thin.clone()), &solve(&thin));
    }

    #[test]
    fn lines_are_read_as_written(
        third in 0..1000_u32,
        steps in proptest::collection::vec((1..100_u32, 0..500_000_u32), 0..30),
        shift in 0..20_u32,
    ) {
        let mut q = third;
        let pair = |&(step, gap): &(u32, u32)| {
            q += step;
            Pair { p: q + (gap >> shift), q: q - 1 }
        };
        let line: Vec<Pair> = steps.iter().map(pair).collect();
        let (mut written, mut read) = (Vec::new(), Vec::new());
        block::write(&mut written, third, &line).unwrap();
        let mut rest = &written[..];
        block::read(&mut rest, third, 1_000_000, &mut read).unwrap();
        prop_assert_eq!((read, rest.len()), (line, 0));
    }
}

#[test]
fn paths_agree_on_sets_of_many_words() {
    for (rows, cols) in [(3, 700), (4, 200)] {
        solve(&Thin { board: Board { rows, cols }, block: 20_000 });
    }
}
