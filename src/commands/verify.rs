//! `verify`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::Args;
use nimgrid_client::{Client, ClientError};
use nimgrid_proto::Connection;
use nimgrid_proto::v1::{self, verify_job_response::Kind};

use super::Context;
use super::lending::{lend, local_worker};
use crate::args::JobName;
use crate::exit::note;
use crate::output::{Field, print_list};
use crate::progress::follow;
use crate::resources::Resources;

/// A wrong worker that a sample has missed may redo what a repair discards.
const MOST_REPAIRS: usize = 3;
const NEWS_EVERY: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    of: JobName,
    /// How many leases to solve again, besides one of each worker: a number, or all
    #[arg(long, value_name = "N", default_value = "10", value_parser = sample)]
    sample: Sample,
    /// Chooses the sample
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Redo all that a wrong worker did, whatever is damaged, and what depends on either
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    resources: Resources,
}

/// A number of leases, or none for all.
#[derive(Clone, Copy)]
struct Sample(Option<u64>);

fn sample(text: &str) -> Result<Sample, &'static str> {
    match text.eq_ignore_ascii_case("all") {
        true => Ok(Sample(None)),
        false => {
            text.parse().map(|size| Sample(Some(size))).or(Err("write a whole number, or all"))
        }
    }
}

/// What one verification found.
#[derive(Default)]
struct Outcome {
    checks: Vec<v1::Check>,
    blamed: BTreeSet<String>,
    discarded: Option<u64>,
}

pub async fn verify(args: VerifyArgs, client: &mut Client, context: &Context) -> Result<()> {
    let name = client.job(&args.of.job).await?.name;
    let mut here = local_worker(&args.resources, &context.target)?;
    here.job = Some(name.clone());
    let (Sample(sample), seed) = (args.sample, args.seed);
    let (mut blamed, mut repairs) = (BTreeSet::new(), 0);
    let outcome = loop {
        let repair = args.repair && repairs < MOST_REPAIRS;
        let request = v1::VerifyJobRequest { job: name.clone(), sample, seed, repair };
        let needs_threads = !has_worker(client, &blamed).await?;
        let check = async { Ok(client.try_call(async |to| check(to, request).await).await?) };
        let outcome =
            if needs_threads { lend(here.clone(), context, check).await } else { check.await }?;
        blamed.extend(outcome.blamed.iter().cloned());
        let Some(discarded) = outcome.discarded else { break outcome };

        repairs += 1;
        note!("{name}: redoing {discarded} units");
        let job = client.job(&name).await?;
        let needs_threads = !has_worker(client, &blamed).await?;
        let redo = follow(client, job, true);
        if needs_threads { lend(here.clone(), context, redo).await } else { redo.await }?;
    };

    print_list(context.format, &outcome.checks, |check: &v1::Check| {
        vec![
            Field::new("name", &*check.name),
            Field::new("checked", check.checked),
            Field::new("failed", check.failed),
            Field::new("detail", &*check.detail),
            Field::new("skipped", check.skipped),
        ]
    })?;
    if outcome.checks.iter().any(|check| check.failed > 0) {
        let names = Vec::from_iter(outcome.blamed).join(", ");
        let who = if names.is_empty() { names } else { format!(", with results from {names}") };
        let next = if args.repair { "repairs have not helped" } else { "--repair redoes them" };
        bail!("{name} has wrong or damaged units{who}; {next}");
    }
    let job = client.job(&name).await?;
    let skipped = match outcome.checks.iter().map(|check| check.skipped).sum() {
        0 => String::new(),
        1_u64 => "the plain rules skipped 1 result; otherwise ".to_owned(),
        count => format!("the plain rules skipped {count} results; otherwise "),
    };
    match job.state() {
        v1::JobState::Done => note!("{name}: {skipped}verified, with digest {}", job.digest),
        _ => note!("{name} is unfinished; {skipped}its finished parts are verified"),
    }
    Ok(())
}

async fn has_worker(client: &mut Client, blamed: &BTreeSet<String>) -> Result<bool> {
    let workers = client.call(async |to| Ok(to.list_workers().await?)).await?;
    // This process's own worker may not have been seen to leave yet.
    let own = nimgrid_worker::default_name();
    let is_fit = |worker: &v1::Worker| worker.name != own && !blamed.contains(&worker.name);
    Ok(workers.iter().any(is_fit))
}

async fn check(
    connection: Connection,
    request: v1::VerifyJobRequest,
) -> Result<Outcome, ClientError> {
    let job = request.job.clone();
    let mut news = connection.upkeep().verify_job(request).await?.into_inner();
    let (mut outcome, mut said_at) = (Outcome::default(), Instant::now());
    while let Some(piece) = news.message().await? {
        match piece.kind {
            Some(Kind::Recomputed(count)) if said_at.elapsed() > NEWS_EVERY => {
                said_at = Instant::now();
                note!("{job}: verifying; {count} leases solved again so far");
            }
            Some(Kind::Fault(fault)) => {
                note!("fault: {}", fault.message);
                outcome.blamed.extend(fault.workers);
            }
            Some(Kind::Check(check)) => outcome.checks.push(check),
            Some(Kind::Discarded(units)) => outcome.discarded = Some(units),
            Some(Kind::Recomputed(_)) | None => {}
        }
    }
    let nothing = ClientError::Failed("the coordinator checked nothing".into());
    if outcome.checks.is_empty() { Err(nothing) } else { Ok(outcome) }
}
