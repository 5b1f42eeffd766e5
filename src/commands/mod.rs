//! What each command does.

mod backup;
mod dashboard;
mod dry_run;
mod exchange;
mod jobs;
mod launch;
mod lending;
mod manual;
mod plot;
mod query;
mod results;
mod rotate;
mod rows;
mod services;
mod solve;
mod verify;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use clap::ArgMatches;
use nimgrid_client::{Change, Client, Target};
use nimgrid_proto::Owner;
use nimgrid_shared::Registry;

pub use self::backup::BackupArgs;
pub use self::dashboard::DashboardArgs;
pub use self::exchange::{CiteArgs, ExportArgs, ImportArgs, this_user};
pub use self::jobs::PrioritizeArgs;
pub use self::launch::{ResumeArgs, RunArgs, SubmitArgs};
pub use self::lending::local_worker;
pub use self::plot::PlotArgs;
pub use self::query::QueryArgs;
pub use self::rotate::RotateArgs;
pub use self::rows::OutputArgs;
pub use self::services::{CoordinatorArgs, WorkerArgs};
pub use self::verify::VerifyArgs;
use crate::args::{Command, TableOfJob};
use crate::output::Format;
use crate::signals::Signals;

/// What every command has.
pub struct Context {
    /// What runs this command, unless the system cannot say.
    pub program: Option<PathBuf>,
    pub registry: Arc<Registry>,
    pub target: Target,
    pub format: Format,
    pub signals: Signals,
}

pub async fn execute(command: Command, matches: &ArgMatches, context: &Context) -> Result<()> {
    let (_, matches) = matches.subcommand().context("no command was given")?;
    let writes_blocks = matches!(
        command,
        Command::Run(_) | Command::Resume(_) | Command::Verify(_) | Command::Import(_)
    );
    let role = if writes_blocks { Owner::Run } else { Owner::Client };
    let client = &mut Client::new(context.target.clone(), role, context.registry.clone());
    let format = context.format;
    let needs_store = !matches!(
        command,
        Command::Run(_)
            | Command::Submit(_)
            | Command::Coordinator(_)
            | Command::Worker(_)
            | Command::Cluster(_)
            | Command::Solve
            | Command::Import(_)
            | Command::Cite(CiteArgs { job: None })
            | Command::Completions { .. }
            | Command::ManPages { .. }
    );
    if needs_store {
        context.target.must_exist()?;
    }
    let only_reads = matches!(
        command,
        Command::Jobs
            | Command::Status(_)
            | Command::Workers
            | Command::Backup(_)
            | Command::Export(_)
            | Command::Cite(_)
            | Command::Results { .. }
            | Command::Query(_)
            | Command::Plot(_)
            | Command::Solve
    );
    if only_reads {
        client.only_read().await?;
    }
    let outcome = match command {
        Command::Run(args) => launch::run(args, matches, client, context).await,
        Command::Submit(args) => launch::submit(args, matches, client, context).await,
        Command::Resume(args) => launch::resume(args, client, context).await,
        Command::Coordinator(args) => services::coordinator(args, context).await,
        Command::Worker(args) => services::worker(args, context).await,
        Command::Cluster(manager) => manager.launch(client, context).await,
        Command::Completions { shell } => manual::completions(shell, &context.registry),
        Command::ManPages { directory } => manual::man_pages(&directory, &context.registry),
        Command::Jobs => jobs::list(client, format).await,
        Command::Status(of) => jobs::status(client, &of.job, format).await,
        Command::Watch(of) => jobs::watch(client, &of.job, format).await,
        Command::Workers => jobs::workers(client, format).await,
        Command::Pause(of) => jobs::change(client, &of.job, Change::Pause).await.map(drop),
        Command::Cancel(of) => jobs::change(client, &of.job, Change::Cancel).await.map(drop),
        Command::Prioritize(args) => jobs::prioritize(args, client).await,
        Command::Verify(args) => verify::verify(args, client, context).await,
        Command::Backup(args) => backup::backup(args, client, context).await,
        Command::Export(args) => exchange::export(args, client, context).await,
        Command::Import(args) => exchange::import(args, client).await,
        Command::Cite(args) => exchange::cite(args, client).await,
        Command::Rotate(args) => rotate::rotate(args, client).await,
        Command::Delete(of) => jobs::delete(client, &of.job).await,
        Command::Results { of: TableOfJob { of, table }, output } => {
            let table = table.unwrap_or_default();
            let print = async |export| results::export(client, &of.job, &table, export).await;
            output.export(matches, context, print).await
        }
        Command::Query(args) => query::query(args, matches, client, context).await,
        Command::Plot(args) => plot::plot(args, client).await,
        Command::Dashboard(args) => dashboard::dashboard(args, client, context).await,
        Command::Solve => solve::solve(matches, client, context),
    };
    outcome.and(client.close().await.map_err(Into::into))
}
