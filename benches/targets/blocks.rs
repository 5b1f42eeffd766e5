//! Tables that many workers share, and the memory that they take.

use anyhow::Result;

use crate::cluster::{ClusterRun, on_cluster};
use crate::forecast;
use crate::measure::Scratch;
use crate::report::{Target, report};

pub const WORKERS: usize = 16;
/// What `docs/jobs.md` says that a process takes beside its `--memory`.
const FIXED_MB: f64 = 40.0;

pub fn chomp() -> Result<()> {
    let run = on_cluster("chomp --rows 20 --cols 20", WORKERS)?;
    report_sharing("20×20", &run, Target::Under(2.0), Target::Under(0.4));
    forecast::from_run(20, &run)
}

pub fn poset() -> Result<()> {
    let run = on_cluster("poset --chains 5x5x5", WORKERS)?;
    report_sharing("5×5×5", &run, Target::None, Target::Under(0.5));
    Ok(())
}

fn report_sharing(what: &str, run: &ClusterRun, cpu: Target, share: Target) {
    report(&format!("CPU of {WORKERS} workers on {what}"), run.workers_cpu, " s", Target::None);
    let percent = 100.0 * run.coordinator_cpu / run.workers_cpu;
    report("the coordinator's CPU over theirs", percent, "%", cpu);
    report("the table", run.table_mb, " MB", Target::None);
    report("the mean share of it that a worker fetches", run.fetched_share, "", share);
}

/// Each table is larger than the memory, but for the last job, which has none.
pub fn memory() -> Result<()> {
    for (job, megabytes) in [
        ("chomp --rows 18 --cols 18", 40.0),
        ("chomp --rows 20 --cols 20", 300.0),
        ("chomp --rows 15 --cols 16 --grundy", 200.0),
        ("poset --chains 5x5x5", 200.0),
        ("tournament --max-move 1..15", 300.0),
        ("periods --max-move 1..30", 40.0),
    ] {
        let flags = format!("--threads 2 --memory {megabytes}MB");
        let alone = Scratch::new()?.run(&format!("run {job} {flags}"))?;
        let scratch = Scratch::new()?;
        let _coordinator = scratch.start("coordinator")?;
        let worker = scratch.start(&format!("worker --memo memo {flags}"))?;
        scratch.until("workers", |rows| rows.len() == 1)?;
        scratch.run(&format!("submit {job} --wait"))?;
        for (command, cost) in [("run", alone), ("worker", worker.stop()?)] {
            let what = format!("{command} in {megabytes} MB: {job}");
            report(&what, cost.peak_mb, " MB", Target::Under(megabytes * 11.0 / 10.0 + FIXED_MB));
        }
    }
    Ok(())
}
