//! The tables of the `periods` search, and their rows.

use nimgrid_shared::{Row, Table, row};

use super::growth;
use crate::kit::MoveSet;
use crate::periods::kernel::Periodicity;

const MAX_MOVE: (&str, &str) = ("max_move", "the largest move, max S");
const EXPONENT: (&str, &str) = ("exponent", "log2(period) / max_move");
const PREPERIOD: (&str, &str) = ("preperiod", "the preperiod of the set in moves");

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
    ];
    let histogram = [MAX_MOVE, ("period", "a period"), ("sets", "how many sets have it")];
    let tables = [
        Table::new("records", &records),
        Table::new("histogram", &histogram),
        Table::new("top", &SET_COLUMNS),
        Table::new("unresolved", &SET_COLUMNS),
    ];
    tables.into_iter().chain(growth::tables()).collect()
}

/// The tables of a list, whose sets have these parameters.
pub fn of_list(parameters: &[String]) -> Vec<Table> {
    let parameters = parameters.iter().map(|name| (&**name, "a parameter of the family"));
    let sets: Vec<_> = SET_COLUMNS.into_iter().chain(parameters).collect();
    [Table::new("sets", &sets)].into_iter().chain(growth::tables()).collect()
}

/// The tables of explorations. No name is that of an exhaustive table.
pub fn of_explorations() -> Vec<Table> {
    let explored = [
        MAX_MOVE,
        ("tries", "how many sets were tried, counting repeats"),
        ("longest_found", "the longest period among them; the space may have longer ones"),
        PREPERIOD,
        ("moves", "a set with that period"),
        ("exponent", "log2(longest_found) / max_move"),
        ("unresolved", "how many tries ended with no period"),
    ];
    vec![Table::new("explored", &explored), Table::new("finds", &SET_COLUMNS)]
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
