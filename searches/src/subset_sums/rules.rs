//! The question, plainly. Scaling changes nothing, so all numbers have whole coefficients.
//!
//! A list is superincreasing if each number is above the sum of those before it. It *covers* a set if
//! each sum of a subset of that set is the sum of a subset of the list.

mod surd;

pub use self::surd::{Surd, approximations};

/// Each sum of a subset, once and in order, unless there are over `most`.
pub fn subset_sums(numbers: &[Surd], most: usize) -> Option<Vec<Surd>> {
    let mut sums = vec![Surd::default()];
    for number in numbers {
        sums.extend_from_within(..);
        let half = sums.len() / 2;
        sums[half..].iter_mut().for_each(|sum| *sum = sum.plus(1, number));
        sums.sort();
        sums.dedup();
        (sums.len() <= most).then_some(())?;
    }
    Some(sums)
}

pub fn is_superincreasing(list: &[Surd]) -> bool {
    let mut before = Surd::default();
    list.iter().all(|number| {
        let is_above = *number > before;
        before = before.plus(1, number);
        is_above
    })
}

/// Whether a superincreasing list has a subset with this sum. Only taking the largest that fits can work.
fn has_sum(list: &[Surd], sum: &Surd) -> bool {
    let take =
        |rest: Surd, number: &Surd| if rest >= *number { rest.plus(-1, number) } else { rest };
    list.iter().rev().fold(sum.clone(), take).is_zero()
}

/// Whether a list is superincreasing and covers some numbers.
pub fn covers(list: &[Surd], numbers: &[Surd]) -> bool {
    let has_all = |sums: Vec<Surd>| sums.iter().all(|sum| has_sum(list, sum));
    is_superincreasing(list)
        && (list == numbers || subset_sums(numbers, usize::MAX).is_some_and(has_all))
}
