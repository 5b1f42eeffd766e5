//! Lines such as `a b`, `a < b < c`, `b > a` and `a,b`, and lone names.
//!
//! A line is split at its signs if it has any, or else at a spreadsheet's separator, or else at
//! spaces. So only in the last case does a name with spaces need quotes.

use std::collections::HashMap;

use super::{Mistake, Problem, Relation};
use crate::kit::wording::quote;
use crate::poset::input::quoting;

/// Each sign, with whether its left side is the lower and whether the sides may be equal.
const SIGNS: [(&str, bool, bool); 11] = [
    ("->", true, false),
    ("<=", true, true),
    (">=", false, true),
    ("<-", false, false),
    ("<", true, false),
    (">", false, false),
    ("≤", true, true),
    ("≥", false, true),
    ("→", true, false),
    ("≺", true, false),
    ("⋖", true, false),
];
const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];

/// What a header may call its columns.
const LOWER: [&str; 9] =
    ["lower", "below", "from", "source", "smaller", "less", "lesser", "tail", "element"];
const UPPER: [&str; 9] =
    ["upper", "above", "to", "target", "larger", "greater", "higher", "head", "upper cover"];
/// How far down a header may stand, below titles.
const HEADER_ROWS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Split {
    Signs,
    Cells,
    Spaces,
}

struct Line<'a> {
    number: usize,
    text: &'a str,
    split: Split,
    /// As written, with any quotes. Cells may be empty.
    words: Vec<&'a str>,
    /// The sign after each word but the last, as in [`SIGNS`].
    signs: Vec<(bool, bool)>,
}

pub fn read(text: &str, relation: &mut Relation) -> Result<(), Mistake> {
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        lines.extend(Line::of(number, text).map_err(|problem| problem.on(number))?);
    }
    let has_header = apply_header(&mut lines);
    let mut uses: HashMap<String, usize> = HashMap::new();
    for line in &mut lines {
        line.words.retain(|word| !word.is_empty());
        line.words.iter().for_each(|word| *uses.entry(quoting::unquoted(word)).or_default() += 1);
    }
    let has_cells = lines.iter().any(|line| line.split == Split::Cells);
    let is_marked = lines.iter().any(|line| line.split != Split::Spaces);
    let has_pairs = lines.iter().any(|line| line.words.len() > 1);
    for (index, line) in lines.iter().enumerate() {
        let is_apart = line.words.iter().all(|word| uses[&quoting::unquoted(word)] == 1);
        let may_be_title = index == 0 && !has_header && has_pairs && is_apart && lines.len() > 1;
        let is_unclear = match (line.split, &line.words[..]) {
            (Split::Spaces, [_, _, ..]) if uses.contains_key(line.text) => continue,
            (Split::Spaces, [_, _]) => is_apart && (has_cells || is_marked && may_be_title),
            (Split::Cells, [word]) => may_be_title && word.contains(' ') && !word.starts_with('"'),
            // Each line of a list of pairs such as `(a, b)` looks like one name.
            (_, [word]) => !has_pairs && word.starts_with(['(', '[']) && word.contains(','),
            _ => false,
        };
        if is_unclear {
            return Err(Problem::Unclear(quote(line.text)).on(line.number));
        }
        line.add_to(relation).map_err(|problem| problem.on(line.number))?;
        if may_be_title && line.split != Split::Signs {
            let (number, text) = (line.number, quote(line.text));
            tracing::warn!(
                "line {number}, {text}, is part of the poset; if it is a title, start it with #"
            );
        }
    }
    Ok(())
}

