//! sbatch, squeue and scancel.

use std::process::Command;

use anyhow::{Context, Result, bail};

use super::script::Script;
use crate::cluster::tool;

/// One of Slurm's jobs.
pub struct Entry {
    pub id: String,
    /// Such as `PENDING` or `FAILED`.
    pub state: String,
    /// Why it is pending.
    pub reason: String,
}

impl Entry {
    /// Whether it ended by itself, and not by the hand of Slurm or a user.
    pub fn has_quit(&self) -> bool {
        ["COMPLETED", "FAILED", "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE"].contains(&&*self.state)
    }

    /// Whether Slurm has queued it although it asks for what it can never be given.
    fn is_hopeless(&self) -> bool {
        let limits = ["PartitionConfig", "PartitionTimeLimit", "PartitionNodeLimit", "PerJob"];
        let mistakes = ["BadConstraints", "InvalidAccount", "InvalidQOS", "NotAllowed"];
        self.state == "PENDING" && limits.iter().chain(&mistakes).any(|r| self.reason.contains(r))
    }

    pub fn is_alive(&self) -> bool {
        let stopped = ["COMPLETING", "CANCELLED", "TIMEOUT", "PREEMPTED", "NODE_FAIL"];
        !self.has_quit() && !stopped.contains(&&*self.state)
    }
}

/// Is an error if every one of these jobs would wait for ever.
pub fn expect_start(entries: &[Entry]) -> Result<()> {
    match entries.first().filter(|_| entries.iter().all(Entry::is_hopeless)) {
        Some(Entry { id, reason, .. }) => bail!(
            "Slurm would never start job {id} ({reason}); ask for less, or for another partition"
        ),
        None => Ok(()),
    }
}

/// Asks whether Slurm would take and run a script.
pub async fn check(script: &Script) -> Result<()> {
    sbatch(script, "--test-only").await.map(drop)
}

/// Returns the new job's id.
pub async fn submit(script: &Script) -> Result<String> {
    let printed = sbatch(script, "--parsable").await?;
    // A site's wrapper may print first, and the cluster's name may follow.
    let id = printed.lines().last().and_then(|line| line.split(';').next());
    Ok(id.unwrap_or_default().trim().to_owned())
}

/// The jobs of a script, with those that ended in the last minutes.
pub async fn list(script: &Script) -> Result<Vec<Entry>> {
    let mut squeue = about("squeue", script);
    squeue.args(["--noheader", "--all", "--states=all", "--format=%i %T %r"]);
    let printed = tool::run(squeue, "").await.context("cannot read Slurm's queue")?;
    let entry = |line: &str| {
        let (id, rest) = line.split_once(' ').filter(|(id, _)| id.parse::<u64>().is_ok())?;
        let (state, reason) = rest.split_once(' ')?;
        Some(Entry { id: id.into(), state: state.into(), reason: reason.into() })
    };
    Ok(printed.lines().filter_map(entry).collect())
}

/// Cancels the jobs of a script that have not started.
pub async fn cancel_pending(script: &Script) -> Result<()> {
    scancel(script, &["--state=PENDING"]).await
}

/// Cancels the pending jobs first, so that none takes the place of a running one.
pub async fn cancel(script: &Script) -> Result<()> {
    cancel_pending(script).await?;
    scancel(script, &[]).await
}

async fn scancel(script: &Script, filters: &[&str]) -> Result<()> {
    let mut scancel = about("scancel", script);
    scancel.arg("--quiet").args(filters);
    let cancelled = tool::run(scancel, "").await;
    cancelled.map(drop).with_context(|| format!("cannot cancel the jobs named {}", script.name))
}

async fn sbatch(script: &Script, mode: &str) -> Result<String> {
    let mut sbatch = slurm("sbatch");
    // As arguments they also outrank SBATCH_ variables, which the script's own lines do not.
    sbatch.arg(mode).args(&script.options);
    let printed = tool::run(sbatch, &script.to_string()).await;
    printed.with_context(|| format!("cannot submit {}", script.name))
}

fn about(program: &str, script: &Script) -> Command {
    let (mut command, user) = (slurm(program), rustix::process::getuid().as_raw());
    command.args([format!("--user={user}"), format!("--name={}", script.name)]);
    command
}

/// Leaves out what describes the job that this process runs in, which a new job would inherit, and
/// a user's own filters.
fn slurm(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let starts = |prefix: &&str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        if ["SLURM_", "SLURMD_", "SQUEUE_", "SCANCEL_"].iter().any(starts)
            && !["SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT"].iter().any(starts)
        {
            command.env_remove(name);
        }
    }
    command
}
