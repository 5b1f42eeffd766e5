//! The values of one sequence, in order and for as long as they are wanted.

use super::one_set::{RecentValues, WORD};
use super::{OneSetKernel, TooDense};
use crate::periods::rules::{Rules, Sequence};

/// The words played at a time, unless a window is longer.
const CHUNK: u64 = 1024;

pub struct ValueStream<'a> {
    kernel: OneSetKernel<'a>,
    recent: RecentValues,
}

impl<'a> ValueStream<'a> {
    pub fn new(rules: &'a Rules, sequence: Sequence) -> Result<Self, TooDense> {
        let kernel = OneSetKernel::new(rules, sequence)?;
        Ok(Self { recent: kernel.blank(), kernel })
    }

    /// Plays a chunk toward `heap`, and says whether it has been played.
    pub fn approach(&mut self, heap: u64) -> bool {
        if self.recent.end <= heap / WORD {
            let words = CHUNK.min(self.recent.end + 1) + self.kernel.window();
            self.kernel.play(&mut self.recent, words);
        }
        self.recent.end > heap / WORD
    }

    /// The value of a heap that is at most max S below the greatest asked for so far.
    pub fn value(&mut self, heap: u64) -> u32 {
        while !self.approach(heap) {}
        self.recent.value(heap)
    }
}
