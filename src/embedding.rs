//! What the Python package takes from the command, so that the two behave alike. It may change in any
//! release.

use std::ffi::OsString;
use std::path::PathBuf;

use nimgrid_shared::Registry;

pub use crate::commands::{local_worker, this_user};
pub use crate::exit::is_bad_input;
pub use crate::output::Destination;
pub use crate::progress::line as progress_line;
pub use crate::resources::Resources;

/// As [`main`](crate::main), inside an interpreter. The first of `arguments` is the script that started it.
pub fn main(registry: Registry, arguments: Vec<OsString>) -> ! {
    let program = arguments.first().map(PathBuf::from).unwrap_or_default();
    crate::run(registry, std::path::absolute(program), arguments)
}
