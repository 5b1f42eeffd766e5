//! Why a search could not go on.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::BlockId;

type Cause = Box<dyn Error + Send + Sync>;

/// Why a search could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// The user's options or files are wrong. The message names the cause, place and remedy.
    #[error(transparent)]
    BadInput(Cause),
    /// The engine wants the thread back. Pass it up with `?`.
    #[error("stopped")]
    Stopped,
    /// A block that the search asked for was never published.
    #[error("block {0} does not exist")]
    MissingBlock(BlockId),
    /// A block that the search asked for was published, but this store has only a light export.
    #[error(
        "that needs blocks which a light export left out; import a full one, or delete the job and run it again"
    )]
    LeftOut,
    /// Stored or received bytes are not what the search wrote.
    #[error("damaged data")]
    Damaged(#[source] Cause),
    /// Anything else.
    #[error(transparent)]
    Failed(Cause),
}

impl SearchError {
    /// Blames the user's options or files.
    pub fn bad_input(cause: impl Into<Cause>) -> Self {
        Self::BadInput(cause.into())
    }

    /// Blames stored or received bytes.
    pub fn damaged(cause: impl Into<Cause>) -> Self {
        Self::Damaged(cause.into())
    }

    /// Reports any other failure.
    pub fn failed(cause: impl Into<Cause>) -> Self {
        Self::Failed(cause.into())
    }
}

/// Turns a panic in `act` into an error that blames `what`.
pub fn catching<T>(
    what: &str,
    act: impl FnOnce() -> Result<T, SearchError>,
) -> Result<T, SearchError> {
    catch_unwind(AssertUnwindSafe(act)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(SearchError::failed(format!("{what} crashed: {text}")))
    })
}
