//! The coordinator that the workers serve: this process, unless the store already has one.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use nimgrid_client::{Client, ClientError, Reached, Target};
use nimgrid_coordinator::{Config, Coordinator};
use nimgrid_proto::v1::{self, JobState};
use nimgrid_proto::{Owner, Role};
use tracing::{info, warn};

use super::Options;
use crate::commands::Context;
use crate::human;

/// How long cancelled workers get to hand their leases back.
const FAREWELL: Duration = Duration::from_secs(5);
/// How often the log says how far the jobs are.
const REPORT_EVERY: Duration = Duration::from_secs(600);

pub struct Watch<'a> {
    context: &'a Context,
    /// How to serve the store, if it is at hand.
    config: Option<Config>,
    hosted: Option<Coordinator>,
    client: Client,
    jobs: Vec<v1::Job>,
    /// The jobs that have been seen unfinished.
    followed: BTreeSet<String>,
    reported: Instant,
}

pub enum Outlook {
    Finished,
    Unfinished { is_advancing: bool },
    Unknown,
}

pub fn needs_workers(job: &v1::Job) -> bool {
    matches!(job.state(), JobState::Waiting | JobState::Running)
}

impl<'a> Watch<'a> {
    pub async fn start(options: &Options, context: &'a Context) -> Result<Self> {
        let config = match &context.target {
            Target::Access(_) => None,
            Target::Store(store) => {
                let mut config = Config::new(store.clone(), Owner::Coordinator);
                config.listen = Some(options.listen.clone());
                config.advertise = options.advertise.clone();
                config.blocks = options.blocks.place()?;
                Some(config)
            }
        };
        let file = context.target.access_file(Role::Admin);
        let client = Client::new(Target::Access(file), Owner::Client, context.registry.clone());
        let (hosted, jobs, followed) = Default::default();
        let reported = Instant::now();
        let mut watch = Self { context, config, hosted, client, jobs, followed, reported };
        watch.host().await?;
        let address = &watch.client.reach().await?.access.address;
        if address.parse::<SocketAddr>().is_ok_and(|address| address.ip().is_loopback()) {
            warn!("the coordinator is at {address}, which no other machine can reach");
        }
        Ok(watch)
    }

    async fn host(&mut self) -> Result<()> {
        if let (Some(config), None) = (&self.config, &self.hosted) {
            let Reached { access, hosted, .. } =
                Reached::store(config, &self.context.registry).await?;
            let verb = if hosted.is_some() { "serving" } else { "found a coordinator for" };
            info!("{verb} {} at {}", config.store.display(), access.address);
            self.hosted = hosted;
        }
        Ok(())
    }

    pub async fn look(&mut self) -> Result<Outlook> {
        let (jobs, workers) = match self.ask().await {
            Err(error @ ClientError::Away(..)) => {
                warn!("{error}");
                return self.host().await.map(|()| Outlook::Unknown);
            }
            answer => answer?,
        };
        let spent = |jobs: &[v1::Job]| jobs.iter().map(|job| job.cpu_seconds).sum::<f64>();
        let is_advancing =
            spent(&jobs) != spent(&self.jobs) || workers.iter().any(|worker| worker.leases > 0);
        let is_due = self.reported.elapsed() > REPORT_EVERY;
        if is_due {
            self.reported = Instant::now();
        }
        for job in jobs.iter().filter(|job| needs_workers(job)) {
            let is_old_note = self.jobs.iter().any(|j| j.name == job.name && j.note == job.note);
            if self.followed.insert(job.name.clone()) || is_due || !is_old_note {
                let note = if job.note.is_empty() { "" } else { "; " };
                info!("{} is at {}{note}{}", job.name, human::percent(job.progress), job.note);
            }
        }
        self.jobs = jobs;
        let has_work = self.jobs.iter().any(needs_workers);
        Ok(if has_work { Outlook::Unfinished { is_advancing } } else { Outlook::Finished })
    }

    async fn ask(&mut self) -> Result<(Vec<v1::Job>, Vec<v1::Worker>), ClientError> {
        self.client.try_call(async |to| Ok((to.list_jobs().await?, to.list_workers().await?))).await
    }

    /// Waits, and is `false` if the coordinator here has stopped; [`stop`](Self::stop) says why.
    pub async fn pause(&self, time: Duration) -> bool {
        match &self.hosted {
            Some(coordinator) => tokio::time::timeout(time, coordinator.failed()).await.is_err(),
            None => {
                tokio::time::sleep(time).await;
                true
            }
        }
    }

    /// Says how the jobs ended, and is an error if one failed.
    pub fn conclude(&self) -> Result<()> {
        let followed = || self.jobs.iter().filter(|job| self.followed.contains(&job.name));
        followed().for_each(|job| info!("{} is {}", job.name, job.state().word()));
        match followed().find(|job| job.state() == JobState::Failed) {
            Some(job) => bail!("{} failed: {}", job.name, job.note),
            None => Ok(()),
        }
    }

    /// Waits a moment for the workers to leave, if this process is their coordinator.
    pub async fn see_off_workers(&mut self) {
        if self.hosted.is_some() {
            let gone = async {
                while self.ask().await.is_ok_and(|(_, workers)| !workers.is_empty()) {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            };
            _ = tokio::time::timeout(FAREWELL, gone).await;
        }
    }

    pub async fn stop(mut self) -> Result<()> {
        self.client.close().await?;
        if let Some(coordinator) = self.hosted {
            coordinator.stop().await?;
        }
        Ok(())
    }
}
