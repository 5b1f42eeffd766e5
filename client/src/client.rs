//! Calls on whoever owns a store at the time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use nimgrid_coordinator::{Coordinator, delete_without_room};
use nimgrid_packs::Place;
use nimgrid_proto::{Connection, Owner, v1};
use nimgrid_shared::Registry;

use crate::reach::RETRY;
use crate::{ClientError, Reached, Result, Target};

/// How long a coordinator named by an access file may be out of reach.
const DIAL_PATIENCE: Duration = Duration::from_secs(5);

/// A change to whether a job runs.
#[derive(Clone, Copy)]
pub enum Change {
    /// Stops it for now.
    Pause,
    /// Lets it go on.
    Resume,
    /// Stops it, and ends the wait of those who follow it.
    Cancel,
}

/// Makes calls on whoever owns the store at the time.
pub struct Client {
    target: Target,
    /// What this process is, if it comes to own the store.
    role: Owner,
    /// Where it then puts new blocks, unless that is where the last ones went.
    pub blocks: Option<Place>,
    only_reads: bool,
    pub(crate) registry: Arc<Registry>,
    reached: Option<Reached>,
}

impl Client {
    /// Nothing is opened until the first call.
    pub fn new(target: Target, role: Owner, registry: Arc<Registry>) -> Self {
        Self { target, role, blocks: None, only_reads: false, registry, reached: None }
    }

    /// Where the jobs are.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Promises that no later call will change the store. If this process owns it, it gives it up.
    pub async fn only_read(&mut self) -> Result<()> {
        self.only_reads = true;
        if self.is_owner() { self.close().await } else { Ok(()) }
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.reached.iter().flat_map(|reached| &reached.hosted).any(Coordinator::is_owner)
    }

    /// Finds the owner, or becomes it.
    pub async fn reach(&mut self) -> Result<&Reached> {
        let reached = match self.reached.take() {
            Some(reached) => reached,
            None if self.only_reads => Reached::to_read(&self.target, &self.registry).await?,
            None => {
                Reached::target(&self.target, self.role, self.blocks.clone(), &self.registry)
                    .await?
            }
        };
        Ok(self.reached.insert(reached))
    }

    /// Runs `calls`, and runs it again if the store changes hands meanwhile.
    pub async fn call<T>(
        &mut self,
        mut calls: impl AsyncFnMut(Connection) -> Result<T>,
    ) -> Result<T> {
        let mut first_failure = None;
        loop {
            match self.try_call(&mut calls).await {
                Err(error @ ClientError::Away(..)) => {
                    if first_failure.get_or_insert_with(Instant::now).elapsed() > DIAL_PATIENCE {
                        return Err(error);
                    }
                    tokio::time::sleep(RETRY).await;
                }
                result => return result,
            }
        }
    }

    /// Runs `calls` once. [`ClientError::Away`] means that another try may work.
    pub async fn try_call<T>(
        &mut self,
        calls: impl AsyncFnOnce(Connection) -> Result<T>,
    ) -> Result<T> {
        let Reached { connection, access, .. } = self.reach().await?;
        let error = match calls(connection.clone()).await {
            Ok(value) => return Ok(value),
            Err(error) => error.at(&access.address),
        };
        if let ClientError::Away(..) = error {
            // If the owner was this process, its own error is the one to show.
            self.close().await?;
        }
        Err(error)
    }

    /// The status of a job, given its name or the start of its id.
    pub async fn job(&mut self, job: &str) -> Result<v1::Job> {
        let request = v1::JobRequest { job: job.to_owned() };
        self.call(async |to| Ok(to.jobs().get_job(request.clone()).await?.into_inner())).await
    }

    /// Pauses, resumes or cancels a job.
    pub async fn change(&mut self, job: &str, change: Change) -> Result<v1::Job> {
        let request = || v1::JobRequest { job: job.to_owned() };
        let changed = self.call(async |to| {
            Ok(match change {
                Change::Pause => to.jobs().pause_job(request()).await?,
                Change::Resume => to.jobs().resume_job(request()).await?,
                Change::Cancel => to.jobs().cancel_job(request()).await?,
            })
        });
        Ok(changed.await?.into_inner())
    }

    /// Deletes a job, and says whether all its disk is free. On a full one its records may have to stay.
    pub async fn delete(&mut self, job: &str) -> Result<bool> {
        let request = v1::JobRequest { job: job.to_owned() };
        let deleted = self.call(async |to| Ok(to.jobs().delete_job(request.clone()).await?)).await;
        let (store, job, registry) = match (deleted, &self.target) {
            (Err(error), Target::Store(store)) if error.is_lack_of_room() => {
                (store.clone(), request.job, self.registry.clone())
            }
            (deleted, _) => return deleted.map(|_| true),
        };
        let delete = move || delete_without_room(&store, &job, &registry);
        tokio::task::spawn_blocking(delete).await.map_err(std::io::Error::from)??;
        // Now there may be room for an owner, who deletes the rest.
        match self.reach().await.map(drop).and(self.close().await) {
            Err(error) if error.is_lack_of_room() => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    /// Hangs up, and gives up the store if this process owns it.
    pub async fn close(&mut self) -> Result<()> {
        let hosted = self.reached.take().and_then(|reached| reached.hosted);
        if let Some(coordinator) = hosted {
            coordinator.stop().await?;
        }
        Ok(())
    }
}
