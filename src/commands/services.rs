//! `coordinator` and `worker`, which run until a signal comes.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use clap::Args;
use nimgrid_client::{Reached, Target};
use nimgrid_coordinator::{Config, Tls};
use nimgrid_proto::{Owner, Role};
use tempfile::TempDir;
use tracing::info;

use super::Context;
use super::dashboard::DashboardFlag;
use crate::args::{name, time_from};
use crate::blocks::BlocksFlag;
use crate::exit::{BadInput, Interrupted};
use crate::resources::{Resources, default_memo};
use crate::signals::Signal;

/// How long a worker waits for the access file of a coordinator that was started beside it.
const ACCESS_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct CoordinatorArgs {
    /// Where to listen [default: a free port on loopback]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The address to put in access.json [default: the listening one, or this host's name]
    #[arg(long, value_name = "HOST[:PORT]")]
    advertise: Option<String>,
    /// Take the workers' credential from this access file, which is written if it is missing
    #[arg(long, value_name = "FILE")]
    worker_access: Option<PathBuf>,
    /// How long a lease lasts, which is about what a kill loses [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = time_from(Duration::ZERO))]
    lease_time: Option<Duration>,
    /// How long a worker may be silent before its leases go to others [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = time_from(Duration::from_secs(2)))]
    worker_timeout: Option<Duration>,
    /// How long a unit may make no progress before it goes to another worker [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = time_from(Duration::from_secs(2)))]
    stall_timeout: Option<Duration>,
    /// Use TLS on loopback too, as on every other address
    #[arg(long)]
    tls: bool,
    /// The site's own certificate with its chain, as PEM [default: one made and kept in the store]
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// That certificate's private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    dashboard: DashboardFlag,
    #[command(flatten)]
    blocks: BlocksFlag,
}

#[derive(Args)]
pub struct WorkerArgs {
    /// Where to keep the memo, best on a local disk [default: ~/.cache/nimgrid]
    #[arg(long, value_name = "DIR")]
    memo: Option<PathBuf>,
    /// Keep the memo in a new folder under this directory, and remove it on exit
    #[arg(long, value_name = "DIR", conflicts_with = "memo")]
    scratch: Option<PathBuf>,
    /// Exit after this long with nothing to compute [default: never]
    #[arg(long, value_name = "TIME", value_parser = time_from(Duration::from_secs(1)))]
    idle_exit: Option<Duration>,
    /// What `nimgrid workers` calls this worker [default: HOST:PID]
    #[arg(long, value_parser = name)]
    name: Option<String>,
    #[command(flatten)]
    resources: Resources,
}

pub async fn coordinator(args: CoordinatorArgs, context: &Context) -> Result<()> {
    let Target::Store(store) = &context.target else {
        bail!(BadInput("a coordinator takes --store DIR, and writes its access file there".into()));
    };
    let dashboard = args.dashboard.bind().await?;
    let mut config = Config::new(store.clone(), Owner::Coordinator);
    (config.listen, config.advertise) = (args.listen, args.advertise);
    config.worker_access = args.worker_access;
    config.blocks = args.blocks.or_variable().place()?;
    config.timing.lease = args.lease_time.unwrap_or(config.timing.lease);
    config.timing.silence = args.worker_timeout.unwrap_or(config.timing.silence);
    config.timing.stall = args.stall_timeout.unwrap_or(config.timing.stall);
    config.tls = match args.tls_cert.zip(args.tls_key) {
        Some((certificate, key)) => Tls::Site { certificate, key },
        None if args.tls => Tls::Always,
        None => Tls::BeyondLoopback,
    };
    let Reached { access, hosted, .. } = Reached::store(&config, &context.registry).await?;
    let for_workers = config.worker_access.unwrap_or_else(|| Role::Worker.path_in(store));
    let (store, address) = (store.display(), access.address);
    let Some(coordinator) = hosted else {
        let other = if access.owner == Owner::Run { "`nimgrid run`" } else { "coordinator" };
        bail!(BadInput(format!("a {other} already has {store} open, at {address}; stop it first")));
    };
    let signal = context.signals.next();
    if let Some(dashboard) = dashboard {
        dashboard.serve_beside(&config.tls, context)?;
    }
    let with_tls = if access.certificate.is_some() { " with TLS" } else { "" };
    info!("serving {store} at {address}{with_tls}; workers need {}", for_workers.display());
    let signal = tokio::select! {
        signal = signal => signal,
        () = coordinator.failed() => Signal::Terminate,
    };
    coordinator.stop().await?;
    stopped_by(signal)
}

pub async fn worker(args: WorkerArgs, context: &Context) -> Result<()> {
    let scratch = args.scratch.as_deref().map(scratch_in).transpose()?;
    let memo = scratch.as_ref().map(|folder| folder.path().to_owned()).or(args.memo);
    let memo = memo.unwrap_or_else(default_memo);
    let mut config = args.resources.worker(context.target.access_file(Role::Worker), memo)?;
    config.name = args.name.unwrap_or(config.name);
    config.idle_exit = args.idle_exit;
    let began = Instant::now();
    while !config.access.exists() && began.elapsed() < ACCESS_PATIENCE {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let (next_signal, mut signal) = (context.signals.next(), Signal::Terminate);
    let stop = async { signal = next_signal.await };
    nimgrid_worker::run(&config, context.registry.clone(), stop).await?;
    stopped_by(signal)
}

fn scratch_in(directory: &Path) -> Result<TempDir> {
    std::fs::create_dir_all(directory)
        .and_then(|()| TempDir::with_prefix_in("nimgrid-", directory))
        .with_context(|| format!("cannot write in {}; give another --scratch", directory.display()))
}

/// SIGTERM is how a service is meant to end.
pub fn stopped_by(signal: Signal) -> Result<()> {
    if signal == Signal::Interrupt { Err(Interrupted.into()) } else { Ok(()) }
}
