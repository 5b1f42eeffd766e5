//! A table of positions that is solved in layers.
//!
//! The positions are cut into *pieces*. A piece is one unit, and what it keeps of its positions is one
//! block. The pieces of a *layer* read only the blocks of earlier layers, so a layer is a stage. A
//! search implements [`Layered`], and its part is then a [`LayeredTable`].

mod blocks;
mod oracle;
mod plan;
mod values;

pub use self::blocks::{BlockCache, Place};
pub use self::oracle::Oracle;
pub use self::plan::{Layer, Layered, LayeredTable, Progress, Report};
pub use self::values::{ValueBlock, ValueSlice};
