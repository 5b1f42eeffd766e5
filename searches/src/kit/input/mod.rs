//! Reading what users type, and their files.

pub mod cells;
pub mod count;
pub mod dot;
pub mod move_set;
pub mod set_list;
pub mod span;
pub mod text_file;
