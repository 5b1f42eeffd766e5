//! Printing rows to stdout as a table, CSV or JSON.

use std::io::{self, BufWriter, Stdout, Write};

use clap::ValueEnum;
use console::{Alignment, measure_text_width, pad_str};
use nimgrid_shared::engine::show_bytes;
use nimgrid_shared::{Row, Value};

use crate::human;

/// The most rows that the `table` format shows.
const TABLE_ROWS: usize = 1000;
/// A longer cell sticks out rather than widening its column.
const TABLE_WIDTH: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Aligned for people; long output is cut short
    Table,
    /// One header and rows
    Csv,
    /// An array of objects
    Json,
}

/// Prints one table. CSV and JSON are streamed.
pub struct Printer<W: Write = BufWriter<Stdout>> {
    columns: Vec<String>,
    sink: Sink<W>,
}

enum Sink<W: Write> {
    Table { out: W, rows: Vec<Row> },
    Csv(Box<csv::Writer<W>>),
    Json { out: W, is_empty: bool },
}

impl Printer {
    pub fn new(format: Format, columns: Vec<String>) -> io::Result<Self> {
        Self::to(BufWriter::with_capacity(1 << 16, io::stdout()), format, columns)
    }
}

impl<W: Write> Printer<W> {
    fn to(out: W, format: Format, columns: Vec<String>) -> io::Result<Self> {
        let sink = match format {
            Format::Table => Sink::Table { out, rows: Vec::new() },
            Format::Json => Sink::Json { out, is_empty: true },
            Format::Csv => {
                let mut csv = csv::Writer::from_writer(out);
                csv.write_record(&columns).map_err(io_error)?;
                Sink::Csv(Box::new(csv))
            }
        };
        Ok(Self { columns, sink })
    }

    /// Whether further rows would not be shown.
    pub fn is_full(&self) -> bool {
        matches!(&self.sink, Sink::Table { rows, .. } if rows.len() > TABLE_ROWS)
    }

    pub fn row(&mut self, row: Row) -> io::Result<()> {
        match &mut self.sink {
            Sink::Table { rows, .. } => rows.push(row),
            Sink::Csv(csv) => {
                let text =
                    |value| if let Value::Text(text) = value { text } else { value.to_string() };
                csv.write_record(row.into_iter().map(text)).map_err(io_error)?;
            }
            Sink::Json { out, is_empty } => {
                out.write_all(if std::mem::take(is_empty) { b"[\n  " } else { b",\n  " })?;
                write_object(out, &self.columns, &row)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Table { mut out, rows } => {
                write_table(&mut out, &self.columns, &rows)?;
                out.flush()
            }
            Sink::Csv(mut csv) => csv.flush(),
            Sink::Json { mut out, is_empty } => {
                out.write_all(if is_empty { b"[]\n" } else { b"\n]\n" })?;
                out.flush()
            }
        }
    }
}

/// One fact about a job, a worker or an estimate.
pub struct Field {
    name: &'static str,
    value: Value,
    /// What people see in place of the value.
    shown: Option<String>,
}

impl Field {
    pub fn new(name: &'static str, value: impl Into<Value>) -> Self {
        Self { name, value: value.into(), shown: None }
    }

    pub fn seconds(name: &'static str, seconds: Option<f64>) -> Self {
        Self::new(name, seconds.map(|seconds| Value::rounded(seconds, 3)))
            .shown_as(seconds.map(human::time).unwrap_or_default())
    }

    pub fn bytes(name: &'static str, bytes: u64) -> Self {
        Self::new(name, bytes).shown_as(show_bytes(bytes))
    }

