//! The calls on a store. As a command does, each opens it or dials its owner, and lets go at its end.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use nimgrid::embedding::{Destination, local_worker, this_user};
use nimgrid_client::{
    Change, Client, ExportFile, Request, Rows, Target, VerifyNews, citation, lend,
};
use nimgrid_proto::Owner;
use nimgrid_proto::v1::{self, JobState};
use nimgrid_shared::{Column, Inputs, SearchError, row};
use pyo3::prelude::*;

use crate::REGISTRY;
use crate::call::{Call, Event, Outlet};
use crate::flags::{self, Flags};

/// How long a call's other threads may take to let go of the store.
const LAST_TASKS: Duration = Duration::from_secs(5);

/// What a call does with a store.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It reads one if there is one.
    Look,
    Read,
    Steer,
    Submit,
    /// It may write blocks.
    Resume,
    /// The same, and it makes the store if there is none.
    Run,
}

#[derive(Clone)]
#[pyclass(frozen, from_py_object)]
pub struct Store(Target);

impl Store {
    pub fn visit(
        &self,
        purpose: Purpose,
        calls: impl AsyncFnOnce(&mut Client) -> Result<()>,
    ) -> Result<()> {
        use Purpose::{Look, Read, Resume, Run, Steer};
        if matches!(purpose, Read | Steer | Resume) {
            self.0.must_exist()?;
        }
        nimgrid_coordinator::allow_most_files();
        let role = if matches!(purpose, Resume | Run) { Owner::Run } else { Owner::Client };
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let outcome = runtime.block_on(async {
            let mut client = Client::new(self.0.clone(), role, REGISTRY.clone());
            if matches!(purpose, Look | Read) {
                client.only_read().await?;
            }
            let outcome = calls(&mut client).await;
            outcome.and(client.close().await.map_err(Into::into))
        });
        runtime.shutdown_timeout(LAST_TASKS);
        outcome
    }

    fn call(
        &self,
        purpose: Purpose,
        calls: impl AsyncFnOnce(&mut Client, &Outlet) -> Result<()> + Send + 'static,
    ) -> PyResult<Call> {
        let store = self.clone();
        Call::start(true, move |outlet| {
            store.visit(purpose, async |client| calls(client, outlet).await)
        })
    }
}

#[pymethods]
impl Store {
    #[new]
    fn new(path: PathBuf, is_access_file: bool) -> Self {
        Self(if is_access_file { Target::Access(path) } else { Target::Store(path) })
    }

    /// With `resources` it runs the job here, to its end.
    fn submit(
        &self,
        search: String,
        flags: Flags,
        name: Option<String>,
        priority: Option<i32>,
        resources: Option<Flags>,
    ) -> PyResult<Call> {
        self.call(
            if resources.is_some() { Purpose::Run } else { Purpose::Submit },
            async move |client, outlet| {
                let command = flags::command(REGISTRY.search_commands(), "search", &search)?;
                let (flags, mut inputs) =
                    (flags::parse(command, flags, Vec::new())?, Inputs::default());
                let spec = REGISTRY.job_from_flags(&search, &flags, &mut inputs)?;
                let mut request = Request::new(spec, inputs, "", &REGISTRY)?;
                name.as_deref()
                    .map(nimgrid_coordinator::check_name)
                    .transpose()
                    .map_err(SearchError::bad_input)?;
                (request.name, request.priority) = (name, priority);
                let worker =
                    resources.map(|resources| worker_for(client, resources)).transpose()?;
                worker.iter().try_for_each(|worker| {
                    request.check_fit(client.target(), None, worker.memory)
                })?;
                let job = outlet.until_closed(client.submit(&request)).await?;
                outlet.send(Event::Job(job.clone().into()))?;
                if worker.is_some() { follow(client, job, worker, outlet).await } else { Ok(()) }
            },
        )
    }

    fn resume(&self, job: String, resources: Flags) -> PyResult<Call> {
        self.call(Purpose::Resume, async move |client, outlet| {
            let worker = worker_for(client, resources)?;
            let job = outlet.until_closed(client.change(&job, Change::Resume)).await?;
            let is_here = client.reach().await?.hosted.is_some();
            follow(client, job, is_here.then_some(worker), outlet).await
        })
    }

    fn wait(&self, job: String) -> PyResult<Call> {
        self.call(Purpose::Steer, async move |client, outlet| {
            let job = outlet.until_closed(client.job(&job)).await?;
            follow(client, job, None, outlet).await
        })
    }

    fn stop(&self, job: String, cancels: bool) -> PyResult<Call> {
        let change = if cancels { Change::Cancel } else { Change::Pause };
        self.call(Purpose::Steer, async move |client, outlet| {
            outlet.until_closed(client.change(&job, change)).await.map(drop)
        })
    }

    fn delete(&self, job: String) -> PyResult<Call> {
        self.call(Purpose::Steer, async move |client, outlet| {
            outlet.until_closed(client.delete(&job)).await.map(drop)
        })
    }

    fn job(&self, job: String) -> PyResult<Call> {
        self.call(Purpose::Read, async move |client, outlet| {
            Ok(outlet.send(Event::Job(outlet.until_closed(client.job(&job)).await?.into()))?)
        })
    }

