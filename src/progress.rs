//! A job's progress on stderr: a bar on a terminal, plain lines elsewhere.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use nimgrid_client::{Client, News};
use nimgrid_proto::v1::{self, JobState};

use crate::exit::note;
use crate::human;

const BAR_STEPS: u64 = 1000;
/// Lines come less and less often, so that a week's log stays short.
const FIRST_LINE: Duration = Duration::from_secs(2);
const SLOWEST_LINES: Duration = Duration::from_secs(60);

/// Shows a job's progress until it is done; see [`Client::follow`].
pub async fn follow(client: &mut Client, job: v1::Job, wake: bool) -> Result<v1::Job> {
    let mut progress = Progress::new();
    let job = client.follow(job, wake, move |news| progress.show(news)).await?;
    note!("{}: done, with {} of CPU in all", job.name, human::time(job.cpu_seconds));
    Ok(job)
}

pub struct Progress {
    bar: ProgressBar,
    began: Instant,
    next_line: Duration,
    last_said: String,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}");
        let bar = ProgressBar::new(BAR_STEPS)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, began: Instant::now(), next_line: FIRST_LINE, last_said: String::new() }
    }

    pub fn show(&mut self, news: News) {
        match news {
            News::Status(job) => self.update(job),
            News::Waiting(why) => self.say(why),
        }
    }

    fn update(&mut self, job: &v1::Job) {
        let elapsed = self.began.elapsed();
        if !self.bar.is_hidden() {
            self.bar.set_position((job.progress * BAR_STEPS as f64) as u64);
            self.bar.set_message(line(job));
        } else if elapsed >= self.next_line && !job.state().is_final() {
            self.next_line = elapsed + SLOWEST_LINES.min(elapsed / 2).max(FIRST_LINE);
            self.say(&format!("{}: {}", job.name, line(job)));
        }
    }

    /// Prints a line, unless it was the last one printed.
    fn say(&mut self, message: &str) {
        if self.last_said != message {
            self.bar.suspend(|| note!("{message}"));
            self.last_said = message.to_owned();
        }
    }
}

/// Where a job stands, in a few words.
pub fn line(job: &v1::Job) -> String {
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
