//! CSV, as RFC 4180 has it but with plain newlines.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use csv_core::{QuoteStyle, Writer, WriterBuilder};
use nimgrid_shared::{Row, Value};

use super::{Sink, is_number};

/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_SIGNS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub struct Csv {
    usual: Writer,
    /// For a cell with a semicolon or a tab, which separate cells in some spreadsheets.
    quoting: Writer,
    buffer: Vec<u8>,
}

impl Csv {
    pub fn begin(columns: Vec<String>, out: &mut dyn Write) -> Result<Self> {
        let quoting = WriterBuilder::new().quote_style(QuoteStyle::Always).build();
        let mut csv = Self { usual: Writer::new(), quoting, buffer: Vec::new() };
        csv.row(columns.into_iter().map(Value::Text).collect(), out).map(|()| csv)
    }
}

impl Sink for Csv {
    fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()> {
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

    fn finish(self: Box<Self>, _: &mut dyn Write) -> Result<()> {
        Ok(())
    }
}

fn is_formula(value: &Value, cell: &str) -> bool {
    cell.trim_start_matches(' ').starts_with(FORMULA_SIGNS)
        && !is_number(value)
        && !(cell.starts_with('-') && cell.parse::<i128>().is_ok())
}
