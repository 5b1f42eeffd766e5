//! One job as one file, which goes from one store into another.
//!
//! `file` is the layout, `export` writes it, `light` chooses the blocks of a light one, `import` reads
//! it, and `draft` holds what has been read until all of it is known to be sound.

mod draft;
mod export;
mod file;
mod import;
mod light;

pub use self::export::export;
pub use self::file::{ExportFileError, check_export};
pub use self::import::Importer;
