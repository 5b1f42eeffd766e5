//! The OEIS's b-file: a line `n a(n)` for each term, with no n left out.

use std::io::Write;

use anyhow::{Result, bail};
use nimgrid_shared::{Row, Value};

use super::Sink;
use super::aligned::printable;
use crate::exit::BadInput;

#[derive(Default)]
pub struct Bfile {
    lines: u64,
    last: Option<i128>,
}

impl Bfile {
    pub fn begin(columns: &[String]) -> Result<Self> {
        if !(1..=2).contains(&columns.len()) {
            bail!(BadInput(format!(
                "a b-file takes the columns n and a(n), or a(n) alone, but these rows have {}; choose \
                 them with `nimgrid query`",
                columns.len()
            )));
        }
        Ok(Self::default())
    }
}

impl Sink for Bfile {
    fn row(&mut self, row: Row, out: &mut dyn Write) -> Result<()> {
        self.lines += 1;
        let (n, term) = match row[..] {
            [Value::Integer(term)] => (self.lines.into(), term),
            [Value::Integer(n), Value::Integer(term)] => (n, term),
            _ => {
                let cells: Vec<_> =
                    row.iter().map(|cell| format!("'{}'", printable(cell))).collect();
                bail!(BadInput(format!(
                    "a b-file holds only whole numbers, but row {} is {}; select other columns or rows",
                    self.lines,
                    cells.join(", ")
                )));
            }
        };
        if let Some(last) = self.last.replace(n).filter(|last| last.checked_add(1) != Some(n)) {
            bail!(BadInput(format!(
                "n goes up by 1 in a b-file, but row {} has {n} after {last}; select one job and \
                 ORDER BY n, or select a(n) alone to number the terms from 1",
                self.lines
            )));
        }
        Ok(writeln!(out, "{n} {term}")?)
    }

    fn finish(self: Box<Self>, _: &mut dyn Write) -> Result<()> {
        Ok(())
    }
}
