//! `run`, `submit` and `resume`.

use anyhow::{Result, bail};
use clap::{ArgMatches, Args};
use nimgrid_client::{Change, Client, Request};
use nimgrid_coordinator::Tls;
use nimgrid_proto::Owner;
use nimgrid_proto::v1::{self, JobState};

use super::dashboard::DashboardFlag;
use super::lending::{lend, local_worker};
use super::{Context, dry_run, jobs, results};
use crate::args::TableOfJob;
use crate::blocks::BlocksFlag;
use crate::exit::{BadInput, Interrupted, note};
use crate::human;
use crate::output::{Field, Format, print_record, print_text};
use crate::progress::follow;
use crate::request::JobArgs;
use crate::resources::Resources;

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    dashboard: DashboardFlag,
    #[command(flatten)]
    blocks: BlocksFlag,
    #[command(flatten)]
    resources: Resources,
}

#[derive(Args)]
pub struct SubmitArgs {
    #[command(flatten)]
    job: JobArgs,
    /// Follow the job, and print its result
    #[arg(long, global = true, help_heading = "Job options")]
    wait: bool,
}

#[derive(Args)]
pub struct ResumeArgs {
    #[command(flatten)]
    result: TableOfJob,
    /// On a coordinator too, follow the job and print its result
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    resources: Resources,
}

pub async fn run(
    args: RunArgs,
    matches: &ArgMatches,
    client: &mut Client,
    context: &Context,
) -> Result<()> {
    let request = args.job.request(matches, &context.registry)?;
    if args.job.dry_run {
        return dry_run::print(&request, Some(args.resources.threads()), context.format);
    }
    let worker = local_worker(&args.resources, &context.target)?;
    client.blocks = args.blocks.place_for(&context.target)?;
    request.check_fit(&context.target, client.blocks.as_ref(), worker.memory)?;
    let dashboard = args.dashboard.bind().await?;
    let job = send(&request, client).await?;
    match dashboard {
        Some(_) if job.state() == JobState::Done => {
            note!("the job is done; `nimgrid dashboard` shows it")
        }
        Some(dashboard) => dashboard.serve_beside(&Tls::default(), context)?,
        None => {}
    }
    let job = work_on(job, worker, client, context).await?;
    results::print(client, &job.name, &request.table, context.format).await
}

pub async fn submit(
    args: SubmitArgs,
    matches: &ArgMatches,
    client: &mut Client,
    context: &Context,
) -> Result<()> {
    let request = args.job.request(matches, &context.registry)?;
    if args.job.dry_run {
        return dry_run::print(&request, None, context.format);
    }
    let job = send(&request, client).await?;
    if args.wait {
        let job = follow(client, job, true).await?;
        return results::print(client, &job.name, &request.table, context.format).await;
    }
    if job.state() != JobState::Done && client.reach().await?.access.owner == Owner::Client {
        note!("no coordinator has the store open; the job waits for one, or for `nimgrid resume`");
    }
    if context.format == Format::Table {
        return Ok(print_text(&format!("{}\n", job.name))?);
    }
    let state = Field::new("state", job.state().word());
    let fields = vec![Field::new("name", job.name), Field::new("id", job.id), state];
    print_record(context.format, fields)
}

pub async fn resume(args: ResumeArgs, client: &mut Client, context: &Context) -> Result<()> {
    let worker = local_worker(&args.resources, &context.target)?;
    let table = args.result.table.unwrap_or_default();
    let job = client.job(&args.result.of.job).await?;
    if !table.is_empty() && !job.tables.contains(&table.to_lowercase()) {
        bail!(BadInput(format!("this job has no table '{table}'; try {}", job.tables.join(", "))));
    }
    let job = jobs::change(client, &job.name, Change::Resume).await?;
    let job = match client.reach().await?.hosted {
        Some(_) => work_on(job, worker, client, context).await?,
        None if args.wait => follow(client, job, true).await?,
        None => return Ok(()),
    };
    results::print(client, &job.name, &table, context.format).await
}

async fn send(request: &Request, client: &mut Client) -> Result<v1::Job> {
    let job = client.submit(request).await?;
    if job.state() != JobState::Done {
        let (name, search, description) = (&job.name, &job.search, &job.description);
        let from = (job.progress > 0.0).then(|| format!(", from {}", human::percent(job.progress)));
        note!("{name}: {search} {description}{}", from.unwrap_or_default());
    }
    Ok(job)
}

/// Lends this machine's threads to the store's owner until the job ends or a signal comes.
async fn work_on(
    job: v1::Job,
    config: nimgrid_worker::Config,
    client: &mut Client,
    context: &Context,
) -> Result<v1::Job> {
    if job.state() == JobState::Done {
        return follow(client, job, false).await;
    }
    let name = job.name.clone();
    let outcome = lend(config, context, follow(client, job, true)).await;
    if outcome.as_ref().is_err_and(|error| error.is::<Interrupted>()) {
        note!("{name}: interrupted and saved; the same command, or `nimgrid resume`, carries on");
    }
    outcome
}
