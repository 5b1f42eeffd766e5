//! The period hunt.

use anyhow::Result;
use nimgrid_searches::VectorPath;

use crate::cluster::one_and_two;
use crate::measure::{median_run, yardstick};
use crate::report::{Target, report};

pub fn sweep() -> Result<()> {
    let plain = yardstick("periods", "27")?;
    for path in VectorPath::available().iter().map(ToString::to_string) {
        let ours = median_run("periods --max-move 27", &[("NIMGRID_VECTOR", &path)], 5)?;
        ours.check_against(&plain)?;
        let target = match path.as_str() {
            "avx512" => Target::AtLeast(50.0),
            "avx2" => Target::AtLeast(25.0),
            _ => Target::None,
        };
        report(
            &format!("max S = 27, {path}, against the yardstick"),
            plain.cpu / ours.cpu,
            "×",
            target,
        );
    }
    Ok(())
}

pub fn workers() -> Result<()> {
    let (speedup, [one, two]) = one_and_two("periods --max-move 1..34")?;
    report("max S = 1..34, two workers against one", speedup, "×", Target::AtLeast(1.8));
    report("peak memory of any process", one.peak_mb.max(two.peak_mb), " MB", Target::Under(300.0));
    Ok(())
}
