//! The tuned code.
//!
//! A position is the sum of its connected regions, and a lone square is 0. A mirror image has the same
//! value, and a transpose the negative. So only one [`Shape`] of each polyomino is ever solved.

mod evaluator;
mod growth;
mod leaves;
mod shape;

pub use self::evaluator::{Evaluator, log_positions};
pub use self::shape::{Bits, Shape, Wide, regions};
