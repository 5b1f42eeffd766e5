//! Which columns hold what, and where the edges begin.

use std::borrow::Cow;

use super::cells::Cells;
use super::chain::Chain;
use super::table::{Row, Table};
use super::{are_numbers, is_map};
use crate::kit::input::digraph::labels::{Meaning, is_among};
use crate::kit::input::digraph::{Draft, Mistake, Problem, number::is_number};
use crate::kit::wording::{joined, quote};

/// How far down a header may stand, below titles.
const HEADER_ROWS: usize = 10;

pub struct Layout<'a> {
    /// How many rows are titles or the header.
    skipped: usize,
    pub header: Option<Cells<'a>>,
    pub from: usize,
    pub to: usize,
    pub weight: Option<usize>,
    /// Of the vertex in `from`.
    pub owner: Option<usize>,
}

impl<'a> Layout<'a> {
    pub fn of(table: &Table<'a>, draft: &mut Draft) -> Result<Self, Mistake> {
        let top: Vec<Row> = table.rows().take(HEADER_ROWS).collect();
        let chosen = draft.reader.weight_column.clone();
        let named = (0..top.len()).find_map(|row| {
            Self::named_by(&top, row, chosen.as_deref())
                .filter(|it| it.is_header(&top, table, draft))
        });
        let Some(mut layout) = named else { return Ok(Self::unnamed(&top, table, draft)) };
        for title in top[..layout.skipped - 1].iter().filter(|row| is_like_an_edge(row.cells())) {
            if layout.names_any(&title.cells()[..2], table) {
                return Err(Mistake::on(title.line, Problem::AboveHeader));
            }
            draft.note(format!("{} is read as a title, not an edge", quote(title.text.trim())));
        }
        layout.settle_other_columns(&top, draft);
        Ok(layout)
    }

