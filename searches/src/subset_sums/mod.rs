//! Hearn's question: a superincreasing set among whose subset sums are all those of a given set.
//!
//! It needs no job, and so has only `solve`.

mod input;
mod kernel;
mod report;
mod rules;
#[cfg(test)]
mod tests;

pub use self::report::Solve;
