//! The tables of a job.

use std::collections::{BTreeSet, HashMap};

use nimgrid_shared::{ColumnKind, Results, Row, RowSink, SearchError, Table, Value, row};

use super::Poset;
use super::board::Board;
use super::elements::Elements;
use super::method::{Analysis, Method, Summary};
use super::numbers::Numbers;
use super::order::{Order, Shape};
use super::source::Source;
use crate::wording::spaced;

/// About how many elements' worth of down-sets are looked up at once.
const BATCH: usize = 1 << 22;

pub(super) const POSITION: (&str, &str) = ("position", "its antichain: the maximal elements left");
pub(super) const OUTCOME: (&str, &str) = ("outcome", "N if the player to move wins, or else P");
pub(super) const GRUNDY: (&str, &str) =
    ("grundy", "the Sprague-Grundy value, if the game has them");
pub(super) const COUNT: (&str, &str) = ("count", "how many moves win");
pub(super) const MOVES: (&str, &str) = ("moves", "the winning moves, with spaces between");

pub(super) fn of(search: &Poset) -> Vec<Table> {
    let mut summary = vec![
        ("elements", "elements of the poset"),
        ("positions", "non-empty down-sets"),
        ("p_positions", "positions that the player to move loses"),
        GRUNDY,
        COUNT,
        ("moves", "the winning first moves, with spaces between"),
        OUTCOME,
    ];
    let mut positions = vec![POSITION, GRUNDY, COUNT, MOVES, OUTCOME];
    let n = ("n", "the number whose divisors are played");
    if let Source::Divisors(_) = search.poset {
        summary.splice(..0, [n, ("exponents", "those of its primes, from the greatest down")]);
        summary.push(("status", "solved, or unresolved if a game is over --max-positions"));
        positions.insert(0, n);
    }
    let extension = [
        n,
        ("a", "the divisors of n that are left, as an antichain"),
        ("b", "those whose multiples by the new prime are left too"),
        ("g_a", "the Sprague-Grundy value of a in the game of n"),
        ("g_b", "that of b, which in misère play has none if it is empty"),
        ("g_ab", "the value of the position in the game of pn"),
    ];
    let extension = search.extend.then(|| Table::new("extension", &extension));
    let others = [
        Table::new("summary", &summary),
        Table::new("positions", &positions).with_keys(&["n", "position"]),
    ]
    .map(|table| table.with_kind(ColumnKind::Name, &["moves", "exponents"]));
    extension.into_iter().chain(others).collect()
}

pub(super) fn rows(
    search: &Poset,
    table: &str,
    results: &dyn Results,
    sink: &mut RowSink<'_>,
) -> Result<(), SearchError> {
    match (table, &search.poset) {
        ("summary", Source::Divisors(numbers)) => divisor_summary(search, numbers, results, sink),
        ("summary", source) => {
            let board = source.board(results)?;
            let Some(method) = search.method(&board.shape)? else { return Ok(()) };
            let Some(summary) = method.summary(&board.order, results)? else { return Ok(()) };
            let moves = board.write_moves(&summary.opening.winning);
            sink(summary_row(&board.shape, &method, &summary, moves))
        }
        ("positions" | "extension", Source::Divisors(numbers)) => {
            numbers.each().try_for_each(|number| {
                let Some(method) = finished(search, &number.shape(false), results)? else {
                    return Ok(());
                };
                let board = Board::of_divisors(&number)?;
                let sink = &mut |row| sink([row![number.value], row].concat());
                if table == "positions" {
                    return positions(&board, &method, results, sink);
                }
                let shape = number.shape(true);
                let Some(extended) = finished(search, &shape, results)? else { return Ok(()) };
                extension(&board, &shape.order()?, [&method, &extended], results, sink)
            })
        }
        ("positions", source) => {
            let board = source.board(results)?;
            let method = finished(search, &board.shape, results)?;
            method.map_or(Ok(()), |method| positions(&board, &method, results, sink))
        }
        _ => Err(SearchError::bad_input(format!("this job has no table '{table}'"))),
    }
}

pub(super) fn finished(
    search: &Poset,
    shape: &Shape,
    results: &dyn Results,
) -> Result<Option<Method>, SearchError> {
    let Some(method) = search.method(shape)? else { return Ok(None) };
    Ok(method.is_finished(results)?.then_some(method))
}

