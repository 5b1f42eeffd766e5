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
