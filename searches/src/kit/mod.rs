//! What the searches share. Nothing here knows a game.

pub mod arithmetic;
pub mod cache;
pub mod input;
pub mod layered;
pub mod replay;
#[allow(unsafe_code)]
pub mod simd;
pub mod stored;
#[cfg(test)]
pub mod testing;
mod verdict;
pub mod wording;

pub use self::input::move_set::{MoveSet, MoveSetError};
pub use self::input::span::{Span, SpanError};
pub use self::verdict::Verdict;
