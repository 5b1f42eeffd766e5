//! Searches and parts with their types erased, so that the engine deals only in bytes.

mod bases;
mod part;
mod search;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::bases::Bases;
pub(crate) use self::part::ErasedPart;
pub use self::part::{AnyPart, Replayer, Solver};
pub(crate) use self::search::ErasedSearch;
pub use self::search::{AnySearch, choose_table};
use crate::SearchError;

type Result<T> = std::result::Result<T, SearchError>;

/// The most that a state, summary, answer or checkpoint may take.
pub const MAX_ENCODED_BYTES: usize = 16 << 20;

fn encode<T: Serialize>(value: &T) -> Result<Bytes> {
    let bytes = postcard::to_stdvec(value).map_err(SearchError::failed)?;
    if bytes.len() > MAX_ENCODED_BYTES {
        let size = bytes.len();
        let message = format!("a summary of {size} bytes is over the limit of {MAX_ENCODED_BYTES}");
        return Err(SearchError::failed(message));
    }
    Ok(bytes.into())
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(SearchError::damaged)
}

/// No bytes stand for the summary of no units.
fn decode_summary<T: DeserializeOwned + Default>(bytes: &[u8]) -> Result<T> {
    if bytes.is_empty() { Ok(T::default()) } else { decode(bytes) }
}
