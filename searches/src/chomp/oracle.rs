//! Verdicts on the positions inside one position: from a finished job, or computed on the spot.

use std::collections::HashMap;
use std::fmt;

use nimgrid_shared::{Local, Results, SearchError};

use super::board::Board;
use super::method::Method;
use super::rules::Position;
use crate::on_the_spot::{TooCostly, afford};
use crate::verdict::Verdict;

/// The most moves that the plain rules try in some seconds.
const MOST_PLAIN_MOVES: f64 = 2e7;

#[derive(Debug, thiserror::Error)]
#[error(
    "no finished job covers this position, and its {board} box is too large to solve at once: \
     {cost}; run `nimgrid run chomp --rows {} --cols {}{}`, then ask again with the same store",
    .board.rows, .board.cols, if *.grundy { " --grundy" } else { "" }
)]
struct TooSlow {
    board: Board,
    grundy: bool,
    cost: TooCostly,
}

/// Where verdicts come from.
pub(super) enum Oracle<'a> {
    Stored(Method, &'a dyn Results),
    Computed(Method, Local),
    /// A position with long thin arms holds far fewer positions than its box does.
    Plain(HashMap<Position, u32>),
}

/// The least box that holds a position.
pub(super) fn box_of(position: &Position) -> Board {
    let lengths = position.lengths();
    Board { rows: lengths.len() as u32, cols: lengths.first().copied().unwrap_or(0) }
}

impl<'a> Oracle<'a> {
    /// An oracle for `position`, whose box has no more rows than columns, and for all inside it.
    pub fn covering(
        position: &Position,
        grundy: bool,
        results: &'a dyn Results,
    ) -> Result<Self, SearchError> {
        let board = box_of(position);
        let covering = Method::finished(results)?
            .into_iter()
            .filter(|part| part.board().contains(board) && (part.has_grundy_values() || !grundy));
        let best = covering.min_by_key(|part| (!part.has_grundy_values(), part.board().squares()));
        if let Some(part) = best {
            return Ok(Self::Stored(part, results));
        }
        match quick_method(board, grundy) {
            Ok(method) => {
                let mut local = Local::default();
                method.solve(&mut local)?;
                Ok(Self::Computed(method, local))
            }
            Err(_) if is_slender(position) => Ok(Self::Plain(position.grundy_values())),
            Err(refusal) => Err(refusal),
        }
    }

    /// The verdict on each of some positions that it covers.
    pub fn verdicts(&self, positions: &[Position]) -> Result<Vec<Verdict>, SearchError> {
        let shapes: Vec<&[u32]> = positions.iter().map(Position::lengths).collect();
        match self {
            Self::Stored(method, results) => method.look_up(*results, &shapes),
            Self::Computed(method, local) => method.look_up(local, &shapes),
            Self::Plain(values) => {
                Ok(positions.iter().map(|p| Verdict::value(values[p])).collect())
            }
        }
    }

    /// Where the verdicts come from, in a word.
    pub fn source(&self) -> &'static str {
        if matches!(self, Self::Stored(..)) { "store" } else { "computed" }
    }
}

impl fmt::Display for Oracle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stored(part, _) => write!(f, "Looked up in a finished {} job.", part.board()),
            Self::Computed(part, _) => write!(f, "Computed now, in the {} box.", part.board()),
            Self::Plain(values) => write!(f, "Computed now, from {} positions.", values.len()),
        }
    }
}

fn quick_method(board: Board, grundy: bool) -> Result<Method, SearchError> {
    let method = Method::choose(board, grundy)?;
    afford(method.estimate()?)
        .map_err(|cost| SearchError::bad_input(TooSlow { board, grundy, cost }))?;
    Ok(method)
}

/// Whether so few positions fit inside this one that the plain rules can try all their moves.
fn is_slender(position: &Position) -> bool {
    let squares: f64 = position.lengths().iter().copied().map(f64::from).sum();
    if squares * squares > MOST_PLAIN_MOVES {
        return false;
    }
    // The ways to fill the rows so far, by the greatest length allowed to the top one.
    let mut ways = vec![1.0];
    for &length in position.lengths().iter().rev() {
        let sums = (0..=length as usize).scan(0.0, |sum, n| {
            *sum += ways[n.min(ways.len() - 1)];
            Some(*sum)
        });
        ways = sums.collect();
    }
    ways[ways.len() - 1] * squares <= MOST_PLAIN_MOVES
}
