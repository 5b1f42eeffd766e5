//! Refusing at once a line that would take gigabytes to split.

use super::Mistake;

/// A set of every move takes 8.
const MOST_MEGABYTES: usize = 10;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("this line runs on for over {MOST_MEGABYTES} MB; has the file lost its line breaks?")]
pub struct LongLine;

impl LongLine {
    /// Refuses the first line that is too long.
    pub fn check<P: From<Self>>(text: &str) -> Result<(), Mistake<P>> {
        Self::check_pieces(text, &[])
    }

    /// The same where one line may hold many lists, each in its brackets.
    pub fn check_lists<P: From<Self>>(text: &str) -> Result<(), Mistake<P>> {
        Self::check_pieces(text, &['{', '[', '('])
    }

    /// Refuses one entry of a list, of this many bytes.
    pub fn check_length(bytes: usize) -> Result<(), Self> {
        if bytes > MOST_MEGABYTES * 1_000_000 { Err(Self) } else { Ok(()) }
    }

    fn check_pieces<P: From<Self>>(text: &str, starts: &[char]) -> Result<(), Mistake<P>> {
        let is_long = |text: &str| Self::check_length(text.len()).is_err();
        let mut lines = (1..).zip(text.lines().take_while(|_| is_long(text)));
        match lines.find(|(_, line)| is_long(line) && line.split(starts).any(is_long)) {
            Some((line, _)) => Err(Mistake { line: Some(line), problem: Self.into() }),
            None => Ok(()),
        }
    }
}
