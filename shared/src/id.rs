//! Names derived from content.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The identity of a job, a part or an input: the first 128 bits of a SHA-256 of its content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id([u8; 16]);

impl Id {
    /// Each field is preceded by its length, so that no two lists of fields hash the same bytes.
    pub(crate) fn of(fields: &[&[u8]]) -> Self {
        let mut hash = Sha256::new();
        for field in fields {
            hash.update((field.len() as u64).to_le_bytes());
            hash.update(field);
        }
        let digest = hash.finalize();
        Self(std::array::from_fn(|i| digest[i]))
    }

    /// The identity of an input with this content.
    pub fn of_input(content: &[u8]) -> Self {
        Self::of(&[b"input", content])
    }

    /// A name derived from this one, for one of its editions or versions.
    #[doc(hidden)]
    pub fn variant(&self, number: u64) -> Self {
        Self::of(&[b"variant", &self.0, &number.to_le_bytes()])
    }

    /// Reads back what [`Id::as_bytes`] gave.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }

    /// The 16 bytes of the hash.
    pub fn as_bytes(&self) -> &[u8; 16] {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Where a block is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId {
    /// The part that published the block, or the input that it holds.
    pub owner: Id,
    /// The key that the part chose; 0 for an input.
    pub key: u64,
}

impl BlockId {
    /// The block that holds an input.
    pub fn of_input(input: Id) -> Self {
        Self { owner: input, key: 0 }
    }
}

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.key)
    }
}
