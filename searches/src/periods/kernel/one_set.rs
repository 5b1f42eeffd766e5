//! Playing one set of any size, 64 heaps at a time.
//!
//! Why it is right: a heap has the value v if it has no lesser value and no move to a v. So the
//! heaps of each value form a *plane* of bits, which follows the rule for P-positions among the
//! heaps that lower planes left free. Outcomes are plane 0 alone. Moves of a word or more are
//! shifts of earlier words, and shorter ones are looked up, a block of heaps at a time.

use serde::{Deserialize, Serialize};

use crate::kit::bad_input;
use crate::periods::rules::{Rules, Sequence};

/// The heaps in a word.
pub const WORD: u64 = u64::BITS as u64;
/// The heaps that one lookup settles. Six cover a word, and the table fits the fastest cache.
const BLOCK: usize = 11;
const PATTERNS: usize = 1 << BLOCK;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the nim-values of {size} moves up to {max_move} take too much memory; keep size × max S within {}",
    OneSetKernel::NIM_LIMIT
)]
pub struct TooDense {
    size: u64,
    max_move: u32,
}

bad_input!(TooDense);

/// The latest values of a sequence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecentValues {
    /// How many words have been played.
    pub end: u64,
    /// For each value, the last few words, equally many of each. Missing planes are all zeros.
    planes: Vec<Vec<u64>>,
}

impl RecentValues {
    pub fn planes(&self) -> usize {
        self.planes.len()
    }

    /// How many words of each plane it holds.
    pub fn words(&self) -> u64 {
        self.planes.first().map_or(0, Vec::len) as u64
    }

    /// The words of each plane from number `first` on.
    pub fn words_from(&self, first: u64) -> impl Iterator<Item = &[u64]> {
        self.planes.iter().map(move |words| &words[words.len() - (self.end - first) as usize..])
    }

    /// Which of the 64 heaps from `heap` on have this value.
    pub fn bits(&self, value: usize, heap: u64) -> u64 {
        let Some(words) = self.planes.get(value) else { return 0 };
        let at = words.len() - (self.end - heap / WORD) as usize;
        let next = words.get(at + 1).copied().unwrap_or(0);
        (join(words[at], next) >> (heap % WORD)) as u64
    }

    /// The value of one of the latest heaps.
    pub fn value(&self, heap: u64) -> u32 {
        (0..self.planes()).take_while(|&value| self.bits(value, heap) & 1 == 0).count() as u32
    }
}

fn join(low: u64, high: u64) -> u128 {
    u128::from(high) << WORD | u128::from(low)
}

/// What extends the [`RecentValues`] of one sequence.
pub struct OneSetKernel<'a> {
    rules: &'a Rules,
    sequence: Sequence,
    /// The moves that are shorter than a word.
    short: &'a [u32],
    /// Those by which the last word reaches the next, but not its first block. That block need not
    /// wait for them.
    middling: &'a [u32],
    long: Vec<u32>,
    /// Absent if no move is short.
    blocks: Option<Box<Blocks>>,
    /// The heaps being played that already have a value.
    taken: Vec<u64>,
}

impl<'a> OneSetKernel<'a> {
    /// The most that the size of a set times max S may be, for nim-values. Their planes may need
    /// so many bits.
    pub const NIM_LIMIT: u64 = 1 << 27;

    /// Whether sets of this size and largest move can be played.
    pub fn check(sequence: Sequence, size: u64, max_move: u32) -> Result<(), TooDense> {
        if sequence == Sequence::Nim && size * u64::from(max_move) > Self::NIM_LIMIT {
            return Err(TooDense { size, max_move });
        }
        Ok(())
    }

    pub fn new(rules: &'a Rules, sequence: Sequence) -> Result<Self, TooDense> {
        let moves = rules.moves.moves();
        Self::check(sequence, moves.len() as u64, rules.moves.max_move())?;
        let below = |limit| moves.partition_point(|&s| s < limit);
        let short = &moves[..below(u64::BITS)];
        let middling = &moves[below(u64::BITS + BLOCK as u32)..below(2 * u64::BITS)];
        let long = moves[short.len()..].iter().copied().filter(|s| !middling.contains(s)).collect();
        let blocks = (!short.is_empty()).then(|| Blocks::new(short));
        Ok(Self { rules, sequence, short, middling, long, blocks, taken: Vec::new() })
    }

    /// The words in a *window*: enough heaps to fix all later values.
    pub fn window(&self) -> u64 {
        u64::from(self.rules.moves.max_move()).div_ceil(WORD)
    }

    /// Roughly how many operations the next word of `recent` takes.
    pub fn cost(&self, recent: &RecentValues) -> u64 {
        (recent.planes() * (self.rules.moves.moves().len() + 16)) as u64
    }

    /// The values before heap 0. Overshooting is moving to a negative heap, whose value is 0.
    pub fn blank(&self) -> RecentValues {
        let negative_heaps = if self.rules.overshoot { u64::MAX } else { 0 };
        RecentValues { end: 0, planes: vec![vec![negative_heaps; self.kept()]] }
    }

    /// The words that have a heap whose outcome is fixed.
    pub fn fixed_words(&self) -> u64 {
        self.rules.fixed_heaps().div_ceil(WORD)
    }

    /// Whether values that were read back can be played on.
    pub fn fits(&self, recent: &RecentValues) -> bool {
        let words = recent.planes.first().map_or(0, Vec::len);
        words >= self.kept() && recent.planes.iter().all(|plane| plane.len() == words)
    }

    /// Forgets all but the last window of `recent` and two more words.
    pub fn trim(&self, recent: &mut RecentValues) {
        for plane in &mut recent.planes {
            plane.drain(..plane.len() - self.kept());
        }
    }

