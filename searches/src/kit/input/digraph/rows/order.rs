//! The rows of an order, which may be typed in a different way on each line.
//!
//! A line is split at its signs if it has any, or else at a separator, or else at spaces. So only in
//! the last case does a name with spaces need quotes.

use std::borrow::Cow;

use super::cells::{Cells, SEPARATORS, Splitter};
use super::chain::Chain;
use super::layout::Layout;
use super::table::{Row, Table, has_separator};
use super::{OPEN_QUOTE, are_numbers, is_map};
use crate::kit::input::digraph::{Draft, MAX_EDGES, Mistake, Problem};
use crate::kit::wording::quote;

struct Rows<'a, 't> {
    table: &'t Table<'a>,
    layout: &'t Layout<'a>,
    spaces: Splitter,
    separators: [Splitter; 4],
    /// The lines that only spaces split. They come last, since one may be a name that others show.
    spaced: Vec<(usize, &'a str)>,
    has_cells: bool,
    has_signs: bool,
    /// The line of the first row that is no chain, and how many cells it has.
    first: Option<(usize, usize)>,
}

pub fn read<'a>(table: &Table<'a>, layout: &Layout<'a>, draft: &mut Draft) -> Result<(), Mistake> {
    let mut rows = Rows {
        table,
        layout,
        spaces: Splitter::new(None, true),
        separators: SEPARATORS.map(|separator| Splitter::new(Some(separator), true)),
        spaced: Vec::new(),
        has_cells: false,
        has_signs: false,
        first: None,
    };
    layout.rows(table).try_for_each(|row| rows.add(row, draft))?;
    let mut doubtful = Vec::new();
    for (line, text) in std::mem::take(&mut rows.spaced) {
        draft.line = line;
        if draft.index.find(text.trim()).is_none() {
            let known = draft.graph.vertices.len();
            let cells = rows.spaces.cells(text).ok_or_else(|| draft.expected(OPEN_QUOTE))?;
            rows.add_cells(cells, table.separator().is_none(), draft)?;
            doubtful
                .extend((draft.graph.vertices.len() == known + 2).then_some((line, text, known)));
        }
    }
    rows.refuse_titles(&doubtful, draft)
}

