//! The kernel against the plain rules.

use nimgrid_shared::Local;
use oorandom::Rand32;

use super::kernel::{Graph, Proof};
use super::rules::{Board, EMPTY};
use crate::kit::replay::Budget;
use crate::kit::testing::objections;

/// Long random games leave histories in which superko matters, and which the plain rules can finish.
#[test]
fn proofs_agree_with_the_rules_after_any_history() {
    let mut luck = Rand32::new(23);
    for (rows, cols) in [(1, 2), (1, 3), (1, 4), (2, 2), (1, 5), (1, 6), (2, 3), (1, 7)] {
        let (board, mut compared) = (Board { rows, cols }, 0);
        let (graph, points) = (Graph::new(board), board.points() as u32);
        for _ in 0..300 {
            let mut history = vec![EMPTY];
            for _ in 0..luck.rand_range(0..4 << points) {
                let (colour, point) =
                    (luck.rand_range(0..2) as usize, luck.rand_range(0..points) as usize);
                let next = board.play(history[history.len() - 1], colour, point);
                history.extend(next.filter(|next| !history.contains(next)));
            }
            let (target, mover) = (
                points as i32 - luck.rand_range(0..2 * points) as i32,
                luck.rand_range(0..2) as usize,
            );
            let plain = board.black_gets(
                target,
                &mut history.clone(),
                (mover, false),
                &Budget::new(20_000),
            );
            let (mut proof, mut root) = Proof::new(&graph, target, &history, mover);
            while root.verdict().is_none() {
                proof.step(&mut root).unwrap();
            }
            assert!(
                plain.is_none() || plain == root.verdict(),
                "{board:?} {target} {mover} {history:?}"
            );
            compared += u32::from(plain.is_some());
        }
        assert!(compared > 100, "{board:?}: {compared}");
    }
}

#[test]
fn a_proof_goes_on_from_its_checkpoints() {
    let board = Board { rows: 1, cols: 7 };
    assert_eq!(Local::unruly(5).solve(&board).unwrap(), Local::default().solve(&board).unwrap());
}

#[test]
fn a_board_passes_its_replay_unless_it_is_changed() {
    let (board, mut local) = (Board { rows: 1, cols: 4 }, Local::default());
    let mut openings = local.solve(&board).unwrap();
    assert_eq!(objections(&board, &openings, &local), [""; 0]);
    openings.insert(1, 3);
    assert_eq!(objections(&board, &openings, &local), ["openings"]);
}
