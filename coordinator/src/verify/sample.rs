//! Choosing leases, and having workers solve them again.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use nimgrid_shared::{Bytes, Id, SearchError};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use super::findings::{Check, Doubt, Findings, place};
use super::session::{Session, WINDOW};
use crate::driver::Handle;
use crate::records::{CommitRecord, KeptSummary};
use crate::scheduler::{Audit, CheckedPart, Recomputed, Scope, Verdict};
use crate::store::{Records, Store, StoreError};

/// A commit's part, stage and first unit.
type Key = (Id, u64, u64);

/// An audit that is under way.
struct Asked<'a> {
    part: &'a CheckedPart,
    commit: CommitRecord,
    state: Bytes,
    authors: Vec<String>,
}

pub struct Auditor<'a> {
    job: &'a str,
    store: &'a Store,
    session: Session<'a>,
    asked: BTreeMap<u64, Asked<'a>>,
    check: Check,
    /// How many leases were recomputed by a worker that had a hand in them.
    by_authors: u64,
    /// The parts in which a wrong lease has been found.
    located: BTreeSet<Id>,
}

impl<'a> Auditor<'a> {
    pub fn start(
        job: &'a str,
        store: &'a Store,
        scheduler: &'a Handle,
    ) -> Result<Self, SearchError> {
        let (asked, located, check) = (BTreeMap::new(), BTreeSet::new(), Check::new("recomputed"));
        Ok(Self {
            job,
            store,
            session: Session::start(scheduler)?,
            asked,
            check,
            by_authors: 0,
            located,
        })
    }

