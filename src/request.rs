//! The job that `run` or `submit` was asked for.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{ArgMatches, Args};
use nimgrid_client::Request;
use nimgrid_shared::{Inputs, Registry};

use crate::exit::BadInput;
use crate::job_file::JobFile;

#[derive(Args)]
#[command(next_help_heading = "Job options")]
pub struct JobArgs {
    /// A TOML file with `search = "NAME"` and that search's flags as keys, in place of SEARCH
    job_file: Option<PathBuf>,
    /// What to call the job [default: its search and the start of its id]
    #[arg(long, global = true, value_name = "JOB", value_parser = crate::args::name)]
    name: Option<String>,
    /// The table to print [default: the search's first]
    #[arg(long, global = true, value_name = "NAME")]
    table: Option<String>,
    /// A job gets a thread only if no job of higher priority can use it [default: 0]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    priority: Option<i32>,
    /// Only estimate the job's size, time, memory and disk
    #[arg(long, global = true)]
    pub dry_run: bool,
}

impl JobArgs {
    /// `matches` are those of `run` or `submit`.
    pub fn request(&self, matches: &ArgMatches, registry: &Registry) -> Result<Request> {
        let mut inputs = Inputs::default();
        let (mut name, mut table) = (self.name.clone(), self.table.clone());
        let mut priority = self.priority;
        let spec = match (matches.subcommand(), &self.job_file) {
            (Some((search, flags)), None) => registry.job_from_flags(search, flags, &mut inputs)?,
            (None, Some(path)) => {
                check_job_file(path, registry)?;
                let file = JobFile::read(path, registry)?;
                (name, table) = (name.or(file.name), table.or(file.table));
                priority = priority.or(file.priority);
                let spec = registry.job_from_flags(&file.search, &file.flags, &mut inputs);
                spec.map_err(|error| anyhow::Error::new(error).context(path.display().to_string()))?
            }
            _ => {
                bail!(BadInput(format!("give one job file or one search: {}", searches(registry))))
            }
        };
        let mut request = Request::new(spec, inputs, &table.unwrap_or_default(), registry)?;
        (request.name, request.priority) = (name, priority);
        Ok(request)
    }
}

/// The word after `run` is no search, so it had better be a file.
pub fn check_job_file(path: &Path, registry: &Registry) -> Result<(), BadInput> {
    if path.exists() && !path.is_dir() {
        return Ok(());
    }
    let (word, searches) = (path.display(), searches(registry));
    Err(BadInput(format!("no search or job file is called '{word}'; the searches are {searches}")))
}

pub fn searches(registry: &Registry) -> String {
    let names = registry.search_commands().map(|command| command.get_name().to_owned());
    names.collect::<Vec<_>>().join(", ")
}
