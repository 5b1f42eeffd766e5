//! The outcomes of any board, shared among workers piece by piece. Only P-positions are kept.

mod bits;
mod block;
mod kernel;
mod leaves;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, OnceLock};

use nimgrid_shared::{Estimate, Part, Plan, Replay, Results, SearchError, Unit};
use serde::{Deserialize, Serialize};

use self::block::PList;
use self::kernel::{Scratch, Solve};
use self::leaves::Leaf;
use super::board::{Board, BoardError};
use super::findings::Findings;
use super::method::{Method, Visit};
use super::pieces::Pieces;
use super::register::BITS;
use super::stages::{Progress, Schedule};
use super::vector::dispatch;
use crate::VectorPath;
use crate::verdict::Verdict;

const LARGEST_PIECE: u64 = 1 << 24;
/// A generous size in bytes: about one position in 200 is a P-position.
const LARGEST_BLOCK: u64 = LARGEST_PIECE / 32;

/// The blocks of a stage this short are fetched in one round trip, not a few by each later unit.
const SHORT_STAGE: u64 = 64;

/// The P-positions of a board.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sieve {
    pub board: Board,
    /// The most positions in a piece.
    pub piece: u64,
}

/// What all the units of a board share.
pub(super) struct Tables {
    pieces: Pieces,
    schedule: Schedule,
    leaves: Vec<Leaf>,
    /// One for each thread that is between two units.
    scratch: Mutex<Vec<Scratch>>,
}

impl Sieve {
    /// Larger pieces read fewer blocks, and smaller ones keep more workers busy.
    pub fn new(board: Board) -> Result<Self, BoardError> {
        Ok(Self { board, piece: (board.positions()? / 120).clamp(1 << 20, LARGEST_PIECE) })
    }

    fn pieces(&self) -> Pieces {
        Pieces::of_size(self.board, self.piece)
    }

    fn tables(&self, leaf_size: usize) -> Tables {
        let pieces = self.pieces();
        let leaves = leaves::leaves(&pieces.ranks, pieces.rows(), leaf_size);
        Tables { schedule: pieces.schedule(), pieces, leaves, scratch: Mutex::default() }
    }

    fn solve_piece(
        &self,
        path: VectorPath,
        Tables { pieces, leaves, scratch: spare, .. }: &Tables,
        key: u64,
        unit: &mut dyn Unit,
    ) -> Result<Findings, SearchError> {
        let piece = pieces.holding(key);
        let mut scratch = spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        dispatch(path, Solve { pieces, leaves, piece: &piece, scratch: &mut scratch, unit })?;
        let found = &scratch.found;
        unit.publish(key, block::encode(piece.size, found))?;
        let mut findings = Findings { p_positions: found.len() as u64, ..Findings::default() };
        pieces.each_bitten_rectangle(&piece, |shape, index| {
            if found.binary_search(&(index as u32)).is_ok() {
                findings.note_opening(shape);
            }
        });
        if let Ok(mut spare) = spare.lock() {
            spare.push(scratch);
        }
        Ok(findings)
    }

    /// Visits the P-positions in lexicographic order.
    pub fn each(&self, results: &dyn Results, visit: &mut Visit) -> Result<(), SearchError> {
        let pieces = self.pieces();
        for piece in pieces.all() {
            let mut ranks = Vec::new();
            PList::new(&results.block(self, piece.key)?, piece.size)?
                .each(0..piece.size, |index| ranks.push(piece.key + index as u64))?;
            ranks.sort_unstable();
            for rank in ranks {
                visit(&pieces.ranks.shape(pieces.rows(), rank), Verdict::outcome(true))?;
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
            let mut lost = false;
            PList::new(block, size)?.each(index..index + 1, |_| lost = true)?;
            Ok(Verdict::outcome(lost))
        })
    }
}

impl Part for Sieve {
    const KIND: &'static str = "chomp/sieve";
    const VERSION: u32 = 1;

    type State = Progress;
    type Summary = Findings;
    type Answer = Findings;
    type Cache = OnceLock<Tables>;

    fn estimate(&self) -> Result<Estimate, SearchError> {
        let positions = self.board.positions()?;
        let list = Pieces::list_bytes(self.board, self.piece, LARGEST_PIECE)?;
        let list = list.ok_or(BoardError::TooLarge(self.board))?;
        let size = positions as f64;
        let disk = (2.0 * size * self.board.rough_p_share()) as u64;
        let least_memory = (16 << 20) + self.piece + list;
        Ok(Estimate {
            size: positions.into(),
            seconds: size * 0.33e-9 * (size / 6e8).max(1.0).powf(0.1) + disk as f64 * 8e-9,
            memory: least_memory + disk,
            least_memory,
            disk,
        })
    }

    fn start(&self) -> Plan<Progress, Findings> {
        self.pieces().start()
    }

    fn next(&self, progress: Progress, findings: Findings) -> Plan<Progress, Findings> {
        progress.next(findings)
    }

    fn solve(
        &self,
        progress: &Progress,
        index: u64,
        cache: &OnceLock<Tables>,
        unit: &mut dyn Unit,
    ) -> Result<Findings, SearchError> {
        let path = VectorPath::chosen().map_err(SearchError::bad_input)?;
        let tables = cache.get_or_init(|| self.tables(BITS));
        let previous = tables.schedule.previous(progress);
        if previous.len() as u64 <= SHORT_STAGE.min(unit.memory() / 8 / LARGEST_BLOCK) {
            unit.blocks(previous)?;
        }
        self.solve_piece(path, tables, tables.schedule.key(progress, index)?, unit)
    }

    fn replay(
        &self,
        findings: &Findings,
        results: &dyn Results,
        replay: &mut Replay,
    ) -> Result<(), SearchError> {
        super::replay::board(&Method::Sieve(self.clone()), findings, results, replay)
    }

    fn merge(&self, findings: &mut Findings, other: Findings) {
        findings.merge(other);
    }
}
