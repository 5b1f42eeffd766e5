//! `export`, `import` and `cite`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use nimgrid_client::{Client, ExportFile, citation};
use nimgrid_proto::v1::JobState;
use nimgrid_shared::engine::show_bytes;

use super::Context;
use crate::args::JobName;
use crate::exit::{BadInput, Interrupted, note};
use crate::human;
use crate::output::{Destination, print_text};

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    of: JobName,
    /// The file to write, such as hunt.nimgrid
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Leave out the blocks that no table of up to 100,000 rows needs
    #[arg(long)]
    light: bool,
    /// Who you are, for the status of the job where it is imported [default: USER@HOST]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

#[derive(Args)]
pub struct ImportArgs {
    /// A file that `nimgrid export` wrote
    file: PathBuf,
    /// What to call the job [default: what it was called]
    #[arg(long, value_name = "JOB", value_parser = crate::args::name)]
    name: Option<String>,
}

#[derive(Args)]
pub struct CiteArgs {
    /// Also cite this job's results: its command, release and digest
    pub job: Option<String>,
}

/// `USER@HOST`.
pub fn this_user() -> String {
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    std::env::var("USER").map(|user| format!("{user}@{host}")).unwrap_or(host)
}

pub async fn export(args: ExportArgs, client: &mut Client, context: &Context) -> Result<()> {
    let (job, signal) = (client.job(&args.of.job).await?, context.signals.next());
    let mut out = Destination::file(&args.output)?;
    if out.is_terminal() {
        bail!(BadInput("an export is no text; give --output a file".into()));
    }
    let bytes = tokio::select! {
        bytes = client.export(&job.name, args.light, args.by.unwrap_or_else(this_user), &mut out) => bytes?,
        _ = signal => bail!(Interrupted),
    };
    out.finish()?;
    let state = match job.state() {
        JobState::Done if job.imports.iter().any(|import| import.light) => {
            ", as light as it was imported".into()
        }
        JobState::Done => String::new(),
        _ => format!(", {} done", human::percent(job.progress)),
    };
    note!("wrote {} to {}: {}{state}", show_bytes(bytes), args.output.display(), job.name);
    Ok(())
}

pub async fn import(args: ImportArgs, client: &mut Client) -> Result<()> {
    let file = tokio::task::block_in_place(|| ExportFile::open(&args.file))?;
    let (job, taken) = client.import(&file, args.name.as_deref()).await?;
    let next = match job.state() {
        JobState::Done => "`nimgrid verify` checks it".into(),
        _ => {
            format!("it is {} done, and `nimgrid resume` carries on", human::percent(job.progress))
        }
    };
    note!(
        "{}: {} {}; took {taken} of its {} parts; {next}",
        job.name,
        job.search,
        job.description,
        job.parts
    );
    Ok(print_text(&format!("{}\n", job.name))?)
}

pub async fn cite(args: CiteArgs, client: &mut Client) -> Result<()> {
    let job = match &args.job {
        Some(job) => Some(client.job(job).await?),
        None => None,
    };
    Ok(print_text(&citation(job.as_ref())?)?)
}
