//! The job that `run` or `submit` was asked for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{ArgMatches, Args};
use nimgrid_proto::{MAX_SUBMISSION_BYTES, v1};
use nimgrid_shared::engine::{AnySearch, JobSpec, choose_table, show_bytes};
use nimgrid_shared::{Estimate, Inputs, Registry};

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

/// A valid job that no store has seen yet.
pub struct Request {
    pub spec: JobSpec,
    pub search: Arc<dyn AnySearch>,
    pub table: String,
    /// One for each part.
    pub estimates: Vec<Estimate>,
    name: Option<String>,
    priority: Option<i32>,
    inputs: Inputs,
}

impl Request {
    /// `matches` are those of `run` or `submit`.
    pub fn read(args: &JobArgs, matches: &ArgMatches, registry: &Registry) -> Result<Self> {
        let mut inputs = Inputs::default();
        let (mut name, mut table) = (args.name.clone(), args.table.clone());
        let mut priority = args.priority;
        let spec = match (matches.subcommand(), &args.job_file) {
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
        let input_bytes: usize = inputs.iter().map(|(_, content)| content.len()).sum();
        if input_bytes + spec.parameters.len() >= MAX_SUBMISSION_BYTES {
            let [size, limit] = [input_bytes, MAX_SUBMISSION_BYTES].map(|n| show_bytes(n as u64));
            bail!(BadInput(format!("the job's files take {size}, over the limit of {limit}")));
        }
        let search = registry.open_search(&spec)?;
        let table = choose_table(&*search, &table.unwrap_or_default())?.name;
        let estimate = |part| Ok(registry.open_part(part)?.estimate());
        let estimates = search.parts().iter().map(estimate).collect::<Result<_>>()?;
        Ok(Self { spec, search, table, estimates, name, priority, inputs })
    }

    /// The cost of all the parts, run one after another.
    pub fn total(&self) -> Estimate {
        self.estimates.iter().fold(Estimate::default(), |total, part| Estimate {
            size: total.size.saturating_add(part.size),
            seconds: total.seconds + part.seconds,
            memory: total.memory.max(part.memory),
            least_memory: total.least_memory.max(part.least_memory),
            disk: total.disk.saturating_add(part.disk),
        })
    }

    pub fn message(&self) -> v1::SubmitJobRequest {
        v1::SubmitJobRequest {
            search: self.spec.search.clone(),
            parameters: self.spec.parameters.clone(),
            inputs: self.inputs.iter().map(|(_, content)| content.clone()).collect(),
            name: self.name.clone().unwrap_or_default(),
            priority: self.priority,
        }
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
