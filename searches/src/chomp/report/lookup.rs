//! Single positions of a solved box, read from only the blocks that hold them.

use nimgrid_shared::figure::{Playboard, Square};
use nimgrid_shared::{Row, SearchError, row};

use super::Solved;
use super::verdicts::box_of;
use crate::chomp::kernel::Board;
use crate::chomp::rules::{Move, Position};
use crate::kit::wording::joined;
use crate::kit::{Result, Verdict};

/// The most rows or columns of a board to click through, and of the one shown first.
const LONGEST_SHOWN: u32 = 60;
const LONGEST_FIRST: u32 = 24;

#[derive(Debug, thiserror::Error)]
#[error("that position spans {0}; give one within {1}")]
struct Outside(Board, Board);

impl Solved<'_> {
    fn verdicts(&self, mut positions: Vec<Position>) -> Result<Vec<Verdict>> {
        if self.board != self.method.board() {
            positions.iter_mut().for_each(|position| *position = position.transposed());
        }
        let shapes: Vec<&[u32]> = positions.iter().map(Position::lengths).collect();
        self.method.look_up(self.results, &shapes)
    }

    /// The row of `positions` for some text, if there is one.
    pub fn row(&self, text: &str) -> Result<Option<Row>> {
        let position = text.parse().ok().filter(|position| self.board.contains(box_of(position)));
        let Some(position): Option<Position> = position else { return Ok(None) };
        let name = position.to_string();
        Ok(self.verdicts(vec![position])?[0].grundy.map(|grundy| row![name, grundy]))
    }

    pub fn playboard(&self, text: Option<&str>) -> Result<Playboard> {
        let [rows, cols] = [self.board.rows, self.board.cols].map(|side| side.min(LONGEST_SHOWN));
        let first =
            || Ok(Position::new(vec![cols.min(LONGEST_FIRST); rows.min(LONGEST_FIRST) as usize]));
        let position = text.map_or_else(first, str::parse).map_err(SearchError::bad_input)?;
        if !(Board { rows, cols }).contains(box_of(&position)) {
            return Err(SearchError::bad_input(Outside(box_of(&position), Board { rows, cols })));
        }
        let moves: Vec<Move> = position.moves().collect();
        let after = moves.iter().map(|&bite| position.after(bite));
        let verdicts = self.verdicts(after.chain([position.clone()]).collect())?;

        let mut squares = vec![Vec::new(); position.lengths().len()];
        squares[0].push(Square { text: "✕".into(), leads_to: None, wins: false });
        let mut winning = Vec::new();
        for (&bite, verdict) in moves.iter().zip(&verdicts) {
            let value = verdict.grundy.filter(|_| self.method.has_grundy_values());
            squares[bite.row as usize - 1].push(Square {
                text: value.map(|value| value.to_string()).unwrap_or_default(),
                leads_to: Some(position.after(bite).to_string()),
                wins: verdict.lost,
            });
            winning.extend(verdict.lost.then_some(bite));
        }
        let mut verdict = match (&moves[..], &winning[..]) {
            ([], _) => "Only the poison is left, so the player to move has lost.".to_owned(),
            (_, []) => "P-position: the player to move loses.".to_owned(),
            _ => format!("N-position: the player to move wins with {}.", joined(&winning, " or ")),
        };
        if let Some(value) =
            verdicts[moves.len()].grundy.filter(|_| self.method.has_grundy_values())
        {
            verdict += &format!(
                " Its Grundy value is {value}; each square shows the value that it leaves."
            );
        }
        Ok(Playboard { position: position.to_string(), verdict, squares })
    }
}
