//! The tables of the `periods` search, and their rows.

use nimgrid_shared::{Row, Table, row};

use super::growth;
use crate::kit::MoveSet;
use crate::periods::kernel::Periodicity;

const MAX_MOVE: (&str, &str) = ("max_move", "the largest move, max S");
const EXPONENT: (&str, &str) = ("exponent", "log2(period) / max_move");
const PREPERIOD: (&str, &str) = ("preperiod", "the preperiod of the set in moves");
const COMPLETE: (&str, &str) =
    ("complete", "no while this max S is still being searched, or else yes");

/// The columns of every table that lists sets.
pub const SET_COLUMNS: [(&str, &str); 8] = [
    ("moves", "the set"),
    ("period", "its period"),
    ("preperiod", "the heap from which it is periodic"),
    MAX_MOVE,
    ("size", "how many moves it has"),
    ("gcd", "the greatest common divisor of its moves"),
    ("status", "solved, or unresolved if preperiod + period is over --max-steps"),
    ("exceeds", "if unresolved, a number that preperiod + period is proven to exceed"),
];

/// The tables of spaces that are searched in full.
pub fn of_spaces() -> Vec<Table> {
    let records = [
        MAX_MOVE,
        ("sets", "how many sets were searched"),
        ("period", "the longest period"),
        PREPERIOD,
        ("moves", "of the sets with that period, the one with the least sum of 2^s"),
        ("holders", "how many sets have that period"),
        ("period_sum", "the sum of the periods of all solved sets, as a checksum"),
        EXPONENT,
        ("unresolved", "how many sets have a period that was not found"),
        ("sequence", "outcome or nim"),
        ("space", "which sets were searched: all, or as --symmetric and --size say"),
        ("play", "normal, overshoot, misere, or initial with its outcomes"),
    ];
    let histogram = [MAX_MOVE, ("period", "a period"), ("sets", "how many sets have it")];
    let tables = [
        Table::new("records", &records),
        Table::new("histogram", &histogram),
        Table::new("top", &[&SET_COLUMNS[..], &[COMPLETE]].concat()),
        Table::new("unresolved", &SET_COLUMNS),
    ];
    tables.into_iter().chain(growth::tables(&[], None)).collect()
}

/// The tables of a list, whose sets have these parameters.
pub fn of_list(parameters: &[String], along: Option<usize>) -> Vec<Table> {
    let named = parameters.iter().map(|name| (&**name, "a parameter of the family"));
    let sets: Vec<_> = SET_COLUMNS.into_iter().chain(named).collect();
    [Table::new("sets", &sets)].into_iter().chain(growth::tables(parameters, along)).collect()
}

/// The columns beside which `--along` puts the parameters.
pub fn fitted_columns() -> impl Iterator<Item = &'static str> + Clone {
    growth::GROWTH.iter().chain(&growth::RESIDUALS).map(|&(name, _)| name)
}

/// The tables of explorations. No name is that of an exhaustive table.
pub fn of_explorations() -> Vec<Table> {
    let explored = [
        MAX_MOVE,
        ("tries", "how many sets were tried, counting repeats"),
        (
            "longest_found",
            "the longest period among them, without multiples of smaller sets if any is unresolved",
        ),
        PREPERIOD,
        ("moves", "a set with that period"),
        ("exponent", "log2(longest_found) / max_move"),
        ("unresolved", "how many tries ended with no period"),
    ];
    vec![
        Table::new("explored", &explored),
        Table::new("finds", &[&SET_COLUMNS[..], &[COMPLETE]].concat()),
    ]
}

/// The [`SET_COLUMNS`] of a set.
pub fn set_row(set: &MoveSet, cycle: Option<Periodicity>, max_steps: u64) -> Row {
    row![
        set.to_string(),
        cycle.map(|cycle| cycle.period),
        cycle.map(|cycle| cycle.preperiod),
        set.max_move(),
        set.moves().len(),
        set.gcd(),
        if cycle.is_some() { "solved" } else { "unresolved" },
        cycle.is_none().then_some(max_steps),
    ]
}
