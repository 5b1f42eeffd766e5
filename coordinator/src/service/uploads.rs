//! Writing packs for the workers that cannot reach the block store. All the blocks that the
//! coordinator holds for them share one budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use nimgrid_packs::{Blocks, MAX_PACK_BYTES, PACK_BYTES, PackName};
use nimgrid_proto::{Assembler, v1};
use nimgrid_shared::engine::{show_bytes, show_error};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, Streaming};

use super::{Service, Stream, status_of};
use crate::scheduler::Epoch;
use crate::store::StoreError;

const BUDGET_BYTES: usize = 128 << 20;
/// Workers count their own packs from 0.
const FIRST_SERIAL: u64 = 1 << 32;
/// What a block costs beside its bytes.
const BLOCK_BYTES: usize = 128;

const _: () = assert!(MAX_PACK_BYTES < BUDGET_BYTES);

#[derive(Clone)]
pub struct Uploads {
    budget: Arc<Semaphore>,
    serials: Arc<AtomicU64>,
}

impl Uploads {
    pub fn new() -> Self {
        Self { budget: Semaphore::new(BUDGET_BYTES).into(), serials: Arc::new(FIRST_SERIAL.into()) }
    }

    async fn room(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        self.budget.clone().acquire_many_owned(bytes.try_into().ok()?).await.ok()
    }
}

/// The blocks that have come for one lease and are in no pack yet.
#[derive(Default)]
pub struct Unwritten {
    assembler: Assembler,
    blocks: Blocks,
    bytes: usize,
    room: Vec<OwnedSemaphorePermit>,
}

impl Unwritten {
    /// Whether they are enough for a pack, and the last of them is whole.
    pub fn is_full(&self) -> bool {
        self.assembler.is_empty() && self.bytes + BLOCK_BYTES * self.blocks.len() >= PACK_BYTES
    }

    fn add(&mut self, piece: &v1::BlockPiece) -> Result<(), Status> {
        let block = self.assembler.add(piece).map_err(|e| Status::data_loss(show_error(&e)))?;
        self.blocks.extend(block.map(|block| (piece.key, block)));
        self.bytes += piece.data.len();
        Ok(())
    }
}

impl Service {
    /// Answers once there is room for the whole pack, so that no two uploads wait for each other.
    pub(super) async fn receive_pack(
        &self,
        mut messages: Streaming<v1::StorePackRequest>,
    ) -> Result<Stream<v1::Pack>, Status> {
        let v1::StorePackRequest { epoch, bytes, .. } =
            messages.message().await?.unwrap_or_default();
        let Some(bytes) = usize::try_from(bytes).ok().filter(|n| (1..=MAX_PACK_BYTES).contains(n))
        else {
            let most = show_bytes(MAX_PACK_BYTES as u64);
            return Err(Status::invalid_argument(format!("a pack has from 1 byte to {most}")));
        };
        let room = self.uploads.room(bytes).await.into_iter().collect();
        let (service, (sender, reply)) = (self.clone(), mpsc::channel(1));
        let receive = async move {
            let mut pack = Unwritten { room, ..Unwritten::default() };
            while pack.bytes < bytes {
                let message = timeout(service.timing.silence, messages.message()).await;
                let piece = message.ok().transpose()?.flatten().and_then(|message| message.piece);
                let piece = piece.ok_or_else(|| Status::unavailable("the pack was cut short"))?;
                pack.add(&piece)?;
            }
            if pack.bytes > bytes || !pack.assembler.is_empty() {
                return Err(Status::invalid_argument("the pack is longer than it was said to be"));
            }
            service.write_pack(epoch, pack).await
        };
        tokio::spawn(async move { sender.send(receive.await).await });
        Ok(ReceiverStream::new(reply))
    }

    /// Takes a piece that came with no notice. Such uploads might all wait for each other, so one
    /// that finds no room for long is given up.
    pub(super) async fn receive_piece(
        &self,
        piece: &v1::BlockPiece,
        unwritten: &mut Unwritten,
    ) -> Result<(), Status> {
        let room = self.uploads.room(piece.data.len() + BLOCK_BYTES);
        let room = timeout(self.timing.silence / 2, room).await.ok().flatten();
        let full = || Status::resource_exhausted("too many blocks are being uploaded at once");
        unwritten.room.push(room.ok_or_else(full)?);
        unwritten.add(piece)
    }

    pub(super) async fn write_pack(&self, epoch: u64, pack: Unwritten) -> Result<v1::Pack, Status> {
        let part = self.scheduler.peek(move |scheduler| scheduler.part_of(Epoch(epoch))).await?;
        let part = part.ok_or_else(|| Status::not_found("the lease has ended"))?;
        let serial = self.uploads.serials.fetch_add(1, Ordering::Relaxed);
        self.blocking(move |service| {
            let (packs, Unwritten { blocks, room: _room, .. }) = (&service.store.packs, pack);
            let written = packs.write(part, PackName { term: packs.term, epoch, serial }, &blocks);
            written.map_err(|error| status_of(StoreError::from(error).into()))
        })
        .await
    }
}
