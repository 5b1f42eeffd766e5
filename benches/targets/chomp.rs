//! Chomp.

use anyhow::Result;

use crate::cluster::compare_two;
use crate::measure::{median_run, yardstick};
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
    compare_two("19×19", "chomp --rows 19 --cols 19", 1.8, 1000.0)
}
