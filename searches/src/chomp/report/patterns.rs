//! The periodic patterns of three-row Chomp, as far as a box shows them.
//!
//! For each third row `r`, the P-positions `(p, q, r)` either end with one in which `p = q`, or go
//! on for ever with `p - q` eventually periodic in `q` (Byrnes's periodicity theorem). An end is
//! proved by the position that shows it. A period is only observed: it may break beyond the box.

use nimgrid_shared::{Notation, Results, Row, RowSink, Table, Value, row};

use crate::chomp::kernel::thin::Pair;
use crate::chomp::parts::Thin;
use crate::kit::Result;
use crate::kit::wording::spaced;

/// A pattern counts once it has lasted for this many periods and [`SPARE_TERMS`] more terms.
const REPEATS: usize = 3;
const SPARE_TERMS: usize = 16;

pub fn table() -> Table {
    let columns = [
        ("r", "the third row of the P-positions (p,q,r)"),
        ("status", "finite (proved), periodic (as observed within the box) or unresolved"),
        ("period", "the least period of p - q that was observed"),
        ("from_q", "the q from which that period holds"),
        ("to_q", "the last q at which it was observed; if finite, that of the last P-position"),
        ("differences", "one period of p - q, starting at from_q"),
    ];
    Table::new("patterns", &columns).with_notation(Notation::List, &["differences"])
}

pub fn rows(thin: &Thin, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
    thin.each_line(results, |tail, line| sink(describe(tail[0], line)))
}

/// The row for the line of one third row.
fn describe(r: u32, line: &[Pair]) -> Row {
    if let Some(last) = line.last().filter(|last| last.p == last.q) {
        return row![r, "finite", Value::Null, Value::Null, last.q, Value::Null];
    }
    // A line has gaps where `p` lies outside the box.
    let runs = line.chunk_by(|a, b| a.q + 1 == b.q);
    let seen = runs.max_by_key(|run| run.len()).unwrap_or_default();
    let differences: Vec<u32> = seen.iter().map(|pair| pair.p - pair.q).collect();
    match periodic_end(&differences) {
        Some((start, period)) => {
            let pattern = spaced(&differences[start..start + period]);
            row![r, "periodic", period, seen[start].q, seen[seen.len() - 1].q, pattern]
        }
        None => row![r, "unresolved", Value::Null, Value::Null, Value::Null, Value::Null],
    }
}

/// The start and least period of the longest end of `terms` that repeats often enough to count.
fn periodic_end(terms: &[u32]) -> Option<(usize, usize)> {
    let back = |i: usize| terms[terms.len() - 1 - i];
    // The Knuth-Morris-Pratt failure function of the terms read backwards.
    let mut borders = vec![0; terms.len()];
    let mut best = None;
    for i in 1..terms.len() {
        let mut border = borders[i - 1];
        while border > 0 && back(i) != back(border) {
            border = borders[border - 1];
        }
        borders[i] = border + usize::from(back(i) == back(border));
        let (length, period) = (i + 1, i + 1 - borders[i]);
        if length >= REPEATS * period + SPARE_TERMS {
            best = Some((terms.len() - length, period));
        }
    }
    best
}
