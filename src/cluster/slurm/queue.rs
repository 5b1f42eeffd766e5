//! sbatch, squeue and scancel.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use tracing::warn;

use super::script::Script;
use crate::cluster::tool;

/// One of Slurm's jobs.
pub struct Entry {
    pub id: String,
    /// Such as `PENDING` or `FAILED`.
    pub state: String,
    /// Why it is pending.
    pub reason: String,
    /// Its cluster, unless that is the usual one.
    cluster: Option<String>,
}

impl Entry {
    /// Reads a line of squeue's.
    pub fn read(line: &str, cluster: Option<&str>) -> Option<Self> {
        let (id, rest) = line.split_once(' ').filter(|(id, _)| id.parse::<u64>().is_ok())?;
        let (state, reason) = rest.split_once(' ')?;
        let cluster = cluster.map(Into::into);
        Some(Self { id: id.into(), state: state.into(), reason: reason.into(), cluster })
    }

    /// Whether it ended by itself, and not by the hand of Slurm or a user.
    pub fn has_quit(&self) -> bool {
        ["COMPLETED", "FAILED", "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE"].contains(&&*self.state)
    }

    /// Whether Slurm failed to start it, and now holds it until somebody steps in.
    pub fn is_stranded(&self) -> bool {
        let reason = self.reason.replace('_', " ");
        ["REQUEUE_HOLD", "SPECIAL_EXIT"].contains(&&*self.state)
            || self.state == "PENDING"
                && ["requeued held", "JobHoldMaxRequeue"].iter().any(|r| reason.contains(r))
    }

    pub fn is_alive(&self) -> bool {
        let stopped = ["COMPLETING", "CANCELLED", "TIMEOUT", "PREEMPTED", "NODE_FAIL"];
        !self.has_quit() && !self.is_stranded() && !stopped.contains(&&*self.state)
    }
}

/// Asks whether Slurm would take and run a script.
pub async fn check(script: &Script) -> Result<()> {
    sbatch(script, "--test-only").await.map(drop)
}

/// Returns the new job's id. If sbatch names its cluster, all later calls look there too.
pub async fn submit(script: &Script) -> Result<String> {
    let printed = sbatch(script, "--parsable").await?;
    // A site's wrapper may print first.
    let line = printed.lines().last().unwrap_or_default().trim();
    let (id, cluster) = line.split_once(';').unwrap_or((line, ""));
    let mut clusters = named_clusters(script);
    if !cluster.is_empty() && !clusters.iter().any(|known| known == cluster) {
        clusters.push(cluster.into());
        let file = &script.clusters_file;
        // Should this fail, the job is never listed, and that stops the command.
        if let Err(error) = fs::write(file, clusters.join("\n") + "\n") {
            warn!("cannot write {}: {error}", file.display());
        }
    }
    Ok(id.into())
}

/// The jobs of a script, with those that ended in the last minutes.
pub async fn list(script: &Script) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    for cluster in clusters(script) {
        let mut squeue = about("squeue", script, cluster.as_deref());
        squeue.args(["--noheader", "--all", "--states=all", "--format=%i %T %r"]);
        let printed = tool::run(squeue, "").await.context("cannot read Slurm's queue")?;
        // The usual cluster may be one of those that were named.
        let listed: HashSet<_> = entries.iter().map(|entry| entry.id.clone()).collect();
        let found = printed.lines().filter_map(|line| Entry::read(line, cluster.as_deref()));
        entries.extend(found.filter(|entry| cluster.is_some() || !listed.contains(&entry.id)));
    }
    Ok(entries)
}

pub async fn cancel_one(script: &Script, job: &Entry) -> Result<()> {
    scancel_on(job.cluster.as_deref(), script, &[&job.id]).await
}

/// Once no job is left, a cluster that has been named need not be reachable any more.
pub fn forget_clusters(script: &Script) {
    _ = fs::remove_file(&script.clusters_file);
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
    for cluster in clusters(script) {
        scancel_on(cluster.as_deref(), script, filters).await?;
    }
    Ok(())
}

async fn scancel_on(cluster: Option<&str>, script: &Script, filters: &[&str]) -> Result<()> {
    let mut scancel = about("scancel", script, cluster);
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

fn named_clusters(script: &Script) -> Vec<String> {
    let names = fs::read_to_string(&script.clusters_file).unwrap_or_default();
    names.split_whitespace().map(Into::into).collect()
}

/// Those, and then the usual one.
fn clusters(script: &Script) -> impl Iterator<Item = Option<String>> {
    named_clusters(script).into_iter().map(Some).chain([None])
}

fn about(program: &str, script: &Script, cluster: Option<&str>) -> Command {
    let (mut command, user) = (slurm(program), rustix::process::getuid().as_raw());
    command.args([format!("--user={user}"), format!("--name={}", script.name)]);
    command.args(cluster.map(|cluster| format!("--clusters={cluster}")));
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
