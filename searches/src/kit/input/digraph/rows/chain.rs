//! Lines such as `a < b < c`, `b > a` and `a -> b`. Their names need no quotes around spaces.

use std::borrow::Cow;

use super::cells::SEPARATORS;
use crate::kit::input::digraph::{Draft, Mistake, Problem, number};
use crate::kit::input::quoting;
use crate::kit::wording::quote;

#[derive(Clone, Copy)]
struct Sign {
    text: &'static str,
    /// Whether the edge leads from its left side to its right.
    rises: bool,
    /// Whether the sides must differ.
    is_strict: bool,
}

const fn sign(text: &'static str, rises: bool, is_strict: bool) -> Sign {
    Sign { text, rises, is_strict }
}

/// Each comes before those that start it.
const SIGNS: [Sign; 12] = [
    sign("-->", true, false),
    sign("->", true, false),
    sign("→", true, false),
    sign("<-", false, false),
    sign("<=", true, false),
    sign("≤", true, false),
    sign(">=", false, false),
    sign("≥", false, false),
    sign("<", true, true),
    sign("≺", true, true),
    sign("⋖", true, true),
    sign(">", false, true),
];

pub struct Chain<'a> {
    /// As written, with any quotes.
    names: Vec<&'a str>,
    signs: Vec<Sign>,
}

/// Whether a sign has this character. A minus alone makes none.
pub fn may_start_sign(c: char) -> bool {
    matches!(c, '<' | '>' | '→' | '≤' | '≥' | '≺' | '⋖')
}

/// Whether the words of a graph's line are a chain. There `x<1 x<2` is an edge between two names.
pub fn is_in(words: &[Cow<str>]) -> bool {
    match words {
        [Cow::Borrowed(alone)] => alone.contains(may_start_sign),
        [_, Cow::Borrowed(second), _, ..] => SIGNS.iter().any(|sign| sign.text == *second),
        _ => false,
    }
}

impl<'a> Chain<'a> {
    /// The chain that a line is, if it has signs.
    pub fn of(line: &'a str) -> Result<Option<Self>, Problem> {
        if !line.contains(may_start_sign) {
            return Ok(None);
        }
        let exposed = quoting::exposed(line).ok_or(Problem::Expected(super::OPEN_QUOTE))?;
        let (mut names, mut signs, mut start) = (Vec::new(), Vec::new(), 0);
        for &(place, _) in &exposed {
            // In `-2<-1` the minus belongs to the number.
            let is_here = |sign: &&Sign| {
                line[place..].strip_prefix(sign.text).is_some_and(|after| {
                    sign.text != "<-" || !after.starts_with(|c: char| c.is_ascii_digit())
                })
            };
            if place >= start
                && let Some(&sign) = SIGNS.iter().find(is_here)
            {
                names.push(&line[start..place]);
                signs.push(sign);
                start = place + sign.text.len();
            }
        }
        if signs.is_empty() {
            return Ok(None);
        }
        names.push(&line[start..]);
        for name in &mut names {
            *name = name.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
            if name.is_empty() {
                return Err(Problem::Sign);
            } else if super::table::has_separator(&[Cow::Borrowed(*name)]) {
                return Err(Problem::Unclear(quote(name)));
            }
        }
        Ok(Some(Self { names, signs }))
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| quoting::unquoted(own) == name)
    }

    pub fn add_to(&self, draft: &mut Draft) -> Result<(), Mistake> {
        // In a graph, `a < b 3` may have a weight.
        let is_spaced = |name: &&str| !name.starts_with(['"', '(', '[', '{']) && name.contains(' ');
        if !draft.is_order() && self.names.iter().any(is_spaced) {
            return Err(draft.expected(super::EDGE));
        }
        let has_number =
            |name: &str| name.rsplit_once(' ').is_some_and(|it| number::is_number(it.1));
        if let [first, .., last] = self.names[..]
            && has_number(last)
            && !has_number(first)
        {
            let example = || format!(", as in {}", quote(last));
            draft.reader.report.note_once("a number after a name is part of that name", example);
        }
        let mut left = draft.vertex(&quoting::unquoted(self.names[0]))?;
        for (sign, name) in self.signs.iter().zip(&self.names[1..]) {
            let right = draft.vertex(&quoting::unquoted(name))?;
            if sign.is_strict && left == right {
                return Err(draft.mistake(Problem::BelowItself(quote(name))));
            }
            let (from, to) = if sign.rises { (left, right) } else { (right, left) };
            draft.edge(from, to, None)?;
            left = right;
        }
        Ok(())
    }
}
