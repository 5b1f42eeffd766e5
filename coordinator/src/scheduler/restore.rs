//! Carrying on from a store. This does no work for a finished part, and what cannot be read fails
//! only the jobs that need it.

use std::sync::Arc;

use nimgrid_shared::engine::{catching, show_error};
use nimgrid_shared::{Registry, SearchError};

use super::jobs::Job;
use super::part::PartRun;
use super::{Scheduler, Timing};
use crate::guard;
use crate::records::{JobRecord, SavedPart, Snapshot};

impl Scheduler {
    /// Unless `awake`, the jobs of `snapshot` wait until they are resumed.
    pub fn restore(
        snapshot: Snapshot,
        registry: &Arc<Registry>,
        timing: Timing,
        awake: bool,
    ) -> Self {
        let mut scheduler = Self { timing, ..Self::default() };
        for (id, how) in snapshot.damaged {
            scheduler.unreadable.insert(id, format!("a part is damaged ({how})"));
        }
        for saved in snapshot.parts {
            let id = saved.record.spec.id();
            if let Err(error) = scheduler.restore_part(saved, registry) {
                scheduler.unreadable.insert(id, show_error(&error));
            }
        }
        for record in snapshot.jobs {
            let job = Job { awake, ..scheduler.restore_job(record, registry) };
            scheduler.jobs.insert(job.record.name.clone(), job);
        }
        scheduler
    }

    fn restore_part(
        &mut self,
        mut saved: SavedPart,
        registry: &Arc<Registry>,
    ) -> Result<(), SearchError> {
        let record = &mut saved.record;
        guard::check_version(registry, record)?;
        let rules = match record.finished && record.size.is_some() {
            true => guard::defer_part(registry, &record.spec),
            false => guard::open_part(registry, &record.spec)?,
        };
        if record.size.is_none() {
            record.size = Some(rules.estimate().size);
            self.changed_parts.insert(record.spec.id());
        }
        let part = PartRun::restore(rules, saved);
        self.parts.insert(part.id, part);
        Ok(())
    }

    fn restore_job(&mut self, record: JobRecord, registry: &Registry) -> Job {
        let (mut specs, mut fault) = (Vec::new(), None);
        for id in &record.parts {
            match self.parts.get(id) {
                Some(part) => specs.push(part.record.spec.clone()),
                None => {
                    let why = self.unreadable.entry(*id).or_insert(format!("part {id} is lost"));
                    fault.get_or_insert_with(|| why.clone());
                }
            }
        }
        let search = catching("the search", || registry.reopen_search(&record.spec, specs));
        let fault = search.as_ref().err().map(|error| show_error(error)).or(fault);
        Job { fault, ..Job::new(record, search.ok()) }
    }
}
