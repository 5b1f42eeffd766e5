//! Lists of sets, from a file or from a family such as `{s,4s,12s+1}`.
//!
//! A list is read once, on the user's machine, and travels with its job as an [`EncodedList`].

mod encoding;
mod expression;
mod family;
mod file;
mod parameter;
mod parser;
mod plain;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use nimgrid_shared::SearchError;

pub use self::encoding::EncodedList;
use self::family::Family;
use crate::kit::input::Typed;
use crate::kit::wording::{shell_word, spaced};
use crate::kit::{MoveSet, Result};

/// The flags that list sets.
#[derive(Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct SetListOptions {
    /// A file of sets, or - for standard input: one to a line, a CSV with a moves column, or JSON
    #[arg(long, value_name = "FILE", conflicts_with = "family")]
    sets: Option<PathBuf>,

    /// A set whose moves are formulas in some parameters, such as '{s,4s,12s+1}' or '{2n+1, 4n+1..5n}'
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    family: Option<String>,

    /// A parameter of the family and its values, such as s=1..30 or k=-1,2,5. Give one for each parameter
    #[arg(long, value_name = "NAME=A..B")]
    param: Vec<String>,

    /// Keep the family's sets whose parameters pass a test, such as 'a<b and gcd(a,b)=1'
    #[arg(long = "where", value_name = "TEST")]
    #[arg(allow_hyphen_values = true)]
    filter: Option<String>,
}

impl SetListOptions {
    /// The list that the flags give, if they give one.
    pub fn read(&self) -> Result<Option<SetList>> {
        match (&self.sets, &self.family) {
            (_, None) if !self.param.is_empty() || self.filter.is_some() => {
                Err(SearchError::bad_input(NoFamily))
            }
            (Some(path), _) => file::read(path).map(Some).map_err(SearchError::bad_input),
            (_, Some(formulas)) => Ok(self.expand([("--family", formulas)])?.into_iter().next()),
            (None, None) => Ok(None),
        }
    }

    /// The family's list, if there is one, with the set that `formulas` give for each of its members.
    pub fn read_family_with(
        &self,
        flag: &'static str,
        formulas: &str,
    ) -> Result<Option<[SetList; 2]>> {
        self.family
            .as_ref()
            .map(|own| self.expand([("--family", own), (flag, formulas)]))
            .transpose()
    }

    fn expand<const N: usize>(&self, formulas: [(&'static str, &str); N]) -> Result<[SetList; N]> {
        let parameters = parameter::read(&self.param).map_err(SearchError::bad_input)?;
        let family = Family::new(formulas, &parameters, self.filter.as_deref());
        family.and_then(|family| family.expand()).map_err(SearchError::bad_input)
    }

    /// The flags, as they would be typed.
    pub fn typed(&self) -> Typed {
        let file =
            self.sets.as_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let flags = file.iter().map(|name| ("--sets", &**name));
        let flags = flags.chain(self.family.iter().map(|text| ("--family", &**text)));
        let flags = flags.chain(self.param.iter().map(|text| ("--param", &**text)));
        let flags = flags.chain(self.filter.iter().map(|text| ("--where", &**text)));
        let typed = spaced(flags.map(|(flag, text)| format!("{flag} {}", shell_word(text))));
        Typed((!typed.is_empty()).then_some(typed))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("--param and --where belong to a --family; give one, or leave them out")]
struct NoFamily;

/// One or more sets, in the order given. A set may come more than once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SetList {
    /// The names of a family's parameters. A file has none.
    pub parameters: Vec<String>,
    pub sets: Vec<ListedSet>,
    /// How many moves the sets have in all.
    moves: usize,
}

/// A member of a [`SetList`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedSet {
    pub moves: MoveSet,
    /// The value of each of the list's parameters.
    pub values: Vec<i32>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a list holds at most {} sets, with {} moves in all; split it over several jobs",
    SetList::SET_LIMIT,
    SetList::MOVES_LIMIT
)]
struct TooLong;

impl SetList {
    /// The most sets. With the other limits, this keeps an encoded list within one input.
    pub const SET_LIMIT: usize = 1_000_000;
    const MOVES_LIMIT: usize = 8_000_000;

    /// The list of these sets, with no parameters.
    pub fn of(sets: impl IntoIterator<Item = MoveSet>) -> Result<Self> {
        let mut list = Self::default();
        sets.into_iter()
            .try_for_each(|set| list.push(set, Vec::new()))
            .map_err(SearchError::bad_input)?;
        Ok(list)
    }

    fn push(&mut self, moves: MoveSet, values: Vec<i32>) -> Result<(), TooLong> {
        self.moves += moves.moves().len();
        if self.sets.len() == Self::SET_LIMIT || self.moves > Self::MOVES_LIMIT {
            return Err(TooLong);
        }
        self.sets.push(ListedSet { moves, values });
        Ok(())
    }
}
