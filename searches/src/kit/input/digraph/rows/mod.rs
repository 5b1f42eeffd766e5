//! Edge lists and CSV: `FROM TO WEIGHT` on each line, or columns that a header names. An order may
//! also have lines such as `a < b < c`, and lone names.

mod cells;
mod chain;
mod commas;
mod doubts;
mod layout;
mod order;
mod table;

use std::borrow::Cow;

use self::cells::Cells;
use self::commas::Commas;
pub use self::doubts::MAY_BE_MATRIX;
use self::layout::Layout;
use self::table::{Row, Table};
use super::{Draft, Mistake, Problem, nested, number};
use crate::kit::input::LongLine;

const EDGE: &str = "an edge, as `FROM TO WEIGHT`; start a title, total or comment with #";
const OPEN_QUOTE: &str = "a closing quote on this line";

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    LongLine::check::<Problem>(text)?;
    let table = Table::new(text, draft.reader);
    if draft.reader.format.is_none() {
        doubts::refuse_other_formats(&table, draft)?;
    }
    let layout = Layout::of(&table, draft)?;
    draft.reading = layout.reading(&table);
    match draft.is_order() {
        true => order::read(&table, &layout, draft)?,
        false => read_edges(&table, &layout, draft)?,
    }
    // KONECT's files start with their kind.
    draft.is_undirected = text.starts_with("% sym ");
    doubts::note_first_row(&table, &layout, draft);
    Ok(())
}

fn read_edges<'a>(
    table: &Table<'a>,
    layout: &Layout<'a>,
    draft: &mut Draft,
) -> Result<(), Mistake> {
    let weights = layout.rows(table).filter_map(|row| row.cells?.into_iter().nth(layout.weight?));
    let mut commas = Commas::new(weights);
    let mut first = None;
    for Row { line, text, cells } in layout.rows(table) {
        draft.line = line;
        let cells = cells.ok_or_else(|| draft.expected(OPEN_QUOTE))?;
        if table.separator().is_none() && chain::is_in(&cells) {
            let chain = chain::Chain::of(text).map_err(|problem| draft.mistake(problem))?;
            chain.ok_or_else(|| draft.expected(EDGE))?.add_to(draft)?;
            continue;
        }
        let width = layout.width_of(&cells, table);
        let (first_line, expected) = *first.get_or_insert((line, width));
        if width != expected && layout.header.is_none() {
            let problem = Problem::Ragged { found: cells.len(), line: first_line, expected };
            return Err(draft.mistake(problem));
        }
        if line == first_line {
            layout.note_further_columns(&cells, draft);
        }
        let weight = layout.weight.and_then(|column| cells.get(column));
        // A comment may follow the last cell.
        let weight = weight.map(|cell| cell.split_once(" #").map_or(&**cell, |(weight, _)| weight));
        let added = match weight.filter(|weight| !weight.is_empty()) {
            Some(map) if map.starts_with('{') => add_row(&cells, Beside::Map(map), layout, draft),
            weight => {
                let weight = weight.map(|weight| commas.with_point(weight)).transpose();
                let weight = weight.map_err(|problem| draft.mistake(problem))?;
                add_row(&cells, Beside::Weight(weight.as_deref()), layout, draft)
            }
        };
        added.map_err(|mistake| match mistake.problem {
            Problem::Weight(text) if line == first_line && layout.header.is_none() => {
                draft.mistake(Problem::TitleOrWeight(text))
            }
            _ => mistake,
        })?;
    }
    Ok(())
}

/// What stands beside an edge's ends.
enum Beside<'c> {
    Weight(Option<&'c str>),
    /// networkx's `{'weight': 3}`.
    Map(&'c str),
}

fn add_row(
    cells: &Cells,
    beside: Beside,
    layout: &Layout,
    draft: &mut Draft,
) -> Result<(), Mistake> {
    let cell = |column: Option<usize>| cells.get(column?).map(|c| &**c).filter(|c| !c.is_empty());
    let (from, to, owner) = (cell(Some(layout.from)), cell(Some(layout.to)), cell(layout.owner));
    let fits = layout.header.as_ref().is_none_or(|header| cells.len() <= header.len());
    let from = match (from.filter(|_| fits), to, beside) {
        (Some(from), Some(to), Beside::Weight(weight)) => {
            let (from, to) = (draft.vertex(from)?, draft.vertex(to)?);
            draft.edge(from, to, weight)?;
            from
        }
        (Some(from), Some(to), Beside::Map(map)) => {
            let map = nested::printed::map_in(map);
            let labels = map.ok_or_else(|| draft.expected(EDGE))?.labels(draft)?;
            draft.labelled_edge([from, to], &labels)?;
            draft.vertex(from)?
        }
        // This gives a dead end its owner.
        (Some(from), None, Beside::Weight(None)) if owner.is_some() => draft.vertex(from)?,
        _ => return Err(draft.expected(EDGE)),
    };
    owner.map_or(Ok(()), |owner| draft.own_once(from, owner))
}

fn is_map(cell: &str) -> bool {
    cell.starts_with('{') && nested::printed::map_in(cell).is_some()
}

fn are_numbers(cells: &[Cow<str>]) -> bool {
    cells.iter().all(|cell| number::is_number(cell))
}
