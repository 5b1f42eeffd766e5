//! A SQLite file with the one table `results`.
//!
//! pandas and R give a column one type, and would round or drop what does not fit it. So a column is
//! all text if it has any text, a number beyond 64 bits, or one that a float cannot hold among
//! NULLs or floats.

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use nimgrid_shared::{Row, Value};
use rusqlite::types::Value as Cell;
use rusqlite::vtab::escape_double_quote;
use rusqlite::{Connection, params_from_iter};
use tempfile::NamedTempFile;

use super::{Destination, Sink};
use crate::exit::BadInput;

/// The rows that share one prepared statement.
const BATCH_ROWS: usize = 1000;

pub struct Sqlite {
    database: Connection,
    draft: NamedTempFile,
    columns: Vec<(String, Seen)>,
    rows: Vec<Row>,
}

/// What a column has held.
#[derive(Clone, Copy, Default)]
struct Seen {
    text: bool,
    number: bool,
    null_or_real: bool,
    beyond_floats: bool,
}

impl Seen {
    fn cell(&mut self, value: Value) -> Cell {
        let cell = match value {
            Value::Null => Cell::Null,
            Value::Integer(n) => {
                i64::try_from(n).map_or_else(|_| Cell::Text(n.to_string()), Cell::Integer)
            }
            Value::Real(number) => Cell::Real(number),
            Value::Text(text) => Cell::Text(text),
        };
        self.text |= matches!(cell, Cell::Text(_));
        self.number |= matches!(cell, Cell::Integer(_) | Cell::Real(_));
        self.null_or_real |= matches!(cell, Cell::Null | Cell::Real(_));
        self.beyond_floats |= matches!(cell, Cell::Integer(n) if n.unsigned_abs() > 1 << 53);
        cell
    }

    fn must_become_text(self) -> bool {
        self.text && self.number || self.beyond_floats && self.null_or_real
    }
}

impl Sqlite {
    pub fn begin(columns: Vec<String>, out: &Destination) -> Result<Self> {
        if out.is_terminal() {
            bail!(BadInput("a SQLite file is not for a terminal; add --output FILE".into()));
        }
        let draft = out.scratch_file().context("cannot make a draft of the SQLite file")?;
        let database = Connection::open(draft.path())?;
        let quoted = |name: &String| format!("\"{}\"", escape_double_quote(name));
        let names: Vec<String> = columns.iter().map(quoted).collect();
        database.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; CREATE TABLE results({})",
            names.join(", ")
        ))?;
        let columns = names.into_iter().map(|name| (name, Seen::default())).collect();
        Ok(Self { database, draft, columns, rows: Vec::new() })
    }

    fn insert(&mut self) -> Result<()> {
        let places = vec!["?"; self.columns.len()].join(", ");
        let mut insert =
            self.database.prepare(&format!("INSERT INTO results VALUES ({places})"))?;
        for row in self.rows.drain(..) {
            let cells = row.into_iter().zip(&mut self.columns).map(|(v, (_, seen))| seen.cell(v));
            insert.execute(params_from_iter(cells))?;
        }
        Ok(())
    }
}

impl Sink for Sqlite {
    fn row(&mut self, row: Row, _: &mut dyn Write) -> Result<()> {
        self.rows.push(row);
        if self.rows.len() >= BATCH_ROWS { self.insert() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        self.insert()?;
        for (name, _) in self.columns.iter().filter(|(_, seen)| seen.must_become_text()) {
            self.database
                .execute(&format!("UPDATE results SET {name} = CAST({name} AS TEXT)"), ())?;
        }
        self.database.execute_batch("COMMIT")?;
        io::copy(&mut self.draft.reopen()?, out)?;
        Ok(())
    }
}
