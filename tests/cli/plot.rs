//! `plot`.

use std::fs;

use crate::sandbox::Sandbox;

/// Runs a job, and returns its plot.
fn plot(job: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {job} --name it"));
    sandbox.ok("plot it")
}

/// The cells of a matrix that have one colour.
fn cells(svg: &str, colour: &str) -> usize {
    let path = svg.lines().find(|line| line.starts_with("<path") && line.contains(colour)).unwrap();
    let runs = path.split("v1h-").skip(1).map(|run| run.split('z').next().unwrap());
    runs.map(|length| length.parse::<usize>().unwrap()).sum()
}

#[test]
fn records_are_plotted_with_their_fitted_exponent() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 1..14 --name hunt");
    let svg = sandbox.ok("plot hunt");
    let c: f64 = sandbox.rows("results hunt --table growth")[0]["c"].parse().unwrap();
    assert!(svg.contains(&format!(">{c:.4} m</tspan>")), "{svg}");
    assert_eq!(svg.matches("<circle").count(), 14 + 1, "one for each record, and the legend's");
    assert_eq!(sandbox.ok("plot hunt --output hunt.svg"), "");
    assert_eq!(fs::read_to_string(sandbox.path("hunt.svg")).unwrap(), svg);
    sandbox.refuses("plot hunt --output hunt.pdf", "plots are SVG");

    sandbox.ok("submit periods --max-move 1..40 --name longer");
    let partial = sandbox.spawn("plot longer").end();
    assert!(partial.stdout.contains("(partial)") && partial.stderr.contains("unfinished"));
    sandbox.ok("submit chomp --rows 9 --cols 9 --name waiting");
    let nothing = sandbox.spawn("plot waiting").end();
    assert!(nothing.status == Some(1) && nothing.stderr.contains("nothing to plot"), "{nothing:?}");
}

#[test]
fn the_tournament_matrix_has_each_pair() {
    let sandbox = Sandbox::new();
    let summary = &sandbox.rows("run tournament --max-move 1..5 --name cup")[0];
    let (svg, count) =
        (sandbox.ok("plot cup"), |class: &str| summary[class].parse::<usize>().unwrap());
    assert_eq!(cells(&svg, "#0072b2"), count("dominated"));
    assert_eq!(cells(&svg, "#e69f00"), 2 * count("weak"));
    let wins = &sandbox.rows("results cup --table ranking")[0]["wins"];
    assert!(svg.contains(&format!("\"M1 0h{wins}v1")), "the first row dominates all the rest");
    assert!(plot("tournament --max-move 1..9").contains("160 of the 511 sets"));
}

#[test]
fn chomp_shows_its_openings() {
    let svg = plot("chomp --rows 10 --cols 8");
    assert!(svg.contains(">6,5<") && svg.contains(">9,4<"));
    assert_eq!(cells(&svg, "#e69f00"), 1, "only 10 x 8 has two");
    assert_eq!(plot("chomp --rows 100 --cols 3").matches("<circle").count(), 100 + 2);
}

#[test]
fn a_cycle_game_shows_its_values() {
    let sandbox = Sandbox::new();
    sandbox.write("g.txt", "a <b> 1\n<b> a 2\n<b> c -9\nc c -1\n");
    sandbox.ok("run cycle --file g.txt --game mean-payoff --name small");
    let svg = sandbox.ok("plot small");
    assert!(svg.contains("from a: value −1") && svg.contains(">&lt;b&gt;<"), "{svg}");
    assert!(svg.contains(">−1 | 3/2<") && svg.contains(">−9<"), "{svg}");
    assert!(plot("cycle --random 1 --vertices 30").contains("only the line of best play"));
    assert!(plot("cycle --random 1 --vertices 99 --game mean-payoff").contains(">positions<"));
    let family = plot("cycle --random 400 --vertices 6 --game mean-payoff");
    assert!(family.contains("each of 400 graphs") && family.contains("rounded to a multiple"));
}

#[test]
fn a_poset_is_its_hasse_diagram() {
    let svg = plot("poset --divisors 12");
    assert_eq!(svg.matches("<polyline").count(), 7, "one for each cover");
    let winning = svg.split("#e69f00").nth(1).unwrap().lines().nth(1).unwrap();
    assert!(winning.ends_with(">12</text>") && svg.contains("first player wins"), "{svg}");
    assert!(plot("poset --chains 2x70").contains("too large to draw"));
    assert_eq!(plot("poset --divisors 1..30").matches("<circle").count(), 30);
}
