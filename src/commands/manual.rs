//! `completions` and `man-pages`, which `make dist` packs.

use std::path::Path;

use anyhow::{Context, Result};
use clap_complete::Shell;
use nimgrid_shared::Registry;

use crate::args::command;
use crate::output::print_text;

pub fn completions(shell: Shell, registry: &Registry) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(registry), "nimgrid", &mut script);
    Ok(print_text(&String::from_utf8(script)?)?)
}

pub fn man_pages(directory: &Path, registry: &Registry) -> Result<()> {
    std::fs::create_dir_all(directory)
        .and_then(|()| clap_mangen::generate_to(command(registry), directory))
        .with_context(|| format!("cannot write the man pages in {}", directory.display()))
}
