//! The words and signs of a DOT file.

use std::borrow::Cow;

use crate::kit::input::digraph::{Mistake, Problem};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name or number that might be a keyword.
    Word(&'a str),
    Quoted(Cow<'a, str>),
    /// `->`, or else `--`.
    Arrow {
        is_directed: bool,
    },
    Sign(char),
    End,
}

impl Token<'_> {
    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }
}

pub struct Tokens<'a> {
    rest: &'a str,
    lines_read: usize,
    /// The next token, and its line.
    pub next: Token<'a>,
    pub line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self, Mistake> {
        let mut tokens = Self { rest: text, lines_read: 0, next: Token::End, line: 1 };
        tokens.advance()?;
        Ok(tokens)
    }

    /// Returns the next token, and reads the one after.
    pub fn advance(&mut self) -> Result<Token<'a>, Mistake> {
        let token = self.read().map_err(|problem| Mistake::on(self.line, problem))?;
        Ok(std::mem::replace(&mut self.next, token))
    }

    /// Takes the next token if it is this sign.
    pub fn take(&mut self, sign: char) -> Result<bool, Mistake> {
        if self.next == Token::Sign(sign) { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn cut(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.lines_read += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn skip_remarks(&mut self) -> Result<(), Problem> {
        loop {
            self.cut(self.rest.len() - self.rest.trim_start().len());
            if self.rest.starts_with(['#', '`']) || self.rest.starts_with("//") {
                self.cut(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                self.cut(4 + comment.find("*/").ok_or(Problem::CutShort("a comment"))?);
            } else {
                return Ok(());
            }
        }
    }

    fn read(&mut self) -> Result<Token<'a>, Problem> {
        self.skip_remarks()?;
        let Some(first) = self.rest.chars().next() else { return Ok(Token::End) };
        self.line = self.lines_read + 1;
        let is_word = |c: char| {
            c.is_ascii_alphanumeric() || "_.".contains(c) || !c.is_ascii() && !c.is_whitespace()
        };
        Ok(match first {
            _ if self.rest.starts_with("->") || self.rest.starts_with("--") => {
                Token::Arrow { is_directed: self.cut(2) == "->" }
            }
            '"' => Token::Quoted(self.quoted()?),
            '<' => {
                let mut depth = 0_i64;
                let end = self.rest.find(|c| {
                    depth += i64::from(c == '<') - i64::from(c == '>');
                    depth == 0
                });
                let html = self.cut(1 + end.ok_or(Problem::CutShort("an HTML label"))?);
                Token::Quoted(html[1..html.len() - 1].into())
            }
            _ if first == '-' || is_word(first) => {
                let after = &self.rest[first.len_utf8()..];
                Token::Word(
                    self.cut(first.len_utf8() + after.find(|c| !is_word(c)).unwrap_or(after.len())),
                )
            }
            sign => {
                self.cut(sign.len_utf8());
                Token::Sign(sign)
            }
        })
    }

    fn quoted(&mut self) -> Result<Cow<'a, str>, Problem> {
        let mut escaped = false;
        let end = self.rest[1..].find(|c| {
            let is_end = c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            is_end
        });
        let quoted = self.cut(2 + end.ok_or(Problem::CutShort("a quoted name"))?);
        let text = &quoted[1..quoted.len() - 1];
        Ok(if text.contains('\\') {
            text.replace("\\\"", "\"").replace("\\\n", "").into()
        } else {
            text.into()
        })
    }
}
