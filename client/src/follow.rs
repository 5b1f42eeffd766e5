//! Following a job to its end, through any change of the store's owner.

use std::path::Path;
use std::time::Duration;

use nimgrid_coordinator::store_is_owned;
use nimgrid_proto::v1::{self, JobState};
use nimgrid_proto::{Connection, Owner, Role};
use tonic::Status;

use crate::{Client, ClientError, Result, Target};

const RETRY: Duration = Duration::from_millis(200);

/// What is heard while a job is followed.
pub enum News<'a> {
    /// Its latest status.
    Status(&'a v1::Job),
    /// Why no status is to be had for now.
    Waiting(&'static str),
}

impl Client {
    /// Passes on the news of a job until it is done. With `wake`, the job is resumed on each new owner
    /// that would leave it waiting.
    pub async fn follow(
        &mut self,
        mut job: v1::Job,
        wake: bool,
        mut tell: impl FnMut(News),
    ) -> Result<v1::Job> {
        while !job.state().is_final() {
            match self.watch_owner(&mut job, wake, &mut tell).await {
                Err(ClientError::Away(..)) => {
                    tell(News::Waiting("waiting for the coordinator to come back"));
                    tokio::time::sleep(RETRY).await;
                }
                watched => watched?,
            }
        }
        Err(ClientError::Failed(match job.state() {
            JobState::Done => return Ok(job),
            JobState::Cancelled => {
                format!("{} was cancelled; `nimgrid resume` carries on", job.name)
            }
            _ => format!("{} failed: {}", job.name, job.note),
        }))
    }

    async fn watch_owner(
        &mut self,
        job: &mut v1::Job,
        wake: bool,
        tell: &mut impl FnMut(News),
    ) -> Result<()> {
        let request = v1::JobRequest { job: job.name.clone() };
        let owner = self.reach().await?;
        let is_idle_host = owner.hosted.is_some() && owner.access.owner == Owner::Client;
        let watch = async |connection: Connection| {
            let mut jobs = connection.jobs();
            *job = jobs.get_job(request.clone()).await?.into_inner();
            tell(News::Status(job));
            if wake && job.state() == JobState::Waiting {
                jobs.resume_job(request.clone()).await?;
            }
            if !is_idle_host {
                let mut updates = jobs.watch_job(request).await?.into_inner();
                while !job.state().is_final() {
                    let update = updates.message().await?;
                    *job = update.ok_or_else(|| Status::unavailable("the stream ended"))?;
                    tell(News::Status(job));
                }
            }
            Ok(())
        };
        self.try_call(watch).await?;
        if let Target::Store(store) = self.target().clone()
            && is_idle_host
            && !job.state().is_final()
        {
            tell(News::Waiting("waiting for a coordinator or a run to open the store"));
            self.close().await?;
            wait_for_owner(&store).await;
        }
        Ok(())
    }
}

/// Returns once another process has opened the store, even if it has closed it again.
async fn wait_for_owner(store: &Path) {
    let published = || Role::Admin.path_in(store).metadata().and_then(|file| file.modified()).ok();
    let before = published();
    while !store_is_owned(store) && published() == before {
        tokio::time::sleep(RETRY).await;
    }
}
