//! What every front end of nimgrid does: open or dial a store, launch a job, follow it, and read it.
//! It prints nothing, and leaves signals to its caller.
//!
//! This crate serves nimgrid's own programs, and its Rust items may change in any release.

mod citation;
mod client;
mod error;
mod exchange;
mod follow;
mod launch;
mod reach;
mod results;
mod rows;
mod verify;

pub use citation::citation;
pub use client::{Change, Client};
pub use error::{ClientError, Result};
pub use exchange::ExportFile;
pub use follow::News;
pub use launch::{Request, lend};
pub use reach::{Reached, Target};
pub use results::StoredResults;
pub use rows::Rows;
pub use verify::{Verification, VerifyNews};
