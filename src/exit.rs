//! Messages on stderr, and the exit status.

use std::io::{self, ErrorKind, Write};

use nimgrid_client::ClientError;
use nimgrid_proto::AccessError;
use nimgrid_shared::SearchError;
use nimgrid_shared::engine::show_error;
use nimgrid_worker::WorkerError;

const DONE: i32 = 0;
const FAILED: i32 = 1;
const BAD_INPUT: i32 = 2;
pub const INTERRUPTED: i32 = 130;

/// The user's mistake, with its cause, place and remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// A signal ended the command, which saved what it could.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Like `eprintln!`, but a closed stderr is no error.
macro_rules! note {
    ($($text:tt)*) => {{
        use std::io::Write;
        _ = writeln!(std::io::stderr(), $($text)*);
    }};
}
pub(crate) use note;

/// Says what went wrong, if anything, and ends the process.
pub fn finish(outcome: anyhow::Result<()>) -> ! {
    let Err(error) = outcome else { now(DONE) };
    let status = status_of(&error);
    if status == FAILED || status == BAD_INPUT {
        note!("error: {}", show_error(error.as_ref()));
    }
    _ = io::stdout().flush();
    now(status)
}

/// Ends the process without C++'s static destructors, which would race RocksDB's threads.
pub fn now(status: i32) -> ! {
    signal_hook::low_level::exit(status)
}

fn status_of(error: &anyhow::Error) -> i32 {
    if error.is::<Interrupted>() {
        INTERRUPTED
    } else if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == ErrorKind::BrokenPipe) {
        DONE
    } else if is_bad_input(error) {
        BAD_INPUT
    } else {
        FAILED
    }
}

/// Whether the user can mend it by asking for something else.
pub fn is_bad_input(error: &anyhow::Error) -> bool {
    error.is::<BadInput>()
        || error.is::<AccessError>()
        || matches!(error.downcast_ref(), Some(SearchError::BadInput(_)))
        || matches!(error.downcast_ref(), Some(WorkerError::Access(_)))
        || error.downcast_ref().is_some_and(ClientError::is_bad_input)
}
