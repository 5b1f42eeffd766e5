//! Passing a stream of rows on to stdout or a file.

use std::path::PathBuf;

use anyhow::Result;
use clap::ArgMatches;
use clap::parser::ValueSource;
use nimgrid_client::Rows;

use super::Context;
use crate::exit::{BadInput, Interrupted};
use crate::output::{Destination, Format, Printer};

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to this file. Without --format its name decides: .csv, .json, .tex, .sqlite, .db or
    /// b123456.txt
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    /// Hands `work` the export that the flags ask for. Where that has a temporary file, a signal ends
    /// it by dropping it.
    pub async fn export(
        &self,
        matches: &ArgMatches,
        context: &Context,
        work: impl AsyncFnOnce(Export) -> Result<()>,
    ) -> Result<()> {
        let file = self.output.as_deref().filter(|path| path.as_os_str() != "-");
        let is_given = matches.value_source("format") == Some(ValueSource::CommandLine);
        let format = match file.filter(|_| !is_given) {
            Some(path) => Format::of_file(path).ok_or_else(|| {
                let path = path.display();
                BadInput(format!("the name {path} does not show a format; add --format"))
            })?,
            None => context.format,
        };
        if file.is_none() && format != Format::Sqlite {
            return work(Export::to_stdout(format)).await;
        }
        let signal = context.signals.next();
        let out = file.map_or_else(|| Ok(Destination::stdout()), Destination::file)?;
        tokio::select! {
            outcome = work(Export(format, out)) => outcome,
            _ = signal => Err(Interrupted.into()),
        }
    }
}

/// Where rows go, and in what form.
pub struct Export(Format, Destination);

impl Export {
    pub fn to_stdout(format: Format) -> Self {
        Self(format, Destination::stdout())
    }

    /// Writes as many of the rows as the format takes, and returns the jobs that are unfinished.
    pub async fn write(self, mut rows: Rows<'_>) -> Result<Vec<String>> {
        let (Self(format, out), mut batch) = (self, rows.next().await?);
        let columns = rows.columns.iter().map(|column| column.name.clone()).collect();
        let mut printer = Printer::to(out, format, columns)?;
        while let Some(some) = batch {
            some.into_iter().try_for_each(|row| printer.row(row))?;
            batch = if printer.is_full() { None } else { rows.next().await? };
        }
        printer.finish().map(|()| rows.partial_jobs)
    }
}
