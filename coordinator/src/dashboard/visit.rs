//! Reaching the store for as long as some request needs it, and no longer, so that an open page
//! sees a store at rest as it is now.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use nimgrid_proto::{Connection, is_outage, root_cause};
use tokio::sync::Mutex;
use tonic::Status;

use crate::Coordinator;

/// How often a call is made while the store changes hands.
const TRIES: usize = 3;

/// The store that a dashboard shows.
#[tonic::async_trait]
pub trait Source: Send + Sync + 'static {
    /// The files whose credentials may see it. They are read anew for each request.
    fn access_files(&self) -> Vec<PathBuf>;

    /// Dials its owner, which may be a coordinator started for the purpose.
    async fn reach(&self) -> Result<(Connection, Option<Coordinator>), Status>;
}

pub struct Visits {
    pub source: Box<dyn Source>,
    current: Mutex<Weak<Visit>>,
}

struct Visit {
    connection: Connection,
    hosted: Option<Coordinator>,
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some(coordinator) = self.hosted.take() {
            tokio::spawn(coordinator.stop());
        }
    }
}

impl Visits {
    pub fn new(source: impl Source) -> Self {
        Self { source: Box::new(source), current: Mutex::default() }
    }

    pub async fn call<T, Calls: Future<Output = Result<T, Status>>>(
        &self,
        calls: impl Fn(Connection) -> Calls,
    ) -> Result<T, Status> {
        let mut failure = String::new();
        for _ in 0..TRIES {
            let visit = self.join().await?;
            match calls(visit.connection.clone()).await {
                Err(status) if is_outage(&status) => {
                    *self.current.lock().await = Weak::new();
                    failure = root_cause(&status);
                }
                outcome => return outcome,
            }
        }
        Err(Status::unavailable(format!("cannot reach the store: {failure}")))
    }

    async fn join(&self) -> Result<Arc<Visit>, Status> {
        let mut current = self.current.lock().await;
        if let Some(visit) = current.upgrade() {
            return Ok(visit);
        }
        let (connection, hosted) = self.source.reach().await?;
        let visit = Arc::new(Visit { connection, hosted });
        *current = Arc::downgrade(&visit);
        Ok(visit)
    }
}
