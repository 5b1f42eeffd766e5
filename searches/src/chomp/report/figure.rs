//! The winning openings of a solved box, as a picture.

use nimgrid_shared::figure::{Chart, Drawing, Figure, Matrix, Series, Tone};

use super::Solved;
use super::tables::winning_openings;
use crate::chomp::kernel::Board;
use crate::chomp::parts::Findings;
use crate::chomp::rules::Move;
use crate::kit::Result;

/// A longer box is drawn as a chart.
const LONGEST_GRID: u32 = 48;
/// The most rectangles in a chart.
const MOST_CHARTED: u32 = 2000;
const TONES: [Tone; 6] =
    [Tone::First, Tone::Second, Tone::Third, Tone::Fourth, Tone::Fifth, Tone::Muted];

pub fn openings(solved: Solved) -> Result<Option<Figure>> {
    let (board, lying) = (solved.board, solved.method.board());
    Ok(solved.method.findings(solved.results)?.map(|findings| match lying.cols {
        ..=LONGEST_GRID => grid(board, board != lying, &findings),
        _ => chart(lying, &findings),
    }))
}

/// Each rectangle with its winning moves.
fn grid(board: Board, transposed: bool, findings: &Findings) -> Figure {
    let classes = [
        (Tone::Plain, "one winning opening"),
        (Tone::Second, "two"),
        (Tone::First, "three or more"),
    ];
    let rectangles =
        (1..=board.rows).flat_map(|rows| (1..=board.cols).map(move |cols| Board { rows, cols }));
    let cell = |rectangle| {
        let moves = winning_openings(rectangle, transposed, findings);
        let tone = classes[moves.len().clamp(1, 3) - 1].0;
        (tone, moves.iter().map(|Move { row, col }| format!("{row},{col}")).collect())
    };
    let cells: Vec<(Tone, Vec<String>)> = rectangles.map(cell).collect();
    let used = classes.iter().filter(|(tone, _)| cells.iter().any(|cell| cell.0 == *tone));
    let legend = used.map(|&(tone, meaning)| (tone, meaning.to_owned())).collect();
    let numbers = |last| (1..=last).map(|number: u32| number.to_string()).collect();
    Figure {
        title: format!("Winning openings of Chomp, up to {} × {}", board.rows, board.cols),
        drawing: Drawing::Matrix(Matrix {
            x_label: "columns".into(),
            y_label: "rows".into(),
            columns: numbers(board.cols),
            rows: numbers(board.rows),
            cells,
        }),
        legend,
        note: "Each move is row,column, with the poison at 1,1.".into(),
    }
}

/// For the rectangles with all the rows of a lying board, how far along each winning bite is.
fn chart(Board { rows, cols }: Board, findings: &Findings) -> Figure {
    let step = cols.div_ceil(MOST_CHARTED);
    let group = (rows as usize).div_ceil(TONES.len());
    let mut series =
        TONES.map(|tone| Series { tone, is_curve: false, points: Vec::new() }).to_vec();
    for cols in (1..=cols).step_by(step as usize) {
        for Move { row, col } in winning_openings(Board { rows, cols }, false, findings) {
            let point = (f64::from(cols), f64::from(col) / f64::from(cols));
            series[(row as usize - 1) / group].points.push(point);
        }
    }
    let meaning = |index: usize| match (index * group + 1, (rows as usize).min((index + 1) * group))
    {
        (first, last) if first == last => format!("bite in row {first}"),
        (first, last) => format!("bite in rows {first}–{last}"),
    };
    let used = series.iter().enumerate().filter(|(_, series)| !series.points.is_empty());
    Figure {
        title: format!("Winning openings of {rows} × n Chomp"),
        legend: used.map(|(index, series)| (series.tone, meaning(index))).collect(),
        drawing: Drawing::Chart(Chart {
            x_label: "columns, n".into(),
            y_label: "column of the bite / n".into(),
            is_logarithmic: false,
            series,
        }),
        note: if step > 1 { format!("One n in {step} is shown.") } else { String::new() },
    }
}
