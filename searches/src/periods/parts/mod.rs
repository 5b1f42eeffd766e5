//! The three kinds of part. A `sweep` finds the outcome periods of all sets with one largest move.
//! Any other space or list is played `set_by_set`, or only `explore`d.

mod error;
mod explore;
mod set_by_set;
mod settings;
mod space;
mod sweep;

use nimgrid_shared::Find;

pub use self::error::{ParameterError, SPAN_LIMIT};
pub use self::explore::{Best, Exploration, Schedule};
pub use self::set_by_set::SetBySet;
pub use self::set_by_set::findings::Findings;
pub use self::set_by_set::source::{Listing, Source};
pub use self::settings::Settings;
pub use self::space::Space;
pub use self::sweep::Sweep;

/// What the progress bar says of the longest period so far.
fn longest(period: u64, set: impl std::fmt::Display) -> Find {
    Find { score: period.into(), text: format!("period {period} for {set}") }
}
