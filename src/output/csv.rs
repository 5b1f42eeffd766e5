//! CSV, as RFC 4180 has it but with plain newlines.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use nimgrid_shared::{Row, Value};

use super::{Sink, is_number};

/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_SIGNS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub struct Csv;

impl Csv {
    pub fn begin(columns: Vec<String>, out: &mut dyn Write) -> Result<Self> {
        Self.row(columns.into_iter().map(Value::Text).collect(), out).map(|()| Self)
    }
}

impl Sink for Csv {
    fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()> {
        for (index, value) in row.iter().enumerate() {
            let mut cell: Cow<str> = match value {
                Value::Text(text) => text.into(),
                _ => value.to_string().into(),
            };
            if is_formula(value, &cell) {
                cell.to_mut().insert(0, '\'');
            }
            out.write_all(if index == 0 { b"" } else { b"," })?;
            // A semicolon or tab separates cells in some spreadsheets, and readers skip blank lines.
            let is_special = |byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t');
            if cell.bytes().any(is_special) || cell.is_empty() && row.len() == 1 {
                write!(out, "\"{}\"", cell.replace('"', "\"\""))?;
            } else {
                out.write_all(cell.as_bytes())?;
            }
        }
        Ok(out.write_all(b"\n")?)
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
