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

use crate::chomp::board::{Board, Ranks, advance};

/// The most rows in a tail.
pub(super) const LONGEST_TAIL: usize = 4;

/// For one row of the tail: the values of `p` that a bite in it wins. There is a *sheet* for each
/// shape of the rows below it, and in a sheet a set for each `q` that can stand above that shape.
struct Sheets {
    words: Vec<u64>,
    /// Where each sheet ends, by the rank of its shape.
    ends: Vec<usize>,
}

/// Solves the tails of a board, which must be given in lexicographic order.
pub(super) struct Kernel<'a> {
    ranks: &'a Ranks,
    board: Board,
    /// The words in a set of every `p`. The set for `q` in a sheet leaves out the first `q / 64`.
    words: usize,
    /// How far before the end of a sheet the set for each `q` starts.
    from_end: Vec<usize>,
    sheets: Vec<Sheets>,
    /// For each shape below the third row: the values of `p` that are won by a bite in the first
    /// two rows which also shortens the third.
    diagonal: Vec<u64>,
    /// For the current line: the values of `p` that are below `q`, outside the board, or won by a
    /// bite in the second row.
    running: Vec<u64>,
}

impl<'a> Kernel<'a> {
    pub fn new(ranks: &'a Ranks, board: Board) -> Self {
        let (cols, tail_rows) = (board.cols as usize, board.rows.saturating_sub(2) as usize);
        let words = cols / 64 + 1;
        let mut from_end = vec![0; cols + 2];
        for q in (0..=cols).rev() {
            from_end[q] = from_end[q + 1] + words - q / 64;
        }
        let sheets = (0..tail_rows).rev().map(|rows_below| {
            let (mut shape, mut end) = (vec![0; rows_below], 0);
            let ends = (0..ranks.size(rows_below, board.cols)).map(|_| {
                end += from_end[shape.first().map_or(0, |&length| length as usize)];
                advance(&mut shape);
                end
            });
            Sheets { ends: ends.collect(), words: vec![0; end] }
        });
        let sheets = sheets.collect();
        let mut diagonal = vec![0; words * ranks.size(tail_rows.saturating_sub(1), board.cols)];
        // The empty board is no position.
        diagonal[0] = 1;
        diagonal[words - 1] |= !1 << (cols % 64);
        Self { ranks, board, words, from_end, sheets, diagonal, running: vec![0; words] }
    }

    /// Prepares the sets for `tail`, which was reached by lengthening its row `grown`.
    pub fn step_to(&mut self, tail: &[u32], grown: usize) {
        let used = self.from_end[tail[0] as usize];
        let Sheets { words, ends } = &mut self.sheets[grown];
        let (rows_below, width) = (tail.len() - 1 - grown, tail[grown] - 1);
        let cut_shapes = self.ranks.widening(rows_below, width).flatten();
        for (new, old) in (self.ranks.size(rows_below, width)..).zip(cut_shapes) {
            words.copy_within(ends[old] - used..ends[old], ends[new] - used);
            if grown == 0 {
                self.diagonal
                    .copy_within(old * self.words..(old + 1) * self.words, new * self.words);
            }
        }
        for Sheets { words, ends } in &mut self.sheets[grown + 1..] {
            words[ends[0] - used..ends[0]].fill(0);
        }
    }

    /// Finds the line of `tail`: the losing `p` for each `q` from the third row's length up, or 0
    /// where the board holds none. It has no zeros at its end.
    pub fn solve(&mut self, tail: &[u32], line: &mut Vec<u32>) {
        line.clear();
        let (third, diagonal) = self.diagonal_of(tail);
        if self.diagonal[diagonal + third / 64..diagonal + self.words].iter().all(|&w| w == !0) {
            return;
        }
        self.running.copy_from_slice(&self.diagonal[diagonal..diagonal + self.words]);
        match tail.len() {
            0 => self.scan::<0>(tail, third, line),
            1 => self.scan::<1>(tail, third, line),
            2 => self.scan::<2>(tail, third, line),
            3 => self.scan::<3>(tail, third, line),
            _ => self.scan::<LONGEST_TAIL>(tail, third, line),
        }
        line.truncate(line.iter().rposition(|&p| p != 0).map_or(0, |last| last + 1));
        self.note_diagonal(tail, line);
    }

    /// Takes in a line that was found before. This keeps up only the third row's sets, so solving
    /// may go on only from the first tail with a longer third row.
    pub fn replay(&mut self, tail: &[u32], line: &[u32]) {
        let third = tail[0] as usize;
        let Sheets { words, ends } = &mut self.sheets[0];
        let end = ends[self.ranks.rank(tail.len() - 1, tail[1..].iter().copied()) as usize];
        for (&p, next_set) in line.iter().zip(&self.from_end[third + 1..]) {
            if p != 0 {
                words[end - next_set + p as usize / 64 - self.words] |= 1 << (p % 64);
            }
        }
        self.note_diagonal(tail, line);
    }

    /// The length of the third row, and where the tail's set starts in `diagonal`.
    #[inline]
    fn diagonal_of(&self, tail: &[u32]) -> (usize, usize) {
        let Some((&third, below)) = tail.split_first() else { return (0, 0) };
        (third as usize, self.words * self.ranks.rank(below.len(), below.iter().copied()) as usize)
    }

    fn note_diagonal(&mut self, tail: &[u32], line: &[u32]) {
        let Some(p) = line.first().map(|&p| p as usize).filter(|&p| p != 0) else { return };
        let (third, start) = self.diagonal_of(tail);
        let set = &mut self.diagonal[start..start + self.words];
        if p == third { set.fill(!0) } else { set[p / 64] |= 1 << (p % 64) }
    }

    fn scan<const TAIL: usize>(&mut self, tail: &[u32], third: usize, line: &mut Vec<u32>) {
        let used = self.from_end[third];
        let mut rows = self.sheets.iter_mut();
        let mut sheets: [&mut [u64]; TAIL] = std::array::from_fn(|row| {
            let Sheets { words, ends } = rows.next().expect("each row of a tail has its sheets");
            let below = tail[row + 1..].iter().copied();
            &mut words[ends[self.ranks.rank(TAIL - 1 - row, below) as usize] - used..][..used]
        });
        let running = &mut self.running[..];
        let words = running.len();
        running[third / 64] |= !(!0 << (third % 64));
        let last_q = if self.board.rows > 1 { self.board.cols as usize } else { 0 };
        // Words of `running` before `open` are full, and the current sets end at `end`.
        let (mut open, mut end) = (third / 64, 0);
        for q in third..last_q + 1 {
            while running[open] == !0 {
                open += 1;
                if open == words {
                    return;
                }
            }
            end += words - q / 64;
            let mut p = 0;
            for word in open..words {
                let at = end + word - words;
                let won = sheets.iter().fold(running[word], |won, sheet| won | sheet[at]);
                if won != !0 {
                    let bit = !won & (won + 1);
                    running[word] |= bit;
                    sheets.iter_mut().for_each(|sheet| sheet[at] |= bit);
                    p = word * 64 + won.trailing_ones() as usize;
                    break;
                }
            }
            line.push(p as u32);
            if p == q {
                return;
            }
            running[q / 64] |= 1 << (q % 64);
        }
    }
}
