//! Checking a job's stored results, on a thread of its own.
//!
//! `ledger` checks that the store adds up, `rules` replays the answers, `sample` has workers solve some
//! leases again, and `repair` works out what to discard.

pub mod findings;
pub mod ledger;
pub mod repair;
mod rules;
mod sample;
mod session;

use nimgrid_proto::v1::{self, verify_job_response::Kind};
use nimgrid_shared::{Registry, SearchError};

use self::findings::Findings;
use self::sample::Auditor;
use crate::driver::Handle;
use crate::records::Wish;
use crate::scheduler::Scope;
use crate::security::random;
use crate::store::{Store, pack_error};

pub const MOST_SAMPLED: u64 = 1_000_000;

/// Sends news to the caller, and fails once it has gone.
type Tell<'a> = &'a dyn Fn(Kind) -> Result<(), SearchError>;

pub fn verify(
    request: &v1::VerifyJobRequest,
    scope: &Scope,
    store: &Store,
    scheduler: &Handle,
    registry: &Registry,
    tell: Tell,
) -> Result<(), SearchError> {
    let findings = &mut Findings::new(tell);
    ledger::check(scope, store, findings)?;
    let contradicted = rules::replay(scope, store, scheduler, registry, findings)?;
    let auditor = Auditor::start(&scope.job, store, scheduler)?;
    auditor.recompute(scope, request.sample, request.seed, &contradicted, findings)?;

    if request.repair && findings.has_faults() {
        tell(Kind::Discarded(take_back(&scope.job, store, scheduler, findings)?))?;
    }
    Ok(())
}

/// Discards what is in doubt, resumes the job, and returns how many units it discarded.
fn take_back(
    job: &str,
    store: &Store,
    scheduler: &Handle,
    findings: &Findings,
) -> Result<u64, SearchError> {
    // The job stands still while the repair is planned.
    let wish = |wish: Wish| {
        let job = job.to_owned();
        let scope =
            scheduler.wait_for(move |s| s.on_wish(&job, wish).and_then(|_| s.scope_of(&job)));
        scope?.map_err(SearchError::bad_input)
    };
    let repaired =
        repair::plan(&wish(Wish::Pause)?, store, findings).and_then(|(repairs, units)| {
            let (job, edition) = (job.to_owned(), random().map_err(SearchError::failed)?);
            scheduler.wait_for(move |s| s.on_repair(&job, repairs, edition))?.map(|()| units)
        });
    repaired.inspect_err(|_| _ = wish(Wish::Run))
}

/// Ends the verification at a block store that fails as a whole. That says nothing of the results, and
/// a repair must not discard them for it.
fn unless_outage(error: SearchError) -> Result<SearchError, SearchError> {
    if pack_error(&error).is_some_and(|error| !error.is_loss()) { Err(error) } else { Ok(error) }
}
