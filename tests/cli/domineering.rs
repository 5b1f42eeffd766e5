//! Domineering and short games.

use crate::digests::outlasts_a_worker;
use crate::sandbox::Sandbox;

#[test]
fn a_census_outlasts_a_worker() {
    outlasts_a_worker("domineering --cells 1..13");
}

#[test]
fn temperatures_sort_as_numbers_and_the_hottest_are_plotted() {
    let sandbox = Sandbox::new();
    sandbox.ok("run domineering --cells 7..8 --name small");
    let hottest =
        "query 'SELECT temperature FROM domineering_temperatures ORDER BY 1 DESC LIMIT 1'";
    assert_eq!(sandbox.rows(hottest)[0]["temperature"], "3/2");
    let svg = sandbox.ok("plot small");
    assert!(
        svg.contains(">8 cells, temperature 3/2<") && svg.contains(r#"id="position-2""#),
        "{svg}"
    );
}

#[test]
fn mistakes_and_what_is_too_large_are_refused() {
    let sandbox = Sandbox::new();
    for (line, words) in [
        ("solve domineering '...|..|...'", "row 2 of the grid has length 2"),
        ("solve domineering '..|.o'", "row 2, column 2 of the grid: 'o'"),
        ("solve domineering 17x2", "the limit is 16x16"),
        ("solve domineering 9x9", "positions, and the limit is 6000000; --nodes N"),
        ("solve domineering 3x3 --nodes 0", "at least 1"),
        ("solve game '{1|0} + {2|'", "character 9 of"),
        (&format!("solve game {}", "{".repeat(100_000)), "over 200 deep"),
        ("run domineering", "required"),
        ("run domineering --rows 0 --cols 3", "count from 1"),
        ("run domineering --rows 7 --cols 7", "e12 positions"),
        ("run domineering --cells 1..30", "polyominoes of up to 30 cells"),
        ("run domineering --strips 1..999999999999", "the limit is 4x13"),
        ("run domineering --explore --from '..#..'", "one connected region"),
        ("run domineering --explore --from 3x3 --box 13", "at most 12"),
    ] {
        sandbox.refuses(line, words);
    }
}
