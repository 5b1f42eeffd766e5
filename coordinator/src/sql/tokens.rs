//! Just enough of SQL's spelling to find its names and its literals.

use std::ops::Range;

use super::QueryError;
use super::exact::Exact;
use super::functions::NUMBER;

/// Words that may stand between a column and a literal that it is compared with.
const COMPARISONS: [&str; 5] = ["and", "between", "in", "is", "not"];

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

    fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |(_, place)| &self.sql[place.clone()])
    }

    fn is(&self, index: usize, words: &[&str]) -> bool {
        words.iter().any(|word| self.text(index).eq_ignore_ascii_case(word))
    }

    fn name(&self, index: usize) -> Option<&'a str> {
        let is_name = self.tokens.get(index)?.0 == Kind::Name;
        is_name.then(|| self.text(index).trim_matches(['"', '`', '[', ']']))
    }

    /// Its names and keywords.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        (0..self.tokens.len()).filter_map(|index| self.name(index))
    }

    /// The statement with a stand-in for each whole number beyond 64 bits, and for each `'5/4'` or
    /// `'inf'` that is compared with a column of fractions, if it has any.
    pub fn with_exact_literals(&self, has_fractions: impl Fn(&str) -> bool) -> Option<String> {
        let (mut sql, mut copied, mut follows_fractions) = (String::new(), 0, false);
        for (index, (kind, place)) in self.tokens.iter().enumerate() {
            let (mut start, mut literal) =
                (place.start, self.text(index).trim_matches('\'').to_owned());
            let is_exact = match (kind, self.name(index)) {
                (_, Some(name)) => {
                    let continues = COMPARISONS.iter().any(|word| name.eq_ignore_ascii_case(word));
                    // `exact(value)` and `exact(t.value)` are text.
                    let is_call =
                        |back| self.text(index.wrapping_sub(back)).eq_ignore_ascii_case("exact");
                    let is_number = has_fractions(name) && !is_call(2) && !is_call(4);
                    follows_fractions = is_number || continues && follows_fractions;
                    false
                }
                (Kind::Text, _) => follows_fractions,
                (Kind::Number, _) => literal.parse::<i64>().is_err(),
                _ => false,
            };
            if is_exact && Exact::parse(&literal).is_some() {
                if *kind == Kind::Number && self.is_negated(index) {
                    (start, literal) = (self.tokens[index - 1].1.start, format!("-{literal}"));
                }
                sql += &format!("{} {NUMBER}('{literal}')", &self.sql[copied..start]);
                copied = place.end;
            }
        }
        (copied > 0).then(|| sql + &self.sql[copied..])
    }

    /// Whether a minus before this token is its sign, rather than a subtraction.
    fn is_negated(&self, index: usize) -> bool {
        let before = index.wrapping_sub(2);
        self.is(index.wrapping_sub(1), &["-"])
            && (self.is(before, &["=", "<", ">", "(", ","]) || self.is(before, &COMPARISONS))
    }

    pub fn has_union_and_arithmetic(&self) -> bool {
        let computes = |index: usize| match self.text(index) {
            "*" => !self.is(index.wrapping_sub(1), &["select", "distinct", "(", ".", ","]),
            _ => self.is(index, &["+", "-", "/", "%", "sum", "total", "avg", "round", "abs"]),
        };
        let indexes = || 0..self.tokens.len();
        indexes().any(|index| self.is(index, &["union"])) && indexes().any(computes)
    }

    /// The names of the result columns that are just `min(column)` or `max(column)`.
    pub fn extremes(&self) -> Vec<String> {
        let is = |index, words: &[&str]| self.is(index, words);
        let extreme = |index: usize| {
            let starts = is(index - 1, &["select", "distinct", ","]) && is(index, &["min", "max"]);
            let close = if is(index + 3, &["."]) { index + 5 } else { index + 3 };
            self.name(close - 1)
                .filter(|_| starts && is(index + 1, &["("]) && is(close, &[")"]))?;
            if is(close + 1, &[",", "from"]) {
                return Some(&self.sql[self.tokens[index].1.start..self.tokens[close].1.end]);
            }
            let alias = close + 1 + usize::from(is(close + 1, &["as"]));
            self.name(alias).filter(|_| is(alias + 1, &[",", "from"]))
        };
        (1..self.tokens.len()).filter_map(extreme).map(str::to_owned).collect()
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
