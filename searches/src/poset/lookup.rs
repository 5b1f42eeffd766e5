//! Chosen rows of `positions`, read from only the blocks that hold them and their options.

use nimgrid_shared::{Keys, Results, RowSink, SearchError, row};

use super::board::Board;
use super::numbers::{Factored, Numbers};
use super::source::Source;
use super::{Poset, tables};

pub(super) fn positions(
    search: &Poset,
    keys: &Keys,
    results: &dyn Results,
    sink: &mut RowSink<'_>,
) -> Result<(), SearchError> {
    let of_board = |board: Board, sink: &mut RowSink<'_>| {
        let Some(method) = tables::finished(search, &board.shape, results)? else { return Ok(()) };
        let Some(text) = keys.get("position") else {
            return tables::positions(&board, &method, results, sink);
        };
        let listed = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
        let position =
            listed.and_then(|list| board.position_under(board.read_elements(list).ok()?).ok());
        let Some(position) = position else { return Ok(()) };
        let analyses =
            method.reader(results)?.analyse(&board.order, std::slice::from_ref(&position))?;
        sink(tables::position_row(&board, &position, &analyses[0]))
    };
    let Source::Divisors(numbers) = &search.poset else {
        return of_board(search.poset.board(results)?, sink);
    };
    let mut chosen = match (numbers, keys.get("n").map(str::parse)) {
        (Numbers::Range(span), Some(Ok(n))) => {
            Box::new(span.numbers().contains(&n).then(|| Factored::of(n)).into_iter())
        }
        _ => numbers.each(),
    };
    chosen.try_for_each(|number| {
        if tables::finished(search, &number.shape(false), results)?.is_none() {
            return Ok(());
        }
        of_board(Board::of_divisors(&number)?, &mut |row| sink([row![number.value], row].concat()))
    })
}
