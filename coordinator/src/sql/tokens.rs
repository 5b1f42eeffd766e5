//! Just enough of SQL's spelling to find its names and its literals.

use std::ops::Range;

use super::QueryError;
use super::functions::NUMBER;

/// Every whole number with fewer fits in 64 bits.
const WIDE_DIGITS: usize = 19;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    Text,
    Number,
    Sign,
}

/// One statement, without its spaces and comments.
pub struct Tokens<'a> {
    pub sql: &'a str,
    tokens: Vec<(Kind, Range<usize>)>,
}

impl<'a> Tokens<'a> {
    pub fn read(sql: &'a str) -> Result<Self, QueryError> {
        let (mut tokens, mut start) = (Vec::new(), 0);
        while start < sql.len() {
            let (kind, length) = first_token(&sql[start..]);
            tokens.extend(kind.map(|kind| (kind, start..start + length)));
            start += length;
        }
        while tokens.pop_if(|(_, place)| &sql[place.clone()] == ";").is_some() {}
        let mistake = if tokens.is_empty() {
            "the query is empty; try SELECT * FROM jobs"
        } else if tokens.iter().any(|(_, place)| &sql[place.clone()] == ";") {
            "a query is one statement; run each by itself, or join them with UNION ALL"
        } else if sql.contains('\0') {
            "the query holds a NUL character; remove it"
        } else {
            return Ok(Self { sql, tokens });
        };
        Err(QueryError::Mistake(mistake.into()))
    }

    fn of_kind(&self, wanted: Kind) -> impl Iterator<Item = &'a str> {
        let tokens = self.tokens.iter().filter(move |(kind, _)| *kind == wanted);
        tokens.map(|(_, place)| &self.sql[place.clone()])
    }

    /// Its names, keywords and texts, since SQLite takes any of them for a table's name.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let names = self.of_kind(Kind::Name).chain(self.of_kind(Kind::Text));
        names.map(|name| name.trim_matches(['"', '\'', '`', '[', ']']))
    }

    /// The statement with each `LIMIT a, b` as `LIMIT b OFFSET a`.
    pub fn with_offsets(&self) -> String {
        /// What is inside a pair of brackets: its text, where its limit starts, and its offset.
        #[derive(Default)]
        struct Level(String, Option<usize>, Option<String>);
        let close = |Level(text, _, offset)| text + &offset.unwrap_or_default();
        let (mut outer, mut level, mut end) = (Vec::new(), Level::default(), 0);
        for (_, place) in &self.tokens {
            let token = &self.sql[place.clone()];
            level.0 += if place.start > end { " " } else { "" };
            end = place.end;
            match (token, level.1) {
                ("(", _) => outer.push(std::mem::take(&mut level)),
                (")", _) => {
                    let inside =
                        close(std::mem::replace(&mut level, outer.pop().unwrap_or_default()));
                    level.0 += &format!("({inside})");
                }
                (",", Some(limit)) => {
                    level.2 = Some(format!(" OFFSET {}", level.0.split_off(limit)))
                }
                _ if token.eq_ignore_ascii_case("limit") => {
                    level.0 += "LIMIT ";
                    level.1 = Some(level.0.len());
                }
                _ => level.0 += token,
            }
        }
        close(level)
    }

    pub fn may_spell_wide_numbers(&self) -> bool {
        self.of_kind(Kind::Number).any(|digits| digits.len() >= WIDE_DIGITS)
            || self.names().any(|name| name.eq_ignore_ascii_case(NUMBER))
    }
}

/// The kind and length of what `sql` starts with. Spaces and comments have no kind.
fn first_token(sql: &str) -> (Option<Kind>, usize) {
    let through = |from: usize, end: &str| {
        sql[from..].find(end).map_or(sql.len(), |at| from + at + end.len())
    };
    let quoted = |quote: &str| {
        let mut end = through(1, quote);
        while sql[end..].starts_with(quote) {
            end = through(end + 1, quote);
        }
        end
    };
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii();
    let run = |is_inside: &dyn Fn(char) -> bool| sql.find(|c| !is_inside(c)).unwrap_or(sql.len());
    match sql.as_bytes() {
        [b'-', b'-', ..] => (None, through(2, "\n")),
        [b'/', b'*', ..] => (None, through(2, "*/")),
        [b'\'', ..] => (Some(Kind::Text), quoted("'")),
        [b'"' | b'`', ..] => (Some(Kind::Name), quoted(&sql[..1])),
        [b'[', ..] => (Some(Kind::Name), through(1, "]")),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            (Some(Kind::Number), run(&|c| is_word(c) || c == '.'))
        }
        _ if sql.starts_with(is_word) => (Some(Kind::Name), run(&is_word)),
        [space, ..] if space.is_ascii_whitespace() => (None, 1),
        _ => (Some(Kind::Sign), 1),
    }
}
