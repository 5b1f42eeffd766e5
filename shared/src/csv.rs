//! CSV, as RFC 4180 has it but with plain newlines.

use std::borrow::Cow;
use std::io::{Result, Write};

use csv_core::{QuoteStyle, Writer, WriterBuilder};

use crate::{Row, Value};

/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_SIGNS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Writes one table.
pub struct Csv {
    usual: Writer,
    /// For a cell with a semicolon or a tab, which separate cells in some spreadsheets.
    quoting: Writer,
    buffer: Vec<u8>,
}

impl Csv {
    /// Writes the header.
    pub fn begin(columns: Vec<String>, out: &mut dyn Write) -> Result<Self> {
        let quoting = WriterBuilder::new().quote_style(QuoteStyle::Always).build();
        let mut csv = Self { usual: Writer::new(), quoting, buffer: Vec::new() };
        csv.row(columns.into_iter().map(Value::Text).collect(), out).map(|()| csv)
    }

    /// Writes a row.
    pub fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()> {
        let Self { usual, quoting, buffer } = self;
        for (number, value) in (1..).zip(&row) {
            let mut cell: Cow<str> = match value {
                Value::Text(text) => text.into(),
                _ => value.to_string().into(),
            };
            if is_formula(value, &cell) {
                cell.to_mut().insert(0, '\'');
            }
            buffer.resize(buffer.len().max(2 * cell.len() + 4), 0);
            let writer = if cell.contains([';', '\t']) { &mut *quoting } else { &mut *usual };
            let (.., mut end) = writer.field(cell.as_bytes(), buffer);
            if number == row.len() {
                end += writer.terminator(&mut buffer[end..]).1;
            } else {
                end += quoting.finish(&mut buffer[end..]).1;
                end += usual.delimiter(&mut buffer[end..]).1;
            }
            out.write_all(&buffer[..end])?;
        }
        Ok(())
    }
}

fn is_formula(value: &Value, cell: &str) -> bool {
    cell.trim_start_matches(' ').starts_with(FORMULA_SIGNS)
        && !is_number(value)
        && !(cell.starts_with('-') && cell.parse::<i128>().is_ok())
}

/// Whether a cell is empty or a number, which may be written as text: `-5/4`, `inf`.
pub fn is_number(value: &Value) -> bool {
    let Value::Text(text) = value else { return true };
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let size = text.strip_prefix('-').unwrap_or(text);
    size == "inf" || size.split_once('/').is_some_and(|(a, b)| is_digits(a) && is_digits(b))
}
