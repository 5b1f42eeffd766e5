//! The `nimgrid` command, for any [`Registry`] of searches.

mod args;
mod blocks;
mod cluster;
mod commands;
#[doc(hidden)]
pub mod embedding;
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

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use nimgrid_shared::Registry;

use crate::args::Cli;
use crate::commands::Context;
use crate::signals::Signals;

/// Runs the command in this process's arguments, and exits with its status.
pub fn main(registry: Registry) -> ! {
    run(registry, std::env::current_exe(), std::env::args_os().collect())
}

fn run(registry: Registry, program: io::Result<PathBuf>, arguments: Vec<OsString>) -> ! {
    exit::finish(try_run(Arc::new(registry), program.ok(), &arguments))
}

fn try_run(
    registry: Arc<Registry>,
    program: Option<PathBuf>,
    arguments: &[OsString],
) -> anyhow::Result<()> {
    let (cli, matches) = Cli::read(&registry, arguments)?;
    logging::start(&cli.command);
    nimgrid_coordinator::allow_most_files();
    // These threads only move messages; searches run on the worker's own.
    let network_threads = (resources::cores() as usize / 8).clamp(1, 8);
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(network_threads).enable_all().build()?;
    let outcome = runtime.block_on(async {
        let (target, format, signals) = (cli.target(), cli.format, Signals::listen()?);
        commands::execute(
            cli.command,
            &matches,
            &Context { program, registry, target, format, signals },
        )
        .await
    });
    runtime.shutdown_background();
    outcome
}
