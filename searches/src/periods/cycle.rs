//! The period of one sequence of one set, straight from the rules, in memory that follows max S.
//!
//! Any max S values in a row, a *window*, fix all later ones. So the first return of a window gives
//! the least period.

use super::rules::{Rules, Sequence};

/// The least `period` and `preperiod` with f(n + period) = f(n) for all n from `preperiod` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub period: u64,
    pub preperiod: u64,
}

impl Cycle {
    /// The cycle, unless no window is seen to return within the first `max_steps` heaps.
    pub fn find(rules: &Rules, sequence: Sequence, max_steps: u64) -> Option<Self> {
        let period = period(rules, sequence, max_steps)?;
        Some(Self { period, preperiod: preperiod(rules, sequence, period) })
    }

    /// The least heap that has the same value as `heap` by this cycle, as have the `reach` heaps
    /// below each.
    pub fn reduce(self, heap: u64, reach: u32) -> u64 {
        let start = self.preperiod + u64::from(reach);
        if heap < start { heap } else { start + (heap - start) % self.period }
    }
}

/// Brent's method. A rolling hash picks out the windows that are worth comparing in full.
fn period(rules: &Rules, sequence: Sequence, max_steps: u64) -> Option<u64> {
    const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
    let width = u64::from(rules.moves.max_move());
    let oldest_weight = BASE.wrapping_pow(rules.moves.max_move());
    let append = |hash: u64, value: u32| hash.wrapping_mul(BASE).wrapping_add(value.into());

    let mut values = rules.values(sequence);
    let mut hash = (0..width).fold(0, |hash, _| append(hash, values.advance()));
    let (mut copy, mut copy_hash, mut copy_end) = (values.clone(), hash, width - 1);
    for heap in width..max_steps {
        hash = append(hash, values.advance());
        hash = hash.wrapping_sub(oldest_weight.wrapping_mul(values.of(heap - width).into()));
        if hash == copy_hash && (0..width).all(|i| values.of(heap - i) == copy.of(copy_end - i)) {
            return Some(heap - copy_end);
        }
        if heap - copy_end > copy_end {
            (copy, copy_hash, copy_end) = (values.clone(), hash, heap);
        }
    }
    None
}

/// Compares two runs, a period apart, until they have agreed on a whole window.
fn preperiod(rules: &Rules, sequence: Sequence, period: u64) -> u64 {
    let (mut behind, mut ahead) = (rules.values(sequence), rules.values(sequence));
    for _ in 0..period {
        ahead.advance();
    }
    let (mut heaps, mut preperiod) = (0, 0);
    while heaps - preperiod < rules.moves.max_move().into() {
        heaps += 1;
        if behind.advance() != ahead.advance() {
            preperiod = heaps;
        }
    }
    preperiod
}
