//! The two kinds of part. A `batch` shares a `family` out by graph, and a `split` shares one search.

mod batch;
mod cost;
mod family;
mod pace;
mod split;
mod statistics;

pub use self::batch::Batch;
pub use self::family::{Family, Graphs, Listing, WeightRange};
pub use self::split::Split;
pub use self::statistics::{Disagreement, Statistics};
