//! Looking at jobs and workers, and steering jobs.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use nimgrid_client::{Change, Client};
use nimgrid_proto::v1;
use nimgrid_shared::Value;

use crate::args::JobName;
use crate::exit::note;
use crate::human;
use crate::output::{Field, Format, print_list, print_record};
use crate::progress::follow;

/// The columns of `nimgrid jobs` that fit a terminal.
const BRIEF: [&str; 7] =
    ["name", "search", "description", "state", "progress", "seconds_left", "cpu_seconds"];

#[derive(clap::Args)]
pub struct PrioritizeArgs {
    #[command(flatten)]
    of: JobName,
    /// A job gets a thread only if no job of higher priority can use it; the usual is 0
    #[arg(allow_negative_numbers = true)]
    priority: i32,
}

pub async fn list(client: &mut Client, format: Format) -> Result<()> {
    let jobs = client.call(async |to| Ok(to.list_jobs().await?)).await?;
    let is_shown = |field: &Field| format != Format::Table || BRIEF.contains(&field.name());
    let fields = |job: &v1::Job| job_fields(job).into_iter().filter(is_shown).collect();
    print_list(format, &jobs, fields)
}

pub async fn status(client: &mut Client, job: &str, format: Format) -> Result<()> {
    let job = client.job(job).await?;
    let kernels: BTreeSet<_> = job.kernels.iter().map(|(kind, n)| format!("{kind} {n}")).collect();
    let mut fields = job_fields(&job);
    fields.extend([
        Field::new("parameters", &*job.parameters),
        Field::new("version", &*job.version),
        Field::new("kernels", Vec::from_iter(kernels).join(", ")),
        contributors(&job.contributors),
        Field::new(
            "imported",
            Vec::from_iter(job.imports.iter().map(|it| import(it, &job))).join("; "),
        ),
    ]);
    print_record(format, fields)
}

pub async fn watch(client: &mut Client, job: &str, format: Format) -> Result<()> {
    let job = client.job(job).await?;
    let job = follow(client, job, false).await?;
    status(client, &job.name, format).await
}

pub async fn change(client: &mut Client, job: &str, change: Change) -> Result<v1::Job> {
    let job = client.change(job, change).await?;
    let verb = match (job.state(), change) {
        (v1::JobState::Done, _) => "is already done".to_owned(),
        (_, Change::Resume) => format!("resumes at {}", human::percent(job.progress)),
        (state, _) => format!("is {} at {}", state.word(), human::percent(job.progress)),
    };
    note!("{} {verb}", job.name);
    Ok(job)
}

pub async fn prioritize(args: PrioritizeArgs, client: &mut Client) -> Result<()> {
    let PrioritizeArgs { of: JobName { job }, priority } = args;
    let request = v1::SetPriorityRequest { job: job.clone(), priority };
    client.call(async |to| Ok(to.jobs().set_priority(request.clone()).await?)).await?;
    note!("{job} has priority {priority}");
    Ok(())
}

pub async fn delete(client: &mut Client, job: &str) -> Result<()> {
    if client.delete(job).await? {
        note!("{job} is deleted");
    } else {
        note!(
            "{job} is deleted; the disk is still full, and its records go once it has a little room"
        );
    }
    Ok(())
}

pub async fn workers(client: &mut Client, format: Format) -> Result<()> {
    let workers = client.call(async |to| Ok(to.list_workers().await?)).await?;
    print_list(format, &workers, worker_fields)
}

fn job_fields(job: &v1::Job) -> Vec<Field> {
    let submitted = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(job.submitted));
    let rate = job.rate.map(|rate| format!("{} {}/s", human::count(rate), job.items));
    vec![
        Field::new("name", &*job.name),
        Field::new("id", &*job.id),
        Field::new("search", &*job.search),
        Field::new("description", &*job.description),
        Field::new("state", job.state().word()),
        Field::new("note", &*job.note),
        Field::new("progress", Value::Real((job.progress * 1e6).floor() / 1e6))
            .shown_as(human::percent(job.progress)),
        Field::new("size", job.size.parse::<u128>().ok())
            .shown_as(format!("{} {}", job.size, job.items)),
        Field::new("rate", job.rate.map(|rate| Value::rounded(rate, 2)))
            .shown_as(rate.unwrap_or_default()),
        Field::seconds("seconds_left", job.seconds_left),
        Field::new("best", &*job.best),
        Field::seconds("cpu_seconds", Some(job.cpu_seconds)),
        Field::new("parts", job.parts),
        Field::new("parts_done", job.parts_done),
        Field::new("tables", job.tables.join(" ")),
        Field::new("submitted", submitted.to_string()),
        Field::new("priority", job.priority),
        Field::new("digest", &*job.digest),
    ]
}

/// The workers that computed a job. People see only the first few.
fn contributors(all: &[v1::Contributor]) -> Field {
    const SHOWN: usize = 4;
    let describe = |worker: &v1::Contributor| {
        format!("{} ({}, {})", worker.name, worker.version, human::time(worker.cpu_seconds))
    };
    let mut described: Vec<String> = all.iter().map(describe).collect();
    let field = Field::new("workers", described.join("; "));
    if described.len() > SHOWN {
        described.truncate(SHOWN);
        described.push(format!("and {} more", all.len() - SHOWN));
    }
    field.shown_as(described.join("; "))
}

fn import(import: &v1::Import, job: &v1::Job) -> String {
    const SHOWN: usize = 4;
    let v1::Import { file, exporter, exported, parts, workers, light } = import;
    let date = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(*exported)).to_string();
    let computed = match workers.split_at(workers.len().min(SHOWN)) {
        ([], _) => String::new(),
        (all, []) => format!(", computed by {}", all.join(", ")),
        (some, rest) => format!(", computed by {} and {} more", some.join(", "), rest.len()),
    };
    let light = if *light { " (light)" } else { "" };
    format!(
        "{parts} of {} parts from {file}{light}, exported by {exporter} on {date:.10}{computed}",
        job.parts
    )
}

fn worker_fields(worker: &v1::Worker) -> Vec<Field> {
    vec![
        Field::new("name", &*worker.name),
        Field::new("threads", worker.threads),
        Field::bytes("memory", worker.memory),
        Field::new("leases", worker.leases),
        Field::new("units", worker.units),
        Field::seconds("cpu_seconds", Some(worker.cpu_seconds)),
        Field::bytes("bytes_fetched", worker.bytes_fetched),
        Field::seconds("silent_seconds", Some(worker.silent_seconds)),
        Field::new("version", &*worker.version),
    ]
}
