//! The inner loop of the line method: for each `q` in turn, the least `p` that is in no set.
//!
//! It takes up to 64 values of `q` together, and one word of `p` at a time. Every `q` tries the
//! first word, those that found it full try the next, and so on. What a `q` finds in a word depends
//! only on what smaller `q` took from that word, so the result is that of taking them one by one.
//! Most words are full already, and a register shows that for eight `q` at once.

use std::ops::Range;

use super::Pair;
use crate::kit::simd::{Bits512, Register, WORDS, ones};

/// Finds the losing `p` for each of `qs`, and adds it to `line` and to every set that it is missing
/// from. `running` is shared by all `q`, and `sheets` start with the band of the first.
#[inline(always)]
pub fn scan<R: Register, const TAIL: usize>(
    mut sheets: [&mut [Bits512]; TAIL],
    running: &mut [u64],
    qs: Range<usize>,
    line: &mut Vec<Pair>,
) {
    let mut losers = [0_u32; 64];
    let mut start = 0;
    for first_word in qs.start / 64..qs.end.div_ceil(64) {
        // Bit `i` of these words stands for `q = base + i`, whose band is `i / WORDS`.
        let base = first_word * 64;
        let (low, high) = (qs.start.saturating_sub(base), (qs.end - base).min(64));
        let mut waiting = u64::MAX << low & u64::MAX >> (64 - high);
        let mut found = 0;
        let (bands, stride) = (low / WORDS..high.div_ceil(WORDS), running.len() - first_word);
        let (mut is_open, mut has_ended) = (false, false);

        for (word, running) in running[first_word..].iter_mut().enumerate() {
            let mut taken = *running;
            if taken == !0 {
                continue;
            }
            is_open = true;
            let at = |band: usize| start + (band - bands.start) * stride + word;
            let mut hopeful = 0;
            for band in bands.clone() {
                let mut won = R::splat(taken);
                for sheet in &sheets {
                    won = won | sheet[at(band)].into();
                }
                hopeful |= u64::from(won.open_words()) << (band * WORDS);
            }
            for i in ones(hopeful & waiting) {
                let (mask, lane) = (at(i / WORDS), i % WORDS);
                let won = sheets.iter().fold(taken, |won, sheet| won | sheet[mask].0[lane]);
                let bit = !won & won.wrapping_add(1);
                taken |= bit;
                sheets.iter_mut().for_each(|sheet| sheet[mask].0[lane] |= bit);
                found |= u64::from(bit != 0) << i;
                let offset = word * 64 + won.trailing_ones() as usize;
                losers[i] = (base + offset) as u32;
                if offset == i {
                    // Here `p = q`, so no greater `q` has a P-position.
                    waiting &= !(!0 << i);
                    has_ended = true;
                    break;
                }
            }
            *running = taken;
            waiting &= !found;
            if waiting == 0 {
                break;
            }
        }

        line.extend(ones(found).map(|i| Pair { p: losers[i], q: (base + i) as u32 }));
        if has_ended || !is_open {
            return;
        }
        start += bands.len() * stride;
    }
}