    /// The rows below the header, but for repeats of it where files were joined.
    pub fn rows(&self, table: &Table<'a>) -> impl Iterator<Item = Row<'a>> + Clone {
        table
            .rows()
            .skip(self.skipped)
            .filter(|row| self.header.is_none() || row.cells != self.header)
    }

    pub fn reading(&self, table: &Table) -> String {
        let kind = match table.separator() {
            None => "an edge list".to_owned(),
            Some(',') => "CSV".to_owned(),
            Some('\t') => "an edge list with tabs".to_owned(),
            Some(separator) => format!("CSV with '{separator}'"),
        };
        match &self.header {
            Some(header) => format!("{kind} under the header {}", quote(&joined(header, ","))),
            None => format!("{kind}, with no header"),
        }
    }

    /// The columns that a row would name as a header.
    fn named_by(top: &[Row<'a>], row: usize, chosen: Option<&str>) -> Option<Self> {
        let cells = top[row].cells.as_ref()?;
        let find =
            |meaning| cells.iter().position(|cell| Meaning::of_heading(cell) == Some(meaning));
        let named = chosen.and_then(|name| cells.iter().position(|cell| is_among(cell, &[name])));
        let is_pandas = cells.len() > 2
            && cells[0].is_empty()
            && cells[1..].iter().zip(0..).all(|(cell, column)| *cell == column.to_string())
            && top
                .get(row + 1)
                .is_some_and(|next| next.cells().first().is_some_and(|c| is_number(c)));
        let (from, to, weight) = match find(Meaning::From).zip(find(Meaning::To)) {
            _ if is_pandas => (1, 2, (cells.len() > 3).then_some(3)),
            Some((from, to)) => (from, to, find(Meaning::Weight)),
            // The user knows one name in a header of unknown words.
            None => {
                let named = named.filter(|&column| !is_number(&cells[column]))?;
                let mut others = (0..cells.len()).filter(|&c| c != named && !cells[c].is_empty());
                (others.next()?, others.next()?, None)
            }
        };
        let weight = chosen.map_or(weight, |chosen| named.or_else(|| numbered(chosen)));
        let header = Some(cells.clone());
        Some(Self { skipped: row + 1, header, from, to, weight, owner: find(Meaning::Owner) })
    }

    /// A row that names a weight column cannot be an edge. Any other may be.
    fn is_header(&self, top: &[Row<'a>], table: &Table<'a>, draft: &Draft) -> bool {
        let (above, row) = (&top[..self.skipped - 1], &top[self.skipped - 1]);
        let is_chain = |row: &Row| draft.is_order() && !matches!(Chain::of(row.text), Ok(None));
        let ends = [self.from, self.to].map(|column| row.cells()[column].clone());
        let is_heading = |column| row.cells().get(column).is_some_and(|c: &Cow<str>| !is_number(c));
        if is_chain(row) {
            return false;
        } else if are_numbers(&ends) || self.weight.is_some_and(is_heading) {
            return true;
        }
        let next = self.rows(table).next();
        let below = next.as_ref().map_or(&[][..], Row::cells);
        let below = [self.from, self.to].map(|column| below.get(column).map_or("", |cell| cell));
        // These are as likely to be vertices, unless the vertices are numbers.
        let is_common = is_among(&ends[0], &["u", "start"]) && !below.iter().all(|c| is_number(c));
        let is_edge = |row: &Row| {
            is_chain(row)
                || is_like_an_edge(row.cells()) && self.names_any(&row.cells()[..2], table)
        };
        !is_common
            && (next.is_some() || table.separator().is_some())
            && !row.cells().get(2).is_some_and(|third| is_number(third) || is_map(third))
            && below.map(Meaning::of_heading) != [Some(Meaning::From), Some(Meaning::To)]
            && !self.names_any(&ends, table)
            && !above.iter().any(is_edge)
    }

    /// Whether an end of some edge has one of these names.
    fn names_any(&self, names: &[Cow<str>], table: &Table<'a>) -> bool {
        let may_recur =
            |name: &Cow<str>| !name.is_empty() && table.text.matches(&**name).nth(1).is_some();
        let has_one = |row: Row| {
            let chain = Chain::of(row.text).ok().flatten();
            let ends = [self.from, self.to].map(|column| row.cells().get(column));
            ends.into_iter().flatten().any(|end| !end.is_empty() && names.contains(end))
                || chain.is_some_and(|chain| names.iter().any(|name| chain.has(name)))
        };
        names.iter().any(may_recur) && self.rows(table).any(has_one)
    }

    /// Takes a lone further column of numbers for the weights, and notes any others.
    fn settle_other_columns(&mut self, top: &[Row], draft: &mut Draft) {
        let names = self.header.as_deref().unwrap_or_default();
        let used = [Some(self.from), Some(self.to), self.weight, self.owner];
        let others = (0..names.len()).filter(|&c| !used.contains(&Some(c)) && !names[c].is_empty());
        let holds_numbers = |column: usize| {
            top[self.skipped..]
                .iter()
                .any(|row| row.cells().get(column).is_some_and(|c| is_number(c)))
        };
        let is_open = self.weight.is_none() && draft.reader.weight_column.is_none();
        match others.collect::<Vec<_>>()[..] {
            [only] if is_open && only > self.to && holds_numbers(only) && !draft.is_order() => {
                draft.note(format!("the column {} is read as the weight", quote(&names[only])));
                self.weight = Some(only);
            }
            ref others => {
                others.iter().for_each(|&c| draft.ignore("column", &names[c], holds_numbers(c)))
            }
        }
    }

    fn unnamed(top: &[Row], table: &Table, draft: &mut Draft) -> Self {
        let is_count = |cell: &Cow<str>| cell.parse::<usize>().is_ok();
        let is_title = |row: &&Row| match row.cells() {
            _ if draft.is_order() => false,
            [only] => table.separator().is_some() || is_count(only),
            // `3 5` is no edge above five edges that have weights.
            [vertices, edges] if is_count(vertices) && row.line == top[0].line => {
                top.get(1).is_some_and(|next| next.cells().len() > 2)
                    && edges.parse() == Ok(table.rows().count() - 1)
            }
            _ => false,
        };
        let skipped = top.iter().take_while(is_title).count();
        for title in &top[..skipped] {
            let kind = if title.cells().iter().all(is_count) { "count" } else { "title" };
            let text = quote(title.text.trim());
            draft.note(format!("line {}, {text}, is read as a {kind}, not an edge", title.line));
        }
        let margin = |row: &Row| row.cells().iter().take_while(|cell| cell.is_empty()).count();
        let from = top[skipped..].iter().map(margin).min().unwrap_or(0);
        // A name may still be that of an attribute in a map.
        let chosen = draft.reader.weight_column.as_deref();
        let has_maps =
            top.get(skipped).and_then(|row| row.cells().get(from + 2)).is_some_and(|c| is_map(c));
        let weight = chosen.filter(|_| !has_maps).map_or(Some(from + 2), numbered);
        Self { skipped, header: None, from, to: from + 1, weight, owner: None }
    }

    /// How many cells of a row count. Rows that differ in this have lost or split a cell. Words after
    /// a separator cannot be the rest of a number or a name.
    pub fn width_of(&self, cells: &Cells, table: &Table) -> usize {
        let least = self.from + 3;
        match cells.get(least) {
            Some(further) if table.separator().is_none() || is_number(further) => cells.len(),
            _ => least,
        }
    }

    /// Notes the columns that no header names, and that are left out.
    pub fn note_further_columns(&self, cells: &Cells, draft: &mut Draft) {
        let columns =
            (self.to + 1..cells.len()).filter(|&c| self.header.is_none() && Some(c) != self.weight);
        columns.for_each(|c| draft.ignore("column", &(c + 1).to_string(), is_number(&cells[c])));
    }
}

/// The column with this number, which counts from 1.
fn numbered(column: &str) -> Option<usize> {
    column.parse::<usize>().ok()?.checked_sub(1)
}

fn is_like_an_edge(cells: &[Cow<str>]) -> bool {
    cells.len() == 2 || cells.len() > 2 && is_number(&cells[2])
}
