//! The cells of one line of a table, as people type it or spreadsheets save it.

use std::borrow::Cow;
use std::cell::RefCell;

use csv_core::{ReadFieldResult, Reader};

pub type Cells<'a> = Vec<Cow<'a, str>>;

/// Splits lines at a separator, or with none at white space. There `#` starts a comment.
pub struct Splitter {
    pub separator: Option<char>,
    /// Reads one quoted cell at a time, since CSV itself allows no spaces around one.
    reader: RefCell<Reader>,
}

impl Splitter {
    pub fn new(separator: Option<char>) -> Self {
        Self { separator, reader: Reader::new().into() }
    }

    /// The cells, unquoted and trimmed, without empty ones at the end. `None` if a quote is open.
    pub fn cells<'a>(&self, line: &'a str) -> Option<Cells<'a>> {
        let separator = self.separator;
        let is_separator =
            |c: char| separator.map_or(c.is_whitespace(), |separator| c == separator);
        let is_padding = |c: char| c.is_whitespace() && Some(c) != separator;
        let (mut cells, mut rest) = (Vec::with_capacity(3), line.trim_start_matches(is_padding));
        while !rest.is_empty() && (separator.is_some() || !rest.starts_with('#')) {
            let (cell, end) = if rest.starts_with('"') {
                self.quoted(rest)?
            } else {
                let end = rest.find(is_separator).unwrap_or(rest.len());
                (rest[..end].trim_end().into(), end)
            };
            cells.push(cell);
            let after = rest[end..].trim_start_matches(is_padding);
            rest = after.strip_prefix(is_separator).unwrap_or(after).trim_start_matches(is_padding);
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Some(cells)
    }

    /// The quoted cell with which `text` starts, and where its closing quote ends.
    fn quoted<'a>(&self, text: &str) -> Option<(Cow<'a, str>, usize)> {
        let (mut reader, mut cell, mut end) = (self.reader.borrow_mut(), Vec::new(), 0);
        reader.reset();
        // After each run of quotes, a line break is tried. It ends the cell unless a quote is open.
        for piece in text.as_bytes().chunk_by(|&byte, &next| byte != b'"' || next == b'"') {
            let start = cell.len();
            cell.resize(start + piece.len(), 0);
            let (_, read, written) = reader.read_field(piece, &mut cell[start..]);
            cell.truncate(start + written);
            end += read;
            if let (ReadFieldResult::Field { .. }, ..) = reader.read_field(b"\n", &mut [0]) {
                return Some((str::from_utf8(&cell).ok()?.trim().to_owned().into(), end));
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_cell_ends_at_its_closing_quote() {
        let (spaces, commas) = (Splitter::new(None), Splitter::new(Some(',')));
        assert_eq!(spaces.cells("\"a\"-> \"b c\"# why").unwrap(), ["a", "->", "b c"]);
        assert_eq!(commas.cells(r#" "a,""b""" ,"", """c""#).unwrap(), ["a,\"b\"", "", "\"c"]);
        assert_eq!(commas.cells(r#"a,"b"",c"#), None);
    }
}
