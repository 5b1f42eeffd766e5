//! A block as it is sent and stored: checksummed and compressed.
//!
//! | Bytes | Field (little-endian) |
//! | --- | --- |
//! | 0..8 | XXH3-64 of all that follows, so damage shows without unpacking |
//! | 8..24 | XXH3-128 of the content |
//! | 24..28 | Length of the content |
//! | 28 | 0 for plain content, or 1 if it is written as [gaps](gaps) |
//! | 29.. | That, as Zstandard frames |

mod gaps;

use std::cell::RefCell;

use bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};
use zstd::bulk::{Compressor, Decompressor};

/// The most content that one block or input may hold.
pub const MAX_BLOCK_BYTES: usize = 64 << 20;

const HEADER: usize = 29;
const LEVEL: i32 = 1;

thread_local! {
    // Making a context costs more than packing a small block.
    static COMPRESSOR: RefCell<Option<Compressor<'static>>> = const { RefCell::new(None) };
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// Why a block could not be packed or unpacked.
#[derive(Debug, thiserror::Error)]
pub enum BlockError {
    /// The content is over [`MAX_BLOCK_BYTES`].
    #[error("a block of {0} bytes is over the limit of {MAX_BLOCK_BYTES}")]
    TooLarge(usize),
    /// The bytes are not those that were packed.
    #[error("a block fails its checksum")]
    Checksum,
    /// Zstandard refused.
    #[error("a block cannot be packed or unpacked")]
    Codec(#[from] std::io::Error),
}

/// A block whose checksum holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackedBlock(Bytes);

impl PackedBlock {
    /// Compresses and checksums `content`.
    pub fn pack(content: &[u8]) -> Result<Self, BlockError> {
        if content.len() > MAX_BLOCK_BYTES {
            return Err(BlockError::TooLarge(content.len()));
        }
        let has_gaps = gaps::suit(content);
        let frames = match has_gaps {
            true => gaps::split(content).iter().map(|plane| compress(plane)).collect(),
            false => vec![compress(content)],
        };
        let frames = frames.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut packed = Vec::with_capacity(HEADER + frames.iter().map(Vec::len).sum::<usize>());
        packed.extend([0; 8]);
        packed.extend(xxh3_128(content).to_le_bytes());
        packed.extend((content.len() as u32).to_le_bytes());
        packed.push(has_gaps.into());
        frames.iter().for_each(|frame| packed.extend(frame));
        let checksum = xxh3_64(&packed[8..]);
        packed[..8].copy_from_slice(&checksum.to_le_bytes());
        Ok(Self(packed.into()))
    }

    /// Accepts bytes from a disk or the network if their checksum holds.
    pub fn check(bytes: Bytes) -> Result<Self, BlockError> {
        if bytes.len() < HEADER || bytes[..8] != xxh3_64(&bytes[8..]).to_le_bytes() {
            return Err(BlockError::Checksum);
        }
        Ok(Self(bytes))
    }

    /// The content that was packed.
    pub fn unpack(&self) -> Result<Bytes, BlockError> {
        let length = u32::from_le_bytes(self.field(24)) as usize;
        if length > MAX_BLOCK_BYTES {
            return Err(BlockError::TooLarge(length));
        }
        let content = DECOMPRESSOR.with_borrow_mut(|d| d.decompress(&self.0[HEADER..], length))?;
        let content = if self.field(28) == [1] { gaps::join(&content) } else { content };
        if xxh3_128(&content) != self.content_hash() {
            return Err(BlockError::Checksum);
        }
        Ok(content.into())
    }

    /// A hash of the packed bytes.
    pub fn checksum(&self) -> u64 {
        u64::from_le_bytes(self.field(0))
    }

    /// A hash of the content, which does not depend on the compressor.
    fn content_hash(&self) -> u128 {
        u128::from_le_bytes(self.field(8))
    }

    /// What the block adds to a wrapping sum over blocks, if its key is `key`.
    pub fn digest(&self, key: u64) -> u128 {
        xxh3_128_with_seed(&self.content_hash().to_le_bytes(), key)
    }

    /// The bytes to send or store.
    pub fn bytes(&self) -> &Bytes {
        &self.0
    }

    fn field<const N: usize>(&self, offset: usize) -> [u8; N] {
        std::array::from_fn(|i| self.0[offset + i])
    }
}

fn compress(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|slot| match slot {
        Some(compressor) => compressor.compress(bytes),
        None => slot.insert(Compressor::new(LEVEL)?).compress(bytes),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_survives_packing() {
        for content in [vec![], vec![7], (0..100_000).map(|i| (i % 251) as u8).collect()] {
            let sent = PackedBlock::pack(&content).unwrap().bytes().clone();
            assert!(sent.len() < 1000);
            assert_eq!(PackedBlock::check(sent).unwrap().unpack().unwrap(), content);
        }
    }

    #[test]
    fn a_sorted_list_takes_about_a_byte_an_entry() {
        let entry = |sum: &mut u16, i: u64| {
            *sum = sum.wrapping_add(1 + (xxh3_64(&i.to_le_bytes()) % 255) as u16);
            Some(sum.to_le_bytes())
        };
        let list: Vec<u8> = (0..10_000).scan(0, entry).flatten().collect();
        for content in [&list[..], &list[..19_999]] {
            let packed = PackedBlock::pack(content).unwrap();
            assert!(packed.bytes().len() < 10_500);
            assert_eq!(packed.unpack().unwrap(), content);
        }
    }

    #[test]
    fn any_flipped_bit_or_cut_is_caught() {
        let good = PackedBlock::pack(b"a slice of P-positions").unwrap().bytes().to_vec();
        for bit in 0..good.len() * 8 {
            let mut bad = good.clone();
            bad[bit / 8] ^= 1 << (bit % 8);
            assert!(PackedBlock::check(bad.into()).is_err());
        }
        for length in 0..good.len() {
            assert!(PackedBlock::check(good[..length].to_vec().into()).is_err());
        }
    }

    #[test]
    fn oversized_content_is_refused() {
        let refused = PackedBlock::pack(&vec![0; MAX_BLOCK_BYTES + 1]);
        assert!(matches!(refused, Err(BlockError::TooLarge(_))));
    }
}
