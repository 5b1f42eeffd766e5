//! The one unit of a thin board: it solves each tail in turn, publishes, and checkpoints.

use nimgrid_shared::{SearchError, Unit};

use super::{MOST_ROWS, Published, Thin, block};
use crate::chomp::kernel::thin::{Kernel, Pair, third};
use crate::chomp::kernel::{Ranks, advance};
use crate::chomp::parts::Findings;
use crate::kit::Result;
use crate::kit::simd::{Isa, Task};
use crate::kit::stored::{decode, encode};

pub struct Sweep<'a> {
    pub thin: &'a Thin,
    pub unit: &'a mut dyn Unit,
}

impl Task for Sweep<'_> {
    type Output = Result<Published>;

    #[inline(always)]
    fn run<I: Isa>(mut self, _: I) -> Self::Output {
        let thin = self.thin;
        let ranks = Ranks::new(thin.board);
        let tails = ranks.size(thin.tail_rows(), thin.board.cols) as u64;
        let mut kernel = Kernel::new(&ranks, thin.board);
        let mut published = self.resume(&ranks, &mut kernel)?;
        let first = published.ends.last().copied().unwrap_or(0);
        let mut tail = ranks.shape(thin.tail_rows(), first);
        let (mut line, mut block) = (Vec::new(), Vec::new());
        for done in first + 1..tails + 1 {
            kernel.solve::<I::Register>(&tail, &mut line);
            block::write(&mut block, third(&tail), &line)?;
            note_line(&mut published.findings, &tail, &line);
            let grown = advance(&mut tail);
            let full = if grown == 0 { thin.block } else { 8 * thin.block };
            if block.len() >= full || done == tails {
                self.unit.publish(published.ends.len() as u64, block.clone())?;
                block.clear();
                published.ends.push(done);
                if done == tails {
                    break;
                }
                if self.unit.checkpoint_due()? && grown == 0 {
                    self.unit.checkpoint(encode(&published)?, done as f64 / tails as f64)?;
                }
            }
            kernel.step_to(&tail, grown);
        }
        Ok(published)
    }
}

impl Sweep<'_> {
    /// Brings `kernel` to where the last checkpoint was made, which is where the third row grew.
    fn resume(&mut self, ranks: &Ranks, kernel: &mut Kernel) -> Result<Published> {
        let Self { thin, unit } = self;
        let Some(checkpoint) = unit.resumed() else { return Ok(Published::default()) };
        let published: Published = decode(&checkpoint)?;
        let starts_a_third_row =
            |tail: &[u32]| third(tail) > 0 && tail.get(1).is_none_or(|&fourth| fourth == 0);
        let next = ranks.shape(thin.tail_rows(), published.ends.last().copied().unwrap_or(0));
        if !starts_a_third_row(&next) || third(&next) > thin.board.cols {
            return Err(SearchError::damaged("a checkpoint does not fit its board"));
        }
        let keys: Vec<u64> = (0..published.ends.len() as u64).collect();
        for keys in keys.chunks(16) {
            unit.checkpoint_due()?;
            for (&key, block) in keys.iter().zip(unit.blocks(keys)?) {
                thin.read_block(ranks, &block, published.tails(key as usize), |_, tail, line| {
                    if starts_a_third_row(tail) {
                        kernel.step_to(tail, 0);
                    }
                    kernel.replay(tail, line);
                    Ok(())
                })?;
            }
        }
        kernel.step_to(&next, 0);
        Ok(published)
    }
}

/// Counts a line's P-positions and notes its openings. Rows of only two lengths need `q` to equal
/// the third row or `p`, which is at an end of the line, unless the tail is empty.
#[inline(always)]
fn note_line(findings: &mut Findings, tail: &[u32], line: &[Pair]) {
    findings.p_positions = findings.p_positions.saturating_add(line.len() as u64);
    let steps = tail.windows(2).filter(|rows| rows[0] > rows[1] && rows[1] > 0);
    if line.is_empty() || steps.count() > 1 {
        return;
    }
    let mut shape = [0; MOST_ROWS as usize];
    shape[2..2 + tail.len()].copy_from_slice(tail);
    let stride = if third(tail) == 0 { 1 } else { line.len().max(2) - 1 };
    for &Pair { p, q } in line.iter().step_by(stride) {
        (shape[0], shape[1]) = (p, q);
        findings.note_opening(&shape);
    }
}
