//! Reading what users type, and their files.

mod cells;
mod count;
pub mod dot;
mod long_line;
mod mistake;
pub mod move_set;
mod set_list;
pub mod span;
pub mod text_file;

pub use self::cells::{Cells, Splitter};
pub use self::count::{count, small_count};
pub use self::long_line::LongLine;
pub use self::mistake::Mistake;
pub use self::set_list::{EncodedList, ListedSet, SetList, SetListOptions};
