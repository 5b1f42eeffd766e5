//! The cells of one line of a table, as people type it or spreadsheets save it.

use std::borrow::Cow;
use std::cell::RefCell;

use csv_core::{ReadFieldResult, Reader};
use smallvec::SmallVec;

use crate::kit::input::quoting;

/// Likeliest first, where a line has several.
pub const SEPARATORS: [char; 4] = ['\t', ';', '|', ','];

/// A cell that had no quotes is borrowed.
pub type Cells<'a> = SmallVec<[Cow<'a, str>; 4]>;

/// Splits lines at a separator, or with none at white space. A pair of brackets keeps a cell together.
pub struct Splitter {
    pub separator: Option<char>,
    /// Whether quotes hold a name as nimgrid prints one: with its spaces, and with `\"` and `\\`.
    is_exact: bool,
    /// Reads one quoted cell at a time, since CSV itself allows no spaces around one.
    reader: RefCell<Reader>,
}

impl Splitter {
    pub fn new(separator: Option<char>, is_exact: bool) -> Self {
        Self { separator, is_exact, reader: Reader::new().into() }
    }

    /// The cells, unquoted and trimmed, without empty ones at the end. `None` if a quote is open.
    pub fn cells<'a>(&self, line: &'a str) -> Option<Cells<'a>> {
        let separator = self.separator;
        let is_separator =
            |c: char| separator.map_or(c.is_whitespace(), |separator| c == separator);
        let is_padding = |c: char| c.is_whitespace() && Some(c) != separator;
        let has_groups = line.bytes().any(|byte| matches!(byte, b'(' | b'[' | b'{'));
        let exposed = has_groups.then(|| quoting::exposed(line)).flatten();
        let mut gaps = exposed.as_ref().map(|all| all.iter().filter(|(_, c)| is_separator(*c)));
        let (mut cells, mut rest) = (Cells::new(), line.trim_start_matches(is_padding));
        while !rest.is_empty() && (separator.is_some() || !starts_comment(rest, cells.len())) {
            let start = line.len() - rest.len();
            let (cell, end) = if rest.starts_with('"') {
                self.quoted(rest)?
            } else {
                let end = match &mut gaps {
                    Some(gaps) => gaps.find_map(|(place, _)| place.checked_sub(start)),
                    None => rest.find(is_separator),
                };
                let end = end.unwrap_or(rest.len());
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
        if self.is_exact && text[1..].split('"').next().is_some_and(|cell| cell.contains('\\')) {
            let end = quoting::quoted_length(text)?;
            return Some((quoting::unquoted(&text[..end]).into(), end));
        }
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
                let cell = str::from_utf8(&cell).ok()?;
                let cell = if self.is_exact { cell } else { cell.trim() };
                return Some((cell.to_owned().into(), end));
            }
        }
        None
    }
}

/// Between words, `#` starts a comment. But one word is no edge, so `a #1` is one.
fn starts_comment(rest: &str, words: usize) -> bool {
    rest.strip_prefix('#').is_some_and(|after| match words {
        0 => false,
        1 => !after.starts_with(|c: char| c.is_ascii_digit()),
        _ => true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_ends_at_its_closing_quote_or_bracket() {
        let (spaces, commas) = (Splitter::new(None, false), Splitter::new(Some(','), false));
        assert_eq!(spaces.cells("\"a\"-> \"b c\"# why").unwrap()[..], ["a", "->", "b c"]);
        assert_eq!(commas.cells(r#" "a,""b""" ,"", """c""#).unwrap()[..], ["a,\"b\"", "", "\"c"]);
        assert_eq!(commas.cells(r#"a,"b"",c"#), None);
        assert_eq!(commas.cells("f(1,2),,:(,[3,4)").unwrap()[..], ["f(1,2)", "", ":(", "[3", "4)"]);
    }
}
