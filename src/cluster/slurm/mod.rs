//! `cluster slurm`.
//!
//! One process serves the store and keeps workers in the queue. It runs on the login node, or as a
//! Slurm job that first queues its own successor, and cancels it once there is nothing left to do.

mod fleet;
mod options;
mod prospects;
mod queue;
mod script;
mod watch;

use std::fs;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use nimgrid_client::Client;
use tracing::{info, warn};

use self::fleet::{Fleet, REJECTIONS};
pub use self::options::Options;
use self::prospects::Prospects;
use self::queue::Entry;
use self::script::{Script, Site};
use self::watch::{Outlook, Watch, needs_workers};
use crate::commands::Context;
use crate::exit::{BadInput, Interrupted, note};
use crate::output::print_text;
use crate::signals::Signal;

/// How many coordinator jobs in a row may die without a word before no more are queued.
const SUDDEN_DEATHS: u32 = 3;
/// Counts them, in the site's folder.
const DEATHS_FILE: &str = "unfinished-starts";
/// The longest pause between looks at a coordinator job that was just submitted.
const SECOND_LOOK: Duration = Duration::from_secs(5);

pub async fn launch(options: &Options, client: &mut Client, context: &Context) -> Result<()> {
    let site = Site::of(context, options)?;
    let (worker, coordinator) = (site.worker(options), site.coordinator(options));
    if options.print {
        let first =
            if options.coordinator_job { format!("{coordinator}\n") } else { String::new() };
        return Ok(print_text(&format!("{first}{worker}"))?);
    }
    context.target.must_exist()?;
    if options.stop {
        queue::cancel(&coordinator).await?;
        queue::cancel(&worker).await?;
        queue::forget_clusters(&worker);
        note!("the jobs named {} and {} are cancelled", coordinator.name, worker.name);
        return Ok(());
    }
    if options.inside_job {
        return serve(&site, options, context).await;
    }

    options.blocks.place_for(&context.target)?;
    let has_work =
        client.call(async |to| Ok(to.list_jobs().await?)).await?.iter().any(needs_workers);
    client.close().await?;
    if !has_work {
        note!("no job is waiting for workers; `nimgrid submit` adds one");
        return Ok(());
    }
    if let Some(Entry { id, .. }) = queue::list(&coordinator).await?.iter().find(|e| e.is_alive()) {
        bail!(BadInput(format!(
            "Slurm job {id} already looks after these jobs; `nimgrid cluster slurm --stop` ends it"
        )));
    }
    let folder = site.folder.display();
    fs::create_dir_all(&site.folder).with_context(|| format!("cannot make {folder} for logs"))?;
    queue::check(&worker).await?;
    if !options.coordinator_job {
        return serve(&site, options, context).await;
    }
    queue::check(&coordinator).await?;
    _ = fs::remove_file(site.folder.join(DEATHS_FILE));
    let id = queue::submit(&coordinator).await?;
    if let Err(error) = see_queued(&coordinator, &id, options.poll.min(SECOND_LOOK)).await {
        return queue::cancel(&coordinator).await.and(Err(error));
    }
    note!(
        "the coordinator is Slurm job {id}, and logs to {}",
        site.log("coordinator", &id).display()
    );
    Ok(())
}

/// Most sites queue a job that is over a limit, and only then say so.
async fn see_queued(script: &Script, id: &str, pause: Duration) -> Result<()> {
    let mut prospects = Prospects::default();
    prospects.expect(id.into());
    loop {
        let mut queued = queue::list(script).await?;
        queued.retain(|entry| entry.id == id);
        prospects.look(&queued)?;
        if let Some(Entry { reason, .. }) = queued.iter().find(|entry| entry.is_stranded()) {
            bail!("Slurm failed to start job {id} ({reason}); is a node at fault?");
        } else if !prospects.is_undecided(&queued) {
            return Ok(());
        }
        tokio::time::sleep(pause).await;
    }
}

async fn serve(site: &Site, options: &Options, context: &Context) -> Result<()> {
    let mut watch = Watch::start(options, context).await?;
    let ended = tokio::select! {
        outcome = keep(site, options, &mut watch) => outcome.map(|()| None),
        signal = context.signals.next() => Ok(Some(signal)),
    };
    let dismissed = if options.inside_job && matches!(ended, Ok(Some(_))) {
        info!("leaving the workers to the next coordinator");
        Ok(())
    } else {
        dismiss(site, options, &mut watch).await
    };
    if options.inside_job {
        _ = fs::remove_file(site.folder.join(DEATHS_FILE));
    }
    watch.stop().await?;
    match ended? {
        Some(Signal::Interrupt) => dismissed.and(Err(Interrupted.into())),
        _ => dismissed,
    }
}

/// Keeps workers in the queue until no job needs them, or the coordinator fails.
async fn keep(site: &Site, options: &Options, watch: &mut Watch<'_>) -> Result<()> {
    if options.inside_job {
        count_start(site)?;
    }
    let mut fleet = Fleet::new(site, options);
    let mut tries = if options.inside_job { REJECTIONS } else { 0 };
    loop {
        if tries > 0 {
            let queued = queue_successor(site, options).await;
            let queued = queued.inspect_err(|error| warn!("no job will take over: {error:#}"));
            tries = if queued.is_ok() { 0 } else { tries - 1 };
        }
        match watch.look().await? {
            Outlook::Finished => return watch.conclude(),
            Outlook::Unfinished { is_advancing } => fleet.tend(is_advancing).await?,
            Outlook::Unknown => {}
        }
        if !watch.pause(options.poll).await {
            return Ok(());
        }
    }
}

fn count_start(site: &Site) -> Result<()> {
    let file = site.folder.join(DEATHS_FILE);
    let deaths: u32 = fs::read_to_string(&file).ok().and_then(|n| n.parse().ok()).unwrap_or(0);
    if deaths >= SUDDEN_DEATHS {
        bail!(
            "the last {deaths} coordinators were killed; if they lacked memory, start again with \
             --coordinator-option=--mem=8G"
        );
    }
    fs::write(&file, (deaths + 1).to_string())
        .with_context(|| format!("cannot write {}", file.display()))
}

async fn queue_successor(site: &Site, options: &Options) -> Result<()> {
    let script = site.coordinator(options);
    // A job that Slurm has requeued has one already.
    let queued = queue::list(&script).await?;
    if !queued.iter().any(|entry| entry.state == "PENDING" && entry.is_alive()) {
        info!("job {} will take over from this one", queue::submit(&script).await?);
    }
    Ok(())
}

async fn dismiss(site: &Site, options: &Options, watch: &mut Watch<'_>) -> Result<()> {
    if options.inside_job {
        queue::cancel_pending(&site.coordinator(options)).await?;
    }
    let worker = site.worker(options);
    queue::cancel(&worker).await?;
    queue::forget_clusters(&worker);
    watch.see_off_workers().await;
    Ok(())
}
