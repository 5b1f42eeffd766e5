//! Chosen rows of `positions`, read from only the blocks that hold them and their options.

use nimgrid_shared::{Keys, RowSink, row};

use super::reader::Reader;
use super::{Job, tables};
use crate::kit::Result;
use crate::poset::input::{Board, Factored, Numbers, Source};

pub fn positions(job: &Job, keys: &Keys, sink: &mut RowSink<'_>) -> Result<()> {
    let of_board = |board: Board, reader: Reader, sink: &mut RowSink<'_>| {
        let Some(text) = keys.get("position") else {
            return tables::positions(&board, &reader, sink);
        };
        let listed = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
        let position =
            listed.and_then(|list| board.position_under(board.read_elements(list).ok()?).ok());
        let Some(position) = position else { return Ok(()) };
        let analyses = reader.analyse(&board.order, std::slice::from_ref(&position))?;
        sink(tables::position_row(&board, &position, &analyses[0]))
    };
    let Source::Divisors(numbers) = job.poset else {
        let board = job.poset.board(job.results)?;
        return job.reader(&board.shape)?.map_or(Ok(()), |reader| of_board(board, reader, sink));
    };
    let mut chosen = match (numbers, keys.get("n").map(str::parse)) {
        (Numbers::Range(span), Some(Ok(n))) => {
            Box::new(span.numbers().contains(&n).then(|| Factored::of(n)).into_iter())
        }
        _ => numbers.each(),
    };
    chosen.try_for_each(|number| {
        let Some(reader) = job.reader(&number.shape(false))? else { return Ok(()) };
        let sink = &mut |row| sink([row![number.value], row].concat());
        of_board(Board::of_divisors(&number)?, reader, sink)
    })
}
