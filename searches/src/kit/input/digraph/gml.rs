//! GML: `graph [ directed 1 node [ id 0 label "a" ] edge [ source 0 target 0 weight 3 ] ]`.
//! A graph is undirected unless it says otherwise.

use std::borrow::Cow;

use super::labels::{Labels, is_among};
use super::{Draft, LineFinder, Mistake, Problem, below_remarks, offset_in};

/// What a list has under some keys.
type Values<'a, const N: usize> = [Option<Cow<'a, str>>; N];

/// Words, brackets, and strings with their quotes.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let mut rest = self.0.trim_ascii_start();
        while rest.starts_with(['#', '`']) {
            rest = rest.split_once('\n')?.1.trim_ascii_start();
        }
        let ends_word = |byte: u8| byte.is_ascii_whitespace() || b"[]\"".contains(&byte);
        let length = match rest.bytes().next()? {
            b'"' => 2 + rest[1..].find('"')?,
            b'[' | b']' => 1,
            _ => rest.bytes().position(ends_word).unwrap_or(rest.len()),
        };
        self.0 = &rest[length..];
        Some(&rest[..length])
    }
}

/// What follows `graph [`, which may stand below a few lines such as `Creator "igraph"`.
fn inside_graph(text: &str) -> Option<Tokens<'_>> {
    let mut tokens = Tokens(below_remarks(text));
    for _ in 0..4 {
        match (tokens.next()?, tokens.next()?) {
            (key, "[") if key.eq_ignore_ascii_case("graph") => return Some(tokens),
            (key, _) if is_among(key, &["creator", "version", "comment"]) => {}
            _ => break,
        }
    }
    None
}

pub fn recognises(text: &str) -> bool {
    inside_graph(text).is_some()
}

struct Parser<'a, 'd, 'r> {
    text: &'a str,
    tokens: Tokens<'a>,
    lines: LineFinder<'a>,
    draft: &'d mut Draft<'r>,
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let tokens = inside_graph(text).ok_or_else(|| draft.expected("`graph [`"))?;
    let mut parser = Parser { text, tokens, lines: LineFinder::new(text), draft };
    parser.draft.is_undirected = true;
    while let Some((key, value)) = parser.entry()? {
        match value {
            "[" if key.eq_ignore_ascii_case("node") => parser.node()?,
            "[" if key.eq_ignore_ascii_case("edge") => parser.edge()?,
            "[" => parser.skip_list()?,
            _ if key.eq_ignore_ascii_case("directed") => {
                parser.draft.is_undirected = is_among(&unquoted(value), &["0", "false"]);
            }
            _ => {}
        }
    }
    if parser.token().is_ok() {
        return Err(draft.expected("the end of the file after the graph's `]`"));
    }
    draft.check_declared()?;
    draft.adopt_titles("");
    Ok(())
}

fn unquoted(value: &str) -> Cow<'_, str> {
    let text = value.trim_matches('"');
    quick_xml::escape::unescape(text).unwrap_or(text.into())
}

impl<'a> Parser<'a, '_, '_> {
    fn token(&mut self) -> Result<&'a str, Mistake> {
        let token = self.tokens.next();
        let token = token.ok_or_else(|| self.draft.mistake(Problem::CutShort("the graph")))?;
        self.draft.line = self.lines.line_at(offset_in(self.text, token));
        Ok(token)
    }

    /// The next key of a list, and the first token of its value.
    fn entry(&mut self) -> Result<Option<(&'a str, &'a str)>, Mistake> {
        match self.token()? {
            "]" => Ok(None),
            key if key.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                match self.token()? {
                    "]" => Err(self.draft.expected("a value before `]`")),
                    value => Ok(Some((key, value))),
                }
            }
            _ => Err(self.draft.expected("a key such as `node`, `edge` or `weight`")),
        }
    }

    fn skip_list(&mut self) -> Result<(), Mistake> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.token()? {
                "[" => depth += 1,
                "]" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the rest of a list: the values of `keys`, and all else as labels.
    fn fields<const N: usize>(
        &mut self,
        keys: [&str; N],
    ) -> Result<(Values<'a, N>, Labels<'a>), Mistake> {
        let (mut values, mut labels, line) =
            ([const { None }; N], Labels::default(), self.draft.line);
        while let Some((key, value)) = self.entry()? {
            match keys.iter().position(|known| key.eq_ignore_ascii_case(known)) {
                _ if value == "[" => self.skip_list()?,
                Some(field) => values[field] = Some(unquoted(value)),
                None => self.draft.label(&mut labels, key, unquoted(value)),
            }
        }
        self.draft.line = line;
        Ok((values, labels))
    }

    fn node(&mut self) -> Result<(), Mistake> {
        let ([Some(id)], labels) = self.fields(["id"])? else {
            return Err(self.draft.expected("an `id` in this node"));
        };
        let vertex = self.draft.declare(&id)?;
        self.draft.label_vertex(vertex, &labels)
    }

    fn edge(&mut self) -> Result<(), Mistake> {
        let ([Some(from), Some(to)], labels) = self.fields(["source", "target"])? else {
            return Err(self.draft.expected("a `source` and a `target` in this edge"));
        };
        self.draft.labelled_edge([&from, &to], &labels)
    }
}