    /// [Trims](Self::trim) `recent`, and adds some words to it.
    pub fn play(&mut self, recent: &mut RecentValues, words: u64) {
        self.trim(recent);
        let (kept, mut taken) = (self.kept(), std::mem::take(&mut self.taken));
        taken.clear();
        taken.resize(words as usize, 0);
        for value in 0.. {
            if value == recent.planes() {
                if self.sequence == Sequence::Outcome || taken.iter().all(|&w| w == u64::MAX) {
                    break;
                }
                recent.planes.push(vec![0; kept]);
            }
            let plane = &mut recent.planes[value];
            plane.resize(kept + taken.len(), 0);
            let fixed = self.fixed_words().saturating_sub(recent.end).min(words) as usize;
            self.fill_fixed(&mut plane[..kept + fixed], recent.end);
            let has_heap_0 = value == 0 && recent.end == 0 && fixed == 0;
            self.fill(&mut plane[fixed..], &mut taken[fixed..], has_heap_0);
        }
        (recent.end, self.taken) = (recent.end + words, taken);
    }

    fn kept(&self) -> usize {
        self.window() as usize + 2
    }

    /// Works out heap by heap the words from number `first` on, in which some outcomes are fixed.
    fn fill_fixed(&self, plane: &mut [u64], first: u64) {
        let start = self.kept() as u64 * WORD;
        for (bit, heap) in (start..plane.len() as u64 * WORD).zip(first * WORD..) {
            let is_p = |bit: u64| plane[(bit / WORD) as usize] >> (bit % WORD) & 1 == 1;
            let can_win = || self.rules.moves.moves().iter().any(|&s| is_p(bit - u64::from(s)));
            let wins = self.rules.fixed(heap).unwrap_or_else(can_win);
            plane[(bit / WORD) as usize] |= u64::from(!wins) << (bit % WORD);
        }
    }

    /// Works out the last words of a plane, which are zero so far.
    fn fill(&self, plane: &mut [u64], taken: &mut [u64], has_heap_0: bool) {
        // Even with overshooting, heap 0 has no move.
        let mut movable = !u64::from(has_heap_0);
        let (mut older, mut last) = (plane[self.kept() - 2], plane[self.kept() - 1]);
        let mut carry =
            self.short.iter().fold(0, |bits, s| bits | last >> (u64::BITS - s)) & movable;
        for (at, taken) in (self.kept()..).zip(taken) {
            let (mut barred, mut barred_later) = (*taken, 0);
            for &s in &self.long {
                let from = at - (s / u64::BITS) as usize;
                barred |= (join(plane[from - 1], plane[from]) << (s % u64::BITS) >> WORD) as u64;
            }
            for &s in self.middling {
                barred |= older >> (2 * u64::BITS - s);
                barred_later |= last << (s - u64::BITS);
            }
            barred &= std::mem::replace(&mut movable, u64::MAX);
            older = last;
            (last, carry) = match &self.blocks {
                Some(blocks) => blocks.settle(barred | carry, barred_later),
                None => (!(barred | barred_later), 0),
            };
            plane[at] = last;
            *taken |= last;
        }
    }
}

/// What happens in a block, for each pattern of its heaps that are barred from a plane.
struct Blocks {
    /// The heaps of the block that join the plane.
    joining: [u16; PATTERNS],
    /// The heaps after the block that have a short move to one of those.
    barring: [u64; PATTERNS],
    /// The first block of those. Having it ready shortens the chain from one lookup to the next.
    barring_next: [u16; PATTERNS],
}

impl Blocks {
    fn new(short: &[u32]) -> Box<Self> {
        let short = short.iter().fold(0_u128, |bits, s| bits | 1 << s);
        let mut blocks = Box::new(Self {
            joining: [0; PATTERNS],
            barring: [0; PATTERNS],
            barring_next: [0; PATTERNS],
        });
        for barred in (0..PATTERNS - 1).rev() {
            let first = barred.trailing_ones();
            let rest = (barred | ((short | 1) << first) as usize) % PATTERNS;
            blocks.joining[barred] = blocks.joining[rest] | 1 << first;
            blocks.barring[barred] = blocks.barring[rest] | (short << first >> BLOCK) as u64;
            blocks.barring_next[barred] = (blocks.barring[barred] % PATTERNS as u64) as u16;
        }
        blocks
    }

    /// The heaps of a word that join a plane, and those of the next word that they bar, given the
    /// heaps that earlier words and planes bar. None of `barred_later` is in the first block.
    #[inline]
    fn settle(&self, barred: u64, barred_later: u64) -> (u64, u64) {
        /// The last block starts early, so as to end with the word.
        const OVERLAP: usize = BLOCK - WORD as usize % BLOCK;
        const LAST: usize = WORD as usize - BLOCK;

        let (mut pattern, mut joining) = (barred as usize % PATTERNS, 0);
        let mut ahead = (barred | barred_later) >> BLOCK;
        for start in (0..LAST).step_by(BLOCK) {
            joining |= u64::from(self.joining[pattern]) << start;
            let next = (ahead as usize % PATTERNS) | usize::from(self.barring_next[pattern]);
            ahead |= self.barring[pattern];
            if start + BLOCK < LAST {
                (pattern, ahead) = (next, ahead >> BLOCK);
            }
        }
        let pattern = ((ahead as usize) << OVERLAP | ((1 << OVERLAP) - 1)) % PATTERNS;
        joining |= u64::from(self.joining[pattern]) << LAST;
        (joining, ahead >> (BLOCK - OVERLAP) | self.barring[pattern])
    }
}
