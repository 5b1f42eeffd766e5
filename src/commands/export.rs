//! Passing a stream of rows on to stdout or a file.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ArgMatches;
use clap::parser::ValueSource;
use nimgrid_proto::v1;
use nimgrid_shared::{Row, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Context;
use crate::exit::{BadInput, Interrupted};
use crate::output::{Destination, Format, Printer};

const CHANGED: &str =
    "the store changed hands while the rows were read, and they changed; try again";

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
                BadInput(format!(
                    "the name {} does not show a format; add --format",
                    path.display()
                ))
            })?,
            None => context.format,
        };
        if file.is_none() && format != Format::Sqlite {
            return work(Export::to_stdout(format)).await;
        }
        let signal = context.signals.next();
        let out = file.map_or_else(|| Ok(Destination::stdout()), Destination::file)?;
        tokio::select! {
            outcome = work(Export::new(format, out)) => outcome,
            _ = signal => Err(Interrupted.into()),
        }
    }
}

/// Rows on their way out. If the store changes hands they come again from the first, and those that
/// are already out are skipped, provided that they are the same.
pub struct Export {
    format: Format,
    out: Option<Destination>,
    printer: Option<Printer>,
    /// A count and a hash of the rows that are out, and of those seen since the last start.
    printed: (u64, u64),
    seen: (u64, u64),
}

impl Export {
    fn new(format: Format, out: Destination) -> Self {
        Self { format, out: Some(out), printer: None, printed: (0, 0), seen: (0, 0) }
    }

    pub fn to_stdout(format: Format) -> Self {
        Self::new(format, Destination::stdout())
    }

    pub fn start_again(&mut self) {
        self.seen = (0, 0);
    }

    /// Takes one message, and says whether more are wanted.
    pub fn take(&mut self, columns: Vec<v1::Column>, rows: Vec<v1::Row>) -> Result<bool> {
        if let Some(out) = self.out.take() {
            let columns = columns.into_iter().map(|column| column.name).collect();
            self.printer = Some(Printer::to(out, self.format, columns)?);
        }
        let Some(printer) = &mut self.printer else { return Ok(false) };
        for row in rows {
            let row: Row = row.values.into_iter().map(Into::into).collect();
            let is_new = self.seen.0 >= self.printed.0;
            ensure!(!is_new || self.seen == self.printed, CHANGED);
            self.seen = (self.seen.0 + 1, row.iter().fold(self.seen.1, hash));
            if is_new {
                printer.row(row)?;
                self.printed = self.seen;
            }
        }
        Ok(!printer.is_full())
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.seen == self.printed, CHANGED);
        self.printer.map_or(Ok(()), Printer::finish)
    }
}

fn hash(seed: u64, value: &Value) -> u64 {
    match value {
        Value::Null => xxh3_64_with_seed(&[], seed),
        Value::Integer(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        Value::Real(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        Value::Text(text) => xxh3_64_with_seed(text.as_bytes(), seed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn export(first: &[i32], again: &[i32]) -> Result<String> {
        let file = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut export = Export::new(Format::Csv, Destination::file(&file)?);
        for numbers in [first, again] {
            export.start_again();
            let rows = numbers.iter().map(|&n| v1::Row { values: vec![Value::from(n).into()] });
            export.take(
                vec![v1::Column { name: "n".into(), ..Default::default() }],
                rows.collect(),
            )?;
        }
        export.finish()?;
        Ok(std::fs::read_to_string(file)?)
    }

    #[test]
    fn rows_that_come_again_must_be_the_same() {
        assert_eq!(export(&[1, 2], &[1, 2, 3]).unwrap(), "n\n1\n2\n3\n");
        for again in [&[0, 1, 2][..], &[2, 1], &[1]] {
            assert_eq!(export(&[1, 2], again).unwrap_err().to_string(), CHANGED);
        }
    }
}
