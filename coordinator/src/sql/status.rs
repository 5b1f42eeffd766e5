//! The tables `jobs` and `workers`.

use std::time::{Duration, UNIX_EPOCH};

use nimgrid_proto::v1::{self, JobState};
use nimgrid_shared::{ColumnKind, Row, Table, Value};

/// A column's name and meaning, and how to fill it.
type Fact<T> = (&'static str, &'static str, fn(&T) -> Value);

const OF_JOBS: &[Fact<v1::Job>] = &[
    ("job", "the job's name, as in the other tables", |job| text(&job.name)),
    ("name", "the same, as `nimgrid jobs` calls it", |job| text(&job.name)),
    ("id", "a hash of its search, parameters and inputs", |job| text(&job.id)),
    ("search", "its search, with which its tables' names start", |job| text(&job.search)),
    ("description", "its parameters in short", |job| text(&job.description)),
    ("parameters", "its parameters as JSON", |job| text(&job.parameters)),
    ("state", "waiting, running, paused, cancelled, failed or done", |job| {
        job.state().word().into()
    }),
    ("partial", "1 if it is unfinished", |job| u8::from(job.state() != JobState::Done).into()),
    ("note", "why it failed or is waiting", |job| text(&job.note)),
    ("progress", "roughly how much is done, from 0 to 1", |job| {
        Value::Real((job.progress * 1e6).floor() / 1e6)
    }),
    ("size", "how many items it covers", |job| job.size.parse::<u128>().ok().into()),
    ("items", "what those are: sets, positions", |job| text(&job.items)),
    ("rate", "items a second, lately", |job| job.rate.map(rounded).into()),
    ("seconds_left", "the time to its end at that rate", |job| {
        job.seconds_left.map(rounded).into()
    }),
    ("best", "its best find so far", |job| text(&job.best)),
    ("cpu_seconds", "the CPU time of the units that counted", |job| rounded(job.cpu_seconds)),
    ("parts", "how many parts it has", |job| job.parts.into()),
    ("parts_done", "how many of them are finished", |job| job.parts_done.into()),
    ("priority", "jobs of higher priority get workers first", |job| job.priority.into()),
    ("digest", "a hash of its results, once it is done", |job| {
        Some(&*job.digest).filter(|digest| !digest.is_empty()).into()
    }),
    ("version", "the release of nimgrid that took it", |job| text(&job.version)),
    ("tables", "the names of its tables", |job| job.tables.join(" ").into()),
    ("submitted", "when it was first submitted, in UTC", |job| {
        humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(job.submitted))
            .to_string()
            .into()
    }),
];

const OF_WORKERS: &[Fact<v1::Worker>] = &[
    ("name", "a connected worker's name", |worker| text(&worker.name)),
    ("threads", "how many leases it can hold", |worker| worker.threads.into()),
    ("memory", "its memory limit in bytes", |worker| worker.memory.into()),
    ("leases", "how many leases it holds", |worker| worker.leases.into()),
    ("units", "its units that counted, since it connected", |worker| worker.units.into()),
    ("cpu_seconds", "their CPU time", |worker| rounded(worker.cpu_seconds)),
    ("bytes_fetched", "the size of the blocks it has fetched", |worker| {
        worker.bytes_fetched.into()
    }),
    ("silent_seconds", "the time since it was heard from", |worker| rounded(worker.silent_seconds)),
    ("version", "its release of nimgrid", |worker| text(&worker.version)),
];

pub fn jobs<'a>(jobs: impl Iterator<Item = &'a v1::Job>) -> (Table, Vec<Row>) {
    tabulate("jobs", OF_JOBS, jobs)
}

pub fn workers(workers: &[v1::Worker]) -> (Table, Vec<Row>) {
    tabulate("workers", OF_WORKERS, workers.iter())
}

fn tabulate<'a, T: 'a>(
    name: &str,
    facts: &[Fact<T>],
    items: impl Iterator<Item = &'a T>,
) -> (Table, Vec<Row>) {
    let columns: Vec<_> = facts.iter().map(|&(name, meaning, _)| (name, meaning)).collect();
    let rows = items.map(|item| facts.iter().map(|(_, _, value)| value(item)).collect());
    (Table::new(name, &columns).with_kind(ColumnKind::Name, &["job", "name"]), rows.collect())
}

fn text(text: &str) -> Value {
    text.into()
}

fn rounded(value: f64) -> Value {
    Value::rounded(value, 3)
}
