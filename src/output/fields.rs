//! Facts about jobs, workers and estimates.

use anyhow::Result;
use nimgrid_shared::engine::show_bytes;
use nimgrid_shared::{Row, Value};

use super::aligned::printable;
use super::{Format, Printer, print_text};
use crate::human;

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
) -> Result<()> {
    let columns = fields(&T::default()).iter().map(|field| field.label(format)).collect();
    let mut printer = Printer::new(format, columns)?;
    for item in items {
        printer.row(fields(item).into_iter().map(|field| field.into_value(format)).collect())?;
    }
    printer.finish()
}

/// Prints one row; for people, a field to a line.
pub fn print_record(format: Format, fields: Vec<Field>) -> Result<()> {
    let labels: Vec<String> = fields.iter().map(|field| field.label(format)).collect();
    let row: Row = fields.into_iter().map(|field| field.into_value(format)).collect();
    if format != Format::Table {
        let mut printer = Printer::new(format, labels)?;
        printer.row(row)?;
        return printer.finish();
    }
    let width = labels.iter().map(String::len).max().unwrap_or(0);
    let lines = labels.iter().zip(row.iter().map(printable)).filter(|(_, text)| !text.is_empty());
    let text: String = lines.map(|(label, text)| format!("{label:width$}  {text}\n")).collect();
    Ok(print_text(&text)?)
}
