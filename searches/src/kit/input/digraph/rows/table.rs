//! The rows of a text: which lines they are, and what separates their cells.

use std::borrow::Cow;

use super::cells::{Cells, SEPARATORS, Splitter};
use super::{chain, is_map};
use crate::kit::input::digraph::{Format, Purpose, Reader, is_remark, number};
use crate::kit::input::quoting;

/// How many rows decide the separator, and how much text at most.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 16;

pub struct Table<'a> {
    pub text: &'a str,
    pub splitter: Splitter,
    is_order: bool,
    /// Whether names start with `#`, so that a line such as `#1,#2` is no comment.
    has_hashed_names: bool,
}

pub struct Row<'a> {
    pub line: usize,
    pub text: &'a str,
    /// None if a quote stays open.
    pub cells: Option<Cells<'a>>,
}

impl Row<'_> {
    pub fn cells(&self) -> &[Cow<'_, str>] {
        self.cells.as_deref().unwrap_or_default()
    }
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str, reader: &Reader) -> Self {
        let is_order = reader.purpose == Purpose::Order;
        let splitter = Splitter::new(None, is_order);
        let has_hashed_names = text.contains('#') && text.lines().any(has_hashed_target);
        let table = Self { text, splitter, is_order, has_hashed_names };
        Self { splitter: table.best_splitter(reader), ..table }
    }

    pub fn separator(&self) -> Option<char> {
        self.splitter.separator
    }

    /// The lines that are not remarks, with their numbers. An order's are without their comments.
    fn lines(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        let lines = (1..).zip(self.text.lines()).filter(|(_, line)| !self.is_remark(line.trim()));
        lines.map(|(number, line)| {
            (number, if self.is_order { without_comment(line) } else { line })
        })
    }

    fn is_remark(&self, line: &str) -> bool {
        let is_lone = || self.cells(line).is_none_or(|cells| cells.len() < 2);
        match line.as_bytes().first() {
            Some(b'#') => !(self.has_hashed_names && is_hashed_name(line)),
            // A spreadsheet puts quotes around a comment that has a comma, or around every cell.
            Some(b'"') if !self.is_order && is_remark(&line[1..]) => {
                is_lone() || line[1..].starts_with("# ")
            }
            Some(b's') => line.starts_with("sep=") && line.len() <= 5,
            Some(b'-' | b'|' | b'+' | b':') => {
                line.contains("---") && line.chars().all(|c| "-|+:,; \t".contains(c))
            }
            _ => is_remark(line),
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'a>> + Clone {
        let rows = self.lines().map(|(line, text)| Row { line, text, cells: self.cells(text) });
        rows.filter(|row| !row.cells.as_ref().is_some_and(|cells| cells.is_empty()))
    }

    fn cells(&self, line: &'a str) -> Option<Cells<'a>> {
        cells_of(line, &self.splitter, self.is_order)
    }

    /// The separator that splits most lines into the cells of an edge.
    fn best_splitter(&self, reader: &Reader) -> Splitter {
        let lines = self.lines().map(|(_, line)| line).take(SAMPLE_ROWS);
        let mut bytes = 0;
        let lines = lines.enumerate().take_while(|(index, line)| {
            bytes += line.len();
            *index < 2 || bytes < SAMPLE_BYTES
        });
        let is_chain = |line: &str| self.is_order && matches!(chain::Chain::of(line), Ok(Some(_)));
        let sample: Vec<&str> =
            lines.map(|(_, line)| line).filter(|line| !is_chain(line)).collect();
        let credit = |line: &str, splitter: &Splitter| {
            let cells = cells_of(line, splitter, self.is_order).unwrap_or_default();
            let has_weight = cells.get(2).is_some_and(|c| number::is_number(c) || is_map(c));
            // White space also splits names that have spaces, so it gets less credit.
            match (cells.len(), splitter.separator) {
                (0 | 1, _) => 0,
                // A tab at either end of `a b` is only a space.
                (_, Some('\t')) if !line.trim().contains('\t') => 0,
                // A closing quote ends a cell whatever follows it.
                (_, Some(separator)) if !parts_quotes(separator, line) => 0,
                (3.., None) if cells[..2].iter().all(|word| word.ends_with(SEPARATORS)) => 1,
                (2, Some(_)) => 2,
                (_, Some(_)) => 3,
                (3.., None) if has_weight && !self.is_order && !ends_two_names(&cells) => {
                    3 - usize::from(cells.len() > 3 && has_separator(&cells[..2]))
                }
                _ if has_separator(&cells[..2]) => 1,
                (3, None) if has_weight => 3,
                _ => 2,
            }
        };
        let score = |splitter: &Splitter| {
            let score = sample.iter().map(|line| credit(line, splitter)).sum::<usize>();
            // Of equal scores the last wins, unless nothing splits any line.
            (score, splitter.separator.is_some() == (score > 0))
        };
        let spaces = (reader.format != Some(Format::Csv)).then_some(None);
        let separators = spaces.into_iter().chain(SEPARATORS.into_iter().rev().map(Some));
        let splitters = separators.map(|separator| Splitter::new(separator, self.is_order));
        splitters.max_by_key(score).unwrap_or_else(|| Splitter::new(None, self.is_order))
    }
}

/// A line's cells. Those of a graph are without the arrow of `a -> b 3` or `a->b 3`.
fn cells_of<'a>(line: &'a str, splitter: &Splitter, is_order: bool) -> Option<Cells<'a>> {
    let mut cells = splitter.cells(line)?;
    if is_order || splitter.separator.is_some() {
        return Some(cells);
    }
    match &cells[..] {
        [_, arrow, _, ..] if ["->", "→"].contains(&&**arrow) && !chain::is_in(&cells[2..]) => {
            cells.remove(1);
        }
        [Cow::Borrowed(edge), weight] if edge.contains("->") && number::is_number(weight) => {
            let (from, to) = edge.split_once("->")?;
            cells[0] = to.into();
            cells.insert(0, from.into());
        }
        _ => {}
    }
    Some(cells)
}

