//! Tournaments.

use anyhow::{Result, ensure};
use nimgrid_searches::VectorPath;

use crate::measure::{median_run, yardstick};
use crate::report::{Target, report};

pub fn kernels() -> Result<()> {
    let plain = yardstick("tournament", "13")?;
    for path in VectorPath::available().iter().map(ToString::to_string) {
        let ours = median_run("tournament --max-move 1..13", &[("NIMGRID_VECTOR", &path)], 5)?;
        ours.check_against(&plain)?;
        let target = if path == "portable" { Target::None } else { Target::AtLeast(8.0) };
        let what = format!("subsets of 1..13, {path}, against the yardstick");
        report(&what, plain.cpu / ours.cpu, "×", target);
    }
    Ok(())
}

pub fn memory() -> Result<()> {
    let ours = median_run("tournament --max-move 1..16", &[], 1)?;
    ensure!(ours.rows[0]["unresolved"] == "0", "some pairs are unresolved");
    report("peak memory for the subsets of 1..16", ours.peak_mb, " MB", Target::Under(4000.0));
    report("their CPU time", ours.cpu, " s", Target::None);
    Ok(())
}
