//! The batch scripts. They name the access file, and never hold its credential or those of S3.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use humantime::format_duration;
use nimgrid_client::Target;
use nimgrid_proto::Role;
use xxhash_rust::xxh3::xxh3_64;

use super::Options;
use crate::cluster::{mebibytes, one_line};
use crate::commands::Context;
use crate::exit::BadInput;

/// How long before its time limit a job is told to hand its work back.
const WARNING_SECONDS: u64 = 60;

/// Paths that must mean the same on every node.
pub struct Site {
    program: String,
    /// `--store=DIR` or `--access=FILE`.
    target: String,
    worker_access: String,
    blocks: Option<String>,
    /// Where the jobs run and write their logs.
    pub folder: PathBuf,
}

pub struct Script {
    /// What the jobs that run it are called, and those of no other store.
    pub name: String,
    /// The words for sbatch.
    pub options: Vec<String>,
    command: Vec<String>,
    /// Lists the clusters that sbatch has named for the store's jobs, one to a line.
    pub clusters_file: PathBuf,
}

impl Site {
    pub fn of(Context { target, program, .. }: &Context, options: &Options) -> Result<Self> {
        let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
        let (flag, path, home, fallback) = match target {
            Target::Store(store) => ("--store", whole(store)?, whole(store)?, None),
            Target::Access(file) => {
                let file = whole(file)?;
                ("--access", file.clone(), file.parent().unwrap_or(&file).into(), Some(file))
            }
        };
        let for_workers = Role::Worker.path_in(&home);
        let worker_access = fallback.filter(|_| !for_workers.exists()).unwrap_or(for_workers);
        Ok(Self {
            program: text_of(program.as_ref().context("cannot find where this program is")?)?,
            target: format!("{flag}={}", text_of(&path)?),
            worker_access: text_of(&worker_access)?,
            blocks: options.blocks.place()?.map(|place| place.to_string()),
            folder: home.join("slurm"),
        })
    }

    pub fn worker(&self, options: &Options) -> Script {
        let mut sbatch = self.common_options("worker", options);
        sbatch.extend(flag("--cpus-per-task", options.threads));
        sbatch.extend(flag("--mem", options.memory.map(|bytes| format!("{}M", mebibytes(bytes)))));
        sbatch.extend(options.sbatch.iter().cloned());
        let mut words = vec!["worker".into(), format!("--access={}", self.worker_access)];
        words.extend(worker_flags(options));
        let mut script = self.script("worker", sbatch, &words);
        script.command.push(r#"--name="slurm-$SLURM_JOB_ID""#.into());
        if options.scratch.is_none() {
            script.command.push(r#"--scratch="${SLURM_TMPDIR:-${TMPDIR:-/tmp}}""#.into());
        }
        script
    }

    /// The job that does what `cluster slurm` would do on the login node. Only one runs at a time.
    pub fn coordinator(&self, options: &Options) -> Script {
        let mut sbatch = self.common_options("coordinator", options);
        sbatch.extend(options.sbatch.iter().filter(|o| !o.starts_with("--exclusive")).cloned());
        sbatch.extend(["--cpus-per-task=2", "--dependency=singleton"].map(String::from));
        sbatch.extend(options.coordinator_option.iter().cloned());
        let mut words = ["cluster", "slurm", &self.target, "--coordinator-job", "--inside-job"]
            .map(String::from)
            .to_vec();
        let flags = [
            flag("--workers", Some(options.workers)),
            flag("--time", options.time.map(format_duration)),
            flag("--partition", options.partition.as_ref()),
            flag("--threads", options.threads),
            flag("--memory", options.memory),
            flag("--poll", Some(format_duration(options.poll))),
            flag("--listen", Some(&options.listen)),
            flag("--advertise", options.advertise.as_ref()),
            flag("--blocks", self.blocks.as_ref()),
        ];
        words.extend(flags.into_iter().flatten().chain(worker_flags(options)));
        words
            .extend(options.coordinator_option.iter().map(|o| format!("--coordinator-option={o}")));
        words.push("--".into());
        words.extend(options.sbatch.iter().cloned());
        self.script("coordinator", sbatch, &words)
    }

    pub fn log(&self, role: &str, job: impl Display) -> PathBuf {
        self.folder.join(format!("{role}-{job}.log"))
    }

    fn common_options(&self, role: &str, options: &Options) -> Vec<String> {
        let seconds = options.time.map(|time| time.as_secs());
        let warning = seconds.map_or(WARNING_SECONDS, |seconds| WARNING_SECONDS.min(seconds / 6));
        let flags = [
            flag("--chdir", Some(self.folder.display())),
            flag("--output", Some(format!("{role}-%j.log"))),
            flag("--nodes", Some(1)),
            flag("--ntasks", Some(1)),
            flag("--signal", Some(format!("B:TERM@{warning}"))),
            flag("--time", seconds.map(|seconds| seconds.div_ceil(60))),
            flag("--partition", options.partition.as_ref()),
        ];
        flags.into_iter().flatten().collect()
    }

    fn script(&self, role: &str, mut options: Vec<String>, words: &[String]) -> Script {
        let store = xxh3_64(self.folder.as_os_str().as_encoded_bytes()) as u32;
        let name = format!("nimgrid-{role}-{store:08x}");
        options.push(format!("--job-name={name}"));
        let command = [&self.program].into_iter().chain(words).map(|w| for_shell(w)).collect();
        Script { name, options, command, clusters_file: self.folder.join("clusters") }
    }
}

impl Display for Script {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#!/bin/sh")?;
        for word in &self.options {
            let lead = if word.starts_with('-') { "\n#SBATCH" } else { "" };
            write!(out, "{lead} {}", for_directive(word))?;
        }
        // With `exec`, Slurm's signals reach nimgrid itself, and only once.
        write!(out, "\nexec")?;
        for word in &self.command {
            let is_option = word.trim_start_matches('\'').starts_with('-');
            write!(out, "{} {word}", if is_option { " \\\n   " } else { "" })?;
        }
        writeln!(out)
    }
}

fn worker_flags(options: &Options) -> impl Iterator<Item = String> {
    let flags = [
        flag("--idle-exit", Some(format_duration(options.idle_exit))),
        flag("--scratch", options.scratch.as_ref()),
        flag("--memo-size", options.memo_size),
    ];
    flags.into_iter().flatten()
}

fn flag(name: &str, value: Option<impl Display>) -> Option<String> {
    value.map(|value| format!("{name}={value}"))
}

fn text_of(path: &Path) -> Result<String, BadInput> {
    path.to_str().and_then(|text| one_line(text).ok()).ok_or_else(|| {
        BadInput(format!("{path:?} cannot stand in a batch script; use a path of plain characters"))
    })
}

fn is_plain(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+/.,:@%".contains(c))
}

fn for_shell(word: &str) -> String {
    if is_plain(word) { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// sbatch has quotes and backslashes of its own, and expands nothing.
fn for_directive(word: &str) -> String {
    let escaped = || word.replace('\\', r"\\").replace('"', r#"\""#);
    if is_plain(word) { word.into() } else { format!("\"{}\"", escaped()) }
}
