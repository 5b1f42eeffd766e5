//! Ranges as users type them.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::kit::stored_as_text;
use serde::{Deserialize, Serialize};

/// A non-empty range of whole numbers, written `A..B` with both ends included, or `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Span {
    first: u64,
    last: u64,
}

/// Why some text is not a [`Span`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpanError {
    /// The text, or one of its ends, is blank.
    #[error("a range needs both its ends, as in 1..30, or is a single number")]
    MissingEnd,
    /// An end is not a number that fits.
    #[error("'{0}' is not a whole number from 0 to 2^64 - 1; write a range as 1..30")]
    NotANumber(String),
    /// The first end is above the last.
    #[error("{0}..{1} is empty because it runs backwards; write {1}..{0}")]
    Reversed(u64, u64),
}

impl Span {
    /// The numbers from `first` to `last`.
    pub fn new(first: u64, last: u64) -> Result<Self, SpanError> {
        if first > last { Err(SpanError::Reversed(first, last)) } else { Ok(Self { first, last }) }
    }

    /// The least number.
    pub fn first(self) -> u64 {
        self.first
    }

    /// The greatest number.
    pub fn last(self) -> u64 {
        self.last
    }

    /// Every number, in order.
    pub(crate) fn numbers(self) -> RangeInclusive<u64> {
        self.first..=self.last
    }

    /// Each of its numbers with each of another's, in order.
    pub(crate) fn pairs(self, other: Self) -> impl Iterator<Item = (u64, u64)> {
        self.numbers().flat_map(move |first| other.numbers().map(move |second| (first, second)))
    }

    /// What stands before and after the dots, if there are any.
    pub(crate) fn ends(text: &str) -> Option<(&str, &str)> {
        ["..=", "...", ".."].iter().find_map(|dots| text.split_once(dots))
    }
}

impl FromStr for Span {
    type Err = SpanError;

    fn from_str(text: &str) -> Result<Self, SpanError> {
        let number = |end: &str| match end.trim() {
            "" => Err(SpanError::MissingEnd),
            end => end.parse().map_err(|_| SpanError::NotANumber(end.to_owned())),
        };
        let (first, last) = Self::ends(text).unwrap_or((text, text));
        Self::new(number(first)?, number(last)?)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = self;
        if first == last { write!(f, "{first}") } else { write!(f, "{first}..{last}") }
    }
}

stored_as_text!(Span, SpanError);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_are_read() {
        for (text, printed) in [("1..30", "1..30"), (" 2 ..= 5", "2..5"), ("7..7", "7"), ("7", "7")]
        {
            assert_eq!(text.parse::<Span>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn bad_ranges_name_their_cause() {
        assert_eq!("".parse::<Span>(), Err(SpanError::MissingEnd));
        assert_eq!("3..".parse::<Span>(), Err(SpanError::MissingEnd));
        assert_eq!("9..3".parse::<Span>(), Err(SpanError::Reversed(9, 3)));
        assert_eq!("1-3".parse::<Span>(), Err(SpanError::NotANumber("1-3".into())));
    }
}
