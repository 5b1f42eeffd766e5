//! The tables of a solved board, turned back to the orientation that was asked for.

use nimgrid_shared::{ColumnKind, Local, Notation, RowSink, SearchError, Table, row};

use super::{Solved, patterns};
use crate::chomp::kernel::Board;
use crate::chomp::parts::{Findings, Method, Opening, Thin};
use crate::chomp::rules::{Move, Position};
use crate::kit::Result;
use crate::kit::wording::spaced;

pub fn of(board: Board) -> Vec<Table> {
    let openings = [
        ("rows", "rows of the rectangle"),
        ("cols", "columns of the rectangle"),
        ("count", "how many first moves win"),
        ("moves", "the winning first moves, each as (row,column)"),
        ("grundy", "the rectangle's Sprague-Grundy value, with --grundy"),
    ];
    let summary = [
        ("positions", "positions in the box"),
        ("p_positions", "positions that the player to move loses"),
    ];
    let positions = [
        ("position", "row lengths, longest first: each P-position, or with --grundy all"),
        ("grundy", "its Sprague-Grundy value"),
    ];
    let mut tables = vec![
        Table::new("openings", &openings).with_notation(Notation::List, &["moves"]),
        Table::new("summary", &summary),
        Table::new("positions", &positions)
            .with_kind(ColumnKind::Name, &["position"])
            .with_notation(Notation::Tuple, &["position"])
            .with_keys(&["position"]),
    ];
    tables.extend(has_patterns(board).then(patterns::table));
    tables
}

fn has_patterns(board: Board) -> bool {
    board.lying().rows == 3
}

pub fn rows(
    &Solved { board, ref method, results }: &Solved,
    table: &str,
    sink: &mut RowSink,
) -> Result<()> {
    let Some(findings) = method.findings(results)? else { return Ok(()) };
    let transposed = board != method.board();
    match (table, method) {
        ("openings", _) => openings(board, transposed, &findings, sink),
        ("summary", _) => sink(row![board.positions()?, findings.p_positions]),
        ("positions", _) => method.each(results, &mut |shape, verdict| {
            let position = Position::new(shape.iter().copied());
            let position = if transposed { position.transposed() } else { position };
            sink(row![position.to_string(), verdict.grundy])
        }),
        ("patterns", Method::Thin(thin)) if has_patterns(board) => {
            patterns::rows(thin, results, sink)
        }
        // Finding the P-positions again is far quicker than reading every Grundy value.
        ("patterns", _) if has_patterns(board) => {
            let (thin, mut local) = (Thin::new(method.board()), Local::default());
            local.solve(&thin)?;
            patterns::rows(&thin, &local, sink)
        }
        _ => Err(SearchError::bad_input(format!("the {board} board has no table '{table}'"))),
    }
}

fn openings(board: Board, transposed: bool, findings: &Findings, sink: &mut RowSink) -> Result<()> {
    for rows in 1..=board.rows {
        for cols in 1..=board.cols {
            let stored = if transposed { (cols, rows) } else { (rows, cols) };
            let moves = winning_openings(Board { rows, cols }, transposed, findings);
            let rectangle = findings.rectangles.binary_search_by_key(&stored, |r| (r.rows, r.cols));
            let grundy = rectangle.ok().map(|index| findings.rectangles[index].grundy);
            sink(row![rows, cols, moves.len(), spaced(&moves), grundy])?;
        }
    }
    Ok(())
}

/// The winning first moves on a rectangle, in row order.
pub fn winning_openings(rectangle: Board, transposed: bool, findings: &Findings) -> Vec<Move> {
    let Board { rows, cols } = rectangle;
    let stored = if transposed { (cols, rows) } else { (rows, cols) };
    let first = findings.openings.partition_point(|o| (o.rows, o.cols) < stored);
    let found = findings.openings[first..].iter().take_while(|o| (o.rows, o.cols) == stored);
    let turned = |&Opening { row, col, .. }| {
        let bite = Move { row, col };
        if transposed { bite.transposed() } else { bite }
    };
    let mut moves: Vec<Move> = found.map(turned).collect();
    // The one P-position that is itself a rectangle is the lone poison.
    match (rows, cols) {
        (1, 2..) => moves.push(Move { row: 1, col: 2 }),
        (2.., 1) => moves.push(Move { row: 2, col: 1 }),
        _ => moves.sort(),
    }
    moves
}
