//! The Grundy value of every position of a board.
//!
//! Workers share a board piece by piece. A piece reads one value for each of its positions and each
//! bite in its top rows, which is too many when rows are long. So a thin board is one unit, which
//! carries what the first row's bites reach from each length of that row to the next.

mod block;
mod kernel;

use std::sync::OnceLock;

use nimgrid_shared::{Estimate, Part, Plan, Replay, Results, SearchError, Unit};
use serde::{Deserialize, Serialize};

use self::kernel::Kernel;
use super::board::{Board, BoardError, advance, shapes};
use super::findings::Findings;
use super::method::{Method, Visit};
use super::pieces::{Piece, Pieces};
use super::stages::{Progress, Schedule};
use crate::stored::{encode, resume};
use crate::verdict::Verdict;

const MOST_POSITIONS: u64 = 1_000_000_000_000;
const LARGEST_PIECE: u64 = 1 << 17;
/// The most positions with one length of the first row, which are a block of a thin board.
const LARGEST_THIN_PIECE: u64 = 1 << 24;
const MOST_THIN_ROWS: u32 = 4;

/// The Grundy values of a board.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Grundy {
    pub board: Board,
    /// The most positions in a piece, or nothing if the board is solved as a thin one.
    pub piece: Option<u64>,
}

/// The positions in `board` with the longest first row.
fn last_thin_piece(board: Board) -> u64 {
    shapes(board.rows.saturating_sub(1), board.cols).unwrap_or(u64::MAX)
}

impl Grundy {
    pub fn new(board: Board) -> Self {
        let is_thin = board.rows <= MOST_THIN_ROWS && last_thin_piece(board) <= LARGEST_THIN_PIECE;
        Self { board, piece: (!is_thin).then_some(LARGEST_PIECE) }
    }

    fn pieces(&self) -> Pieces {
        match self.piece {
            Some(size) => Pieces::of_size(self.board, size),
            None => Pieces::by_first_row(self.board),
        }
    }

    /// A position has fewer moves than squares, so its value is below this.
    fn limit(&self) -> usize {
        self.board.squares() as usize
    }

    fn solve_piece(
        &self,
        pieces: &Pieces,
        key: u64,
        unit: &mut dyn Unit,
    ) -> Result<Findings, SearchError> {
        let piece = pieces.holding(key);
        let mut kernel = Kernel::new(&pieces.ranks, piece.rows, piece.width, self.limit());
        pieces.each_source(&piece, 2 * LARGEST_PIECE, unit, |source, block| {
            let values = block::decode(block, source.size, source.range.clone(), self.limit())?;
            kernel.above.widen(&pieces.ranks, source.width);
            kernel.above.insert(values.into_iter());
            Ok(())
        })?;
        let mut findings = Findings::default();
        publish(pieces, &piece, &kernel.solve(piece.width, key == 0), &mut findings, unit)?;
        Ok(findings)
    }

    fn solve_thin(&self, unit: &mut dyn Unit) -> Result<Findings, SearchError> {
        let (pieces, cols) = (self.pieces(), self.board.cols);
        let (published, mut findings): (u32, Findings) = resume(unit)?.unwrap_or_default();
        let all = pieces.ranks.size(pieces.rows(), cols) as f64;
        let mut kernel = Kernel::new(&pieces.ranks, pieces.rows() - 1, cols, self.limit());
        for (length, piece) in (1..).zip(pieces.all().skip(1)) {
            let values = if length <= published {
                kernel.above.widen(&pieces.ranks, length);
                let block = unit.blocks(&[piece.key])?.pop().unwrap_or_default();
                block::decode(&block, piece.size, 0..piece.size, self.limit())?
            } else {
                let values = kernel.solve(length, false);
                publish(&pieces, &piece, &values, &mut findings, unit)?;
                values
            };
            kernel.above.insert(values.into_iter());
            if unit.checkpoint_due()? && published < length && length < cols {
                let done = (piece.key + piece.size as u64) as f64;
                unit.checkpoint(encode(&(length, &findings))?, done / all)?;
            }
        }
        Ok(findings)
    }

