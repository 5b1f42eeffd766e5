//! The outcomes of a board of a few long rows, in one unit that checkpoints.
//!
//! The rows from the third down are a position's *tail*, and the P-positions with one tail are its
//! *line*. Blocks are numbered from 0, and hold the lines in lexicographic order of their tails.

mod block;
mod kernel;

use nimgrid_shared::{Estimate, Part, Plan, Results, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

use self::kernel::{Kernel, LONGEST_TAIL};
use super::board::{Board, BoardError, Ranks, advance, shapes};
use super::findings::Findings;
use super::method::{Verdict, Visit};

/// The most rows that a thin board has.
pub(super) const MOST_ROWS: u32 = LONGEST_TAIL as u32 + 2;
const MOST_MEMORY: f64 = 2e12;
const BLOCK_BYTES: usize = 1 << 17;

/// The P-positions of a thin board.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Thin {
    pub board: Board,
    /// A block ends with a length of the third row once it has this many bytes, and with any line
    /// once it has eight times as many.
    pub block: usize,
}

/// What has been published: the answer, and the checkpoint on the way to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Published {
    pub findings: Findings,
    /// For each block, the number of tails up to its end.
    ends: Vec<u64>,
}

impl Thin {
    pub fn new(board: Board) -> Self {
        Self { board, block: BLOCK_BYTES }
    }

    fn tail_rows(&self) -> usize {
        self.board.rows.saturating_sub(2) as usize
    }

    fn published(&self, results: &dyn Results) -> Result<Published, SearchError> {
        results.answer(self)?.ok_or_else(|| SearchError::failed("the board is not solved yet"))
    }

    /// Visits the tail and the line of each entry in a block, and steps `tail` past them.
    fn read_block(
        &self,
        mut block: &[u8],
        tail: &mut [u32],
        mut visit: impl FnMut(&[u32], &[u32]) -> Result<(), SearchError>,
    ) -> Result<(), SearchError> {
        let mut line = Vec::new();
        while !block.is_empty() {
            if third(tail) > self.board.cols {
                return Err(SearchError::damaged("a block holds more lines than its board"));
            }
            block::read(&mut block, third(tail), self.board.cols, &mut line)?;
            visit(tail, &line)?;
            advance(tail);
        }
        Ok(())
    }

    /// Visits each tail with the losing first row for each second row, from the shortest up. It is
    /// 0 where the board holds none.
    pub fn each_line(
        &self,
        results: &dyn Results,
        mut visit: impl FnMut(&[u32], &[u32]) -> Result<(), SearchError>,
    ) -> Result<(), SearchError> {
        let mut tail = vec![0; self.tail_rows()];
        (0..self.published(results)?.ends.len() as u64)
            .try_for_each(|key| self.read_block(&results.block(self, key)?, &mut tail, &mut visit))
    }

    /// Visits the P-positions in order of their tails, and then of their second rows.
    pub fn each(&self, results: &dyn Results, visit: &mut Visit) -> Result<(), SearchError> {
        self.each_line(results, |tail, line| {
            let mut shape = [&[0, 0], tail].concat();
            (third(tail)..).zip(line).filter(|&(_, &p)| p != 0).try_for_each(|(q, &p)| {
                (shape[0], shape[1]) = (p, q);
                visit(&shape, Verdict::outcome(true))
            })
        })
    }

    /// The verdict on each of some shapes. Each block that holds one is read once.
    pub fn look_up(
        &self,
        results: &dyn Results,
        shapes: &[&[u32]],
    ) -> Result<Vec<Verdict>, SearchError> {
        let (ranks, ends) = (Ranks::new(self.board), self.published(results)?.ends);
        let tail_rank = |i: usize| ranks.rank(self.tail_rows(), shapes[i].iter().copied().skip(2));
        let mut wanted: Vec<(u64, usize)> = (0..shapes.len()).map(|i| (tail_rank(i), i)).collect();
        wanted.sort_unstable_by(|a, b| b.cmp(a));
        let mut verdicts = vec![Verdict::default(); shapes.len()];
        while let Some(&(first, _)) = wanted.last() {
            let key = ends.partition_point(|&end| end <= first);
            let mut rank = key.checked_sub(1).map_or(0, |previous| ends[previous]);
            let mut tail = ranks.shape(self.tail_rows(), rank);
            self.read_block(&results.block(self, key as u64)?, &mut tail, |tail, line| {
                while let Some((_, i)) = wanted.pop_if(|(wanted, _)| *wanted == rank) {
                    let q = shapes[i].get(1).map_or(0, |q| q - third(tail));
                    verdicts[i] = Verdict::outcome(line.get(q as usize) == shapes[i].first());
                }
                rank += 1;
                Ok(())
            })?;
            if rank <= first {
                return Err(SearchError::damaged("a block holds fewer lines than it should"));
            }
        }
        Ok(verdicts)
    }

