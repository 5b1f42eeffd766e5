//! What a search asks of its table, and tells it.
//!
//! The payoff depends on where the path is hit. But the future can depend only on the vertex, the
//! mover, the path's vertices that can still be hit (which fix what is still reachable), and the
//! sums back to them. That is the table's key.

use super::{OFF_PATH, Place, Searcher};
use crate::cycle::kernel::paths::{INFINITE, Score};

/// Keys may cost this many steps along edges for each position searched.
const KEY_CREDIT: u64 = 16;
/// A key that ends a search pays for this many like it. Where the table works, few positions are
/// searched, and their credit alone would starve it.
const KEY_REFUND: u64 = 4;

impl Searcher<'_> {
    /// Ends the top frame if the table answers it.
    pub(super) fn consult_table(&mut self) {
        let depth = self.frames.len() - 1;
        let (place, work_before) = (self.frames[depth].place, self.key_work);
        let bounds = self.make_key(place).and_then(|()| self.table.get(&self.key));
        let base = self.base(place);
        let frame = &mut self.frames[depth];
        frame.known = Some(bounds.is_some());
        let Some((lower, upper)) = bounds else { return };
        let [lower, upper] = [lower, upper].map(|bound| shift(bound, base));
        if lower >= self.threshold || upper < self.threshold {
            frame.best = if lower >= self.threshold { lower } else { upper };
            frame.began = self.positions;
            self.untried.truncate(frame.untried_from);
            self.key_work = work_before.saturating_sub(KEY_REFUND * (self.key_work - work_before));
        }
    }

    pub(super) fn keep(&mut self, place: Place, bound: Score, cost: u64) {
        if self.make_key(place).is_some() {
            let relative = shift(bound, -self.base(place));
            let is_lower = bound >= self.threshold;
            self.table.narrow(&self.key, relative, is_lower, self.table_bytes);
            if cost > self.newsworthy && self.key.len() < self.news_bytes {
                self.news_bytes -= self.key.len();
                self.news.add(&self.key, relative, is_lower);
            }
        }
    }

    /// The part of a position's value that its key leaves out.
    fn base(&self, place: Place) -> Score {
        if self.game.pays_whole_path { place.sum } else { 0 }
    }

    /// Fails while keys have had their share of the time, as they do in a very deep graph.
    fn make_key(&mut self, place: Place) -> Option<()> {
        if self.key_work > KEY_CREDIT * self.positions {
            return None;
        }
        self.key.clear();
        let mut key =
            postcard::to_extend(&(place.vertex, place.mover), std::mem::take(&mut self.key))
                .ok()?;
        self.reached.clear();
        self.reached.push(place.vertex);
        self.seen[place.vertex] = true;
        let mut next = 0;
        while let Some(&vertex) = self.reached.get(next) {
            if next > 0 && self.marks[vertex] != OFF_PATH {
                let back = place.sum - self.marks[vertex] - self.base(place);
                key = postcard::to_extend(&(vertex, back), key).ok()?;
            } else {
                for step in &self.game.moves[self.game.moves_from(vertex)] {
                    self.key_work += 1;
                    if !std::mem::replace(&mut self.seen[step.to as usize], true) {
                        self.reached.push(step.to as usize);
                    }
                }
            }
            next += 1;
        }
        self.reached.iter().for_each(|&vertex| self.seen[vertex] = false);
        self.key = key;
        Some(())
    }
}

fn shift(bound: Score, by: Score) -> Score {
    if bound.abs() == INFINITE { bound } else { bound + by }
}
