//! The kernels against the plain rules, and the reader.

use proptest::prelude::*;

use super::input::numbers;
use super::kernel::{Construction, Least, Run, least};
use super::rules::{Surd, covers};
use crate::kit::replay::Budget;
use crate::kit::testing::seeded;
use crate::kit::wording::joined;

fn read(text: &str) -> Vec<Surd> {
    numbers(text).unwrap().0
}

fn scaled(numbers: &[Surd], scale: impl Into<num_bigint::BigInt> + Clone) -> Vec<Surd> {
    numbers.iter().map(|number| number.times(scale.clone())).collect()
}

fn sets(most: usize) -> impl Strategy<Value = Vec<Surd>> {
    let number = (1..40, 1..4, prop::sample::select(vec![1, 1, 2, 3, 8]), 0..2)
        .prop_map(|(a, b, root, whole)| format!("{a}/{b}*sqrt({root})+{whole}"));
    prop::collection::vec(number, 1..=most).prop_map(|words| read(&words.join(",")))
}

/// Whether so many more whole numbers, up to `most`, make the list a cover.
fn can_finish(list: &mut Vec<i64>, more: usize, most: i64, sums: &[i64]) -> bool {
    if more == 0 {
        let take = |rest: i64, &number: &i64| if rest >= number { rest - number } else { rest };
        return sums.iter().all(|&sum| list.iter().rev().fold(sum, take) == 0);
    }
    (list.iter().sum::<i64>() + 1..=most).any(|number| {
        list.push(number);
        let can = can_finish(list, more - 1, most, sums);
        list.pop();
        can
    })
}

proptest! {
    #![proptest_config(seeded(26, 60))]

    #[test]
    fn a_construction_is_a_cover_and_fails_its_check_if_it_is_changed(numbers in sets(5)) {
        let mut cover = Construction::new(&numbers, 1000).unwrap();
        let list = Vec::from_iter(cover.runs.iter().flat_map(Run::numbers));
        assert!(covers(&list, &scaled(&numbers, cover.scale.clone())) && cover.covers(&numbers));
        cover.runs[0].unit = cover.runs[0].unit.times(3);
        assert!(!cover.covers(&numbers));
    }

    #[test]
    fn a_least_list_is_a_cover_that_needs_all_its_numbers(numbers in sets(4)) {
        let Least::Found(list, scale) = least(&numbers, &Budget::new(10_000_000)) else { panic!() };
        let numbers = scaled(&numbers, scale);
        assert!(covers(&list, &numbers) && !covers(&list[1..], &numbers));
    }

    #[test]
    fn no_list_of_halves_is_shorter_than_the_least(wholes in prop::collection::vec(1..12_i64, 1..=4)) {
        let found = least(&read(&joined(&wholes, ",")), &Budget::new(10_000_000));
        let Least::Found(list, _) = found else { panic!() };
        let sums = wholes.iter().fold(vec![0], |sums, whole| {
            sums.iter().flat_map(|sum| [*sum, sum + 2 * whole]).collect()
        });
        assert!(!can_finish(&mut vec![], list.len() - 1, sums[sums.len() - 1], &sums));
    }
}

#[test]
fn a_search_that_runs_out_of_steps_gives_a_lower_bound() {
    assert!(matches!(least(&read("100,141,173,224"), &Budget::new(0)), Least::AtLeast(4)));
}

#[test]
fn numbers_that_differ_in_the_fortieth_place_are_told_apart() {
    let near = "1.4142135623730950488016887242096980785696";
    let list = read(&format!("{near}9,sqrt(2),{near}"));
    let radicands = list.iter().flat_map(Surd::terms).map(|term| term.1);
    assert_eq!(Vec::from_iter(radicands), [1, 2, 1]);
}

#[test]
fn equal_lists_read_alike_however_they_are_written() {
    let clean = numbers("1/2,sqrt(2),1/2+1/2*sqrt(5)");
    for text in ["{0.5, √8/2, (1+√5)/2}", "[2/Sqrt[2]; .5; 1 − 1/2 + sqrt(20)/4]"] {
        assert_eq!(numbers(text), clean, "{text}");
    }
}

#[test]
fn a_bad_list_is_refused_with_its_place() {
    for (text, place, words) in [
        ("", 1, "expected a number"),
        ("1,,2", 3, "expected a number"),
        ("1 2", 3, "expected a comma"),
        ("1,1-sqrt(2)", 12, "not positive"),
        ("1/0", 4, "not zero"),
        ("1/2sqrt(3)", 4, "unclear"),
        ("sqrt(-1)", 6, "a root is of"),
        (&"(".repeat(30), 22, "20 levels"),
    ] {
        let error = numbers(text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("character {place} ")), "{error}");
        assert!(error.contains(words), "{error}");
    }
}
