//! The tables of the `periods` search, and their rows.

use nimgrid_shared::{Row, RowSink, SearchError, Table, Value, row};

use super::census::{Census, Leader};
use crate::MoveSet;

const MAX_MOVE: (&str, &str) = ("max_move", "the largest move, max S");

/// The tables of a sweep.
pub fn of_sweep() -> Vec<Table> {
    let records = [
        MAX_MOVE,
        ("sets", "how many sets were searched"),
        ("period", "the longest period"),
        ("preperiod", "the preperiod of the set in moves"),
        ("moves", "of the sets with that period, the one with the least sum of 2^s"),
        ("holders", "how many sets have that period"),
        ("period_sum", "the sum of the periods of all sets, as a checksum"),
        ("exponent", "log2(period) / max_move"),
        ("unresolved", "how many sets have a period that was not found"),
    ];
    let histogram = [MAX_MOVE, ("period", "a period"), ("sets", "how many sets have it")];
    let top = [
        ("moves", "the set"),
        ("period", "its period"),
        ("preperiod", "the heap from which it is periodic"),
        MAX_MOVE,
        ("size", "how many moves it has"),
        ("gcd", "the greatest common divisor of its moves"),
        ("status", "solved, if its period was found"),
    ];
    vec![
        Table::new("records", &records),
        Table::new("histogram", &histogram),
        Table::new("top", &top),
    ]
}

/// Streams the rows that one largest move adds to a table.
pub fn sweep_rows(
    table: &str,
    max_move: u32,
    census: &Census,
    top: usize,
    sink: &mut RowSink<'_>,
) -> Result<(), SearchError> {
    let Census { histogram, leaders } = census;
    match table {
        "records" => leaders.first().map_or(Ok(()), |best| sink(record_row(best, census)?)),
        "histogram" => histogram.iter().try_for_each(|(&p, &sets)| sink(row![max_move, p, sets])),
        "top" => leaders.iter().take(top).try_for_each(|leader| sink(set_row(leader)?)),
        _ => Err(super::ParameterError::Table(table.to_owned()).into()),
    }
}

fn record_row(best: &Leader, census: &Census) -> Result<Row, SearchError> {
    let set = MoveSet::from_bits(best.moves).map_err(SearchError::damaged)?;
    let exponent = (best.period as f64).log2() / f64::from(set.max_move());
    Ok(row![
        set.max_move(),
        census.sets(),
        best.period,
        best.preperiod,
        set.to_string(),
        census.holders(),
        census.period_sum(),
        Value::rounded(exponent, 4),
        0,
    ])
}

fn set_row(leader: &Leader) -> Result<Row, SearchError> {
    let set = MoveSet::from_bits(leader.moves).map_err(SearchError::damaged)?;
    let Leader { period, preperiod, .. } = *leader;
    let size = set.moves().len();
    Ok(row![set.to_string(), period, preperiod, set.max_move(), size, set.gcd(), "solved"])
}
