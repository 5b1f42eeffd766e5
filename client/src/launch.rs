//! Checking a job, submitting it, and lending it this machine's threads.

use std::sync::Arc;

use nimgrid_coordinator::{free_space, store_exists, store_is_owned};
use nimgrid_packs::Place;
use nimgrid_proto::{MAX_SUBMISSION_BYTES, v1};
use nimgrid_shared::engine::{AnySearch, JobSpec, choose_table, show_bytes};
use nimgrid_shared::{Estimate, Forecast, Inputs, Local, Registry};
use tokio::sync::oneshot;

use crate::{Client, ClientError, Result, Target};

/// A valid job that no store has seen yet.
pub struct Request {
    /// Its search and parameters.
    pub spec: JobSpec,
    /// The same, opened.
    pub search: Arc<dyn AnySearch>,
    /// The table to show once it is done.
    pub table: String,
    /// The cost of all its parts, run one after another.
    pub total: Estimate,
    /// What to call it.
    pub name: Option<String>,
    /// How it ranks among jobs.
    pub priority: Option<i32>,
    inputs: Inputs,
}

impl Request {
    /// An empty `table` means the first.
    pub fn new(spec: JobSpec, inputs: Inputs, table: &str, registry: &Registry) -> Result<Self> {
        let input_bytes: usize = inputs.iter().map(|(_, content)| content.len()).sum();
        if input_bytes + spec.parameters.len() >= MAX_SUBMISSION_BYTES {
            let [size, limit] = [input_bytes, MAX_SUBMISSION_BYTES].map(|n| show_bytes(n as u64));
            let problem = format!("the job's files take {size}, over the limit of {limit}");
            return Err(ClientError::BadInput(problem));
        }
        let search = registry.open_search(&spec)?;
        let (table, mut total) = (choose_table(&*search, table)?.name, Estimate::default());
        for part in search.parts() {
            let part = registry.open_part(part)?.estimate();
            total = Estimate {
                size: total.size.saturating_add(part.size),
                seconds: total.seconds + part.seconds,
                memory: total.memory.max(part.memory),
                least_memory: total.least_memory.max(part.least_memory),
                disk: total.disk.saturating_add(part.disk),
            };
        }
        Ok(Self { spec, search, table, total, name: None, priority: None, inputs })
    }

    /// Its CPU time from nothing, if that can be foreseen. This may take a few seconds.
    pub fn forecast(&self) -> Result<Option<f64>> {
        let mut inputs = Local::default();
        inputs.add_inputs(&self.inputs);
        Ok(match self.search.forecast(&inputs)? {
            Forecast::Seconds(seconds) => Some(seconds),
            Forecast::Unknown => None,
            _ => Some(self.total.seconds),
        })
    }

    /// Refuses, before a store is made, a job that this machine would have to run and cannot hold.
    pub fn check_fit(&self, target: &Target, blocks: Option<&Place>, memory: u64) -> Result<()> {
        let refuse = |needed: u64, what: &str, have: u64, remedy: &str| {
            let (needed, have) = (show_bytes(needed), show_bytes(have));
            let problem =
                format!("the job needs about {needed} of {what} and has {have}; {remedy}");
            Err(ClientError::BadInput(problem))
        };
        let Estimate { disk, least_memory, .. } = self.total;
        let (free_disk, remedy) = match (target, blocks) {
            (Target::Access(_), _) => return Ok(()),
            (Target::Store(store), _) if store_is_owned(store) => return Ok(()),
            (Target::Store(store), _) if store_exists(store)? => (None, ""),
            (Target::Store(store), None) => (free_space(store), "put --store on a larger one"),
            (_, Some(Place::Directory(place))) => {
                (free_space(place), "put --blocks on a larger one")
            }
            (_, Some(Place::Bucket { .. })) => (None, ""),
        };
        match free_disk {
            Some(free) if disk > free => refuse(disk, "disk", free, remedy),
            _ if least_memory > memory => {
                refuse(least_memory, "memory", memory, "raise --memory, or use a larger machine")
            }
            _ => Ok(()),
        }
    }
}

impl Client {
    /// Starts a job, or resumes an equal one.
    pub async fn submit(&mut self, request: &Request) -> Result<v1::Job> {
        let message = v1::SubmitJobRequest {
            search: request.spec.search.clone(),
            parameters: request.spec.parameters.clone(),
            inputs: request.inputs.iter().map(|(_, content)| content.clone()).collect(),
            name: request.name.clone().unwrap_or_default(),
            priority: request.priority,
        };
        self.call(async |to| Ok(to.jobs().submit_job(message.clone()).await?.into_inner())).await
    }
}

/// Runs a worker in this process until `task` ends, and then lets it hand its leases back.
pub async fn lend<T>(
    config: nimgrid_worker::Config,
    registry: Arc<Registry>,
    task: impl Future<Output = T>,
) -> Result<T> {
    let (stop, stopped) = oneshot::channel::<()>();
    let mut worker = tokio::spawn(async move {
        nimgrid_worker::run(&config, registry, async { _ = stopped.await }).await
    });
    let outcome = tokio::select! {
        outcome = task => outcome,
        ended = &mut worker => {
            ended.map_err(std::io::Error::from)??;
            return Err(ClientError::Failed("the worker stopped by itself".into()));
        }
    };
    drop(stop);
    worker.await.map_err(std::io::Error::from)??;
    Ok(outcome)
}
