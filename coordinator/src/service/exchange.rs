//! Exporting and importing a job, over gRPC.

use std::io::{self, ErrorKind, Read};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nimgrid_proto::v1;
use nimgrid_shared::Bytes;
use tokio::runtime;
use tokio::time::timeout;
use tonic::{Status, Streaming};

use super::{Service, Stream};
use crate::exchange::{Importer, export};
use crate::records::Origin;

impl Service {
    pub(super) async fn export(
        &self,
        request: v1::ExportJobRequest,
    ) -> Result<Stream<v1::ExportJobResponse>, Status> {
        let v1::ExportJobRequest { job, light, exporter } = request;
        let found = self.scheduler.ask(move |s, _| {
            Ok::<_, Status>((s.record_of(&job)?.name.clone(), s.search_of(&job)?))
        });
        let (name, (search, _)) = found.await??;
        let exported = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let exporter = exporter.replace(char::is_control, "?");
        let origin = Origin { file: String::new(), exporter, exported, is_light: false };
        Ok(self.stream(&self.places.readers, move |store, send| {
            export(&name, origin, light.then_some(&*search), store, &|data| {
                send(v1::ExportJobResponse { data })
            })
        }))
    }

    pub(super) async fn import(
        &self,
        mut messages: Streaming<v1::ImportJobRequest>,
    ) -> Result<v1::ImportJobResponse, Status> {
        if self.store.packs.term == 0 {
            return Err(Status::unavailable("the store's owner is passing, and takes no blocks"));
        }
        let first = messages.message().await?.unwrap_or_default();
        let upload = Upload { messages, unread: first.data.clone(), patience: self.timing.silence };
        let imported = self.read_in(
            &self.places.readers,
            move |Service { store, scheduler, sweeper, registry, .. }| {
                Importer { store, scheduler, sweeper, registry }
                    .import(&first, upload.take(first.bytes))
            },
        );
        let (name, parts_taken) = imported.await?;
        Ok(v1::ImportJobResponse { name, parts_taken: parts_taken as u32 })
    }
}

/// A file on its way here, for a thread that may block.
struct Upload {
    messages: Streaming<v1::ImportJobRequest>,
    unread: Bytes,
    patience: Duration,
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let next = runtime::Handle::current()
                .block_on(async { timeout(self.patience, self.messages.message()).await });
            let Some(message) = next.or(Err(ErrorKind::TimedOut))?.map_err(io::Error::other)?
            else {
                return Ok(0);
            };
            self.unread = message.data;
        }
        (&self.unread.split_to(buffer.len().min(self.unread.len()))[..]).read(buffer)
    }
}
