//! `/metrics`, in Prometheus's text format. A job's label is `name`, since Prometheus keeps `job`.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use nimgrid_proto::v1::{self, JobState};

use super::api::{Refusal, jobs_and_workers};
use super::visit::Visits;

/// A metric's name and help, and how to read it. One whose name ends in `_total` is a counter.
type Metric<T> = (&'static str, &'static str, fn(&T) -> Option<f64>);

const OF_JOBS: &[Metric<v1::Job>] = &[
    ("job_progress_ratio", "Roughly how much of the job is done.", |job| Some(job.progress)),
    ("job_items", "How many sets, positions or the like it covers.", |job| job.size.parse().ok()),
    ("job_items_per_second", "Its recent rate, while it runs.", |job| job.rate),
    ("job_remaining_seconds", "The time to its end at that rate.", |job| job.seconds_left),
    ("job_cpu_seconds_total", "The CPU time of its units.", |job| Some(job.cpu_seconds)),
];

const OF_WORKERS: &[Metric<v1::Worker>] = &[
    ("worker_threads", "How many leases the worker can hold.", |w| Some(w.threads.into())),
    ("worker_leases", "How many it holds.", |w| Some(w.leases.into())),
    ("worker_units_total", "Its units since it connected.", |w| Some(w.units as f64)),
    ("worker_cpu_seconds_total", "Their CPU time.", |w| Some(w.cpu_seconds)),
    ("worker_fetched_bytes_total", "The blocks it has fetched.", |w| Some(w.bytes_fetched as f64)),
];

const STATES: [JobState; 6] = [
    JobState::Waiting,
    JobState::Running,
    JobState::Paused,
    JobState::Cancelled,
    JobState::Failed,
    JobState::Done,
];

pub async fn metrics(State(visits): State<Arc<Visits>>) -> Result<impl IntoResponse, Refusal> {
    let (jobs, workers) = visits.call(jobs_and_workers).await?;
    let kind = "text/plain; version=0.0.4; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, kind)], exposition(&jobs, &workers)))
}

fn exposition(jobs: &[v1::Job], workers: &[v1::Worker]) -> String {
    let count = |state: JobState| jobs.iter().filter(|job| job.state() == state).count() as f64;
    let by_state = STATES.map(|state| (labels(&[("state", &state.word())]), count(state)));
    let mut text = family("jobs", "How many jobs are in each state.", by_state);
    text += &family(
        "workers",
        "How many workers are connected.",
        [(String::new(), workers.len() as f64)],
    );
    for (name, help, read) in OF_JOBS {
        let named = |job: &v1::Job| labels(&[("name", &job.name), ("search", &job.search)]);
        text += &family(name, help, jobs.iter().filter_map(|job| Some((named(job), read(job)?))));
    }
    for (name, help, read) in OF_WORKERS {
        let named = |worker: &v1::Worker| labels(&[("name", &worker.name)]);
        text += &family(name, help, workers.iter().filter_map(|w| Some((named(w), read(w)?))));
    }
    text
}

/// Samples with the same labels, as from workers of one name, are added up.
fn family(name: &str, help: &str, samples: impl IntoIterator<Item = (String, f64)>) -> String {
    let mut sums = BTreeMap::<String, f64>::new();
    samples.into_iter().for_each(|(labels, value)| *sums.entry(labels).or_default() += value);
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    let lines: String =
        sums.iter().map(|(labels, sum)| format!("nimgrid_{name}{labels} {sum}\n")).collect();
    format!("# HELP nimgrid_{name} {help}\n# TYPE nimgrid_{name} {kind}\n{lines}")
}

fn labels(labels: &[(&str, &str)]) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    let labels = labels.iter().map(|(name, value)| format!("{name}=\"{}\"", escaped(value)));
    format!("{{{}}}", labels.collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_and_no_series_is_repeated() {
        let worker = v1::Worker { name: r#"a"\"#.into(), units: 3, ..Default::default() };
        let text = exposition(&[], &[worker.clone(), worker]);
        assert!(
            text.contains(
                "units_total counter\nnimgrid_worker_units_total{name=\"a\\\"\\\\\"} 6\n#"
            )
        );
        assert!(text.contains("\nnimgrid_workers 2\n"));
    }
}
