//! The block store's side of the simulation: sweeps that other events interrupt, and lost packs.

use std::collections::BTreeSet;

use nimgrid_packs::PackName;
use nimgrid_shared::Id;

use super::{JOBS, World};
use crate::store::Records;
use crate::sweeper::{Live, orphans};
use crate::verify::findings::Findings;
use crate::verify::{ledger, repair};

/// How far a sweep has come.
#[derive(Default)]
pub enum Sweep {
    #[default]
    Idle,
    Listed(Vec<(Id, PackName)>),
    Asked(Vec<(Id, PackName)>, Live),
}

impl World {
    pub fn step_sweep(&mut self) {
        self.sweep = match std::mem::take(&mut self.sweep) {
            Sweep::Idle => Sweep::Listed(self.disk.synced.packs.keys().copied().collect()),
            Sweep::Listed(listed) => {
                let scheduler = &self.harness.scheduler;
                let live = Live { term: scheduler.term, leases: scheduler.epochs() };
                self.end_batch();
                Sweep::Asked(listed, live)
            }
            Sweep::Asked(listed, live) => {
                self.disk.sync();
                for packs in listed.chunk_by(|a, b| a.0 == b.0) {
                    let (part, names) = (packs[0].0, packs.iter().map(|(_, name)| *name));
                    for orphan in orphans(part, names, &live, &self.disk.synced).unwrap() {
                        self.disk.synced.packs.remove(&(part, orphan));
                    }
                }
                Sweep::Idle
            }
        };
    }

    /// The packs that the synced addresses name.
    pub fn named_packs(&self) -> BTreeSet<(Id, PackName)> {
        let packs = |&part: &Id| {
            self.disk.synced.packs_of(part).unwrap().into_iter().map(move |name| (part, name))
        };
        self.harness.scheduler.parts.keys().flat_map(packs).collect()
    }

    /// Loses a pack that a commit or a checkpoint needs, and repairs the jobs wherever they stand.
    pub fn lose_pack(&mut self, choice: usize) {
        self.check_restored();
        let named = Vec::from_iter(self.named_packs());
        let Some(index) = choice.checked_rem(named.len()) else { return };
        self.disk.synced.packs.remove(&named[index]);
        for job in JOBS {
            let Ok(scope) = self.harness.scheduler.scope_of(job) else { continue };
            let mut findings = Findings::new(&|_| Ok(()));
            ledger::check(&scope, &self.disk.synced, &mut findings).unwrap();
            let (repairs, _) = repair::plan(&scope, &self.disk.synced, &findings).unwrap();
            self.harness.scheduler.on_repair(job, repairs, 2).unwrap();
            self.end_batch();
            self.disk.sync();
        }
        self.check_restored();
    }
}
