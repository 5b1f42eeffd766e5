//! The tuned code. A `sweep` plays all the sets of a cube together, and a `batch` unrelated small
//! sets side by side, as `symmetric` does larger ones. `one_set` plays a set of any size, for the
//! `period_finder` and for a `stream` of values.

/// Runs `$body` on each vector. Unlike a loop, this is sure to leave them in registers.
macro_rules! for_each {
    ($branch:ident in $vectors:expr => $body:expr) => {
        let [first, second, third, fourth] = $vectors;
        for_each!([first second third fourth] as $branch => $body);
    };
    ([$($vector:tt)*] as $branch:ident => $body:expr) => {$(
        let $branch = $vector;
        $body;
    )*};
}

mod batch;
mod one_set;
pub mod period_finder;
mod snapshots;
mod stream;
pub mod sweep;
pub mod symmetric;

pub use self::batch::Batch;
pub use self::one_set::{OneSetKernel, TooDense};
pub use self::period_finder::{Ending, Periodicity};
pub use self::stream::ValueStream;
pub use self::sweep::census::Census;
pub use self::sweep::cube::Cube;
