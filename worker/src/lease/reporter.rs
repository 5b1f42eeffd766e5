//! Sending a lease's reports in order, each once its packs are durable. The thread goes on meanwhile.

use std::sync::Arc;

use nimgrid_packs::{Blocks, PACK_BYTES};
use nimgrid_proto::v1::{self, report::Outcome};
use nimgrid_shared::engine::show_error;
use nimgrid_shared::{Id, SearchError};
use tokio::task::JoinHandle;

use super::{Assignment, Pulse};
use crate::link::Link;
use crate::memory::Budget;
use crate::route::Setback;

pub struct Reporter<'a> {
    assignment: &'a Assignment,
    memory: &'a Budget,
    /// The last report that was left to the background.
    last: Option<JoinHandle<()>>,
}

impl<'a> Reporter<'a> {
    pub fn new(assignment: &'a Assignment, memory: &'a Budget) -> Self {
        Self { assignment, memory, last: None }
    }

    /// Blocks only while too many reports, or too many bytes, are under way.
    pub fn send(&mut self, report: v1::Report, blocks: Blocks) -> Result<(), SearchError> {
        let Assignment { link, pulse, owner, .. } = self.assignment;
        let previous = self.last.take().filter(|previous| !previous.is_finished());
        let sent = link.runtime.block_on(async {
            link.window.acquire().await.ok()?.forget();
            if blocks.is_empty() && previous.is_none() {
                return link.send(report).await;
            }
            let room = self.memory.room_to_send(size(&blocks)).await;
            let (link, pulse, part) = (link.clone(), pulse.clone(), *owner);
            self.last = Some(tokio::spawn(async move {
                let report = with_packs(report, part, blocks, &link, &pulse).await;
                drop(room);
                if let Some(previous) = previous {
                    _ = previous.await;
                }
                link.send(report).await;
            }));
            Some(())
        });
        sent.ok_or(SearchError::Stopped)
    }

    /// Waits until every report has left.
    pub fn flush(&mut self) {
        _ = self.last.take().map(|last| self.assignment.link.runtime.block_on(last));
    }
}

/// Writes the packs of a report. If that fails, the report ends the lease and counts nothing.
async fn with_packs(
    mut report: v1::Report,
    part: Id,
    blocks: Blocks,
    link: &Arc<Link>,
    pulse: &Pulse,
) -> v1::Report {
    let (epoch, mut rest) = (report.epoch, &blocks[..]);
    while !rest.is_empty() {
        let mut bytes = 0;
        let fit = rest.iter().take_while(|(_, block)| {
            let before = bytes;
            bytes += block.bytes().len();
            before < PACK_BYTES
        });
        let (pack, others) = rest.split_at(fit.count());
        let attempt = || {
            pulse.step();
            link.route.write(part, epoch, pack)
        };
        match link.persist(|| !pulse.is_revoked(), attempt).await {
            Ok(pack) => report.packs.push(pack),
            Err(setback) => {
                pulse.revoke();
                (report.outcome, report.release) = (failure(setback), true);
                break;
            }
        }
        report.part = part.as_bytes().to_vec().into();
        rest = others;
    }
    report
}

fn failure(setback: Setback) -> Option<Outcome> {
    match setback.into() {
        SearchError::Stopped => None,
        error => Some(Outcome::Failure(show_error(&error))),
    }
}

fn size(blocks: &Blocks) -> u64 {
    blocks.iter().map(|(_, block)| block.bytes().len() as u64).sum()
}
