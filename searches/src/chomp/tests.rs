//! Each method against the plain rules, split so finely that small boards reach every code path.

use std::collections::BTreeMap;

use nimgrid_shared::{Bytes, Id, Local, Part, PartSpec, Results, SearchError};
use proptest::prelude::*;

use super::kernel::Board;
use super::parts::findings::Rectangle;
use super::parts::{Grundy, Method, Opening, Sieve, Thin};
use super::rules::Position;
use crate::kit::layered::LayeredTable;
use crate::kit::simd::VectorPath;
use crate::kit::testing::{Forged, check_layered, seeded, solve_on};
use crate::kit::{Result, Verdict};

/// Boards of up to `most_rows` rows on which the plain rules are quick.
pub fn small_boards(most_rows: u32) -> impl Strategy<Value = Board> {
    const MOST_COLS: [u32; 7] = [200, 70, 24, 13, 9, 8, 7];
    (1..=most_rows).prop_flat_map(|rows| {
        (rows..=MOST_COLS[rows as usize - 1]).prop_map(move |cols| Board { rows, cols })
    })
}

fn rectangle(rows: u32, cols: u32) -> Position {
    Position::new(vec![cols; rows as usize])
}

fn kept(method: &Method, results: &dyn Results) -> Result<Vec<(Position, Verdict)>> {
    let mut kept = Vec::new();
    method.each(results, &mut |shape, verdict| {
        kept.push((Position::new(shape.iter().copied()), verdict));
        Ok(())
    })?;
    kept.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(kept)
}

fn solved(method: &Method, mut local: Local) -> Local {
    method.solve(&mut local).unwrap();
    local
}

/// Checks the blocks, lookups and findings of a finished part against the rules.
pub fn check(method: &Method, results: &dyn Results) {
    let (board, grundy) = (method.board(), method.has_grundy_values());
    let values = BTreeMap::from_iter(rectangle(board.rows, board.cols).grundy_values());
    let verdict = |value| if grundy { Verdict::value(value) } else { Verdict::outcome(value == 0) };

    let shapes: Vec<&[u32]> = values.keys().map(Position::lengths).collect();
    let verdicts: Vec<Verdict> = values.values().map(|&value| verdict(value)).collect();
    assert_eq!(method.look_up(results, &shapes).unwrap(), verdicts);
    let all = values.keys().cloned().zip(verdicts);
    let expected: Vec<_> = all.filter(|(_, verdict)| grundy || verdict.lost).collect();
    assert_eq!(kept(method, results).unwrap(), expected);

    let (mut openings, mut rectangles) = (Vec::new(), Vec::new());
    for (rows, cols) in (1..=board.rows).flat_map(|r| (1..=board.cols).map(move |c| (r, c))) {
        let whole = rectangle(rows, cols);
        let winning =
            whole.moves().filter(|&m| rows > 1 && cols > 1 && values[&whole.after(m)] == 0);
        openings.extend(winning.map(|m| Opening { rows, cols, row: m.row, col: m.col }));
        rectangles.extend(grundy.then(|| Rectangle { rows, cols, grundy: values[&whole] as u16 }));
    }
    let findings = method.findings(results).unwrap().unwrap();
    assert_eq!(findings.p_positions, values.values().filter(|&&value| value == 0).count() as u64);
    assert_eq!((findings.openings, findings.rectangles), (openings, rectangles));
}

/// Solves on every path, each with interruptions of its own, checks that the answers and the blocks
/// under `keys` are the same, and returns one of the results.
pub fn on_every_path(part: &impl Part, keys: impl Fn(&dyn Results) -> Vec<u64>) -> Local {
    let paths = VectorPath::available();
    let solve = |path: usize| solve_on(paths[path], part, Local::unruly(4 * path as u32));
    let contents = |results: &dyn Results| {
        let blocks = keys(results).into_iter().map(|key| results.block(part, key).unwrap());
        let answer = results.encoded_answer(PartSpec::of(part).unwrap().id()).unwrap();
        blocks.chain(answer).collect::<Vec<Bytes>>()
    };
    let first = solve(0);
    for path in 1..paths.len() {
        assert!(contents(&solve(path)) == contents(&first), "path {path}");
    }
    first
}

/// Changes one byte of a block, or cuts it short there.
fn spoil(block: &mut Vec<u8>, place: usize, byte: Option<u8>) {
    let place = place % block.len();
    match byte {
        Some(byte) => block[place] = byte,
        None => block.truncate(place),
    }
}

