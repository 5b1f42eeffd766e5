//! Cutting blocks into messages, and putting them together again.

use nimgrid_shared::engine::{BlockError, MAX_BLOCK_BYTES, PackedBlock};
use nimgrid_shared::{BlockId, Id, SearchError};
use tonic::{Code, Status};

use crate::Connection;
use crate::v1::{BlockPiece, FetchBlocksRequest};

const PIECE_BYTES: usize = 1 << 20;

/// Content that does not compress grows a little when it is packed.
const MAX_PACKED_BYTES: usize = MAX_BLOCK_BYTES + MAX_BLOCK_BYTES / 64;

/// The messages that carry a block.
pub fn pieces(key: u64, block: &PackedBlock) -> impl Iterator<Item = BlockPiece> + use<> {
    let bytes = block.bytes().clone();
    (0..bytes.len()).step_by(PIECE_BYTES).map(move |start| {
        let end = bytes.len().min(start + PIECE_BYTES);
        BlockPiece { key, data: bytes.slice(start..end), last: end == bytes.len() }
    })
}

/// Puts blocks together from their [`pieces`].
#[derive(Default)]
pub struct Assembler(Vec<u8>);

impl Assembler {
    /// Takes the next piece, and returns the block if that completes it.
    pub fn add(&mut self, piece: &BlockPiece) -> Result<Option<PackedBlock>, BlockError> {
        // Copying also frees the connection's read buffer, of which the piece is a slice.
        self.0.extend_from_slice(&piece.data);
        if self.0.len() > MAX_PACKED_BYTES {
            return Err(BlockError::TooLarge(self.0.len()));
        }
        piece.last.then(|| PackedBlock::check(std::mem::take(&mut self.0).into())).transpose()
    }
}

/// Why blocks could not be fetched.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    /// The coordinator is out of reach; a later try may work.
    #[error("the coordinator is out of reach: {}", .0.message())]
    Unreachable(Status),
    /// A block is missing or damaged.
    #[error(transparent)]
    Block(SearchError),
}

impl Connection {
    /// Fetches blocks in the order asked.
    pub async fn fetch_blocks(
        &self,
        owner: Id,
        keys: &[u64],
    ) -> Result<Vec<PackedBlock>, FetchError> {
        let request =
            FetchBlocksRequest { owner: owner.as_bytes().to_vec().into(), keys: keys.to_vec() };
        let response = self.parts().fetch_blocks(request).await;
        let mut stream = response.map_err(FetchError::Unreachable)?.into_inner();
        let mut assembler = Assembler::default();
        let mut blocks = Vec::with_capacity(keys.len());
        for &key in keys {
            let refused = |status: Status| match status.code() {
                Code::NotFound => {
                    FetchError::Block(SearchError::MissingBlock(BlockId { owner, key }))
                }
                Code::DataLoss => FetchError::Block(SearchError::failed(status.message())),
                _ => FetchError::Unreachable(status),
            };
            loop {
                let piece = stream.message().await.map_err(refused)?;
                let piece = piece.ok_or_else(|| refused(Status::unavailable("cut short")))?;
                let block = assembler.add(&piece).map_err(SearchError::damaged);
                if let Some(block) = block.map_err(FetchError::Block)? {
                    blocks.push(block);
                    break;
                }
            }
        }
        Ok(blocks)
    }
}
