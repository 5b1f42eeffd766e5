//! The log on stderr, whose level `NIMGRID_LOG` sets.

use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use crate::args::Command;

pub fn start(command: &Command) {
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
        // The client says only what it is waiting for.
        if !event.metadata().target().starts_with("nimgrid_client") {
            write!(writer, "note: ")?;
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
