//! The names of packs, and where blocks lie in them.

use std::fmt;
use std::ops::Range;

use nimgrid_proto::{MAX_PACKED_BYTES, v1};
use nimgrid_shared::Bytes;
use nimgrid_shared::engine::PackedBlock;
use serde::{Deserialize, Serialize};

/// A pack takes no further block once it is this long.
pub const PACK_BYTES: usize = 16 << 20;
/// So none is longer than this.
pub const MAX_PACK_BYTES: usize = PACK_BYTES + MAX_PACKED_BYTES;

/// Blocks of one part, each with its key.
pub type Blocks = Vec<(u64, PackedBlock)>;

/// Names a pack among those of its part. It tells which lease may report the pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PackName {
    /// A random number, drawn each time that a coordinator opens the store.
    pub term: u64,
    /// The lease, within that term.
    pub epoch: u64,
    /// Differs for each try at writing a pack, so that none is ever overwritten.
    pub serial: u64,
}

impl PackName {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let [term, epoch, serial] = text.split('-').collect::<Vec<_>>()[..] else { return None };
        let term = u64::from_str_radix(term, 16).ok()?;
        Some(Self { term, epoch: epoch.parse().ok()?, serial: serial.parse().ok()? })
    }
}

impl fmt::Display for PackName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{}-{}", self.term, self.epoch, self.serial)
    }
}

/// Where a block lies. Stores keep this, so its layout is part of their format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// Its pack.
    pub pack: PackName,
    /// The bytes before it.
    pub offset: u64,
    /// Its own bytes.
    pub length: u32,
    /// See [`PackedBlock::checksum`].
    pub checksum: u64,
}

impl Address {
    /// Its bytes in the pack.
    pub fn range(&self) -> Range<u64> {
        self.offset..self.offset.saturating_add(self.length.into())
    }

    /// The block, if these bytes are the ones that were written there.
    pub fn check(&self, bytes: Bytes) -> Option<PackedBlock> {
        PackedBlock::check(bytes).ok().filter(|block| block.checksum() == self.checksum)
    }

    /// As it is sent, for the block of this key.
    pub fn message(&self, key: u64) -> v1::BlockAddress {
        let Self { pack: PackName { term, epoch, serial }, offset, length, checksum } = *self;
        v1::BlockAddress { key, term, epoch, serial, offset, length, checksum }
    }
}

impl From<&v1::BlockAddress> for Address {
    fn from(message: &v1::BlockAddress) -> Self {
        let v1::BlockAddress { term, epoch, serial, offset, length, checksum, .. } = *message;
        Self { pack: PackName { term, epoch, serial }, offset, length, checksum }
    }
}

/// What a report says of a pack that holds `blocks`.
pub fn index(serial: u64, blocks: &[(u64, PackedBlock)]) -> v1::Pack {
    let entry = |(key, block): &(u64, PackedBlock)| v1::PackEntry {
        key: *key,
        length: block.bytes().len() as u32,
        checksum: block.checksum(),
        digest_low: block.digest(*key) as u64,
        digest_high: (block.digest(*key) >> 64) as u64,
    };
    v1::Pack { serial, blocks: blocks.iter().map(entry).collect() }
}

/// The key, address and digest of each block in a pack that a lease has reported.
pub fn addresses(
    term: u64,
    epoch: u64,
    index: &v1::Pack,
) -> impl Iterator<Item = (u64, Address, u128)> {
    let (pack, mut end) = (PackName { term, epoch, serial: index.serial }, 0);
    index.blocks.iter().map(move |entry| {
        let address = Address { pack, offset: end, length: entry.length, checksum: entry.checksum };
        end = address.range().end;
        (entry.key, address, u128::from(entry.digest_high) << 64 | u128::from(entry.digest_low))
    })
}
