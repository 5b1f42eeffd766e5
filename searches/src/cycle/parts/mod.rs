//! The two kinds of part. A `batch` shares a `family` out by graph, and a `split` shares one search.

pub mod batch;
mod cost;
pub mod family;
mod pace;
pub mod split;
pub mod statistics;
