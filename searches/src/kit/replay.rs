//! What the searches' replays share. Their budgets count steps, so a replay is repeatable.

use std::cell::Cell;

use super::Result;
use nimgrid_shared::{BlockId, Bytes, Id, PartSpec, Replay, Results, SearchError};

/// The steps that are left.
pub struct Budget(Cell<u64>);

impl Budget {
    pub fn new(steps: u64) -> Self {
        Self(Cell::new(steps))
    }

    /// Takes `steps`, if there are that many.
    pub fn spend(&self, steps: u64) -> bool {
        self.0.get().checked_sub(steps).map(|left| self.0.set(left)).is_some()
    }
}

/// Results of which only so many bytes may be read.
pub struct Rationed<'a> {
    results: &'a dyn Results,
    bytes: Cell<u64>,
}

impl<'a> Rationed<'a> {
    pub fn new(results: &'a dyn Results, bytes: u64) -> Self {
        Self { results, bytes: Cell::new(bytes) }
    }

    /// What `read` gives, unless the ration runs out first.
    pub fn attempt<T>(&self, read: impl FnOnce(&dyn Results) -> Result<T>) -> Result<Option<T>> {
        self.unless_spent(self.allow().and_then(|()| read(self)))
    }

    /// What was read, unless the ration ran out meanwhile, or the store lacks those blocks.
    pub fn unless_spent<T>(&self, read: Result<T>) -> Result<Option<T>> {
        match read {
            Err(SearchError::Stopped) if self.allow().is_err() => Ok(None),
            Err(SearchError::LeftOut) => Ok(None),
            read => read.map(Some),
        }
    }

    fn allow(&self) -> Result<()> {
        if self.bytes.get() == 0 { Err(SearchError::Stopped) } else { Ok(()) }
    }

    fn count(&self, bytes: Bytes) -> Bytes {
        self.bytes.set(self.bytes.get().saturating_sub(bytes.len() as u64));
        bytes
    }
}

impl Results for Rationed<'_> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>> {
        self.results.finished_specs(kind)
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>> {
        Ok(self.results.encoded_answer(part)?.map(|answer| self.count(answer)))
    }

    fn content(&self, block: BlockId) -> Result<Bytes> {
        self.allow()?;
        Ok(self.count(self.results.content(block)?))
    }
}

/// Counts one result, which is skipped if the rules have no verdict on it.
pub fn judge(
    replay: &mut Replay,
    kind: &'static str,
    agrees: Option<bool>,
    fault: impl FnOnce() -> String,
) {
    match agrees {
        Some(agrees) => replay.check(kind, agrees, fault),
        None => replay.skip(kind, 1),
    }
}

/// Whether these are the least period and preperiod of a sequence in which any `window` values in a
/// row fix all later ones. `first(n)` gives its first `n` values, for `cost` steps each.
pub fn has_cycle<T: PartialEq>(
    (period, preperiod): (u64, u64),
    window: u32,
    (budget, cost): (&Budget, u64),
    first: impl FnOnce(usize) -> Vec<T>,
) -> Option<bool> {
    /// Bounds the memory.
    const MOST_VALUES: u64 = 1 << 24;
    let length = preperiod.saturating_add(period).saturating_add(window.into());
    if length > MOST_VALUES || !budget.spend(length * cost) {
        return None;
    }
    let (values, period, start) = (first(length as usize), period as usize, preperiod as usize);
    let window_at = |heap: usize| &values[heap..][..window as usize];
    let returns = |after: usize| window_at(start + after) == window_at(start);
    // The least period divides every other.
    let factors = (1..=period.isqrt()).filter(|&factor| period.is_multiple_of(factor));
    let mut divisors = factors.flat_map(|factor| [factor, period / factor]);
    let is_least = period > 0 && divisors.all(|divisor| returns(divisor) == (divisor == period));
    Some(is_least && (start == 0 || values[start - 1] != values[start - 1 + period]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_least_period_and_preperiod_pass() {
        let first = |n| [9, 8].into_iter().chain([1, 2, 3].into_iter().cycle()).take(n).collect();
        let budget = Budget::new(u64::MAX);
        for cycle in (0..10).flat_map(|period| (0..10).map(move |preperiod| (period, preperiod))) {
            assert_eq!(has_cycle(cycle, 1, (&budget, 1), first), Some(cycle == (3, 2)));
        }
        assert_eq!(has_cycle((3, 2), 1, (&Budget::new(5), 1), first), None);
    }

    #[test]
    fn reading_stops_when_the_ration_is_used_up() {
        let (mut inputs, mut local) = (nimgrid_shared::Inputs::default(), <_>::default());
        let id = inputs.add(vec![0; 10]);
        nimgrid_shared::Local::add_inputs(&mut local, &inputs);
        let ration = Rationed::new(&local, 25);
        let read_twice = || ration.attempt(|r| r.input(id).and(r.input(id))).unwrap().is_some();
        assert_eq!([read_twice(), read_twice()], [true, false]);
    }
}