    /// Recomputes `size` leases and one of each worker, or with no size all. It goes on through the
    /// `contradicted` parts until it finds a lease to blame in each.
    pub fn recompute(
        mut self,
        scope: &'a Scope,
        size: Option<u64>,
        seed: u64,
        contradicted: &[&'a CheckedPart],
        findings: &mut Findings,
    ) -> Result<(), SearchError> {
        let (chosen, total) = choose(scope, self.store, size.unwrap_or(0), seed);
        let is_chosen = |key: &Key| size.is_none() || chosen.contains(key);
        for part in &scope.parts {
            self.audit_part(part, findings, |_, key| is_chosen(key))?;
        }
        self.wait_until(0, findings)?;
        for part in contradicted.iter().filter(|_| size != Some(0)) {
            self.audit_part(part, findings, |me, key| {
                !is_chosen(key) && !me.located.contains(&key.0)
            })?;
        }
        self.wait_until(0, findings)?;

        let mut detail = format!("of {total} leases, solved again without the memo");
        for part in scope.parts.iter().filter(|part| self.store.is_light(part.id).unwrap_or(false))
        {
            self.check.skipped += (self.store.commits(part.id).count()
                - repeatable_commits(self.store, part.id).count())
                as u64;
        }
        if self.check.skipped > 0 {
            detail +=
                &format!("; {} more need blocks that a light export left out", self.check.skipped);
        }
        if self.by_authors > 0 {
            detail += &format!("; {} by the same worker, as there was no other", self.by_authors);
        }
        findings.close(self.check, detail)
    }

    fn audit_part(
        &mut self,
        part: &'a CheckedPart,
        findings: &mut Findings,
        is_wanted: impl Fn(&Self, &Key) -> bool,
    ) -> Result<(), SearchError> {
        // Its books are known to be wrong, or its units would only trip over a damaged block.
        if findings.parts.get(&part.id).is_some_and(|d| d.is_whole || !d.shares.is_empty()) {
            return Ok(());
        }
        let (store, workers) = (self.store, workers_by_share(self.store, part.id));
        let mut stage = None;
        for commit in repeatable_commits(store, part.id) {
            let commit = commit?;
            if !is_wanted(self, &(part.id, commit.stage, commit.units.start)) {
                continue;
            }
            let (_, state) = match stage.take().filter(|(number, _)| *number == commit.stage) {
                Some(same) => stage.insert(same),
                None => stage.insert((commit.stage, store.stage(part.id, commit.stage)?.state)),
            };
            let authors = commit.output.shares.iter().filter_map(|share| workers.get(share));
            let authors = authors.cloned().collect::<BTreeSet<_>>().into_iter().collect();
            self.ask(Asked { part, commit, state: state.clone(), authors })?;
            self.wait_until(WINDOW - 1, findings)?;
        }
        Ok(())
    }

    fn ask(&mut self, asked: Asked<'a>) -> Result<(), SearchError> {
        let audit = Audit {
            session: self.session.id,
            number: self.check.checked,
            job: self.job.to_owned(),
            part: asked.part.id,
            replay: None,
            state: asked.state.clone(),
            units: asked.commit.units.clone(),
            authors: asked.authors.clone(),
        };
        self.asked.insert(audit.number, asked);
        self.check.checked += 1;
        self.session.ask(audit)
    }

    /// Takes verdicts until at most this many audits are under way.
    fn wait_until(&mut self, most: usize, findings: &mut Findings) -> Result<(), SearchError> {
        while self.asked.len() > most {
            let verdict = self.session.verdict(findings)?;
            self.judge(verdict, findings)?;
        }
        Ok(())
    }

    fn judge(&mut self, verdict: Verdict, findings: &mut Findings) -> Result<(), SearchError> {
        let Some(Asked { part, commit, state, authors }) = self.asked.remove(&verdict.number)
        else {
            return Ok(());
        };
        let Recomputed { worker, summary, blocks_digest } = match verdict.outcome {
            Ok(recomputed) => recomputed,
            Err(why) => {
                let what = format!("{} cannot be solved again: {why}", place(&commit));
                return findings.fault(&mut self.check, part, &what, Doubt::Unlocated);
            }
        };
        self.by_authors += u64::from(authors.contains(&worker));
        let is_alike = match &commit.summary {
            KeptSummary::Digest(digest) => *digest == xxh3_128(&summary),
            KeptSummary::Whole(kept) => !part.rules.contradicts(&state, kept, &summary)?,
        };
        if is_alike && blocks_digest == commit.output.blocks_digest {
            return Ok(());
        }
        self.located.insert(part.id);
        let (place, names) = (place(&commit), authors.join(" and "));
        let what = format!("worker {names} got another result for {place} than {worker} gets now");
        findings.fault(&mut self.check, part, &what, Doubt::Workers(authors))
    }
}

/// The commits that can be solved again. In a light part, only the first stage has all that it reads.
fn repeatable_commits(
    store: &Store,
    part: Id,
) -> impl Iterator<Item = Result<CommitRecord, StoreError>> {
    let is_light = store.is_light(part).unwrap_or(false);
    store
        .commits(part)
        .take_while(move |commit| !commit.as_ref().is_ok_and(|commit| is_light && commit.stage > 0))
}

fn workers_by_share(store: &Store, part: Id) -> BTreeMap<u64, String> {
    store.shares(part).map_while(Result::ok).map(|share| (share.number, share.worker)).collect()
}

/// The `size` commits of least hash, and the least of each worker; and how many there are in all.
fn choose(scope: &Scope, store: &Store, size: u64, seed: u64) -> (BTreeSet<Key>, u64) {
    let (mut least, mut of_workers, mut total) = (BinaryHeap::new(), BTreeMap::new(), 0);
    for part in &scope.parts {
        let workers = workers_by_share(store, part.id);
        for commit in repeatable_commits(store, part.id).map_while(Result::ok) {
            total += 1;
            let key = (part.id, commit.stage, commit.units.start);
            let name = [&key.0.as_bytes()[..], &key.1.to_le_bytes(), &key.2.to_le_bytes()].concat();
            let ranked = (xxh3_64_with_seed(&name, seed), key);
            least.push(ranked);
            if least.len() as u64 > size {
                least.pop();
            }
            for worker in commit.output.shares.iter().filter_map(|share| workers.get(share)) {
                let best = of_workers.entry(worker.clone()).or_insert(ranked);
                *best = ranked.min(*best);
            }
        }
    }
    let of_workers = of_workers.into_values().filter(|_| size > 0);
    (least.into_iter().chain(of_workers).map(|(_, key)| key).collect(), total)
}
