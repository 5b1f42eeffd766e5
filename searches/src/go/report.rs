//! The tables, the plot, `solve`, and the replay for `verify`.

use nimgrid_shared::figure::{Figure, Tone};
use nimgrid_shared::{Explanation, Game, Replay, Results, Row, SearchError, Table, row};

use super::parts::Openings;
use super::rules::{Board, EMPTY, WHITE};
use crate::kit::input::sides;
use crate::kit::planning::stored_or_quick;
use crate::kit::replay::{Budget, judge};
use crate::kit::wording::{quote, spaced};
use crate::kit::{Result, figures};

/// The turns that the plain rules may take over one first move.
const MOST_TURNS: u64 = 2_000_000;

type Solved = (Board, Openings);

/// Passing first gives 0 if no move is better, since White can do no better than to pass as well.
fn score(openings: &Openings) -> i32 {
    openings.values().copied().fold(0, i32::max)
}

/// The row, column and score of each first move.
fn first_moves(&(board, ref openings): &Solved) -> impl Iterator<Item = (usize, usize, i32)> {
    (0..board.points()).filter_map(move |point| {
        let score = *openings.get(&board.least_image(point))?;
        Some((point / board.cols + 1, point % board.cols + 1, score))
    })
}

pub fn tables() -> [Table; 2] {
    let (rows, cols) = (("rows", "rows of the board"), ("cols", "columns of the board"));
    let score = ("score", "Black's area less White's, with best play");
    let point = [("row", "the row of Black's first stone, from 1"), ("col", "its column")];
    [
        Table::new("scores", &[rows, cols, score]),
        Table::new("openings", &[rows, cols, point[0], point[1], score]),
    ]
}

pub fn rows(table: &str, solved @ (Board { rows, cols }, openings): &Solved) -> Vec<Row> {
    match table {
        "scores" => vec![row![*rows, *cols, score(openings)]],
        _ => first_moves(solved)
            .map(|(row, col, score)| row![*rows, *cols, row, col, score])
            .collect(),
    }
}

pub fn figure(boards: &[Solved]) -> Option<Figure> {
    let legend =
        [(Tone::First, "Black leads"), (Tone::Second, "White leads"), (Tone::Muted, "a draw")];
    let cells = boards.iter().flat_map(|solved| {
        first_moves(solved).map(|(row, col, score)| {
            let tone = [Tone::Second, Tone::Muted, Tone::First][(score.signum() + 1) as usize];
            let point = (col - 1) * solved.0.rows + row;
            ((solved.0.cols as u64, point as u64), (tone, score.to_string()))
        })
    });
    let labels = ["Black's first stone, column by column", "columns"];
    figures::matrix("The score of Go after each first move", labels, &legend, cells.collect())
}

pub fn replay(
    board: &Board,
    openings: &Openings,
    _: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    for (point, position) in board.first_moves() {
        let budget = Budget::new(MOST_TURNS);
        let gets =
            |target| board.black_gets(target, &mut vec![EMPTY, position], (WHITE, false), &budget);
        let is_right = |&score: &i32| Some(!gets(score.saturating_add(1))? && gets(score)?);
        judge(replay, "openings", openings.get(&point).map_or(Some(false), is_right), || {
            format!("point {} of {}x{} has another score", point + 1, board.rows, board.cols)
        });
    }
    Ok(())
}

/// Give the score of Go on a very small board, and that after each first move
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nimgrid solve go 1x7")]
pub struct Solve {
    /// Its rows and columns, as ROWSxCOLS
    board: String,
}

impl Game for Solve {
    const NAME: &'static str = "go";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let Some((rows, cols)) = sides(&self.board) else {
            return Err(SearchError::bad_input(format!(
                "{} is no board; write it as 1x7",
                quote(&self.board)
            )));
        };
        let board = Board { rows, cols };
        let solved =
            (board, stored_or_quick(&board, results, &format!("go --rows {rows} --cols {cols}"))?);
        let (best, mut text) =
            (score(&solved.1), "The score after Black's first stone on each point:\n".to_owned());
        for (_, col, score) in first_moves(&solved) {
            text += &format!("{score:4}{}", if col == cols { "\n" } else { "" });
        }
        if solved.1.is_empty() {
            text = "Black has no legal move.\n".into();
        }
        let points = first_moves(&solved).filter(|first| first.2 == best);
        let how = match spaced(points.map(|(row, col, _)| format!("({row},{col})"))) {
            none if none.is_empty() => "by passing".into(),
            points => format!("at {points}"),
        };
        text += &format!("\nWith best play the score is {best}. Black gets that {how}.\n");
        let [table, _] = tables();
        Ok(Explanation { text, table, rows: self::rows("scores", &solved) })
    }
}