    /// Brings `kernel` and `tail` to where the last checkpoint was made.
    fn resume(
        &self,
        kernel: &mut Kernel,
        tail: &mut [u32],
        unit: &mut dyn Unit,
    ) -> Result<Published, SearchError> {
        let Some(checkpoint) = unit.resumed() else { return Ok(Published::default()) };
        let published: Published =
            postcard::from_bytes(&checkpoint).map_err(SearchError::damaged)?;
        let keys: Vec<u64> = (0..published.ends.len() as u64).collect();
        for keys in keys.chunks(16) {
            unit.checkpoint_due()?;
            for block in unit.blocks(keys)? {
                self.read_block(&block, tail, |tail, line| {
                    if tail[0] > 0 && tail.get(1).is_none_or(|&fourth| fourth == 0) {
                        kernel.step_to(tail, 0);
                    }
                    kernel.replay(tail, line);
                    Ok(())
                })?;
            }
        }
        if !(1..=self.board.cols).contains(&third(tail)) || tail[1..].iter().any(|&row| row > 0) {
            return Err(SearchError::damaged("a checkpoint does not match its blocks"));
        }
        kernel.step_to(tail, 0);
        Ok(published)
    }
}

fn third(tail: &[u32]) -> u32 {
    tail.first().copied().unwrap_or(0)
}

/// Counts a line's P-positions and notes its openings. Rows of only two lengths need `q` to equal
/// the third row or `p`, which is at an end of the line, unless the tail is empty.
fn note_line(findings: &mut Findings, tail: &[u32], line: &[u32]) {
    findings.p_positions += line.iter().filter(|&&p| p != 0).count() as u64;
    if tail.windows(2).filter(|rows| rows[0] > rows[1] && rows[1] > 0).count() > 1 {
        return;
    }
    let mut shape = [0; MOST_ROWS as usize];
    shape[2..2 + tail.len()].copy_from_slice(tail);
    let stride = if third(tail) == 0 { 1 } else { line.len().max(2) - 1 };
    for (i, &p) in line.iter().enumerate().step_by(stride) {
        (shape[0], shape[1]) = (p, third(tail) + i as u32);
        findings.note_opening(&shape);
    }
}

impl Part for Thin {
    const KIND: &'static str = "chomp/thin";
    const VERSION: u32 = 1;

    type State = ();
    type Summary = Published;
    type Answer = Published;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate, SearchError> {
        let Board { rows, cols } = self.board;
        let positions = self.board.positions()?;
        if rows > MOST_ROWS.min(cols) || !(1..=BLOCK_BYTES).contains(&self.block) {
            return Err(BoardError::BadSplit(self.board).into());
        }
        let count = |fewer| shapes(rows.saturating_sub(fewer), cols).unwrap_or(u64::MAX) as f64;
        // The third row's sheets hold a bit for each position with that row left out.
        let sheets = if rows > 2 { count(1) / 8.0 + count(2) * 8.0 } else { 0.0 };
        let memory = 1.1 * sheets + count(3) * (16.0 + f64::from(cols) / 8.0);
        if memory > MOST_MEMORY {
            return Err(BoardError::TooLarge(self.board).into());
        }
        let memory = memory as u64 + 128 * u64::from(cols) + (24 << 20);
        Ok(Estimate {
            size: positions.into(),
            seconds: count(2) * 30e-9 + count(1) * 2.5e-9 + positions as f64 * 2e-12,
            memory,
            least_memory: memory,
            disk: (count(1) * 0.1) as u64,
        })
    }

    fn start(&self) -> Plan<(), Published> {
        Plan::Stage(Stage { units: 1, state: (), progress: 0.0..1.0 })
    }

    fn next(&self, (): (), published: Published) -> Plan<(), Published> {
        Plan::Done(published)
    }

    fn solve(
        &self,
        (): &(),
        _: u64,
        (): &(),
        unit: &mut dyn Unit,
    ) -> Result<Published, SearchError> {
        let ranks = Ranks::new(self.board);
        let tails = ranks.size(self.tail_rows(), self.board.cols) as u64;
        let mut kernel = Kernel::new(&ranks, self.board);
        let mut tail = vec![0; self.tail_rows()];
        let mut published = self.resume(&mut kernel, &mut tail, unit)?;
        let (mut line, mut block) = (Vec::new(), Vec::new());
        for done in ranks.rank(tail.len(), tail.iter().copied()) + 1..=tails {
            kernel.solve(&tail, &mut line);
            block::write(&mut block, third(&tail), &line);
            if !line.is_empty() {
                note_line(&mut published.findings, &tail, &line);
            }
            let grown = advance(&mut tail);
            if done == tails || block.len() >= if grown == 0 { self.block } else { 8 * self.block }
            {
                unit.publish(published.ends.len() as u64, std::mem::take(&mut block))?;
                published.ends.push(done);
                if done == tails {
                    break;
                }
                if unit.checkpoint_due()? && grown == 0 {
                    let state = postcard::to_stdvec(&published).map_err(SearchError::failed)?;
                    unit.checkpoint(state, done as f64 / tails as f64)?;
                }
            }
            kernel.step_to(&tail, grown);
        }
        Ok(published)
    }

    fn merge(&self, published: &mut Published, other: Published) {
        published.findings.merge(other.findings);
        published.ends.extend(other.ends);
        published.ends.sort_unstable();
    }
}
