//! The tuned code: one cover of any set, and the least of a small one.

mod construction;
mod lattice;
mod least;
mod tableau;

pub use self::construction::{Construction, Run};
pub use self::least::{Least, least};