    fn jobs(&self) -> PyResult<Call> {
        self.call(Purpose::Look, async move |client, outlet| {
            if client
                .target()
                .must_exist()
                .is_err_and(|error| matches!(error, nimgrid_client::ClientError::BadInput(_)))
            {
                return Ok(());
            }
            let jobs =
                outlet.until_closed(client.call(async |to| Ok(to.list_jobs().await?))).await?;
            Ok(jobs.into_iter().try_for_each(|job| outlet.send(Event::Job(job.into())))?)
        })
    }

    fn table(&self, job: String, table: String) -> PyResult<Call> {
        self.call(Purpose::Read, async move |client, outlet| {
            send_rows(client.table(&job, &table), outlet).await
        })
    }

    fn query(&self, sql: String, timeout_seconds: f64) -> PyResult<Call> {
        let request = v1::QueryRequest { sql, timeout_seconds };
        self.call(Purpose::Read, async move |client, outlet| {
            send_rows(client.query(request), outlet).await
        })
    }

    fn plot(&self, job: String) -> PyResult<Call> {
        self.call(Purpose::Read, async move |client, outlet| {
            let drawn = client.call(async |to| {
                Ok(to.queries().plot(v1::JobRequest { job: job.clone() }).await?)
            });
            Ok(outlet.send(Event::Text(outlet.until_closed(drawn).await?.into_inner().svg))?)
        })
    }

    fn verify(
        &self,
        job: String,
        sample: Option<u64>,
        seed: u64,
        repair: bool,
        resources: Flags,
    ) -> PyResult<Call> {
        self.call(Purpose::Resume, async move |client, outlet| {
            let (request, here) = (
                v1::VerifyJobRequest { job, sample, seed, repair },
                worker_for(client, resources)?,
            );
            let tell = |news: VerifyNews| match news {
                VerifyNews::Fault(message) => tracing::warn!("fault: {message}"),
                VerifyNews::Discarded(units) => tracing::warn!("redoing {units} units"),
                VerifyNews::Redoing(news) => outlet.show(news),
                VerifyNews::Recomputed(_) => {}
            };
            let found = client
                .verify(request, here, || outlet.closed(), tell)
                .await?
                .ok_or(SearchError::Stopped)?;
            let columns = ["name", "checked", "failed", "detail", "skipped"]
                .map(|name| Column::new(name, "").into());
            let rows = found
                .checks
                .iter()
                .map(|it| row![&*it.name, it.checked, it.failed, &*it.detail, it.skipped]);
            let conclusion = found
                .conclusion()
                .map_or_else(|fault| Event::Error("VerificationError", fault), Event::Text);
            let events = [Event::Columns(columns.into()), Event::Rows(rows.collect()), conclusion];
            Ok(events.into_iter().try_for_each(|event| outlet.send(event))?)
        })
    }

    fn export(
        &self,
        job: String,
        path: PathBuf,
        light: bool,
        by: Option<String>,
    ) -> PyResult<Call> {
        self.call(Purpose::Read, async move |client, outlet| {
            let mut out = Destination::file(&path)?;
            outlet
                .until_closed(client.export(&job, light, by.unwrap_or_else(this_user), &mut out))
                .await?;
            out.finish()
        })
    }

    fn import_job(&self, path: PathBuf, name: Option<String>) -> PyResult<Call> {
        self.call(Purpose::Run, async move |client, outlet| {
            let file = ExportFile::open(&path)?;
            let (job, _) = outlet.until_closed(client.import(&file, name.as_deref())).await?;
            Ok(outlet.send(Event::Job(job.into()))?)
        })
    }

    fn cite(&self, job: String) -> PyResult<Call> {
        self.call(Purpose::Read, async move |client, outlet| {
            let job = outlet.until_closed(client.job(&job)).await?;
            Ok(outlet.send(Event::Text(citation(Some(&job))?))?)
        })
    }
}

fn worker_for(client: &Client, resources: Flags) -> Result<nimgrid_worker::Config> {
    local_worker(&flags::resources(resources)?, client.target())
}

/// Follows a job to its end, with a worker here if one is given.
async fn follow(
    client: &mut Client,
    job: v1::Job,
    worker: Option<nimgrid_worker::Config>,
    outlet: &Outlet,
) -> Result<()> {
    let worker = worker.filter(|_| job.state() != JobState::Done);
    let following = outlet.until_closed(client.follow(job, true, |news| outlet.show(news)));
    let job = match worker {
        Some(worker) => lend(worker, REGISTRY.clone(), following).await??,
        None => following.await?,
    };
    Ok(outlet.send(Event::Job(job.into()))?)
}

async fn send_rows(mut rows: Rows<'_>, outlet: &Outlet) -> Result<()> {
    let mut batch = outlet.until_closed(rows.next()).await?;
    outlet.send(Event::Columns(rows.columns.clone()))?;
    let mut named = 0;
    while let Some(some) = batch {
        if rows.partial_jobs.len() > std::mem::replace(&mut named, rows.partial_jobs.len()) {
            rows.partial_jobs
                .iter()
                .try_for_each(|job| outlet.send(Event::Partial(job.clone())))?;
        }
        outlet.send(Event::Rows(some))?;
        batch = outlet.until_closed(rows.next()).await?;
    }
    Ok(())
}
