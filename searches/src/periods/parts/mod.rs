//! The kinds of part. A `sweep` finds the outcome periods of all sets with one largest move, and
//! `symmetric` those of larger symmetric sets. Any other space or list is played `set_by_set`, or only
//! `explore`d. A `long_replay` serves `verify`.

pub mod cost;
mod error;
mod explore;
mod long_replay;
mod set_by_set;
mod settings;
mod space;
mod sweep;
mod symmetric;

use nimgrid_shared::Find;

pub use self::error::{ParameterError, SPAN_LIMIT};
pub use self::explore::{Best, Exploration, Schedule};
pub use self::long_replay::LongReplay;
pub use self::set_by_set::SetBySet;
pub use self::set_by_set::findings::Findings;
pub use self::set_by_set::source::{Listing, Source};
pub use self::settings::Settings;
pub use self::space::Space;
pub use self::sweep::Sweep;
pub use self::symmetric::Symmetric;

/// What the progress bar says of the longest period so far.
fn longest(period: u64, set: impl std::fmt::Display) -> Find {
    Find { score: period.into(), text: format!("period {period} for {set}") }
}
