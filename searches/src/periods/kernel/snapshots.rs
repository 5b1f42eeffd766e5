//! Noticing that a sequence has returned to a window that it had before.
//!
//! A return may fall on any heap, but the values are looked at only once a word. So a snapshot is
//! hashed at 64 successive heaps; if its window is on the cycle then so are those, and one of them
//! returns at the end of a word. Hashes only pick what to compare: a return is always checked in full.

use super::one_set::{RecentValues, WORD};

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const FILTER_WORDS: usize = 1024;

/// Copies of the recent values, oldest first. The window of each ends one word before the copy does.
pub struct Snapshots {
    /// The words in a window.
    window: u64,
    copies: Vec<RecentValues>,
    /// For each snapshot, the hash of its window moved on by 0 to 63 heaps.
    hashes: Vec<[u64; WORD as usize]>,
    /// A Bloom filter, which rules out most other hashes.
    filter: Box<[u64; FILTER_WORDS]>,
}

/// The first return of the window of a snapshot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Return {
    /// The heaps since the snapshot.
    pub period: u64,
    /// The snapshot's place.
    pub snapshot: usize,
}

impl Snapshots {
    pub fn new(window: u64, copies: impl IntoIterator<Item = RecentValues>) -> Self {
        let filter = Box::new([0; FILTER_WORDS]);
        let mut snapshots = Self { window, copies: Vec::new(), hashes: Vec::new(), filter };
        copies.into_iter().for_each(|recent| snapshots.push(recent));
        snapshots
    }

    pub fn copies(&self) -> &[RecentValues] {
        &self.copies
    }

    pub fn push(&mut self, recent: RecentValues) {
        let start = self.start(recent.end);
        let hashes = std::array::from_fn(|shift| {
            let heaps = (0..self.window).map(|word| start + word * WORD + shift as u64);
            heaps.fold(0, |hash, heap| {
                append(hash, digest((0..recent.planes()).map(|value| recent.bits(value, heap))))
            })
        });
        self.insert(recent, hashes);
    }

    /// Keeps the snapshots whose [`end`](RecentValues::end) passes a test.
    pub fn retain(&mut self, keeps: impl Fn(u64) -> bool) {
        self.filter.fill(0);
        let (copies, hashes) = (std::mem::take(&mut self.copies), std::mem::take(&mut self.hashes));
        for (recent, hashes) in
            copies.into_iter().zip(hashes).filter(|(recent, _)| keeps(recent.end))
        {
            self.insert(recent, hashes);
        }
    }

    /// The first return, if any, from the start of the last `words` words of `recent` to their end.
    pub fn first_return(&self, recent: &RecentValues, words: u64) -> Option<Return> {
        if self.copies.is_empty() {
            return None;
        }
        let (first_end, window) = (recent.end - words, self.window as usize);
        let mut digests = vec![0_u64; window + words as usize];
        for (value, plane) in recent.words_from(first_end - self.window).enumerate() {
            for (digest, &word) in digests.iter_mut().zip(plane) {
                *digest ^= scramble(value, word);
            }
        }
        let oldest_weight = BASE.wrapping_pow(window as u32);
        let mut hash = digests[..window].iter().copied().fold(0, append);
        let mut changes = digests.iter().zip(&digests[window..]);
        for end in first_end.. {
            let (at, bits) = slot(hash);
            if self.filter[at] & bits == bits
                && let Some(found) = self.return_at(recent, end, hash)
            {
                return Some(found);
            }
            let Some((oldest, &newest)) = changes.next() else { break };
            hash = append(hash, newest.wrapping_sub(oldest.wrapping_mul(oldest_weight)));
        }
        None
    }

    /// The shortest return in the word before `end`, where the window has this hash.
    #[cold]
    fn return_at(&self, recent: &RecentValues, end: u64, hash: u64) -> Option<Return> {
        let snapshots = self.hashes.iter().enumerate().filter(|(_, hashes)| hashes.contains(&hash));
        let returns = snapshots.filter_map(|(snapshot, hashes)| {
            let shifts = (0..WORD).rev().filter(|&shift| hashes[shift as usize] == hash);
            let copy = &self.copies[snapshot];
            let mut periods = shifts.map(|shift| (end + 1 - copy.end) * WORD - shift);
            let heaps = (self.start(copy.end)..(copy.end - 1) * WORD).step_by(WORD as usize);
            let returns =
                |&p: &u64| heaps.clone().all(|heap| differences(copy, recent, heap, p) == 0);
            periods.find(returns).map(|period| Return { period, snapshot })
        });
        returns.min()
    }

    /// The first heap in the window of a snapshot that ends at this word.
    fn start(&self, end: u64) -> u64 {
        (end - 1 - self.window) * WORD
    }

    fn insert(&mut self, recent: RecentValues, hashes: [u64; WORD as usize]) {
        for (at, bits) in hashes.map(slot) {
            self.filter[at] |= bits;
        }
        self.copies.push(recent);
        self.hashes.push(hashes);
    }
}

/// Which of the 64 heaps from `heap` on have another value `period` heaps later.
pub fn differences(behind: &RecentValues, ahead: &RecentValues, heap: u64, period: u64) -> u64 {
    let values = 0..behind.planes().max(ahead.planes());
    values.fold(0, |bits, value| bits | behind.bits(value, heap) ^ ahead.bits(value, heap + period))
}

/// Zero stays zero, so a missing plane hashes like an empty one.
fn scramble(value: usize, word: u64) -> u64 {
    let product = u128::from(word) * u128::from(BASE.wrapping_mul(2 * value as u64 + 3));
    (product >> WORD) as u64 ^ product as u64
}

fn digest(planes: impl Iterator<Item = u64>) -> u64 {
    planes.enumerate().fold(0, |digest, (value, word)| digest ^ scramble(value, word))
}

fn append(hash: u64, digest: u64) -> u64 {
    hash.wrapping_mul(BASE).wrapping_add(digest)
}

/// A word of the filter, and two bits in it.
fn slot(hash: u64) -> (usize, u64) {
    ((hash >> 32) as usize % FILTER_WORDS, 1 << (hash >> 58) | 1 << ((hash >> 52) % WORD))
}