    pub fn shown_as(self, shown: String) -> Self {
        Self { shown: Some(shown), ..self }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// For people, a time is shown in its own units, so its name says `time`, not `seconds`.
    fn label(&self, format: Format) -> String {
        let name =
            if format == Format::Table { &self.name.replace("seconds", "time") } else { self.name };
        name.to_owned()
    }

    fn into_value(self, format: Format) -> Value {
        self.shown.filter(|_| format == Format::Table).map_or(self.value, Value::Text)
    }
}

/// Prints a row for each of `items`.
pub fn print_list<T: Default>(
    format: Format,
    items: &[T],
    fields: impl Fn(&T) -> Vec<Field>,
) -> io::Result<()> {
    let columns = fields(&T::default()).iter().map(|field| field.label(format)).collect();
    let mut printer = Printer::new(format, columns)?;
    for item in items {
        printer.row(fields(item).into_iter().map(|field| field.into_value(format)).collect())?;
    }
    printer.finish()
}

/// Prints one row; for people, a field to a line.
pub fn print_record(format: Format, fields: Vec<Field>) -> io::Result<()> {
    let labels: Vec<String> = fields.iter().map(|field| field.label(format)).collect();
    let row: Row = fields.into_iter().map(|field| field.into_value(format)).collect();
    if format != Format::Table {
        let mut printer = Printer::new(format, labels)?;
        printer.row(row)?;
        return printer.finish();
    }
    let width = labels.iter().map(String::len).max().unwrap_or(0);
    let lines = labels.iter().zip(row.iter().map(printable)).filter(|(_, text)| !text.is_empty());
    print_text(&lines.map(|(label, text)| format!("{label:width$}  {text}\n")).collect::<String>())
}

pub fn print_text(text: &str) -> io::Result<()> {
    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
}

fn write_object(out: &mut impl Write, columns: &[String], row: &Row) -> io::Result<()> {
    for (index, (column, value)) in columns.iter().zip(row).enumerate() {
        out.write_all(if index == 0 { b"{" } else { b", " })?;
        serde_json::to_writer(&mut *out, column)?;
        out.write_all(b": ")?;
        match value {
            Value::Null => out.write_all(b"null")?,
            Value::Integer(number) => serde_json::to_writer(&mut *out, number)?,
            Value::Real(number) => serde_json::to_writer(&mut *out, number)?,
            Value::Text(text) => serde_json::to_writer(&mut *out, text)?,
        }
    }
    out.write_all(b"}")
}

fn write_table(out: &mut impl Write, columns: &[String], rows: &[Row]) -> io::Result<()> {
    let shown = &rows[..rows.len().min(TABLE_ROWS)];
    let mut lines = vec![String::new(); shown.len() + 1];
    for (index, name) in columns.iter().enumerate() {
        let values: Vec<&Value> =
            shown.iter().map(|r| r.get(index).unwrap_or(&Value::Null)).collect();
        let is_text = values.iter().any(|value| matches!(value, Value::Text(_)));
        let alignment = if is_text { Alignment::Left } else { Alignment::Right };
        let cells: Vec<String> = [name.clone()].into_iter().chain(column_cells(&values)).collect();
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(&cells) {
            *line += &pad_str(cell, width.min(TABLE_WIDTH), alignment, None);
            *line += "  ";
        }
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
    if rows.len() > TABLE_ROWS {
        writeln!(out, "… these are the first {TABLE_ROWS} rows; --format csv prints them all")?;
    }
    Ok(())
}

/// A column's approximations all get the same number of decimals, so that they line up.
fn column_cells(values: &[&Value]) -> Vec<String> {
    let decimals = |value: &&Value| match value {
        Value::Real(number) => number.to_string().split('.').nth(1).map(str::len),
        _ => None,
    };
    let decimals = values.iter().filter_map(decimals).max().unwrap_or(0);
    let cell = |value: &&Value| match value {
        Value::Real(number) => format!("{number:.decimals$}"),
        _ => printable(value),
    };
    values.iter().map(cell).collect()
}

/// Users' text must not steer the terminal.
fn printable(value: &Value) -> String {
    value.to_string().replace(char::is_control, "\u{fffd}")
}

/// Keeps the kind of the error, so that a closed pipe is seen as one.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::row;

    use super::*;

    fn print(format: Format, rows: Vec<Row>) -> String {
        let mut out = Vec::new();
        let mut printer = Printer::to(&mut out, format, vec!["n".into(), "text".into()]).unwrap();
        rows.into_iter().for_each(|row| printer.row(row).unwrap());
        printer.finish().unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn each_format_keeps_numbers_exact_and_text_as_text() {
        let rows = || vec![row![1_u128 << 70, "{1,2}"], row![None::<u8>, "\"\x1b"]];
        assert_eq!(
            print(Format::Csv, rows()),
            "n,text\n1180591620717411303424,\"{1,2}\"\n,\"\"\"\x1b\"\n"
        );
        assert_eq!(
            print(Format::Json, rows()),
            "[\n  {\"n\": 1180591620717411303424, \"text\": \"{1,2}\"},\n  \
             {\"n\": null, \"text\": \"\\\"\\u001b\"}\n]\n"
        );
        let table = print(Format::Table, rows());
        let lines: Vec<&str> = table.lines().map(str::trim_start).collect();
        assert_eq!(lines, ["n  text", "1180591620717411303424  {1,2}", "\"\u{fffd}"]);
    }

    #[test]
    fn an_empty_table_is_still_well_formed() {
        assert_eq!(print(Format::Csv, vec![]), "n,text\n");
        assert_eq!(print(Format::Json, vec![]), "[]\n");
    }

    #[test]
    fn only_the_table_format_cuts_and_it_says_so() {
        let rows = || (0..1500_u32).map(|n| row![n, "x"]).collect();
        assert_eq!(print(Format::Csv, rows()).lines().count(), 1501);
        assert!(print(Format::Table, rows()).lines().last().unwrap().contains("first 1000 rows"));
    }
}
