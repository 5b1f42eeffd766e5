//! Why a client's call failed.

use nimgrid_coordinator::{CoordinatorError, DeletionError, StoreError};
use nimgrid_proto::{AccessError, is_outage, root_cause};
use nimgrid_shared::SearchError;
use nimgrid_worker::WorkerError;
use tonic::{Code, Status};

/// What a client's calls return.
pub type Result<T, E = ClientError> = std::result::Result<T, E>;

/// Why a client's call failed.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// The coordinator is not there now, and may be back. This holds its address, and the cause.
    #[error("cannot reach the coordinator at {0}: {1}")]
    Away(String, String),
    /// The user's mistake, with its cause, place and remedy.
    #[error("{0}")]
    BadInput(String),
    /// The job or the store's owner failed.
    #[error("{0}")]
    Failed(String),
    /// This process cannot own the store.
    #[error(transparent)]
    Coordinator(#[from] CoordinatorError),
    /// This process's worker cannot run.
    #[error(transparent)]
    Worker(#[from] WorkerError),
    /// The access file cannot be used.
    #[error(transparent)]
    Access(#[from] AccessError),
    /// The search refused the job.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// A file of the caller's cannot be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl ClientError {
    /// Whether the user can mend it by asking for something else.
    pub fn is_bad_input(&self) -> bool {
        use CoordinatorError::{Access, Listen, Publish, Store, Tls};
        matches!(
            self,
            Self::BadInput(_)
                | Self::Access(_)
                | Self::Search(SearchError::BadInput(_))
                | Self::Worker(WorkerError::Access(_))
                | Self::Coordinator(Listen(..) | Tls(_) | Access(_) | Publish(..))
                | Self::Coordinator(Store(StoreError::NotAStore(_) | StoreError::Newer { .. }))
        )
    }

    pub(crate) fn is_lack_of_room(&self) -> bool {
        matches!(self, Self::Coordinator(CoordinatorError::Store(error)) if error.is_lack_of_room())
    }

    /// Says which coordinator is away, which a status does not.
    pub(crate) fn at(self, address: &str) -> Self {
        if let Self::Away(_, cause) = self { Self::Away(address.into(), cause) } else { self }
    }
}

impl From<Status> for ClientError {
    fn from(status: Status) -> Self {
        let cause = root_cause(&status);
        match status.code() {
            _ if is_outage(&status) => Self::Away(String::new(), cause),
            Code::InvalidArgument | Code::NotFound => Self::BadInput(cause),
            _ => Self::Failed(cause),
        }
    }
}

impl From<StoreError> for ClientError {
    fn from(error: StoreError) -> Self {
        Self::Coordinator(error.into())
    }
}

impl From<DeletionError> for ClientError {
    fn from(error: DeletionError) -> Self {
        match error {
            DeletionError::NoJob(problem) => Self::BadInput(problem),
            DeletionError::Store(error) => error.into(),
        }
    }
}
