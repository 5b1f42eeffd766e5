//! Results in Python, and in an export.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::measure::{Running, Scratch};
use crate::report::{Target, report};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn python() -> Result<()> {
    let (scratch, environment) =
        (Scratch::new()?, format!("{}/python", env!("CARGO_TARGET_TMPDIR")));
    let built = Command::new(format!("{ROOT}/scripts/wheel.sh"))
        .args(["release", &environment])
        .output()?;
    ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let mut python = Command::new(format!("{environment}/bin/python"));
    python.arg(format!("{ROOT}/benches/targets/sharing.py")).arg(env!("CARGO_BIN_EXE_nimgrid"));
    for row in Running::start(python.current_dir(scratch.0.path()))?.finish()?.rows {
        report(&row["what"], row["figure"].parse()?, &row["unit"], Target::Under(2.0));
    }
    Ok(())
}

pub fn export() -> Result<()> {
    let scratch = Scratch::new()?;
    scratch.run("run chomp --rows 19 --cols 19 --name job")?;
    for (flag, target) in [("--light", Target::Under(1.0)), ("", Target::None)] {
        let written = scratch.run(&format!("export job --output job.nimgrid {flag}"))?;
        let megabytes = scratch.0.path().join("job.nimgrid").metadata()?.len() as f64 / 1e6;
        report(&format!("an export of Chomp 19×19 {flag}"), megabytes, " MB", target);
        let read = scratch.run("import job.nimgrid --store other")?;
        report("  writing and importing it", written.wall + read.wall, " s", Target::None);
    }
    Ok(())
}
