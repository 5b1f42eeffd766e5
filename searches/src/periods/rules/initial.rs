//! The outcomes with which a game starts, and how they are written.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::kit::stored_as_text;

const MOST_HEAPS: usize = 100_000;
const MISERE: &str = "misere";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Initial {
    /// Who cannot move wins.
    Misere,
    /// Whether the player to move wins, for each heap from 0. Written as `PNNP`.
    Given(Arc<[bool]>),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InitialError {
    #[error(
        "position {0} has {1:?}; write the outcomes of the first heaps with P and N, as in PNNP"
    )]
    Letter(usize, char),
    #[error("give the outcomes of 1 to {MOST_HEAPS} heaps, as in PNNP")]
    Length,
}

impl Initial {
    /// The flag that asks for it.
    pub fn flag(&self) -> String {
        if *self == Self::Misere { "--misere".into() } else { format!("--initial {self}") }
    }
}

impl FromStr for Initial {
    type Err = InitialError;

    fn from_str(text: &str) -> Result<Self, InitialError> {
        if text == MISERE {
            return Ok(Self::Misere);
        }
        let letters = (1..).zip(text.chars()).filter(|&(_, c)| !c.is_whitespace() && c != ',');
        let wins = letters.map(|(position, letter)| match letter {
            'P' | 'p' => Ok(false),
            'N' | 'n' => Ok(true),
            _ => Err(InitialError::Letter(position, letter)),
        });
        let wins = wins.collect::<Result<Arc<[bool]>, _>>()?;
        if (1..=MOST_HEAPS).contains(&wins.len()) {
            Ok(Self::Given(wins))
        } else {
            Err(InitialError::Length)
        }
    }
}

impl fmt::Display for Initial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Given(wins) = self else { return f.write_str(MISERE) };
        wins.iter().try_for_each(|&wins| f.write_str(if wins { "N" } else { "P" }))
    }
}

stored_as_text!(Initial, InitialError);