    /// Visits every position in lexicographic order.
    pub fn each(&self, results: &dyn Results, visit: &mut Visit) -> Result<(), SearchError> {
        let pieces = self.pieces();
        let mut shape = vec![0; pieces.rows()];
        for piece in pieces.all() {
            // The empty board is no position.
            let range = usize::from(piece.key == 0)..piece.size;
            if !range.is_empty() {
                let block = results.block(self, piece.key)?;
                for value in block::decode(&block, piece.size, range, self.limit())? {
                    advance(&mut shape);
                    visit(&shape, Verdict::value(value.into()))?;
                }
            }
        }
        Ok(())
    }

    /// The verdict on each of some shapes.
    pub fn look_up(
        &self,
        results: &dyn Results,
        shapes: &[&[u32]],
    ) -> Result<Vec<Verdict>, SearchError> {
        let read = |key| results.block(self, key);
        self.pieces().look_up(shapes, read, |block, size, index| {
            let values = block::decode(block, size, index..index + 1, self.limit())?;
            Ok(Verdict::value(values[0].into()))
        })
    }
}

/// Publishes the values of a piece, and adds what they show to `findings`.
fn publish(
    pieces: &Pieces,
    piece: &Piece,
    values: &[u16],
    findings: &mut Findings,
    unit: &mut dyn Unit,
) -> Result<(), SearchError> {
    let positions = &values[usize::from(piece.key == 0)..];
    findings.p_positions = findings
        .p_positions
        .saturating_add(positions.iter().filter(|&&value| value == 0).count() as u64);
    pieces.each_bitten_rectangle(piece, |shape, index| {
        findings.note_rectangle(shape, values[index]);
        if values[index] == 0 {
            findings.note_opening(shape);
        }
    });
    unit.publish(piece.key, block::encode(values))
}

impl Part for Grundy {
    const KIND: &'static str = "chomp/grundy";
    const VERSION: u32 = 1;

    type State = Progress;
    type Summary = Findings;
    type Answer = Findings;
    type Cache = OnceLock<(Pieces, Schedule)>;

    fn estimate(&self) -> Result<Estimate, SearchError> {
        let board = self.board;
        let positions = board.positions()?;
        if positions > MOST_POSITIONS {
            return Err(BoardError::TooLargeForGrundy(board).into());
        }
        if board.squares() > 1 << 16 {
            return Err(BoardError::ValuesTooLarge(board).into());
        }
        let set_bytes = 8 * (board.squares() / 64 + 1);
        let disk = if board.squares() > 400 { positions + positions / 2 } else { positions };
        let (least_memory, held, nanoseconds) = if let Some(piece) = self.piece {
            let list = Pieces::list_bytes(board, piece, LARGEST_PIECE)?;
            let list = list.ok_or(BoardError::TooLargeForGrundy(board))?;
            let memory = 3 * piece * set_bytes + list;
            (memory, disk, 20.0 + 0.2 * board.squares() as f64)
        } else if last_thin_piece(board) <= LARGEST_THIN_PIECE && board == board.lying() {
            (last_thin_piece(board) * (set_bytes + 12) * 21 / 20, 0, 30.0 + set_bytes as f64 / 16.0)
        } else {
            return Err(BoardError::BadSplit(board).into());
        };
        let least_memory = least_memory + (16 << 20);
        Ok(Estimate {
            size: positions.into(),
            seconds: positions as f64 * nanoseconds * 1e-9,
            memory: least_memory + held,
            least_memory,
            disk,
        })
    }

    fn start(&self) -> Plan<Progress, Findings> {
        if self.piece.is_some() { self.pieces().start() } else { Progress::one_unit() }
    }

    fn next(&self, progress: Progress, findings: Findings) -> Plan<Progress, Findings> {
        progress.next(findings)
    }

    fn solve(
        &self,
        progress: &Progress,
        index: u64,
        cache: &Self::Cache,
        unit: &mut dyn Unit,
    ) -> Result<Findings, SearchError> {
        if self.piece.is_none() {
            return self.solve_thin(unit);
        }
        let (pieces, schedule) = cache.get_or_init(|| {
            let pieces = self.pieces();
            let schedule = pieces.schedule();
            (pieces, schedule)
        });
        self.solve_piece(pieces, schedule.key(progress, index)?, unit)
    }

    fn replay(
        &self,
        findings: &Findings,
        results: &dyn Results,
        replay: &mut Replay,
    ) -> Result<(), SearchError> {
        super::replay::board(&Method::Grundy(self.clone()), findings, results, replay)
    }

    fn merge(&self, findings: &mut Findings, other: Findings) {
        findings.merge(other);
    }
}
