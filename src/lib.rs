//! The `nimgrid` command, for any [`Registry`] of searches.

mod args;
mod blocks;
mod cluster;
mod commands;
mod exit;
mod human;
mod job_file;
mod logging;
mod memory_limit;
mod output;
mod progress;
mod request;
mod resources;
mod signals;

use std::sync::Arc;

use nimgrid_shared::Registry;

use crate::args::Cli;
use crate::commands::Context;
use crate::signals::Signals;

/// Runs the command in this process's arguments, and exits with its status.
pub fn main(registry: Registry) -> ! {
    exit::finish(try_main(Arc::new(registry)))
}

fn try_main(registry: Arc<Registry>) -> anyhow::Result<()> {
    let (cli, matches) = Cli::read(&registry)?;
    logging::start(&cli.command);
    nimgrid_coordinator::allow_most_files();
    // These threads only move messages; searches run on the worker's own.
    let network_threads = (resources::cores() as usize / 8).clamp(1, 8);
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(network_threads).enable_all().build()?;
    let outcome = runtime.block_on(async {
        let (target, format, signals) = (cli.target(), cli.format, Signals::listen()?);
        commands::execute(cli.command, &matches, &Context { registry, target, format, signals })
            .await
    });
    runtime.shutdown_background();
    outcome
}
