//! Checking a job's stored results, on a thread of its own.
//!
//! `ledger` checks that the store adds up, `sample` has workers solve some leases again, and
//! `repair` works out what to discard.

pub mod findings;
pub mod ledger;
pub mod repair;
mod sample;

use nimgrid_proto::v1::{self, verify_job_response::Kind};
use nimgrid_shared::SearchError;
use nimgrid_shared::engine::show_error;
use tokio::runtime;

use self::findings::{Check, Doubt, Findings};
use self::sample::Auditor;
use crate::driver::Handle;
use crate::scheduler::{FinishedPart, Scope};
use crate::security::random;
use crate::store::{Records, Store};

pub const MOST_SAMPLED: u64 = 1_000_000;

/// Sends news to the caller, and fails once it has gone.
type Tell<'a> = &'a dyn Fn(Kind) -> Result<(), SearchError>;

pub fn verify(
    request: &v1::VerifyJobRequest,
    scope: &Scope,
    store: &Store,
    scheduler: &Handle,
    tell: Tell,
) -> Result<(), SearchError> {
    let findings = &mut Findings::new(tell);
    ledger::check(scope, store, findings)?;
    let contradicted = replay(scope, store, findings)?;
    let auditor = Auditor::start(&scope.job, store, scheduler)?;
    auditor.recompute(scope, request.sample, request.seed, &contradicted, findings)?;

    if request.repair && findings.has_faults() {
        let (repairs, discarded) = repair::plan(scope, store, findings)?;
        let (job, edition) = (scope.job.clone(), random().map_err(SearchError::failed)?);
        let repaired = scheduler.ask(move |s, _| s.on_repair(&job, repairs, edition));
        runtime::Handle::current().block_on(repaired).map_err(SearchError::failed)??;
        tell(Kind::Discarded(discarded))?;
    }
    Ok(())
}

/// Returns the parts whose answers the plain rules contradict.
fn replay<'a>(
    scope: &'a Scope,
    store: &Store,
    findings: &mut Findings,
) -> Result<Vec<&'a FinishedPart>, SearchError> {
    let mut check = Check::new("rules");
    let (mut kinds, mut contradicted) = (Vec::<(&str, u64, u64)>::new(), Vec::new());
    for part in &scope.parts {
        findings.keep_alive()?;
        let answer = store.stored_answer(part.id).ok().flatten().unwrap_or_default();
        let faults = match part.rules.replay(&answer, store) {
            Ok(replay) => {
                for (kind, counts) in replay.counts() {
                    check.checked += counts.checked;
                    match kinds.iter_mut().find(|known| known.0 == kind) {
                        Some(sum) => *sum = (kind, sum.1 + counts.checked, sum.2 + counts.skipped),
                        None => kinds.push((kind, counts.checked, counts.skipped)),
                    }
                }
                replay.faults().to_vec()
            }
            // A damaged block has been reported, and a repair will redo only what it must.
            Err(_) if findings.is_doubted(part.id) => Vec::new(),
            Err(error) => vec![format!("its results cannot be read: {}", show_error(&error))],
        };
        contradicted.extend((!faults.is_empty()).then_some(part));
        for fault in faults {
            findings.fault(&mut check, part, &fault, Doubt::Unlocated)?;
        }
    }
    let describe = |&(kind, checked, skipped): &(&str, u64, u64)| match skipped {
        0 => format!("{checked} {kind}"),
        _ => format!("{checked} {kind} ({skipped} more are beyond them)"),
    };
    let kinds: Vec<String> = kinds.iter().map(describe).collect();
    let what = if kinds.is_empty() { "nothing".into() } else { kinds.join(", ") };
    findings.close(check, format!("the plain rules replayed {what}"))?;
    Ok(contradicted)
}
