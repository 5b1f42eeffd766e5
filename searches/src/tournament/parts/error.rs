//! Why the parameters of a `tournament` job or part are invalid.

use super::Players;
use crate::kit::bad_input;
use crate::tournament::kernel::QUICK_MOVE_LIMIT;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParameterError {
    #[error(
        "give the players in one way: --max-move A..B with any --size, --sets FILE, or --family"
    )]
    Players,
    #[error(
        "--max-move cannot include {0}; give largest moves from 1 to {QUICK_MOVE_LIMIT}, as in 1..12, \
         or list larger sets with --sets or --family"
    )]
    MaxMove(u64),
    #[error("--param {0} has the name of a column of the table; choose another")]
    ColumnName(String),
    #[error("--size cannot include 0; a set has at least one move")]
    Size,
    #[error("a tournament needs at least 2 distinct sets, and this has {0}")]
    TooFew(u128),
    #[error(
        "{0} sets make {pairs} pairs, but a tournament takes at most {limit} sets; \
         lower --max-move, narrow --size or list fewer",
        pairs = .0 * (.0 - 1) / 2,
        limit = Players::LIMIT
    )]
    TooMany(u128),
    #[error("--max-steps cannot be 0; allow at least 1")]
    MaxSteps,
    #[error("these players cannot be cut into tiles of side {0}")]
    Side(usize),
    #[error(
        "tournament has no table called '{0}'; try summary, ranking, cycles, records, pairs, predictors"
    )]
    Table(String),
}

bad_input!(ParameterError);