fn summary_row(shape: &Shape, method: &Method, summary: &Summary, moves: String) -> Row {
    let Summary { p_positions, opening } = summary;
    row![
        shape.elements(),
        method.positions,
        *p_positions,
        opening.verdict.grundy,
        opening.winning.len(),
        moves,
        opening.verdict.letter(),
    ]
}

fn divisor_summary(
    search: &Poset,
    numbers: &Numbers,
    results: &dyn Results,
    sink: &mut RowSink<'_>,
) -> Result<(), SearchError> {
    // Nothing for a pattern that is unresolved, and no summary for one that is unfinished.
    let mut patterns: HashMap<Shape, Option<(Method, Option<Summary>)>> = HashMap::new();
    for shape in search.shapes() {
        let summary = |method: Method| {
            let summary = method.summary(&shape.order()?, results)?;
            Ok::<_, SearchError>((method, summary))
        };
        let pattern = search.method(&shape)?.map(summary).transpose()?;
        patterns.insert(shape, pattern);
    }
    for number in numbers.each() {
        let shape = number.shape(false);
        let cells = match &patterns[&shape] {
            None => [row![shape.elements()], vec![Value::Null; 6]].concat(),
            Some((_, None)) => continue,
            Some((method, Some(summary))) => {
                let moves = summary.opening.winning.iter().map(|&x| number.divisor(x as u32));
                summary_row(&shape, method, summary, spaced(BTreeSet::from_iter(moves)))
            }
        };
        let is_solved = patterns[&shape].is_some()
            && (!search.extend || patterns[&number.shape(true)].is_some());
        let status = if is_solved { "solved" } else { "unresolved" };
        sink([row![number.value, number.pattern()], cells, row![status]].concat())?;
    }
    Ok(())
}

/// Visits every position, in batches of about `size`.
fn each_batch(
    order: &Order,
    size: usize,
    mut visit: impl FnMut(&[Elements]) -> Result<(), SearchError>,
) -> Result<(), SearchError> {
    let mut positions = order.positions_in(order.all()).peekable();
    while positions.peek().is_some() {
        visit(&positions.by_ref().take(size.clamp(1, 4096)).collect::<Vec<_>>())?;
    }
    Ok(())
}

pub(super) fn positions(
    board: &Board,
    method: &Method,
    results: &dyn Results,
    sink: &mut RowSink<'_>,
) -> Result<(), SearchError> {
    let (order, reader) = (&board.order, method.reader(results)?);
    each_batch(order, BATCH / order.size().pow(2), |batch| {
        batch
            .iter()
            .zip(reader.analyse(order, batch)?)
            .try_for_each(|(position, analysis)| sink(position_row(board, position, &analysis)))
    })
}

pub(super) fn position_row(board: &Board, position: &Elements, analysis: &Analysis) -> Row {
    row![
        board.write_position(position),
        analysis.verdict.grundy,
        analysis.winning.len(),
        board.write_moves(&analysis.winning),
        analysis.verdict.letter(),
    ]
}

/// The new prime's chain is the last, so element x of the small poset is 2x and 2x + 1 of `large`.
fn extension(
    board: &Board,
    large: &Order,
    [small_method, large_method]: [&Method; 2],
    results: &dyn Results,
    sink: &mut RowSink<'_>,
) -> Result<(), SearchError> {
    let (small_values, large_values) =
        (small_method.reader(results)?, large_method.reader(results)?);
    each_batch(large, BATCH / large.size(), |batch| {
        let [a, b] = [0, 1].map(|power| {
            let layer = |position: &Elements| {
                board.order.set(position.iter().filter(|x| x % 2 == power).map(|x| x / 2))
            };
            batch.iter().map(layer).collect::<Vec<_>>()
        });
        let (g_a, g_b) = (small_values.verdicts(&a)?, small_values.verdicts(&b)?);
        large_values.verdicts(batch)?.iter().enumerate().try_for_each(|(i, g_ab)| {
            let (a, b) = (board.write_position(&a[i]), board.write_position(&b[i]));
            sink(row![a, b, g_a[i].grundy, g_b[i].grundy, g_ab.grundy])
        })
    })
}