/// If a header names the columns, drops it with the titles above it, and keeps only those two.
fn apply_header(lines: &mut Vec<Line>) -> bool {
    let column = |line: &Line, names: &[&str]| {
        let is_named = |word: &&str| names.contains(&&*quoting::unquoted(word).to_lowercase());
        line.words.iter().position(is_named).filter(|_| line.split != Split::Signs)
    };
    let header = lines.iter().take(HEADER_ROWS).enumerate().find_map(|(row, line)| {
        let columns = [column(line, &LOWER)?, column(line, &UPPER)?];
        // Names that come again are elements, and so are those that follow a relation.
        let is_used = |other: &Line| columns.iter().any(|&c| other.words.contains(&line.words[c]));
        let is_like = |other: &Line| {
            let filled = other.words.iter().filter(|word| !word.is_empty()).count();
            other.split == Split::Signs || other.split == line.split && filled == 2
        };
        let is_header = !lines[row + 1..].iter().any(is_used) && !lines[..row].iter().any(is_like);
        let has_rows = row + 1 < lines.len() || line.split == Split::Cells;
        (is_header && has_rows).then_some((row, columns, line.words.len(), line.split))
    });
    let Some((row, columns, width, split)) = header else { return false };
    lines.drain(..=row);
    for line in lines.iter_mut().filter(|line| line.split == split) {
        if (2..=width).contains(&line.words.len()) {
            line.words = columns.iter().filter_map(|&c| line.words.get(c).copied()).collect();
        }
    }
    true
}

impl<'a> Line<'a> {
    /// Splits a line, unless it is blank or names a spreadsheet's separator.
    fn of(number: usize, text: &'a str) -> Result<Option<Self>, Problem> {
        if text.starts_with("sep=") {
            return Ok(None);
        }
        let is_comment =
            |&(place, c): &(usize, char)| c == '#' && text[..place].ends_with([' ', '\t']);
        let mut exposed = quoting::exposed(text).ok_or(Problem::Quote)?;
        let end = exposed.iter().find(|c| is_comment(c)).map_or(text.len(), |&(place, _)| place);
        let text = &text[..end];
        exposed.retain(|&(place, _)| place < end);

        let mut line =
            Self { number, text: text.trim(), split: Split::Signs, words: vec![], signs: vec![] };
        let mut start = 0;
        for &(place, _) in &exposed {
            // In `-2<-1` the minus belongs to the number.
            let is_here = |sign: &str| {
                let after = text[place..].strip_prefix(sign);
                after.is_some_and(|after| {
                    sign != "<-" || !after.starts_with(|c: char| c.is_ascii_digit())
                })
            };
            if place >= start
                && let Some(&(sign, rises, is_weak)) = SIGNS.iter().find(|s| is_here(s.0))
            {
                line.words.push(&text[start..place]);
                line.signs.push((rises, is_weak));
                start = place + sign.len();
            }
        }
        if !line.signs.is_empty() {
            line.words.push(&text[start..]);
            for word in &mut line.words {
                *word = word.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
                let is_bare = |exposed: Vec<(usize, char)>| {
                    !exposed.iter().any(|(_, c)| SEPARATORS.contains(c))
                };
                if word.is_empty() {
                    return Err(Problem::Sign);
                } else if !quoting::exposed(word).is_some_and(is_bare) {
                    return Err(Problem::Unclear(quote(word)));
                }
            }
            return Ok(Some(line));
        }
        let is_exposed = |separator: &char| exposed.iter().any(|(_, c)| c == separator);
        (line.split, line.words) = match SEPARATORS.into_iter().find(is_exposed) {
            // A tab at either end of `a b` is only a space.
            Some(separator) if separator != '\t' || line.text.contains('\t') => {
                (Split::Cells, quoting::split(text, &exposed, |c| c == separator))
            }
            _ => {
                let words = quoting::split(text, &exposed, char::is_whitespace).into_iter();
                (Split::Spaces, words.filter(|word| !word.is_empty()).collect())
            }
        };
        Ok(line.words.iter().any(|word| !word.is_empty()).then_some(line))
    }

    fn add_to(&self, relation: &mut Relation) -> Result<(), Problem> {
        if self.split != Split::Signs && self.words.len() > 2 {
            return Err(Problem::Names(self.words.len()));
        }
        let elements = self.words.iter().map(|word| relation.element(&quoting::unquoted(word)));
        let elements: Vec<usize> = elements.collect::<Result<_, _>>()?;
        for (index, pair) in elements.windows(2).enumerate() {
            match self.signs.get(index).copied().unwrap_or((true, false)) {
                (_, true) if pair[0] == pair[1] => {}
                (true, _) => relation.relate(pair[0], pair[1]),
                (false, _) => relation.relate(pair[1], pair[0]),
            }
        }
        Ok(())
    }
}
