//! Crash, Cash Nim, Dreidel, dyadic packings, Go and subset sums.

use crate::digests::outlasts_a_worker;
use crate::sandbox::Sandbox;

#[test]
fn crash_outlasts_a_worker() {
    outlasts_a_worker("crash --towers 2 --height 3 --gap 8..12");
}

#[test]
fn cash_nim_outlasts_a_worker() {
    outlasts_a_worker("cash-nim --heaps 8191,8191,8191");
}

#[test]
fn dreidel_outlasts_a_worker() {
    outlasts_a_worker("dreidel --dollars 90..110");
}

#[test]
fn dyadic_outlasts_a_worker() {
    outlasts_a_worker("dyadic --dimensions 3..7 --order 3..4");
}

#[test]
fn go_outlasts_a_worker() {
    outlasts_a_worker("go --cols 7..8");
}

#[test]
fn each_search_has_a_plot() {
    let sandbox = Sandbox::new();
    for (job, words) in [
        ("crash --height 1..2 --gap 0..4", "the second wins"),
        ("cash-nim --heaps 7,8,15", "coins in all"),
        ("dreidel --dollars 1..4", "spins / n²"),
        ("dyadic --dimensions 2..3 --order 0..3", "d = 3"),
        ("go --cols 1..4", "White leads"),
    ] {
        let name = job.split(' ').next().unwrap();
        sandbox.ok(&format!("run {job} --name {name}"));
        assert!(sandbox.ok(&format!("plot {name}")).contains(&format!(">{words}<")), "{job}");
    }
}

#[test]
fn a_position_of_cash_nim_is_looked_up_by_its_heaps() {
    let sandbox = Sandbox::new();
    sandbox.ok("run cash-nim --heaps 3000,3000,3000");
    let query = r#"query "SELECT loser FROM cash_nim_positions WHERE heaps = '1023 1024 2047'""#;
    assert_eq!(sandbox.rows(query)[0]["loser"], "4018");
}

#[test]
fn nonsense_and_what_is_too_large_are_refused() {
    let sandbox = Sandbox::new();
    for (line, words) in [
        ("solve crash 2,-1,1,-2", "Red's tower on square 2 is left of Blue's on square 3"),
        ("solve crash 2,0,1", "each side needs a tower"),
        ("solve crash 2,x,-2", "square 2: 'x' is no height"),
        ("solve crash 2,,-2", "square 2: '' is no height"),
        ("solve crash 5,5,5,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,-5,-5,-5", "others or more"),
        ("solve crash 25,-1", "at most 24 counters"),
        ("run crash --towers 0 --height 2 --gap 1", "count from 1"),
        ("run crash --towers 3 --height 5 --gap 20", "positions; the limit is 1e10"),
        ("run crash --height 1 --gap 0..999999999999", "at most 60 together"),
        ("solve cash-nim 3,-1,2", "heap 2: '-1' is not a number of coins"),
        ("solve cash-nim 500000,500000,500000", "first do: nimgrid run cash-nim --heaps"),
        ("run cash-nim --heaps -3,4", "heap 1: '-3'"),
        ("run cash-nim --heaps 2000000,2000000", "only one heap may have over 1048575"),
        ("run cash-nim --heaps 9999,9999,9999,9999", "1.0e12 positions"),
        ("run dreidel --players 0 --dollars 3", "2 to 8 players"),
        ("run dreidel --dollars 0..3", "count from 1"),
        ("solve dreidel --dollars -3", "invalid value '-3'"),
        ("run dreidel --players 6 --dollars 100", "states; the limit is 5e7"),
        ("run dreidel --dollars 500 --exact", "the limit for --exact"),
        ("run dyadic --dimensions 0 --order 2", "1 to 16 dimensions"),
        ("run dyadic --dimensions 5 --order 7", "groups; the limit is"),
        ("solve dyadic --dimensions 2 --order 8", "at most 7"),
        ("run go --rows 0 --cols 3", "count from 1"),
        ("solve go 19x19", "has over 10 points"),
        ("solve go nine", "'nine' is no board"),
        ("solve subset-sums 2,-3", "not positive"),
    ] {
        sandbox.refuses(line, words);
    }
}
