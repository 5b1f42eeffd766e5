//! The smaller problems against their reference values.

mod common;

use common::{Record, assert_has, explain, reference, solved, table};
use nimgrid_searches::{CashNim, Crash, Dreidel, Dyadic, Go};
use nimgrid_shared::Local;

/// The flags that these columns of a row stand for.
fn flags(row: &Record, names: &[&str]) -> String {
    Vec::from_iter(names.iter().map(|&name| format!("--{name} {}", row[name]))).join(" ")
}

fn text(game: &str, words: &str) -> String {
    explain(game, words.split(' '), &Local::default()).unwrap().text
}

#[test]
fn crash() {
    for start in reference("crash_starts") {
        let flags = flags(&start, &["towers", "height", "gap"]);
        assert_eq!(table::<Crash>(&flags, "starts"), [start]);
    }
}

#[test]
fn a_position_of_crash_is_its_mirror_image_with_the_other_to_move() {
    let verdict = |words: &str| solved("crash", words.split(' '))["moves"].clone();
    assert_eq!(verdict("3,3,0,0,0,0,0,0,0,0,-3,-3"), "1:2 2:3");
    assert_eq!(verdict("--red .,3,1,.,.,.,-2,-2,0"), verdict("2,2,0,0,0,-1,-3"));
    assert_ne!(verdict("3,1,0,0,0,-2,-2"), verdict("2,2,0,0,0,-1,-3"));
}

#[test]
fn an_easy_position_of_crash_is_solved_whatever_its_estimate() {
    assert_eq!(solved("crash", [format!("{}-15", "1,".repeat(15)).as_str()])["moves"], "1:1");
}

#[test]
fn cash_nim() {
    for summary in reference("cash_nim") {
        let heaps = summary["heaps"].replace(' ', ",");
        assert_eq!(table::<CashNim>(&format!("--heaps {heaps}"), "summary"), [summary]);
    }
}

#[test]
fn the_best_play_of_cash_nim_gives_the_loser_their_share() {
    let text = text("cash-nim", "15,3,12");
    let takes = text.lines().filter_map(|line| line.strip_prefix("  the loser takes "));
    let taken: u32 =
        takes.map(|rest| rest.split(',').next().unwrap().parse::<u32>().unwrap()).sum();
    assert_eq!(taken.to_string(), solved("cash-nim", ["3 12 15"])["loser"]);
}

#[test]
fn dreidel() {
    for game in reference("dreidel_lengths") {
        let exact = if game["exact"].is_empty() { "" } else { " --exact" };
        let flags = flags(&game, &["players", "dollars", "until", "put", "out"]) + exact;
        let ours = &table::<Dreidel>(&flags, "lengths")[0];
        let number = |row: &Record, name: &str| row[name].parse::<f64>().unwrap();
        // The reference is low by up to one part in 10^10 before it is rounded.
        let doubt = 2.0 * number(ours, "error") * (1.0 + 1e-4);
        assert!((number(ours, "spins") - number(&game, "spins")).abs() <= doubt, "{ours:?}");
        assert_eq!(ours.get("exact").map_or("", |exact| exact), game["exact"]);
    }
}

#[test]
fn dyadic() {
    for cube in reference("dyadic_packings") {
        assert_has(&table::<Dyadic>(&flags(&cube, &["dimensions", "order"]), "packings")[0], &cube);
    }
}

#[test]
fn go() {
    for board in reference("go_scores") {
        assert_eq!(table::<Go>(&flags(&board, &["rows", "cols"]), "scores"), [board]);
    }
}

#[test]
fn a_board_of_go_has_the_scores_of_its_transpose() {
    let scores = |flags, [row, col]: [&str; 2]| {
        let rows = table::<Go>(flags, "openings");
        let cells = rows.iter().map(|it| [row, col, "score"].map(|name| it[name].clone()));
        std::collections::BTreeSet::from_iter(cells)
    };
    let wide = scores("--rows 2 --cols 3", ["row", "col"]);
    assert_eq!((wide.len(), wide), (6, scores("--rows 3 --cols 2", ["col", "row"])));
    assert!(text("go", "2x3").ends_with("the score is 0. Black gets that by passing.\n"));
}

#[test]
fn subset_sums() {
    for set in reference("subset_sums") {
        let ours = solved("subset-sums", [set["numbers"].as_str()]);
        assert_eq!(ours["least_size"], set["least_size"], "{ours:?}");
        // What is printed reads back, as a set that is its own least cover.
        assert_eq!(solved("subset-sums", [ours["least"].as_str()])["least"], ours["least"]);
    }
}

#[test]
fn twenty_roots_get_a_checked_cover_and_no_claim_to_the_least() {
    let primes = (2..72).filter(|n| (2..*n).all(|factor| n % factor > 0));
    let roots = Vec::from_iter(primes.map(|prime| format!("sqrt({prime})")));
    let ours = solved("subset-sums", [roots.join(",").as_str()]);
    assert_eq!((roots.len(), ours["least_size"].as_str()), (20, ""));
    assert!(ours["constructed"].contains("sqrt(71)"));
}
