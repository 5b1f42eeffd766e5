//! The `nimgrid` command, for any [`Registry`] of searches.

mod args;
mod client;
mod cluster;
mod commands;
mod exit;
mod follow;
mod human;
mod job_file;
mod output;
mod progress;
mod request;
mod resources;
mod signals;

use std::sync::Arc;

use nimgrid_shared::Registry;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use crate::args::{Cli, Command};
use crate::commands::Context;
use crate::signals::Signals;

/// Runs the command in this process's arguments, and exits with its status.
pub fn main(registry: Registry) -> ! {
    exit::finish(try_main(Arc::new(registry)))
}

fn try_main(registry: Arc<Registry>) -> anyhow::Result<()> {
    let (cli, matches) = Cli::read(&registry)?;
    start_logging(&cli.command);
    resources::allow_most_files();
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

fn start_logging(command: &Command) {
    let is_service =
        matches!(command, Command::Coordinator(_) | Command::Worker(_) | Command::Cluster(_));
    let usual = if is_service { LevelFilter::INFO } else { LevelFilter::WARN };
    let level = std::env::var("NIMGRID_LOG").ok().and_then(|level| level.parse().ok());
    let log = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .with_max_level(level.unwrap_or(usual));
    if is_service { log.init() } else { log.event_format(Note).init() }
}

/// A service keeps a log, with times and levels. Any other command only has notes for its user.
struct Note;

impl<S, N> FormatEvent<S, N> for Note
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        write!(writer, "note: ")?;
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
