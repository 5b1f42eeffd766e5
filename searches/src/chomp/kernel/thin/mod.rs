//! Finds the P-positions of a thin board without visiting the other positions.
//!
//! Write a position as `(p, q, tail)`. For fixed `q` and `tail` at most one `p` loses, because a
//! longer first row can be bitten down to it. That `p` is the least one, from `q` up, that no bite
//! in a lower row wins, and such a bite keeps `p`: so it is the least number missing from a few
//! sets, one for each lower row. And once some `(q, q, tail)` loses, a bite in the first row wins
//! for every greater `q`, which ends the tail's *line* of P-positions early.
//!
//! The bites in a row of length `n` are the one that takes its last square, and those of the
//! position that this leaves. So a row's set is kept under the lengths of all the other rows, and
//! grows in place as that row does, by the P-position just found. Where the rows below it reach the
//! new length too, the set starts as a copy of the one in which they are one square shorter.

mod scan;

use self::scan::scan;
use super::{Board, Ranks, advance};
use crate::kit::simd::{Bits512, Register, WORDS};

/// The most rows in a tail.
pub const LONGEST_TAIL: usize = 4;

/// The first two rows of a P-position. A line has at most one for each `q`, in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub p: u32,
    pub q: u32,
}

/// The length of the third row, which is the first of a tail.
pub fn third(tail: &[u32]) -> u32 {
    tail.first().copied().unwrap_or(0)
}

/// For one row of the tail: the values of `p` that a bite in it wins. There is a *sheet* for each
/// shape of the rows below it, and in a sheet a set for each `q` that can stand above that shape.
///
/// The sets of eight `q` form a *band*, with one mask for each word from `q / 64` on.
struct Sheets {
    masks: Vec<Bits512>,
    /// Where each sheet ends, by the rank of its shape.
    ends: Vec<usize>,
}

/// Solves the tails of a board, which must be given in lexicographic order.
pub struct Kernel<'a> {
    ranks: &'a Ranks,
    board: Board,
    /// The words in a set of every `p`.
    words: usize,
    /// How far before the end of a sheet each band starts.
    from_end: Vec<usize>,
    sheets: Vec<Sheets>,
    /// For each shape below the third row: the values of `p` that are outside the board, or won by
    /// a bite in the first two rows which also shortens the third.
    diagonal: Vec<u64>,
    /// For the current line: those, and the values of `p` that any bite in the second row wins.
    running: Vec<u64>,
}

impl<'a> Kernel<'a> {
    pub fn new(ranks: &'a Ranks, board: Board) -> Self {
        let (cols, tail_rows) = (board.cols as usize, board.rows.saturating_sub(2) as usize);
        let words = cols / 64 + 1;
        let mut from_end = vec![0; cols / WORDS + 2];
        for band in (0..=cols / WORDS).rev() {
            from_end[band] = from_end[band + 1] + words - band * WORDS / 64;
        }
        let sheets = (0..tail_rows).rev().map(|rows_below| {
            let (mut shape, mut end) = (vec![0; rows_below], 0);
            let ends = (0..ranks.size(rows_below, board.cols)).map(|_| {
                end += from_end[shape.first().map_or(0, |&length| length as usize / WORDS)];
                advance(&mut shape);
                end
            });
            Sheets { ends: ends.collect(), masks: vec![Bits512::EMPTY; end] }
        });
        let mut sheets: Vec<Sheets> = sheets.collect();
        // The third row's sets also rule out each `p` below `q`, and pass that on to their copies.
        // With no third row there is no need, since the line itself has taken them all.
        if let Some(Sheets { masks, ends }) = sheets.first_mut() {
            for q in 0..=cols {
                masks[ends[0] - from_end[q / WORDS]].0[q % WORDS] = !(!0 << (q % 64));
            }
        }
        let mut diagonal = vec![0; words * ranks.size(tail_rows.saturating_sub(1), board.cols)];
        // The empty board is no position.
        diagonal[0] = 1;
        diagonal[words - 1] |= !1 << (cols % 64);
        Self { ranks, board, words, from_end, sheets, diagonal, running: vec![0; words] }
    }

