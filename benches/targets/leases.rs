//! How many leases the engine moves, with a search whose units do nothing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use nimgrid_coordinator::{Config, Coordinator};
use nimgrid_proto::{Connection, Owner, Role, v1};
use nimgrid_shared::{
    Estimate, Inputs, Part, PartSpec, Plan, Registry, Results, RowSink, Search, SearchError, Stage,
    Table, Unit,
};
use serde::{Deserialize, Serialize};

use crate::measure::Scratch;
use crate::report::{Target, report};

const UNITS: u64 = 50_000;

#[derive(clap::Args, Serialize, Deserialize)]
struct Empty;

impl Part for Empty {
    const KIND: &str = "empty";
    const VERSION: u32 = 1;
    type State = ();
    type Summary = ();
    type Answer = ();
    type Cache = ();

    fn estimate(&self) -> Result<Estimate, SearchError> {
        Ok(Estimate::default())
    }

    fn start(&self) -> Plan<(), ()> {
        Plan::Stage(Stage { units: UNITS, state: (), progress: 0.0..1.0 })
    }

    fn next(&self, (): (), (): ()) -> Plan<(), ()> {
        Plan::Done(())
    }

    fn solve(&self, (): &(), _: u64, (): &(), _: &mut dyn Unit) -> Result<(), SearchError> {
        Ok(())
    }

    fn merge(&self, (): &mut (), (): ()) {}
}

impl Search for Empty {
    const NAME: &str = "empty";
    const ITEMS: &str = "units";
    type Options = Self;

    fn register(registry: &mut Registry) {
        registry.part::<Self>();
    }

    fn from_options(options: Self, _: &mut Inputs) -> Result<Self, SearchError> {
        Ok(options)
    }

    fn describe(&self) -> String {
        String::new()
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        Ok(vec![PartSpec::of(self)?])
    }

    fn tables(&self) -> Vec<Table> {
        Vec::new()
    }

    fn rows(&self, _: &str, _: &dyn Results, _: &mut RowSink<'_>) -> Result<(), SearchError> {
        Ok(())
    }
}

pub fn throughput() -> Result<()> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    for (threads, target) in [(1, Target::None), (8, Target::AtLeast(5000.0))] {
        let rate = UNITS as f64 / runtime.block_on(time_job(threads))?.as_secs_f64();
        report(&format!("synced one-unit leases, {threads} worker threads"), rate, "/s", target);
    }
    Ok(())
}

async fn time_job(threads: u32) -> Result<Duration> {
    let scratch = Scratch::new()?;
    let registry = Arc::new(Registry::default().search::<Empty>().clone());
    let mut config = Config::new(scratch.0.path().join("store"), Owner::Coordinator);
    // A lease is never less than one unit.
    config.timing.lease = Duration::ZERO;
    let coordinator = Coordinator::start(&config, registry.clone()).await?;
    let mut jobs = Connection::new(coordinator.access())?.jobs();
    let worker = nimgrid_worker::Config {
        access: Role::Admin.path_in(&config.store),
        name: "bench".into(),
        threads,
        memory: 1 << 30,
        memo: scratch.0.path().join("memo"),
        memo_bytes: 1 << 30,
        is_beside_store: false,
        idle_exit: None,
        job: None,
    };
    let worker = tokio::spawn(async move {
        nimgrid_worker::run(&worker, registry, std::future::pending()).await
    });

    let began = Instant::now();
    let (search, parameters) = (Empty::NAME.into(), serde_json::to_string(&Empty)?);
    let request = v1::SubmitJobRequest { search, parameters, ..Default::default() };
    let mut job = jobs.submit_job(request).await?.into_inner();
    let mut updates = jobs.watch_job(v1::JobRequest { job: job.name.clone() }).await?.into_inner();
    while let Some(update) = updates.message().await? {
        job = update;
    }
    let time = began.elapsed();
    ensure!(job.state() == v1::JobState::Done, "the job failed: {}", job.note);
    worker.abort();
    coordinator.stop().await?;
    Ok(time)
}
