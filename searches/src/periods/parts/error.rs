//! Why the parameters of a `periods` job or part are invalid.

use super::Sweep;
use crate::kit::bad_input;

/// The most values of max S in a job. Each is a part.
pub const SPAN_LIMIT: u64 = 10_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParameterError {
    #[error("say which sets to search, with --max-move, --sets or --family")]
    NoSource,
    #[error(
        "--max-move cannot include {0}; give largest moves from 1 to {1}, as in 1..30{hint}",
        hint = if *.1 == Sweep::MOVE_LIMIT { ", or go further with --size, --symmetric or --explore" } else { "" }
    )]
    MaxMove(u64, u32),
    #[error("--max-move covers at most {SPAN_LIMIT} largest moves; split it over several jobs")]
    LongSpan,
    #[error(
        "no set with such a largest move has that --size; it counts the largest move too, and is odd for a symmetric set whose largest move is odd"
    )]
    NoSets,
    #[error("max S = {0} has too many sets to number; narrow --size, or add --explore")]
    TooManySets(u32),
    #[error("--top cannot be {0}; ask for 1 to {limit} sets", limit = Sweep::TOP_LIMIT)]
    Top(u64),
    #[error("--max-steps cannot be {0}; give a bound from 1 to 10^18")]
    MaxSteps(u64),
    #[error("--rounds and --samples are at least 1")]
    NoTries,
    #[error("the best sets would be too large to keep; give --size 1..{0} or less, or lower --top")]
    TooMuchToKeep(u64),
    #[error("{0} does not go with --sets or --family, which give every set; leave it out")]
    NotForLists(&'static str),
    #[error("--param {0} has the name of a column of the sets table; choose another")]
    ColumnName(String),
    #[error("the parameters describe neither a space nor a list of sets")]
    NotAList,
    #[error("--misere and --initial go with outcomes only, and not with --overshoot")]
    OutcomesOnly,
    #[error("--along {0} is no parameter of the family; name one that --param gives")]
    Along(String),
    #[error("this period cannot be replayed: it is 0, or its marks would be too large")]
    NoReplay,
    #[error("this job has no table called '{0}'")]
    Table(String),
}

bad_input!(ParameterError);
