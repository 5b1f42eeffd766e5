//! A JSON array with an object for each row.

use std::io::Write;

use anyhow::Result;
use nimgrid_shared::{Row, Value};

use super::Sink;

pub struct Json {
    pub columns: Vec<String>,
    pub is_empty: bool,
}

impl Sink for Json {
    fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()> {
        let mut line = Vec::with_capacity(256);
        line.extend(if std::mem::take(&mut self.is_empty) { b"[\n  " } else { b",\n  " });
        for (index, (column, value)) in self.columns.iter().zip(&row).enumerate() {
            line.extend(if index == 0 { &b"{"[..] } else { b", " });
            serde_json::to_writer(&mut line, column)?;
            line.extend(b": ");
            match value {
                Value::Null => line.extend(b"null"),
                Value::Integer(number) => serde_json::to_writer(&mut line, number)?,
                Value::Real(number) => serde_json::to_writer(&mut line, number)?,
                Value::Text(text) => serde_json::to_writer(&mut line, text)?,
            }
        }
        line.push(b'}');
        Ok(out.write_all(&line)?)
    }

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        Ok(out.write_all(if self.is_empty { b"[]\n" } else { b"\n]\n" })?)
    }
}
