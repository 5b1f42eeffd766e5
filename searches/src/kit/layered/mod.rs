//! A table of positions that is solved in layers.
//!
//! The positions are cut into *pieces*, and what a piece keeps of its positions is one block. The
//! pieces of a *layer* read only the blocks of earlier layers, so a layer is a stage. A search
//! implements [`Layered`]. Its part is then a [`LayeredPart`], and it reads a [`LayeredTable`].

mod lineup;
mod oracle;
mod plan;
mod table;
mod values;

pub use self::lineup::Site;
pub use self::oracle::Oracle;
pub use self::plan::{Layer, Layered, LayeredPart, Progress, Report};
pub use self::table::{BlockCache, LayeredTable, Place};
pub use self::values::{ValueBlock, ValueSlice};
