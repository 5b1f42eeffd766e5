//! Reading rows again from the first, and passing on only the new ones.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Row, Value};

/// Skips the rows that were passed on before a new start, provided that they come again the same.
#[derive(Default)]
pub struct Repeats {
    /// A count and a hash of the rows that were passed on, and of those seen since the last start.
    passed_on: (u64, u64),
    seen: (u64, u64),
}

impl Repeats {
    /// The next row will be the first again.
    pub fn start_again(&mut self) {
        self.seen = (0, 0);
    }

    /// Those of the next rows that are new, unless the old ones have changed.
    pub fn drop_from(&mut self, mut rows: Vec<Row>) -> Option<Vec<Row>> {
        let mut old = 0;
        for row in &rows {
            let after = (self.seen.0 + 1, row.iter().fold(self.seen.1, hash));
            if self.seen.0 < self.passed_on.0 {
                old += 1;
            } else {
                self.passed_on = self.is_caught_up().then_some(after)?;
            }
            self.seen = after;
        }
        rows.drain(..old);
        Some(rows)
    }

    /// Whether all that was passed on has come again.
    pub fn is_caught_up(&self) -> bool {
        self.seen == self.passed_on
    }
}

fn hash(seed: u64, value: &Value) -> u64 {
    match value {
        Value::Null => xxh3_64_with_seed(&[], seed),
        Value::Integer(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        Value::Real(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        Value::Text(text) => xxh3_64_with_seed(text.as_bytes(), seed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::row;

    #[test]
    fn rows_that_come_again_must_be_the_same() {
        let read_again = |numbers: &[i32]| {
            let mut repeats = Repeats::default();
            repeats.drop_from(vec![row![1], row![2]])?;
            repeats.start_again();
            let new = repeats.drop_from(numbers.iter().map(|&n| row![n]).collect())?;
            repeats.is_caught_up().then_some(new)
        };
        assert_eq!(read_again(&[1, 2, 3]), Some(vec![row![3]]));
        assert_eq!([&[0, 1, 2][..], &[2, 1], &[1]].map(read_again), [None, None, None]);
    }
}
