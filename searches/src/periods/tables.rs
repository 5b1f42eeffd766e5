//! The tables of the `periods` search, and their rows.

use std::collections::BTreeMap;

use nimgrid_shared::{Row, Table, Value, row};

use super::cycle::Cycle;
use super::growth;
use crate::MoveSet;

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

/// What is known of the sets with one largest move.
pub struct Standings {
    pub max_move: u32,
    /// How many sets were searched.
    pub sets: u128,
    /// How many solved sets have each period. An exploration has none.
    pub histogram: BTreeMap<u64, u128>,
    /// The longest first.
    pub leaders: Vec<(MoveSet, Cycle)>,
    /// How many sets are unresolved, and those that are to be listed.
    pub unresolved: u64,
    pub open: Vec<MoveSet>,
}

impl Standings {
    /// The longest period, if no set can have a longer one.
    pub fn record(&self) -> Option<growth::Record> {
        let (_, best) = self.leaders.first().filter(|_| self.unresolved == 0)?;
        Some((self.max_move, best.period))
    }

    /// The rows that these sets add to a table.
    pub fn rows(&self, table: &str, max_steps: u64) -> Vec<Row> {
        let Self { max_move, sets, ref histogram, unresolved, .. } = *self;
        let (moves, cycle) = self.leaders.first().map(|(set, c)| (set.to_string(), *c)).unzip();
        let (period, preperiod) = cycle.map(|cycle| (cycle.period, cycle.preperiod)).unzip();
        let exponent = period.map(|p| Value::rounded((p as f64).log2() / f64::from(max_move), 4));
        let solved = self.leaders.iter().map(|(set, cycle)| set_row(set, Some(*cycle), max_steps));
        let open = self.open.iter().map(|set| set_row(set, None, max_steps));
        match table {
            "records" => {
                let holders = histogram.last_key_value().map_or(0, |(_, &sets)| sets);
                let terms = histogram.iter().map(|(&p, sets)| sets.saturating_mul(p.into()));
                let sum = terms.fold(0, u128::saturating_add);
                vec![row![
                    max_move, sets, period, preperiod, moves, holders, sum, exponent, unresolved
                ]]
            }
            "explored" => {
                vec![row![max_move, sets, period, preperiod, moves, exponent, unresolved]]
            }
            "histogram" => histogram.iter().map(|(&p, &sets)| row![max_move, p, sets]).collect(),
            "top" => solved.collect(),
            "unresolved" => open.collect(),
            _ => open.chain(solved).collect(),
        }
    }
}

/// The [`SET_COLUMNS`] of a set.
pub fn set_row(set: &MoveSet, cycle: Option<Cycle>, max_steps: u64) -> Row {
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
