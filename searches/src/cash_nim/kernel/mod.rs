//! The tuned code. It finds what the winner gets from each P-position of a *tile*: those whose heaps
//! agree above their last few bits.

pub mod many_heaps;
pub mod three_heaps;
