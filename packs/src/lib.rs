//! Where blocks live: in packs, in a directory or an S3 bucket.
//!
//! A *pack* is an immutable file of the packed blocks of one report, end to end. The coordinator keeps
//! the [`Address`] of each block, and a pack that no address names is garbage.
//!
//! | Path within a [`Place`] | Holds |
//! | --- | --- |
//! | `STORE/TERM` | The coordinator's term, by which a worker knows that it sees the same place |
//! | `STORE/PART/TERM-EPOCH-SERIAL` | A pack; see [`PackName`] |
//!
//! `STORE` is a random number, so stores can share a place.
//!
//! This crate serves nimgrid's own binary, and its Rust items may change in any release.

mod block_store;
mod error;
mod pack;
mod place;
#[cfg(test)]
mod tests;

pub use self::block_store::{BlockStore, PackFile};
pub use self::error::{PackError, Trouble};
pub use self::pack::{Address, Blocks, MAX_PACK_BYTES, PACK_BYTES, PackName, addresses, index};
pub use self::place::{BadPlace, Place};
