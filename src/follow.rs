//! Following a job to its end, through any change of the store's owner.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use nimgrid_coordinator::store_is_owned;
use nimgrid_proto::v1::{self, JobState};
use nimgrid_proto::{Connection, Owner, Role};
use tonic::Status;

use crate::client::{Away, Client, Target};
use crate::progress::Progress;

const RETRY: Duration = Duration::from_millis(200);

/// Shows a job's progress until it is done. With `wake`, the job is resumed on each new owner that
/// would leave it waiting.
pub async fn follow(client: &mut Client, job: v1::Job, wake: bool) -> Result<v1::Job> {
    let mut progress = Progress::new(job);
    while !progress.job().state().is_final() {
        match watch_owner(client, &mut progress, wake).await {
            Err(error) if error.is::<Away>() => {
                progress.say("waiting for the coordinator to come back");
                tokio::time::sleep(RETRY).await;
            }
            watched => watched?,
        }
    }
    let job = progress.finish();
    match job.state() {
        JobState::Done => Ok(job),
        JobState::Cancelled => bail!("{} was cancelled; `nimgrid resume` carries on", job.name),
        _ => bail!("{} failed: {}", job.name, job.note),
    }
}

async fn watch_owner(client: &mut Client, progress: &mut Progress, wake: bool) -> Result<()> {
    let request = v1::JobRequest { job: progress.job().name.clone() };
    let owner = client.reach().await?;
    let is_idle_host = owner.hosted.is_some() && owner.access.owner == Owner::Client;
    let watch = async |connection: Connection| {
        let mut jobs = connection.jobs();
        progress.update(jobs.get_job(request.clone()).await?.into_inner());
        if wake && progress.job().state() == JobState::Waiting {
            jobs.resume_job(request.clone()).await?;
        }
        if !is_idle_host {
            let mut updates = jobs.watch_job(request).await?.into_inner();
            while !progress.job().state().is_final() {
                let update = updates.message().await?;
                progress.update(update.ok_or_else(|| Status::unavailable("the stream ended"))?);
            }
        }
        Ok(())
    };
    client.try_call(watch).await?;
    if let Target::Store(store) = client.target().clone()
        && is_idle_host
        && !progress.job().state().is_final()
    {
        progress.say("waiting for a coordinator or a run to open the store");
        client.close().await?;
        wait_for_owner(&store).await;
    }
    Ok(())
}

/// Returns once another process has opened the store, even if it has closed it again.
async fn wait_for_owner(store: &Path) {
    let published = || Role::Admin.path_in(store).metadata().and_then(|file| file.modified()).ok();
    let before = published();
    while !store_is_owned(store) && published() == before {
        tokio::time::sleep(RETRY).await;
    }
}
