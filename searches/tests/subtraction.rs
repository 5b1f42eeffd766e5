//! `nimgrid solve subtraction`, from its arguments to its explanation.

mod common;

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
        ("2 --heap -1", "write a whole number"),
        ("2 --heap 10^20", "write a whole number"),
    ] {
        let message = solve(arguments).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
