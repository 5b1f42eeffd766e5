//! The three kinds of part: choosing one for a board, and reading its results whichever it was.

pub mod findings;
mod grundy;
mod pieces;
mod sieve;
mod stages;
mod thin;

use nimgrid_shared::{Estimate, Local, Part, PartSpec, Results};

use self::findings::Visit;
pub use self::findings::{Findings, Opening};
pub use self::grundy::Grundy;
pub use self::sieve::Sieve;
pub use self::thin::Thin;
pub use super::kernel::Board;
use super::kernel::BoardError;
use crate::kit::layered::LayeredTable;
use crate::kit::{Result, Verdict};

/// The part that solves a board. Its board has no more rows than columns.
#[derive(Clone, Debug)]
pub enum Method {
    Thin(Thin),
    Sieve(LayeredTable<Sieve>),
    Grundy(LayeredTable<Grundy>),
}

/// Evaluates an expression for whichever part a [`Method`] holds.
macro_rules! with_part {
    ($method:expr, $part:ident => $body:expr) => {
        match $method {
            Method::Thin($part) => $body,
            Method::Sieve($part) => $body,
            Method::Grundy($part) => $body,
        }
    };
}

impl Method {
    /// The method for a board and its transpose. Its estimate may yet refuse it.
    pub fn choose(board: Board, grundy: bool) -> Result<Self, BoardError> {
        board.positions()?;
        let board = board.lying();
        Ok(if grundy {
            Self::Grundy(LayeredTable(Grundy::new(board)))
        } else if board.rows <= thin::MOST_ROWS {
            Self::Thin(Thin::new(board))
        } else {
            Self::Sieve(LayeredTable(Sieve::new(board)?))
        })
    }

    /// The method of a recorded part.
    pub fn read(spec: &PartSpec) -> Result<Self> {
        match &spec.kind[..] {
            Thin::KIND => spec.read().map(Self::Thin),
            LayeredTable::<Sieve>::KIND => spec.read().map(Self::Sieve),
            _ => spec.read().map(Self::Grundy),
        }
    }

    /// Every finished part in `results`.
    pub fn finished(results: &dyn Results) -> Result<Vec<Self>> {
        let thin = results.finished()?.into_iter().map(Self::Thin);
        let sieves = results.finished()?.into_iter().map(Self::Sieve);
        let grundy = results.finished()?.into_iter().map(Self::Grundy);
        Ok(thin.chain(sieves).chain(grundy).collect())
    }

    pub fn board(&self) -> Board {
        with_part!(self, part => part.board)
    }

    pub fn has_grundy_values(&self) -> bool {
        matches!(self, Self::Grundy(_))
    }

    pub fn spec(&self) -> Result<PartSpec> {
        with_part!(self, part => PartSpec::of(part))
    }

    pub fn estimate(&self) -> Result<Estimate> {
        with_part!(self, part => part.estimate())
    }

    /// Solves the board on this thread.
    pub fn solve(&self, local: &mut Local) -> Result<()> {
        with_part!(self, part => local.solve(part).map(drop))
    }

    /// The findings, if the part is finished.
    pub fn findings(&self, results: &dyn Results) -> Result<Option<Findings>> {
        match self {
            Self::Thin(part) => Ok(results.answer(part)?.map(|published| published.findings)),
            Self::Sieve(part) => results.answer(part),
            Self::Grundy(part) => results.answer(part),
        }
    }

    /// Visits the positions that a finished part keeps: all, or only the P-positions.
    pub fn each(&self, results: &dyn Results, visit: &mut Visit) -> Result<()> {
        with_part!(self, part => part.each(results, visit))
    }

    /// The verdicts on some positions within the board of a finished part, from only the blocks
    /// that hold them.
    pub fn look_up(&self, results: &dyn Results, shapes: &[&[u32]]) -> Result<Vec<Verdict>> {
        with_part!(self, part => part.look_up(results, shapes))
    }
}