impl<'a> Rows<'a, '_> {
    fn add(
        &mut self,
        Row { line, text, cells }: Row<'a>,
        draft: &mut Draft,
    ) -> Result<(), Mistake> {
        draft.line = line;
        let cells = cells.ok_or_else(|| draft.expected(OPEN_QUOTE));
        let is_split =
            cells.as_ref().is_ok_and(|cells| is_split(text, cells, &self.table.splitter));
        let is_tabular =
            is_split && self.layout.header.is_some() && cells.as_ref().is_ok_and(|c| c.len() > 1);
        if !is_tabular
            && let Some(chain) = Chain::of(text).map_err(|problem| draft.mistake(problem))?
        {
            self.has_signs = true;
            return chain.add_to(draft);
        }
        let cells = cells?;
        if is_split
            || self.layout.header.is_some()
                && self.table.separator().is_some_and(|c| text.contains(c))
        {
            self.has_cells = true;
            return self.add_cells(cells, true, draft);
        }
        let may_have_cells = match self.table.separator() {
            None => has_separator(&cells[..cells.len().min(2)]),
            Some(_) => text.contains(SEPARATORS),
        };
        let split = |splitter: &Splitter| {
            splitter.cells(text).filter(|c| self::is_split(text, c, splitter))
        };
        if let Some(cells) = self.separators.iter().filter(|_| may_have_cells).find_map(split) {
            self.has_cells = true;
            return self.add_cells(cells, false, draft);
        }
        let words =
            if self.table.separator().is_some() { self.spaces.cells(text) } else { Some(cells) };
        match words.ok_or_else(|| draft.expected(OPEN_QUOTE))? {
            words if words.len() < 2 => self.add_cells(words, false, draft),
            _ if self.spaced.len() == MAX_EDGES => Err(draft.mistake(Problem::TOO_MANY_EDGES)),
            _ => {
                self.spaced.push((line, text));
                Ok(())
            }
        }
    }

    /// Adds a name or a pair. If the row `is_regular`, it is split as the header is.
    fn add_cells(
        &mut self,
        mut cells: Cells,
        is_regular: bool,
        draft: &mut Draft,
    ) -> Result<(), Mistake> {
        let Layout { header, from, to, .. } = self.layout;
        if is_regular && header.as_ref().is_some_and(|header| cells.len() <= header.len()) {
            cells = [*from, *to].iter().filter_map(|&column| cells.get(column).cloned()).collect();
        }
        cells.retain(|cell| !cell.is_empty());
        if cells.len() == 3 && is_map(&cells[2]) {
            cells.pop();
        }
        // Further columns of numbers are told from a list of neighbours by being in every row.
        let (first_line, width) = *self.first.get_or_insert((draft.line, cells.len()));
        let is_table = cells.len() == width
            && header.is_none()
            && are_numbers(cells.get(2..).unwrap_or_default());
        match (cells.len(), width) {
            (..=2, ..=2) => {}
            (found @ 3.., _) if !is_table => return Err(draft.mistake(Problem::Names(found))),
            _ if !is_table => return Err(Mistake::on(first_line, Problem::Names(width))),
            _ => draft.reader.report.note_once(
                "each line is one relation, and its numbers after the two names are ignored",
                String::new,
            ),
        }
        match &cells[..] {
            [] => {}
            [alone] => _ = draft.vertex(alone)?,
            [lower, upper, ..] => {
                let (lower, upper) = (draft.vertex(lower)?, draft.vertex(upper)?);
                draft.edge(lower, upper, None)?;
            }
        }
        Ok(())
    }

    /// Refuses what is as likely a title or a misread pair. Each of `doubtful` is a line of two words,
    /// with the first of the two elements that it added.
    fn refuse_titles(
        &self,
        doubtful: &[(usize, &str, usize)],
        draft: &mut Draft,
    ) -> Result<(), Mistake> {
        let unclear =
            |line, text: &str| Err(Mistake::on(line, Problem::Unclear(quote(text.trim()))));
        let Some(first) = self.layout.rows(self.table).next() else { return Ok(()) };
        let (degrees, has_pairs) =
            (super::doubts::degrees(&draft.graph), !draft.graph.edges.is_empty());
        for &(line, text, element) in doubtful {
            let is_apart = degrees[element..][..2] == [1, 1];
            let may_be_title = line == first.line && self.layout.header.is_none() && self.has_signs;
            if is_apart && (self.has_cells || may_be_title) {
                return unclear(line, text);
            }
        }
        if let [Cow::Borrowed(title)] = first.cells()
            && title.contains(' ')
            && self.layout.header.is_none()
            && is_split(first.text, first.cells(), &self.table.splitter)
            && draft
                .index
                .find(title)
                .is_some_and(|element| has_pairs && degrees[element as usize] == 0)
        {
            return unclear(first.line, first.text);
        }
        if !has_pairs {
            // Each line of a list of pairs such as `(a, b)` looks like one name.
            let is_alone = draft.graph.vertices.len() == 1;
            let opens = if is_alone { &['(', '[', '{'][..] } else { &['(', '['] };
            let is_pair = |row: &Row| row.text.trim().starts_with(opens) && row.text.contains(',');
            if let Some(row) = self.layout.rows(self.table).find(is_pair) {
                return unclear(row.line, row.text);
            } else if !is_alone {
                draft.note("no line holds a relation; write one as `a b` or `a < b`");
            }
        }
        Ok(())
    }
}

/// Whether a separator splits the line. A tab at either end of `a b` is only a space.
fn is_split(line: &str, cells: &[Cow<str>], splitter: &Splitter) -> bool {
    splitter.separator.is_some_and(|separator| {
        let line = line.trim();
        line.contains(separator) && cells.len() > 1 || line.ends_with(separator)
    })
}
