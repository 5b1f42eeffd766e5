//! Keeping a number of workers in the queue, and knowing when that is in vain.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tracing::{info, warn};

use super::Options;
use super::prospects::Prospects;
use super::queue::{self, Entry};
use super::script::{Script, Site};

/// How many submissions in a row Slurm may reject. The pause after each doubles.
pub const REJECTIONS: u32 = 4;
/// How many times in a row workers may quit while nothing is computed.
const FALSE_STARTS: u32 = 3;
/// How long Slurm may be out of reach.
const OUTAGE: Duration = Duration::from_secs(3600);

pub struct Fleet<'a> {
    site: &'a Site,
    script: Script,
    wanted: usize,
    poll: Duration,
    /// The jobs that were alive at the last look, or have yet to be listed. Two clusters may use one id.
    alive: Vec<String>,
    prospects: Prospects,
    last_look: Instant,
    summary: String,
    rejections: u32,
    next_try: Instant,
    false_starts: u32,
}

impl<'a> Fleet<'a> {
    pub fn new(site: &'a Site, options: &Options) -> Self {
        Self {
            site,
            script: site.worker(options),
            wanted: options.workers as usize,
            poll: options.poll,
            alive: Vec::new(),
            prospects: Prospects::default(),
            last_look: Instant::now(),
            summary: String::new(),
            rejections: 0,
            next_try: Instant::now(),
            false_starts: 0,
        }
    }

    /// Replaces the workers that have gone. `is_advancing` says whether any work is being done.
    pub async fn tend(&mut self, is_advancing: bool) -> Result<()> {
        let entries = match queue::list(&self.script).await {
            Ok(entries) => entries,
            Err(error) if self.last_look.elapsed() > OUTAGE => return Err(error),
            Err(error) => {
                warn!("{error:#}");
                return Ok(());
            }
        };
        self.last_look = Instant::now();
        for entry in entries.iter().filter(|entry| entry.is_stranded()) {
            _ = queue::cancel_one(&self.script, entry)
                .await
                .inspect_err(|error| warn!("{error:#}"));
        }
        self.judge(&entries, is_advancing)?;
        self.prospects.look(&entries)?;
        let alive: Vec<Entry> = entries.into_iter().filter(Entry::is_alive).collect();
        self.alive =
            alive.iter().map(|entry| &entry.id).chain(self.prospects.unlisted()).cloned().collect();
        self.describe(&alive);
        let before = self.alive.len();
        self.top_up().await?;
        // By the next look, Slurm may have forgotten a job that ended at once.
        if self.alive.len() > before {
            self.prospects.note_listed(&queue::list(&self.script).await.unwrap_or_default());
        }
        Ok(())
    }

    fn judge(&mut self, entries: &[Entry], is_advancing: bool) -> Result<()> {
        let ours: HashSet<_> = self.alive.iter().collect();
        let mut ended = entries.iter().filter(|e| !e.is_alive() && ours.contains(&e.id));
        for Entry { id, state, reason, .. } in ended.clone() {
            info!("worker {id} has ended: {}", if state == "PENDING" { reason } else { state });
        }
        let quitter = ended.find(|entry| entry.has_quit() || entry.is_stranded());
        self.false_starts =
            if is_advancing { 0 } else { self.false_starts + u32::from(quitter.is_some()) };
        let Some(quitter) = quitter.filter(|_| self.false_starts >= FALSE_STARTS) else {
            return Ok(());
        };
        let Entry { id, state, reason, .. } = quitter;
        if quitter.is_stranded() {
            bail!(
                "Slurm keeps failing to start the workers, last job {id} ({reason}); is a node at fault?"
            );
        }
        let path = self.site.log("worker", id);
        let log = std::fs::read_to_string(&path).unwrap_or_default();
        let why = match log.lines().last() {
            Some(line) => format!("{} ends with: {line}", path.display()),
            None => format!("it left no {}; can the nodes write there?", path.display()),
        };
        bail!("the workers keep ending without computing anything. Job {id} is {state}, and {why}")
    }

    fn describe(&mut self, alive: &[Entry]) {
        let running = alive.iter().filter(|entry| entry.state == "RUNNING").count();
        let mut summary = format!("workers: {running} running, {} queued", alive.len() - running);
        let reasons: BTreeSet<_> =
            alive.iter().map(|e| &*e.reason).filter(|&r| r != "None").collect();
        if !reasons.is_empty() {
            summary += &format!(" ({})", Vec::from_iter(reasons).join(", "));
        }
        if summary != self.summary && !alive.is_empty() {
            info!("{summary}");
        }
        self.summary = summary;
    }

    async fn top_up(&mut self) -> Result<()> {
        while self.alive.len() < self.wanted && self.next_try <= Instant::now() {
            match queue::submit(&self.script).await {
                Ok(id) => {
                    info!("submitted worker {id}");
                    self.rejections = 0;
                    if id.parse::<u64>().is_err() {
                        bail!("sbatch did not print a job's id; is it Slurm's own sbatch?");
                    }
                    self.alive.push(id.clone());
                    self.prospects.expect(id);
                }
                Err(error) if self.rejections + 1 < REJECTIONS => {
                    let pause = self.poll * (1 << self.rejections);
                    warn!("{error:#}; trying again in {}", humantime::format_duration(pause));
                    (self.rejections, self.next_try) =
                        (self.rejections + 1, Instant::now() + pause);
                }
                Err(error) if self.alive.is_empty() => return Err(error),
                Err(error) => {
                    (self.wanted, self.rejections) = (self.alive.len(), 0);
                    warn!("{error:#}; carrying on with {} workers", self.wanted);
                }
            }
        }
        Ok(())
    }
}
