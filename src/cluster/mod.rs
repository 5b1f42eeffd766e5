//! `cluster`: a cluster manager places and restarts the processes, and nimgrid hands out the units.

mod allocation;
mod kubernetes;
mod slurm;
mod tool;

use anyhow::Result;
use clap::Subcommand;
use nimgrid_client::Client;

pub use self::allocation::Allocation;
use crate::args::example;
use crate::commands::Context;

/// Far above what a site lets one user queue.
const MOST_WORKERS: i64 = 10_000;

#[derive(Subcommand)]
pub enum Manager {
    /// Keep workers in Slurm's queue until the store's jobs are finished
    #[command(after_help = example(
        "nimgrid cluster slurm --workers 20 --threads 16 --time 4h --partition cpu -- --account=math"
    ))]
    Slurm(slurm::Options),
    /// Start or resize a coordinator and its workers, with kubectl
    #[command(after_help = example(
        "nimgrid cluster kubernetes --image registry.example.org/nimgrid:0.1.0 --workers 20"
    ))]
    Kubernetes(kubernetes::Options),
}

impl Manager {
    pub async fn launch(self, client: &mut Client, context: &Context) -> Result<()> {
        match self {
            Self::Slurm(options) => slurm::launch(&options, client, context).await,
            Self::Kubernetes(options) => kubernetes::launch(&options).await,
        }
    }
}

/// Text that fits on one line of a script or a manifest.
fn one_line(text: &str) -> Result<String, &'static str> {
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    if text.is_empty() || text.contains(breaks) {
        return Err("write some text, with no line break or other control character");
    }
    Ok(text.to_owned())
}

fn mebibytes(bytes: u64) -> u64 {
    bytes.div_ceil(1 << 20)
}
