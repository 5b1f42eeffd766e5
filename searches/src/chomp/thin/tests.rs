//! The line method on every vector path, with blocks so small that it checkpoints often.

use proptest::prelude::*;

use super::*;
use crate::chomp::forced::{Choices, Forcible, on_every_path};
use crate::chomp::method::Method;
use crate::chomp::tests::{check, seeded, small_boards};

impl Forcible for Thin {
    fn solve_with(
        &self,
        choices: Choices,
        (): &(),
        _: u64,
        (): &(),
        unit: &mut dyn Unit,
    ) -> Result<Published, SearchError> {
        dispatch(choices.path(), Sweep { thin: self, unit })
    }

    fn keys(&self, results: &dyn Results) -> Vec<u64> {
        (0..self.published(results).unwrap().ends.len() as u64).collect()
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn thin_boards_follow_the_rules(board in small_boards(MOST_ROWS), block in 1..40_usize) {
        let thin = Thin { board, block };
        check(&Method::Thin(thin.clone()), &*on_every_path(&thin, 0));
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
        on_every_path(&Thin { board: Board { rows, cols }, block: 20_000 }, 0);
    }
}
