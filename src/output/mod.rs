//! Writing rows in each format, to stdout or to a file.

mod aligned;
mod bfile;
mod destination;
mod fields;
mod json;
mod latex;
mod sqlite;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use nimgrid_shared::Row;
use nimgrid_shared::engine::{Csv, is_number};

pub use self::destination::Destination;
pub use self::fields::{Field, print_list, print_record};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Aligned for people; long output is cut short
    Table,
    /// One header and rows
    Csv,
    /// An array of objects
    Json,
    /// An OEIS b-file, from the two columns n and a(n)
    #[value(alias = "b-file")]
    Bfile,
    /// A LaTeX tabular
    Latex,
    /// A SQLite file with the one table `results`
    Sqlite,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of_file(path: &Path) -> Option<Self> {
        let stem = path.file_stem()?.to_str()?;
        let is_bfile = stem.strip_prefix('b').is_some_and(|n| n.parse::<u32>().is_ok());
        Some(match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "csv" => Self::Csv,
            "json" => Self::Json,
            "tex" => Self::Latex,
            "db" | "sqlite" | "sqlite3" => Self::Sqlite,
            "txt" if is_bfile => Self::Bfile,
            _ => return None,
        })
    }
}

/// One format's way with rows. All but `table` hold a bounded number of them.
trait Sink {
    /// Whether further rows would not be shown.
    fn is_full(&self) -> bool {
        false
    }

    fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()>;

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<()>;
}

impl Sink for Csv {
    fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()> {
        Ok(Csv::row(self, row, out)?)
    }

    fn finish(self: Box<Self>, _: &mut dyn Write) -> Result<()> {
        Ok(())
    }
}

/// Writes one table.
pub struct Printer {
    sink: Box<dyn Sink>,
    out: Destination,
}

impl Printer {
    pub fn new(format: Format, columns: Vec<String>) -> Result<Self> {
        Self::to(Destination::stdout(), format, columns)
    }

    pub fn to(mut out: Destination, format: Format, columns: Vec<String>) -> Result<Self> {
        let sink: Box<dyn Sink> = match format {
            Format::Table => Box::new(aligned::Aligned { columns, rows: Vec::new() }),
            Format::Csv => Box::new(Csv::begin(columns, &mut out)?),
            Format::Json => Box::new(json::Json { columns, is_empty: true }),
            Format::Bfile => Box::new(bfile::Bfile::begin(&columns)?),
            Format::Latex => Box::new(latex::Latex::new(columns)),
            Format::Sqlite => Box::new(sqlite::Sqlite::begin(columns, &out)?),
        };
        Ok(Self { sink, out })
    }

    /// Whether further rows would not be shown.
    pub fn is_full(&self) -> bool {
        self.sink.is_full()
    }

    pub fn row(&mut self, row: Row) -> Result<()> {
        self.sink.row(row, &mut self.out)
    }

    pub fn finish(mut self) -> Result<()> {
        self.sink.finish(&mut self.out)?;
        self.out.finish()
    }
}

pub fn print_text(text: &str) -> io::Result<()> {
    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
}