/// Whether a cell that white space has cut out holds a spreadsheet's separator.
pub fn has_separator(cells: &[Cow<str>]) -> bool {
    cells.iter().any(|cell| {
        let is_bare = matches!(cell, Cow::Borrowed(_)) && cell.contains(SEPARATORS);
        is_bare
            && quoting::exposed(cell).into_iter().flatten().any(|(_, c)| SEPARATORS.contains(&c))
    })
}

/// Whether the separator stands outside the line's quotes, if it has any.
fn parts_quotes(separator: char, line: &str) -> bool {
    let exposed = line.contains('"').then(|| quoting::exposed(line)).flatten();
    exposed.is_none_or(|exposed| exposed.iter().any(|&(_, c)| c == separator))
}

/// Whether these words are like those of `Room 1,Room 2`, whose last is no weight.
fn ends_two_names(words: &[Cow<str>]) -> bool {
    let before = words[1].split_once(SEPARATORS).map(|(before, _)| before);
    !words[0].contains(SEPARATORS) && before.is_some_and(number::is_number)
}

fn is_hashed_name(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_alphanumeric))
}

/// Whether a row's second cell is a name such as `#1`.
fn has_hashed_target(line: &str) -> bool {
    let line = line.trim();
    let is_cell = |(_, rest): (&str, &str)| is_hashed_name(rest.trim_start_matches([' ', '"']));
    let is_word = |word: &str| is_hashed_name(word) && word[1..].starts_with(char::is_numeric);
    (!is_remark(line) || is_hashed_name(line))
        && line
            .split_once(SEPARATORS)
            .map_or_else(|| line.split(' ').nth(1).is_some_and(is_word), is_cell)
}

/// Cuts off ` # why`, and ` #why` after a separator or a sign. `item #1` is a name.
fn without_comment(line: &str) -> &str {
    if !line.contains('#') {
        return line;
    }
    let mut has_pair = false;
    for (place, c) in quoting::exposed(line).unwrap_or_default() {
        let after = &line[place + c.len_utf8()..];
        let is_comment = !after.starts_with(|c: char| c.is_ascii_digit())
            && (has_pair || !after.starts_with(|c: char| !c.is_whitespace()));
        if c == '#' && line[..place].ends_with([' ', '\t']) && is_comment {
            return &line[..place];
        }
        has_pair |= SEPARATORS.contains(&c) || chain::may_start_sign(c);
    }
    line
}
