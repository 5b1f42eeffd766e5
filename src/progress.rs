//! A job's progress on stderr: a bar on a terminal, plain lines elsewhere.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use nimgrid_proto::v1::{self, JobState};

use crate::exit::note;
use crate::human;

const BAR_STEPS: u64 = 1000;
/// Lines come less and less often, so that a week's log stays short.
const FIRST_LINE: Duration = Duration::from_secs(2);
const SLOWEST_LINES: Duration = Duration::from_secs(60);

pub struct Progress {
    job: v1::Job,
    bar: ProgressBar,
    began: Instant,
    next_line: Duration,
    last_said: String,
}

impl Progress {
    pub fn new(job: v1::Job) -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}");
        let bar = ProgressBar::new(BAR_STEPS)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        Self { job, bar, began: Instant::now(), next_line: FIRST_LINE, last_said: String::new() }
    }

    pub fn job(&self) -> &v1::Job {
        &self.job
    }

    pub fn update(&mut self, job: v1::Job) {
        self.job = job;
        let elapsed = self.began.elapsed();
        if !self.bar.is_hidden() {
            self.bar.set_position((self.job.progress * BAR_STEPS as f64) as u64);
            self.bar.set_message(line(&self.job));
        } else if elapsed >= self.next_line && !self.job.state().is_final() {
            self.next_line = elapsed + SLOWEST_LINES.min(elapsed / 2).max(FIRST_LINE);
            self.say(&format!("{}: {}", self.job.name, line(&self.job)));
        }
    }

    /// Prints a line, unless it was the last one printed.
    pub fn say(&mut self, message: &str) {
        if self.last_said != message {
            self.bar.suspend(|| note!("{message}"));
            self.last_said = message.to_owned();
        }
    }

    pub fn finish(self) -> v1::Job {
        self.bar.finish_and_clear();
        if self.job.state() == JobState::Done {
            note!(
                "{}: done, with {} of CPU in all",
                self.job.name,
                human::time(self.job.cpu_seconds)
            );
        }
        self.job
    }
}

fn line(job: &v1::Job) -> String {
    let facts = [
        Some(human::percent(job.progress)),
        (job.state() != JobState::Running).then(|| job.state().word()),
        (!job.note.is_empty()).then(|| job.note.clone()),
        job.rate.map(|rate| format!("{} {}/s", human::count(rate), job.items)),
        job.seconds_left.map(|seconds| format!("{} left", human::time(seconds))),
        (!job.best.is_empty()).then(|| format!("best: {}", job.best)),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
