//! Stages, units and the layouts of blocks.

mod census;
mod exploration;
mod find;
mod scope;
mod strip;
mod table;

pub use self::census::{Census, Tally};
pub use self::exploration::{Exploration, Population};
pub use self::find::Find;
pub use self::scope::Scope;
pub use self::strip::{Difference, Strip};
