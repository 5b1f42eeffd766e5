//! `nimgrid._native`, on which the Python package is built. `nimgrid/_native.pyi` has its types.
//!
//! Everything that takes time is a [`Call`]. It runs on a thread of its own, and Python reads its events,
//! without the GIL while it waits.

mod call;
mod cells;
mod flags;
mod notes;
mod solve;
mod store;

use std::ffi::OsString;
use std::sync::{Arc, LazyLock};

use nimgrid_shared::Registry;
use pyo3::prelude::*;

use crate::call::Call;

static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| nimgrid_searches::registry().into());

/// Runs the `nimgrid` command, and ends the process.
#[pyfunction]
fn main(python: Python<'_>, arguments: Vec<OsString>) {
    python.detach(|| nimgrid::embedding::main(nimgrid_searches::registry(), arguments))
}

/// The BibTeX entry of this release.
#[pyfunction]
fn citation() -> String {
    nimgrid_client::citation(None).unwrap_or_default()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Call>()?;
    module.add_class::<store::Store>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(citation, module)?)?;
    module.add_function(wrap_pyfunction!(solve::solve, module)?)
}
