//! Verifying a job, with this machine's threads if no worker has any, and repairing it.

use std::collections::BTreeSet;

use nimgrid_proto::Connection;
use nimgrid_proto::v1::{self, JobState, verify_job_response::Kind};

use crate::{Client, ClientError, News, Result, lend};

/// A wrong worker that a sample has missed may redo what a repair discards.
const MOST_REPAIRS: usize = 3;

/// What is heard while a job is verified.
pub enum VerifyNews<'a> {
    /// So many leases have been solved again.
    Recomputed(u64),
    /// Something is wrong.
    Fault(&'a str),
    /// A repair has discarded so many units.
    Discarded(u64),
    /// They are being redone.
    Redoing(News<'a>),
}

/// What the last round of a verification found.
#[derive(Default)]
pub struct Verification {
    /// A row for each kind of check.
    pub checks: Vec<v1::Check>,
    job: v1::Job,
    has_repaired: bool,
    blamed: BTreeSet<String>,
    discarded: Option<u64>,
}

impl Verification {
    /// One line on what was verified, or else on what is wrong.
    pub fn conclusion(&self) -> Result<String, String> {
        let v1::Job { name, digest, .. } = &self.job;
        if self.checks.iter().any(|check| check.failed > 0) {
            let names = Vec::from_iter(self.blamed.iter().cloned()).join(", ");
            let who = if names.is_empty() { names } else { format!(", with results from {names}") };
            let next =
                if self.has_repaired { "repairs have not helped" } else { "--repair redoes them" };
            return Err(format!("{name} has wrong or damaged units{who}; {next}"));
        }
        let gaps = self.checks.iter().filter(|check| check.skipped > 0).map(
            |v1::Check { name, skipped, .. }| {
                let s = if *skipped == 1 { "" } else { "s" };
                match &name[..] {
                    "blocks" => format!("a light export left out {skipped} block{s}; "),
                    "recomputed" => format!("{skipped} lease{s} could not be solved again; "),
                    _ => format!("the plain rules skipped {skipped} result{s}; "),
                }
            },
        );
        let gaps: String = gaps.collect();
        let otherwise = if gaps.is_empty() { "" } else { "otherwise " };
        Ok(match self.job.state() {
            JobState::Done => format!("{name}: {gaps}{otherwise}verified, with digest {digest}"),
            _ => format!("{name} is unfinished; {gaps}{otherwise}its finished parts are verified"),
        })
    }
}

impl Client {
    /// Runs `here` as a worker whenever no other is fit. It is `Ok(None)` if `stop` returned first.
    pub async fn verify<Stop: Future>(
        &mut self,
        mut request: v1::VerifyJobRequest,
        mut here: nimgrid_worker::Config,
        stop: impl Fn() -> Stop,
        mut tell: impl FnMut(VerifyNews),
    ) -> Result<Option<Verification>> {
        request.job = self.job(&request.job).await?.name;
        here.job = Some(request.job.clone());
        let (mut blamed, mut repairs) = (BTreeSet::new(), 0);
        loop {
            let round = v1::VerifyJobRequest {
                repair: request.repair && repairs < MOST_REPAIRS,
                ..request.clone()
            };
            let check = async |client: &mut Self| {
                client.try_call(async |to| check(to, round, &mut tell).await).await
            };
            let Some(found) = self.with_threads(&here, &blamed, stop(), check).await? else {
                return Ok(None);
            };
            let job = self.job(&request.job).await?;
            let Some(discarded) = found.discarded else {
                return Ok(Some(Verification { job, has_repaired: request.repair, ..found }));
            };
            blamed.extend(found.blamed);
            repairs += 1;
            tell(VerifyNews::Discarded(discarded));
            let redo = async |client: &mut Self| {
                client.follow(job, true, |news| tell(VerifyNews::Redoing(news))).await
            };
            if self.with_threads(&here, &blamed, stop(), redo).await?.is_none() {
                return Ok(None);
            }
        }
    }

    async fn with_threads<T>(
        &mut self,
        here: &nimgrid_worker::Config,
        blamed: &BTreeSet<String>,
        stop: impl Future,
        task: impl AsyncFnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let workers = self.call(async |to| Ok(to.list_workers().await?)).await?;
        // This process's own worker may not have been seen to leave yet.
        let has_worker =
            workers.iter().any(|worker| worker.name != here.name && !blamed.contains(&worker.name));
        let registry = self.registry.clone();
        let task = async {
            tokio::select! {
                outcome = task(self) => outcome.map(Some),
                _ = stop => Ok(None),
            }
        };
        if has_worker { task.await } else { lend(here.clone(), registry, task).await? }
    }
}

async fn check(
    connection: Connection,
    request: v1::VerifyJobRequest,
    tell: &mut impl FnMut(VerifyNews),
) -> Result<Verification> {
    let mut news = connection.upkeep().verify_job(request).await?.into_inner();
    let mut found = Verification::default();
    while let Some(piece) = news.message().await? {
        match piece.kind {
            Some(Kind::Recomputed(count)) => tell(VerifyNews::Recomputed(count)),
            Some(Kind::Fault(fault)) => {
                tell(VerifyNews::Fault(&fault.message));
                found.blamed.extend(fault.workers);
            }
            Some(Kind::Check(check)) => found.checks.push(check),
            Some(Kind::Discarded(units)) => found.discarded = Some(units),
            None => {}
        }
    }
    let nothing = ClientError::Failed("the coordinator checked nothing".into());
    if found.checks.is_empty() { Err(nothing) } else { Ok(found) }
}
