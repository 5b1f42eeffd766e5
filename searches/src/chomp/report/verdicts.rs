//! Verdicts on the positions inside one position: from a finished job, or computed on the spot.

use std::collections::HashMap;
use std::fmt;

use nimgrid_shared::Results;

use crate::chomp::kernel::Board;
use crate::chomp::parts::Method;
use crate::chomp::rules::Position;
use crate::kit::layered::Oracle;
use crate::kit::{Result, Verdict};

/// The most moves that the plain rules try in some seconds.
const MOST_PLAIN_MOVES: f64 = 2e7;

/// Where verdicts come from.
pub enum Verdicts<'a> {
    Table(Method, Oracle<'a>),
    /// A position with long thin arms holds far fewer positions than its box does.
    Plain(HashMap<Position, u32>),
}

/// The least box that holds a position.
pub fn box_of(position: &Position) -> Board {
    let lengths = position.lengths();
    Board { rows: lengths.len() as u32, cols: lengths.first().copied().unwrap_or(0) }
}

impl<'a> Verdicts<'a> {
    /// Those on `position`, whose box has no more rows than columns, and on all inside it.
    pub fn covering(position: &Position, grundy: bool, results: &'a dyn Results) -> Result<Self> {
        let board = box_of(position);
        let covering = Method::finished(results)?
            .into_iter()
            .filter(|part| part.board().contains(board) && (part.has_grundy_values() || !grundy));
        let best = covering.min_by_key(|part| (!part.has_grundy_values(), part.board().squares()));
        if let Some(part) = best {
            return Ok(Self::Table(part, Oracle::Stored(results)));
        }
        match Self::compute(board, grundy) {
            Err(_) if is_slender(position) => Ok(Self::Plain(position.grundy_values())),
            computed => computed,
        }
    }

    fn compute(board: Board, grundy: bool) -> Result<Self> {
        let (method, flag) =
            (Method::choose(board, grundy)?, if grundy { " --grundy" } else { "" });
        let job = format!("chomp --rows {} --cols {}{flag}", board.rows, board.cols);
        let what = format!("its {board} box");
        let oracle =
            Oracle::compute(method.estimate()?, |local| method.solve(local), (&what, &job))?;
        Ok(Self::Table(method, oracle))
    }

    /// The verdict on each of some positions that it covers.
    pub fn on(&self, positions: &[Position]) -> Result<Vec<Verdict>> {
        let shapes: Vec<&[u32]> = positions.iter().map(Position::lengths).collect();
        match self {
            Self::Table(method, oracle) => method.look_up(oracle.results(), &shapes),
            Self::Plain(values) => {
                Ok(positions.iter().map(|p| Verdict::value(values[p])).collect())
            }
        }
    }

    /// Where the verdicts come from, in a word.
    pub fn source(&self) -> &'static str {
        if let Self::Table(_, oracle) = self { oracle.source() } else { "computed" }
    }
}

impl fmt::Display for Verdicts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(part, Oracle::Stored(_)) => {
                write!(f, "Looked up in a finished {} job.", part.board())
            }
            Self::Table(part, _) => write!(f, "Computed now, in the {} box.", part.board()),
            Self::Plain(values) => write!(f, "Computed now, from {} positions.", values.len()),
        }
    }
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
