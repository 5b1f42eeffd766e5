//! Rows lined up for people.

use std::io::{self, Write};

use anyhow::Result;
use console::{Alignment, measure_text_width, pad_str};
use nimgrid_shared::{Row, Value};

use super::Sink;

/// The most rows that are shown.
const TABLE_ROWS: usize = 1000;
/// A longer cell sticks out rather than widening its column.
const TABLE_WIDTH: usize = 60;
/// The most decimals with which numbers are padded.
const PADDED_DECIMALS: usize = 6;

pub struct Aligned {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

impl Sink for Aligned {
    fn is_full(&self) -> bool {
        self.rows.len() > TABLE_ROWS
    }

    fn row(&mut self, row: Row, _: &mut dyn Write) -> Result<()> {
        self.rows.push(row);
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        Ok(write_table(out, &self.columns, &self.rows)?)
    }
}

fn write_table(out: &mut dyn Write, columns: &[String], rows: &[Row]) -> io::Result<()> {
    let shown = &rows[..rows.len().min(TABLE_ROWS)];
    let mut lines = vec![String::new(); shown.len() + 1];
    for (index, name) in columns.iter().enumerate() {
        let values: Vec<&Value> =
            shown.iter().map(|r| r.get(index).unwrap_or(&Value::Null)).collect();
        let is_text = !values.iter().all(|value| super::is_number(value));
        let alignment = if is_text { Alignment::Left } else { Alignment::Right };
        let cells: Vec<String> =
            [printable(&name.as_str().into())].into_iter().chain(column_cells(&values)).collect();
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

/// A column's rounded numbers all get the same number of decimals, so that they line up.
pub fn column_cells(values: &[&Value]) -> Vec<String> {
    let decimals = |value: &&Value| match value {
        Value::Real(_) if value.to_string().contains('e') => Some(usize::MAX),
        Value::Real(number) => number.to_string().split('.').nth(1).map(str::len),
        _ => None,
    };
    let decimals = values.iter().filter_map(decimals).max().unwrap_or(0);
    let cell = |value: &&Value| match value {
        Value::Real(number) if decimals <= PADDED_DECIMALS => format!("{number:.decimals$}"),
        _ => printable(value),
    };
    values.iter().map(cell).collect()
}

/// Users' text must not steer the terminal.
pub fn printable(value: &Value) -> String {
    value.to_string().replace(char::is_control, "\u{fffd}")
}
