//! Reading what users type, and their files.

mod cells;
pub mod count;
pub mod dot;
pub mod move_set;
mod set_list;
pub mod span;
pub mod text_file;

pub use self::cells::{Cells, Splitter};
pub use self::count::{count, small_count};
pub use self::set_list::{EncodedList, ListedSet, SetList, SetListOptions};
