//! `nimgrid solve subtraction`, from its arguments to its explanation.

mod common;

use std::io::Cursor;

use nimgrid_searches::Periods;
use nimgrid_shared::{Explanation, Local};

fn solve(arguments: &str) -> Result<Explanation, String> {
    common::explain("subtraction", arguments.split_whitespace(), &Local::default())
        .map_err(|error| error.to_string())
}

/// Some cells of the explanation's row, with commas between.
fn facts(arguments: &str, columns: &str) -> String {
    let Explanation { table, rows, .. } = solve(arguments).unwrap();
    let place = |name| table.columns.iter().position(|column| column.name == name).unwrap();
    columns.split(',').map(|name| rows[0][place(name)].to_string()).collect::<Vec<_>>().join(",")
}

#[test]
fn periods_match_the_reference() {
    let mut reference = csv::Reader::from_reader(&include_bytes!("reference/single_sets.csv")[..]);
    for record in reference.deserialize() {
        let (moves, sequence, period, preperiod): (String, String, u64, u64) = record.unwrap();
        let columns =
            if sequence == "nim" { "nim_period,nim_preperiod" } else { "period,preperiod" };
        let expected = if period < 100_000 { format!("{period},{preperiod}") } else { ",".into() };
        assert_eq!(facts(&format!("{moves} --max-steps 1e5"), columns), expected, "{moves}");
    }
}

#[test]
fn a_game_is_explained() {
    let expected = "\
The subtraction game {1,3,4}: who cannot move loses.
The player to move loses from a P heap, and wins from an N heap.

heap       0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19
outcome    P  N  P  N  N  N  N  P  N  P  N  N  N  N  P  N  P  N  N  N
nim-value  0  1  0  1  2  3  2  0  1  0  1  2  3  2  0  1  0  1  2  3

Outcomes:   period 7, preperiod 0
Nim-values: period 7, preperiod 0

Heap 1000000000000000000 is N, nim-value 1: the player to move wins, by leaving a P heap:
  take 1, leaving 999999999999999999
";
    assert_eq!(solve("4 3 1 --heap 10^18").unwrap().text, expected);
}

#[test]
fn heaps_get_their_verdicts() {
    for (arguments, expected) in [
        ("2,5,7 --heap 0", "P,0,"),
        ("2,5,7 --heap 1", "P,0,"),
        ("2,5,7 --heap 1 --overshoot", "N,1,2 5 7"),
        ("2,5,7 --heap 0 --overshoot", "P,0,"),
        ("1,2,3 --heap 18446744073709551615", "N,3,3"),
        ("100000 --heap 1e18", "P,0,"),
        ("100000 --heap 999999999999999999", "N,1,100000"),
    ] {
        assert_eq!(facts(arguments, "outcome,nim_value,winning_moves"), expected, "{arguments}");
    }
}

#[test]
fn the_period_gives_the_same_verdict_as_counting_up() {
    let columns = "outcome,nim_value,winning_moves";
    for game in ["1,4,10", "5,11,15", "2,4,7 --overshoot", "3,5,6,10 --overshoot"] {
        for heap in 0..120 {
            let by_period = facts(&format!("{game} --heap {heap}"), columns);
            assert_eq!(
                facts(&format!("{game} --heap {heap} --max-steps {heap}"), columns),
                by_period
            );
        }
    }
}

#[test]
fn overshooting_changes_nim_periods() {
    assert_eq!(facts("3,5,6,10", "nim_period"), "4");
    assert_eq!(facts("3,5,6,10 --overshoot", "nim_period"), "16");
}

#[test]
fn the_first_outcomes_can_be_fixed() {
    let start = |game: &str| facts(game, "outcomes")[..12].to_owned();
    assert_eq!(start("1,2,3 --misere"), "NPNNNPNNNPNN");
    assert_eq!(start("2,3 --misere"), "NNPPNNNPPNNN");
    assert_eq!(start("2,3 --initial PPPPN"), "PPPPNNNPPNNN");
    assert_eq!(
        facts("2,3 --initial PPPPN --heap 1e18", "period,preperiod,outcome,nim_value"),
        "5,2,N,"
    );
}

#[test]
fn a_period_comes_from_a_finished_job() {
    // The period is 3,539,830 times 3.
    let (set, mut store) = ("6,48,183,225,231", Local::default());
    let period = |store: &Local| {
        let explained =
            common::explain("subtraction", [set, "--max-steps", "1000"], store).unwrap();
        explained.rows[0][1].to_string()
    };
    assert_eq!(period(&store), "");
    let search: Periods = common::job(["--family", set], &mut store).unwrap();
    store.run(&search, "sets").unwrap();
    assert_eq!(period(&store), "10619490");
}

#[test]
fn a_picture_has_a_square_for_each_heap() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("wrapped.png");
    solve(&format!("1,3,4 --heaps 1..10 --width 4 --sequence nim --picture {}", file.display()))
        .unwrap();
    let mut reader =
        png::Decoder::new(Cursor::new(std::fs::read(file).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    assert_eq!((frame.width, frame.height), (4 * 16, 3 * 16));
    let squares = pixels.chunks(4 * 16).step_by(16).flat_map(|line| line.iter().step_by(16));
    assert_eq!(Vec::from_iter(squares.copied()), [1, 0, 1, 2, 3, 2, 0, 1, 0, 1, 9, 9]);
}

#[test]
fn what_is_past_the_budget_is_unresolved() {
    let (game, columns) =
        ("3,24,91,112,115 --max-steps 1000", "status,period,outcome,winning_moves");
    assert_eq!(facts(&format!("{game} --heap 3"), columns), "unresolved,,N,3");
    assert_eq!(facts(&format!("{game} --heap 1001"), columns), "unresolved,,,");
    assert!(solve(game).unwrap().text.contains("unresolved after 1000 steps; raise --max-steps"));
}

#[test]
fn bad_arguments_name_their_cause() {
    for (arguments, cause) in [
        ("2 0 7", "'0' is not a move"),
        ("2 -5", "'-5' is not a move"),
        ("{}", "at least one move"),
        ("1,2,3 --heap 5 7", "--heap takes one heap, but 7 follows it"),
        ("2 --misere --sequence nim", "outcomes"),
        ("2 --picture a.svg", "end its name with .png"),
        ("2 --picture a.png --heaps 0..1e9", "at most 100000000 squares"),
        ("2 --heap -1", "write a whole number"),
        ("2 --heap 10^20", "write a whole number"),
    ] {
        let message = solve(arguments).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
