//! Replaying each answer by the plain rules: here, or on the workers where that is long.

use std::sync::Arc;

use nimgrid_shared::engine::{AnyPart, Deferred, show_error};
use nimgrid_shared::{Bytes, Local, Plan, Registry, SearchError};

use super::findings::{Check, Doubt, Findings};
use super::session::{Session, WINDOW};
use super::unless_outage;
use crate::driver::Handle;
use crate::scheduler::{Audit, CheckedPart, Scope};
use crate::store::{Records, Store};

/// How many deferred results are replayed side by side.
const AT_ONCE: usize = 64;

/// What has been replayed, by its kind, with how many were checked and how many skipped.
#[derive(Default)]
struct Tally(Vec<(&'static str, u64, u64)>);

impl Tally {
    fn add(&mut self, kind: &'static str, checked: u64, skipped: u64) {
        match self.0.iter_mut().find(|known| known.0 == kind) {
            Some(sum) => *sum = (kind, sum.1 + checked, sum.2 + skipped),
            None => self.0.push((kind, checked, skipped)),
        }
    }

    fn close(self, mut check: Check, findings: &mut Findings) -> Result<(), SearchError> {
        let mut kinds = Vec::new();
        for (kind, checked, skipped) in self.0 {
            (check.checked, check.skipped) = (check.checked + checked, check.skipped + skipped);
            kinds.push(match skipped {
                0 => format!("{checked} {kind}"),
                _ => format!("{checked} {kind} ({skipped} more are beyond them)"),
            });
        }
        let what = if kinds.is_empty() { "nothing".into() } else { kinds.join(", ") };
        findings.close(check, format!("the plain rules replayed {what}"))
    }
}

/// Returns the parts whose answers the plain rules contradict.
pub fn replay<'a>(
    scope: &'a Scope,
    store: &Store,
    scheduler: &Handle,
    registry: &Registry,
    findings: &mut Findings,
) -> Result<Vec<&'a CheckedPart>, SearchError> {
    let (mut tally, mut faults, mut deferred) = (Tally::default(), Vec::new(), Vec::new());
    for part in &scope.parts {
        findings.keep_alive()?;
        let answer = store.stored_answer(part.id).ok().flatten().unwrap_or_default();
        match part.rules.replay(&answer, store) {
            Ok(replay) => {
                replay
                    .counts()
                    .for_each(|(kind, counts)| tally.add(kind, counts.checked, counts.skipped));
                faults.extend(replay.faults().iter().map(|fault| (part, fault.clone())));
                deferred.extend(replay.deferred().iter().map(|long| (part, long.clone())));
            }
            Err(SearchError::LeftOut) => tally.add("light parts", 0, 1),
            // A damaged block has been reported, and a repair will redo only what it must.
            Err(_) if findings.is_doubted(part.id) => {}
            Err(error) => {
                let why = show_error(&unless_outage(error)?);
                faults.push((part, format!("its results cannot be read: {why}")));
            }
        }
    }
    for group in deferred.chunks(AT_ONCE) {
        let agreed = on_workers(&scope.job, group, scheduler, registry, findings)?;
        for ((part, long), agrees) in group.iter().zip(agreed) {
            tally.add(long.kind, 1, 0);
            faults.extend((!agrees).then(|| (*part, long.fault.clone())));
        }
    }
    let mut check = Check::new("rules");
    for (part, fault) in &faults {
        findings.fault(&mut check, part, fault, Doubt::Unlocated)?;
    }
    tally.close(check, findings)?;
    Ok(scope
        .parts
        .iter()
        .filter(|part| faults.iter().any(|(other, _)| other.id == part.id))
        .collect())
}

/// A deferred replay under way.
struct Run {
    rules: Arc<dyn AnyPart>,
    plan: Plan<Bytes, Bytes>,
    /// How many units of its stage have been asked for and answered, and their summary.
    asked: u64,
    answered: u64,
    summary: Bytes,
}

/// Solves each deferred part, with its units as audits. Returns whether the rules agree with each.
fn on_workers(
    job: &str,
    group: &[(&CheckedPart, Deferred)],
    scheduler: &Handle,
    registry: &Registry,
    findings: &mut Findings,
) -> Result<Vec<bool>, SearchError> {
    let start = |(_, long): &(_, Deferred)| {
        let rules = registry.open_part(&long.part)?;
        let (plan, _) = rules.start(&Local::default())?;
        Ok(Run { rules, plan, asked: 0, answered: 0, summary: Bytes::new() })
    };
    let mut runs = group.iter().map(start).collect::<Result<Vec<_>, SearchError>>()?;
    let (mut session, mut open) = (Session::start(scheduler)?, 0);
    loop {
        for (number, (run, (part, long))) in (0..).zip(runs.iter_mut().zip(group)) {
            while let Plan::Stage(stage) = &run.plan
                && run.asked < stage.units
                && open < WINDOW
            {
                session.ask(Audit {
                    session: session.id,
                    number,
                    job: job.to_owned(),
                    part: part.id,
                    replay: Some(long.part.clone()),
                    state: stage.state.clone(),
                    units: run.asked..run.asked + 1,
                    authors: Vec::new(),
                })?;
                (run.asked, open) = (run.asked + 1, open + 1);
            }
        }
        if open == 0 {
            let agrees = |run: &Run| matches!(&run.plan, Plan::Done(it) if postcard::from_bytes(it) == Ok(true));
            return Ok(runs.iter().map(agrees).collect());
        }
        let verdict = session.verdict(findings)?;
        let failed =
            |why| SearchError::failed(format!("the workers cannot replay a long result: {why}"));
        let (summary, run) =
            (verdict.outcome.map_err(failed)?.summary, &mut runs[verdict.number as usize]);
        run.summary = run.rules.merge(&run.summary, &summary)?;
        (run.answered, open) = (run.answered + 1, open - 1);
        if let Plan::Stage(stage) = &run.plan
            && run.answered == stage.units
        {
            run.plan = run.rules.next(&stage.state, &std::mem::take(&mut run.summary))?;
            (run.asked, run.answered) = (0, 0);
        }
    }
}
