//! A LaTeX `tabular` that needs no package.

use std::io::{self, Write};

use anyhow::Result;
use nimgrid_shared::{Row, Value};

use super::aligned::column_cells;
use super::{Sink, is_number};

/// How many rows are seen before the columns are aligned.
const SEEN_ROWS: usize = 1000;

pub struct Latex {
    /// Until the header is written.
    columns: Option<Vec<String>>,
    rows: Vec<Row>,
}

impl Latex {
    pub fn new(columns: Vec<String>) -> Self {
        Self { columns: Some(columns), rows: Vec::new() }
    }

    fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let rows = std::mem::take(&mut self.rows);
        let column = |index: usize| rows.iter().map(|row| &row[index]).collect::<Vec<_>>();
        if let Some(names) = self.columns.take() {
            let side = |index| if column(index).into_iter().all(is_number) { 'r' } else { 'l' };
            let sides: String = (0..names.len()).map(side).collect();
            let names: Vec<String> = names.iter().map(|name| escaped(name)).collect();
            writeln!(
                out,
                "\\begin{{tabular}}{{{sides}}}\n\\hline\n{} \\\\\n\\hline",
                names.join(" & ")
            )?;
        }
        let width = rows.first().map_or(0, Vec::len);
        let padded: Vec<Vec<String>> =
            (0..width).map(|index| column_cells(&column(index))).collect();
        for (line, row) in rows.iter().enumerate() {
            let cells = row.iter().zip(&padded).map(|(value, padded)| cell(value, &padded[line]));
            writeln!(out, "{} \\\\", cells.collect::<Vec<_>>().join(" & "))?;
        }
        Ok(())
    }
}

impl Sink for Latex {
    fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()> {
        self.rows.push(row);
        if self.rows.len() >= SEEN_ROWS {
            self.flush(out)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        self.flush(out)?;
        Ok(writeln!(out, "\\hline\n\\end{{tabular}}")?)
    }
}

fn cell(value: &Value, padded: &str) -> String {
    match (value, padded.split_once('e')) {
        (Value::Null, _) => String::new(),
        (Value::Real(_), Some((digits, power))) => format!("${digits} \\times 10^{{{power}}}$"),
        _ if is_number(value) => format!("${}$", padded.replace("inf", "\\infty")),
        _ => escaped(&value.to_string()),
    }
}

/// Brackets and stars are wrapped, since after `\\` they would be its arguments.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '[' | '*' | '-' | '`' => format!("{{{letter}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${letter}$"),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    let pieces = text.split("->").map(|piece| piece.chars().map(escape).collect::<String>());
    pieces.collect::<Vec<_>>().join("$\\to$")
}
