//! Sending audits to the workers, and hearing their verdicts.

use nimgrid_shared::SearchError;
use tokio::runtime;
use tokio::sync::mpsc;

use super::findings::{Findings, NEWS_EVERY};
use crate::driver::Handle;
use crate::scheduler::{Audit, Verdict};
use crate::security::random;

/// How many audits may be under way.
pub const WINDOW: usize = 1024;

/// Its audits are withdrawn when it is dropped.
pub struct Session<'a> {
    pub id: u64,
    scheduler: &'a Handle,
    runtime: runtime::Handle,
    verdicts: mpsc::Receiver<Verdict>,
}

impl<'a> Session<'a> {
    pub fn start(scheduler: &'a Handle) -> Result<Self, SearchError> {
        let (runtime, id) = (runtime::Handle::current(), random().map_err(SearchError::failed)?);
        let (sender, verdicts) = mpsc::channel(WINDOW);
        runtime
            .block_on(scheduler.route_verdicts(id, Some(sender)))
            .map_err(SearchError::failed)?;
        Ok(Self { id, scheduler, runtime, verdicts })
    }

    pub fn ask(&self, audit: Audit) -> Result<(), SearchError> {
        let told = self.scheduler.tell(move |scheduler, _| scheduler.on_audit(audit));
        self.runtime.block_on(told).map_err(SearchError::failed)
    }

    /// Waits for the next verdict, and keeps the caller informed meanwhile.
    pub fn verdict(&mut self, findings: &mut Findings) -> Result<Verdict, SearchError> {
        loop {
            findings.keep_alive()?;
            let next = async { tokio::time::timeout(NEWS_EVERY, self.verdicts.recv()).await };
            if let Ok(verdict) = self.runtime.block_on(next) {
                findings.recomputed += 1;
                return verdict.ok_or_else(|| SearchError::failed("the coordinator stopped"));
            }
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        _ = self.runtime.block_on(self.scheduler.route_verdicts(self.id, None));
    }
}