    /// Prepares the sets for `tail`, which was reached by lengthening its row `grown`.
    #[inline(always)]
    pub fn step_to(&mut self, tail: &[u32], grown: usize) {
        let (used, words) = (self.from_end[tail[0] as usize / WORDS], self.words);
        let Sheets { masks, ends } = &mut self.sheets[grown];
        let (rows_below, width) = (tail.len() - 1 - grown, tail[grown] - 1);
        let cut_shapes = self.ranks.widening(rows_below, width).flatten();
        for (new, old) in (self.ranks.size(rows_below, width)..).zip(cut_shapes) {
            masks.copy_within(ends[old] - used..ends[old], ends[new] - used);
            if grown == 0 {
                self.diagonal.copy_within(old * words..(old + 1) * words, new * words);
            }
        }
        for Sheets { masks, ends } in &mut self.sheets[grown + 1..] {
            masks[ends[0] - used..ends[0]].fill(Bits512::EMPTY);
        }
    }

    /// Finds the line of `tail`.
    #[inline(always)]
    pub fn solve<R: Register>(&mut self, tail: &[u32], line: &mut Vec<Pair>) {
        line.clear();
        match tail.len() {
            0 => self.solve_with::<R, 0>(tail, line),
            1 => self.solve_with::<R, 1>(tail, line),
            2 => self.solve_with::<R, 2>(tail, line),
            3 => self.solve_with::<R, 3>(tail, line),
            _ => self.solve_with::<R, LONGEST_TAIL>(tail, line),
        }
    }

    /// Takes in a line that was found before. This keeps up only the third row's sets, so solving
    /// may go on only from the first tail with a longer third row.
    pub fn replay(&mut self, tail: &[u32], line: &[Pair]) {
        let shape = self.ranks.rank(tail.len() - 1, tail[1..].iter().copied()) as usize;
        let Sheets { masks, ends } = &mut self.sheets[0];
        for (p, q) in line.iter().map(|pair| (pair.p as usize, pair.q as usize)) {
            let band = ends[shape] - self.from_end[q / WORDS];
            masks[band + p / 64 - q / 64].0[q % WORDS] |= 1 << (p % 64);
        }
        self.note_diagonal(tail[0], shape, line);
    }

    #[inline(always)]
    fn solve_with<R: Register, const TAIL: usize>(&mut self, tail: &[u32], line: &mut Vec<Pair>) {
        let third = third(tail);
        // The rank of the shape below each row of the tail.
        let mut shapes = [0; TAIL];
        for row in (1..TAIL).rev() {
            shapes[row - 1] = shapes[row] + self.ranks.before(TAIL - row, tail[row]) as usize;
        }
        let below_third = shapes.first().copied().unwrap_or(0);
        let diagonal = &self.diagonal[below_third * self.words..][..self.words];
        if diagonal[third as usize / 64..].iter().all(|&word| word == !0) {
            return;
        }
        self.running.copy_from_slice(diagonal);
        let used = self.from_end[third as usize / WORDS];
        let mut sheets: [&mut [Bits512]; TAIL] = std::array::from_fn(|_| Default::default());
        for (row, Sheets { masks, ends }) in self.sheets[..TAIL].iter_mut().enumerate() {
            sheets[row] = &mut masks[ends[shapes[row]] - used..][..used];
        }
        let last_q = if self.board.rows > 1 { self.board.cols as usize } else { 0 };
        scan::<R, TAIL>(sheets, &mut self.running, third as usize..last_q + 1, line);
        self.note_diagonal(third, below_third, line);
    }

    #[inline(always)]
    fn note_diagonal(&mut self, third: u32, shape: usize, line: &[Pair]) {
        if let Some(&Pair { p, q }) = line.first().filter(|first| first.q == third) {
            let set = &mut self.diagonal[shape * self.words..][..self.words];
            if p == q { set.fill(!0) } else { set[p as usize / 64] |= 1 << (p % 64) }
        }
    }
}
