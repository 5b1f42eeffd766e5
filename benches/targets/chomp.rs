//! Chomp.

use anyhow::Result;

use crate::measure::{median_run, one_and_two, yardstick};
use crate::report::{Target, report};

pub fn kernels() -> Result<()> {
    for (rows, cols, target) in [(16, 16, 8.0), (4, 400, 25.0)] {
        let plain = yardstick("chomp", &format!("{rows} {cols}"))?;
        let ours = median_run(&format!("chomp --rows {rows} --cols {cols}"), &[], 5)?;
        ours.check_against(&plain)?;
        let what = format!("{rows}×{cols} against the yardstick");
        report(&what, plain.cpu / ours.cpu, "×", Target::AtLeast(target));
    }
    for (rows, cols) in [(4, 500), (6, 93), (14, 14)] {
        let ours = median_run(&format!("chomp --rows {rows} --cols {cols}"), &[], 5)?;
        report(&format!("CPU for {rows}×{cols}"), ours.cpu, " s", Target::None);
    }
    Ok(())
}

pub fn workers() -> Result<()> {
    let pairs = (0..5).map(|_| one_and_two("chomp --rows 18 --cols 18"));
    let mut pairs = pairs.collect::<Result<Vec<_>>>()?;
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (speedup, [one, two]) = pairs.swap_remove(2);
    report("18×18, two workers against one, median of five", speedup, "×", Target::AtLeast(1.6));
    report(
        "peak memory of any process",
        one.peak_mb.max(two.peak_mb),
        " MB",
        Target::Under(1000.0),
    );
    for (number, megabytes) in (1..).zip(&two.fetched_mb) {
        report(&format!("fetched by worker {number}"), *megabytes, " MB", Target::None);
    }
    // With many workers, each fetches nearly the whole table, and the coordinator is the limit once it
    // needs as long to send those copies as the workers need to compute: n × copy = work / n.
    let table_mb: f64 = two.fetched_mb.iter().sum();
    report("the coordinator's CPU, storing and sending", two.coordinator_cpu, " s", Target::None);
    for (link, megabytes_a_second) in [("1 Gbit/s", 125.0), ("10 Gbit/s", 1250.0)] {
        let fed = (one.client.wall * megabytes_a_second / table_mb).sqrt();
        report(
            &format!("one-thread workers that {link} can feed on this board"),
            fed,
            "",
            Target::None,
        );
    }
    Ok(())
}
