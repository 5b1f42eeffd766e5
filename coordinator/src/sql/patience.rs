//! How long a query may go on.
//!
//! Exporting a huge table is slow but ends. So unless a limit is given, each row that goes out earns
//! a little more time, up to as many rows as the query has read from tables for the first time.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{QueryError, lock};

const USUAL_TIME: Duration = Duration::from_secs(30);
/// Several times what a row takes.
const ROW_SECONDS: f64 = 20e-6;

pub struct Patience {
    limit: Option<Duration>,
    work: Mutex<Work>,
    is_abandoned: Box<dyn Fn() -> bool + Send + Sync>,
}

struct Work {
    /// Moved on by each wait for the reader.
    began: Instant,
    read: usize,
    delivered: usize,
}

impl Patience {
    pub fn new(
        limit: Option<Duration>,
        is_abandoned: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        let work = Mutex::new(Work { began: Instant::now(), read: 0, delivered: 0 });
        Self { limit, work, is_abandoned: Box::new(is_abandoned) }
    }

    pub(super) fn check(&self) -> Result<(), QueryError> {
        let allowed = self.allowed();
        if (self.is_abandoned)() {
            Err(QueryError::Abandoned)
        } else if lock(&self.work).began.elapsed() > allowed {
            Err(QueryError::Time(allowed))
        } else {
            Ok(())
        }
    }

    fn allowed(&self) -> Duration {
        let Work { read, delivered, .. } = *lock(&self.work);
        let earned = Duration::from_secs((read.min(delivered) as f64 * ROW_SECONDS) as u64);
        self.limit.unwrap_or(USUAL_TIME + earned)
    }

    pub(super) fn count_first_reads(&self, rows: usize) {
        lock(&self.work).read += rows;
    }

    /// Stops the clock while `send` waits for the reader.
    pub(super) fn deliver<T>(&self, rows: usize, send: impl FnOnce() -> T) -> T {
        let (before, value) = (Instant::now(), send());
        let mut work = lock(&self.work);
        work.began += before.elapsed();
        work.delivered += rows;
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rows_that_pass_from_a_table_to_the_reader_earn_time() {
        let seconds = |limit: Option<u64>, read, delivered| {
            let patience = Patience::new(limit.map(Duration::from_secs), || false);
            patience.count_first_reads(read);
            patience.deliver(delivered, || ());
            patience.allowed().as_secs()
        };
        assert_eq!([seconds(None, 1 << 30, 1), seconds(None, 1, 1 << 30)], [30, 30]);
        assert_eq!([seconds(None, 1 << 20, 1 << 20), seconds(Some(5), 1 << 20, 1 << 20)], [50, 5]);
    }
}
