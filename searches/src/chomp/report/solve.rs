//! `nimgrid solve chomp`: one position, drawn and explained.

use std::fmt;

use nimgrid_shared::{Explanation, Game, Notation, Results, Row, SearchError, Table, row};

use super::verdicts::{Verdicts, box_of};
use crate::chomp::rules::{Move, Position};
use crate::kit::wording::spaced;
use crate::kit::{Result, Verdict};

/// The most rows or columns in a drawing.
const LONGEST_DRAWN: u32 = 60;

/// Say who wins a Chomp position, and mark each winning move
///
/// The answer comes from a finished job that covers the position, if the store has one. Otherwise
/// it is computed, if that takes only seconds.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid solve chomp 24,13,13
  nimgrid solve chomp 8x10 --grundy
  nimgrid solve chomp 5,4 --reply 1,3")]
pub struct Solve {
    /// Row lengths, longest first and counting the poison, as 5,3,1 or 5+3+1; or ROWSxCOLS
    #[arg(required = true, allow_negative_numbers = true)]
    position: Vec<String>,
    /// Also show the winning replies to this move, such as any move from a lost position
    #[arg(long, value_name = "ROW,COL")]
    reply: Option<String>,
    /// Find the Sprague-Grundy value too
    #[arg(long)]
    grundy: bool,
}

#[derive(Debug, thiserror::Error)]
enum IllegalMove {
    #[error("(1,1) is the poison, and taking it is not a move; choose another square")]
    Poison,
    #[error("the position has no square {0}; rows and columns count from 1 at the poison")]
    NoSquare(Move),
}

impl Game for Solve {
    const NAME: &'static str = "chomp";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let position: Position = self.position.join(" ").parse().map_err(SearchError::bad_input)?;
        let bite = self.reply.map(|text| legal_move(&position, &text)).transpose()?;
        let turned = box_of(&position) != box_of(&position).lying();
        let lying = if turned { position.transposed() } else { position.clone() };
        let known = Verdicts::covering(&lying, self.grundy, results)?;

        let first = Analysis::of(position, turned, &known)?;
        let mut text = first.to_string();
        let mut rows = vec![first.row(None, &known)];
        if let Some(bite) = bite {
            let second = Analysis::of(first.position.after(bite), turned, &known)?;
            text += &format!("\nAfter the move {bite}:\n\n{second}");
            rows.push(second.row(Some(bite), &known));
        } else if first.verdict.lost && first.position.moves().next().is_some() {
            text += "Every move has a winning reply; --reply ROW,COL shows it.\n";
        }
        text += &format!("{known}\n");
        let columns = [
            ("position", "row lengths, longest first"),
            ("outcome", "N if the player to move wins, P if that player loses"),
            ("count", "how many moves win"),
            ("moves", "the winning moves, each as (row,column)"),
            ("grundy", "the Sprague-Grundy value, if known"),
            ("after_move", "the move given to --reply, if it led here"),
            ("source", "store or computed"),
        ];
        let table = Table::new("position", &columns)
            .with_notation(Notation::Tuple, &["position"])
            .with_notation(Notation::Item, &["after_move"])
            .with_notation(Notation::List, &["moves"]);
        Ok(Explanation { text, table, rows })
    }
}

fn legal_move(position: &Position, text: &str) -> Result<Move> {
    let bite: Move = text.parse().map_err(SearchError::bad_input)?;
    if bite == (Move { row: 1, col: 1 }) {
        return Err(SearchError::bad_input(IllegalMove::Poison));
    }
    match position.lengths().get(bite.row as usize - 1) {
        Some(&length) if bite.col <= length => Ok(bite),
        _ => Err(SearchError::bad_input(IllegalMove::NoSquare(bite))),
    }
}

/// A position with all that there is to say about it.
struct Analysis {
    position: Position,
    verdict: Verdict,
    winning: Vec<Move>,
}

impl Analysis {
    /// If `turned`, what is `known` is the transpose of the position.
    fn of(position: Position, turned: bool, known: &Verdicts) -> Result<Self> {
        let lying = if turned { position.transposed() } else { position.clone() };
        let moves: Vec<Move> = lying.moves().collect();
        let mut asked: Vec<Position> = moves.iter().map(|&bite| lying.after(bite)).collect();
        asked.push(lying);
        let verdicts = known.on(&asked)?;
        let winning = moves.iter().zip(&verdicts).filter(|(_, verdict)| verdict.lost);
        let mut winning: Vec<Move> =
            winning.map(|(&bite, _)| if turned { bite.transposed() } else { bite }).collect();
        winning.sort();
        let verdict = verdicts[moves.len()];
        if verdict.lost != winning.is_empty() {
            return Err(SearchError::damaged(
                "a position's outcome contradicts those of its moves",
            ));
        }
        Ok(Self { position, verdict, winning })
    }

    fn row(&self, after: Option<Move>, known: &Verdicts) -> Row {
        row![
            self.position.to_string(),
            self.verdict.letter(),
            self.winning.len(),
            spaced(&self.winning),
            self.verdict.grundy,
            after.map(|bite| bite.to_string()),
            known.source(),
        ]
    }

    fn draw(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let board = box_of(&self.position);
        if board.rows.max(board.cols) > LONGEST_DRAWN {
            return writeln!(f, "The position spans {board} squares, which is too large to draw.");
        }
        // Two digits do not fit above every column.
        let step = if board.cols < 10 { 1 } else { 5 };
        write!(f, "  ")?;
        for col in (step..=board.cols).step_by(step as usize) {
            write!(f, "{col:>width$}", width = 2 * step as usize)?;
        }
        writeln!(f)?;
        for (row, &length) in (1..).zip(self.position.lengths()) {
            write!(f, "{row:>2}")?;
            for col in 1..=length {
                f.write_str(match (row, col) {
                    (1, 1) => " X",
                    _ if self.winning.contains(&Move { row, col }) => " *",
                    _ => " o",
                })?;
            }
            writeln!(f)?;
        }
        let marks = if self.winning.is_empty() { "" } else { ", and * a winning move" };
        writeln!(f, "\nX is the poison{marks}.")
    }
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.draw(f)?;
        writeln!(f, "{}", self.verdict.sentence())?;
        for &bite in &self.winning {
            let left = self.position.after(bite);
            write!(f, "Bite at {bite}, row {} and column {}", bite.row, bite.col)?;
            if box_of(&left).rows <= LONGEST_DRAWN {
                write!(f, ", to leave {left}")?;
            }
            writeln!(f, ".")?;
        }
        self.verdict.grundy.map_or(Ok(()), |value| writeln!(f, "Its Grundy value is {value}."))
    }
}
