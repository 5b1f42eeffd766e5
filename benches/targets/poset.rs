//! Poset games.

use anyhow::Result;

use crate::measure::{median_run, one_and_two, yardstick};
use crate::report::{Target, report};

pub fn kernel() -> Result<()> {
    for (what, poset, lengths) in [
        ("the Boolean lattice on 6 primes", "--boolean 6", "2 2 2 2 2 2"),
        ("4×4×5", "--chains 4x4x5", "4 4 5"),
    ] {
        let plain = yardstick("poset", lengths)?;
        let ours = median_run(&format!("poset {poset}"), &[], 5)?;
        ours.check_against(&plain)?;
        let what = format!("{what} against the yardstick");
        report(&what, plain.cpu / ours.cpu, "×", Target::AtLeast(10.0));
    }
    let range = median_run("poset --divisors 1..10000", &[], 1)?;
    report("CPU for the divisor games of 1..10000", range.cpu, " s", Target::None);
    Ok(())
}

pub fn workers() -> Result<()> {
    let job = "poset --chains 5x5x5";
    let alone = median_run(job, &[], 1)?;
    report("CPU for 5×5×5", alone.cpu, " s", Target::None);
    let (speedup, [one, two]) = one_and_two(job)?;
    report("5×5×5, two workers against one", speedup, "×", Target::AtLeast(1.6));
    let peak = alone.peak_mb.max(one.peak_mb).max(two.peak_mb);
    report("peak memory of any process", peak, " MB", Target::Under(4000.0));
    for (number, megabytes) in (1..).zip(&two.fetched_mb) {
        report(&format!("fetched by worker {number}"), *megabytes, " MB", Target::None);
    }
    Ok(())
}
