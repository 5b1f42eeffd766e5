//! The three kinds of part. A `sweep` finds the outcome periods of all sets with one largest move.
//! Any other space or list is played `set_by_set`, or only `explore`d.

mod error;
pub mod explore;
pub mod set_by_set;
pub mod settings;
pub mod space;
pub mod sweep;

use nimgrid_shared::Find;

pub use self::error::{ParameterError, SPAN_LIMIT};

/// What the progress bar says of the longest period so far.
fn longest(period: u64, set: impl std::fmt::Display) -> Find {
    Find { score: period.into(), text: format!("period {period} for {set}") }
}