proptest! {
    #![proptest_config(seeded(1974, 40))]

    #[test]
    fn grundy_values_follow_the_rules(
        board in small_boards(7),
        piece in proptest::option::of(1..300_u64),
        patience in 0..5_u32,
    ) {
        let method = Method::Grundy(LayeredTable::new(Grundy { board, piece }));
        check(&method, &solved(&method, Local::unruly(patience)));
    }

    #[test]
    fn both_kinds_of_part_agree_and_announce_their_reads(
        board in small_boards(7),
        piece in 1..300_u64,
    ) {
        check_layered(&Sieve { board, piece });
        check_layered(&Grundy { board, piece: Some(piece) });
        check_layered(&Grundy { board, piece: None });
    }

    #[test]
    fn spoilt_blocks_are_read_without_a_panic(place: usize, byte: Option<u8>) {
        let board = Board { rows: 4, cols: 9 };
        for method in [
            Method::Thin(Thin { board, block: 20 }),
            Method::Sieve(LayeredTable::new(Sieve { board, piece: 100 })),
            Method::Grundy(LayeredTable::new(Grundy { board, piece: Some(100) })),
        ] {
            let local = solved(&method, Local::default());
            let results = Forged(&local, |_, block: &mut Vec<u8>| spoil(block, place, byte));
            let listed = kept(&method, &results).map(drop);
            prop_assert!(byte.is_some() || listed.is_err());
            for read in [listed, method.look_up(&results, &[&[9, 7, 7, 2]]).map(drop)] {
                prop_assert!(matches!(read, Ok(()) | Err(SearchError::Damaged(_))));
            }
        }
    }
}

/// These boards have sets of several words, blocks of several pages and values above 255.
#[test]
fn the_methods_agree_beyond_the_reach_of_the_rules() {
    let all_kept = |method: Method| kept(&method, &solved(&method, Local::unruly(3))).unwrap();
    for (rows, cols) in [(2, 700), (3, 600), (4, 140), (5, 70), (6, 30)] {
        let board = Board { rows, cols };
        let sieved = all_kept(Method::Sieve(LayeredTable::new(Sieve { board, piece: 200_000 })));
        assert!(all_kept(Method::Thin(Thin { board, block: 2000 })) == sieved, "{board}");
    }
    let board = Board { rows: 3, cols: 130 };
    let values = all_kept(Method::Grundy(LayeredTable::new(Grundy { board, piece: None })));
    assert!(values.iter().any(|(_, verdict)| verdict.grundy > Some(255)));
    assert!(
        all_kept(Method::Grundy(LayeredTable::new(Grundy { board, piece: Some(3000) }))) == values
    );
}

/// Stored jobs rely on it.
#[test]
fn the_order_of_units_is_fixed() {
    let board = Board { rows: 7, cols: 8 };
    let orders = [
        check_layered(&Sieve { board, piece: 50 }),
        check_layered(&Grundy { board, piece: Some(30) }),
    ];
    assert_eq!(
        Id::of_input(format!("{orders:?}").as_bytes()).to_string(),
        "d758d1f19fc306a2fa59cdca48309259"
    );
}

#[test]
fn long_rows_have_values_above_255() {
    for piece in [None, Some(7)] {
        let method = Method::Grundy(LayeredTable::new(Grundy {
            board: Board { rows: 1, cols: 600 },
            piece,
        }));
        check(&method, &solved(&method, Local::default()));
    }
}

#[test]
fn parts_with_impossible_fields_are_refused() {
    let (board, tall) = (Board { rows: 20, cols: 20 }, Board { rows: 5, cols: 3 });
    for method in [
        Method::Thin(Thin::new(board)),
        Method::Thin(Thin::new(tall)),
        Method::Thin(Thin { board: tall.lying(), block: 0 }),
        Method::Sieve(LayeredTable::new(Sieve { board, piece: 0 })),
        Method::Sieve(LayeredTable::new(Sieve { board, piece: 1 })),
        Method::Sieve(LayeredTable::new(Sieve { board, piece: u64::MAX })),
        Method::Grundy(LayeredTable::new(Grundy { board, piece: None })),
        Method::Grundy(LayeredTable::new(Grundy { board, piece: Some(0) })),
        Method::Grundy(LayeredTable::new(Grundy::new(Board { rows: 0, cols: 3 }))),
    ] {
        assert!(matches!(method.estimate(), Err(SearchError::BadInput(_))), "{method:?}");
    }
}
