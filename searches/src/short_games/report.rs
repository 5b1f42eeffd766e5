//! What is said of a game's value, in cells, sentences and a drawing.

use std::iter::successors;

use nimgrid_shared::{ColumnKind, Row, Table, row};

use super::{Dyadic, Game, Games, Outcome, Player, Thermograph};
use crate::kit::wording::joined;

/// The most characters of a value that are shown to people.
const LONGEST_SHOWN: usize = 2000;
/// The most steps of temperature in a drawing.
const TALLEST: f64 = 12.0;

pub const OUTCOME: (&str, &str) =
    ("outcome", "L or R if that player always wins, N if the first to move wins, P if the second");
pub const LEFT_STOP: (&str, &str) = ("left_stop", "the number reached when Left moves first");
pub const RIGHT_STOP: (&str, &str) = ("right_stop", "the number reached when Right moves first");
pub const MEAN: (&str, &str) = ("mean", "what each of many copies is worth");
pub const TEMPERATURE: (&str, &str) =
    ("temperature", "how urgent a move is; -1/2^n for a number k/2^n in lowest terms");
/// The columns that hold a [`Dyadic`].
const NUMBERS: [&str; 4] = [LEFT_STOP.0, RIGHT_STOP.0, MEAN.0, TEMPERATURE.0];

/// A table in which stops, means and temperatures sort as numbers.
pub fn table(name: &str, columns: &[(&str, &str)]) -> Table {
    Table::new(name, columns).with_kind(ColumnKind::Fraction, &NUMBERS)
}

/// The columns of [`Games::describe`], and some more.
pub fn value_table(more: &[(&str, &str)]) -> Table {
    let value = ("value", "the canonical form, unless it is over ten million characters long");
    let columns = [value, OUTCOME, LEFT_STOP, RIGHT_STOP, MEAN, TEMPERATURE];
    table("value", &[&columns, more].concat()).with_kind(ColumnKind::Name, &["value"])
}

impl Games {
    /// Some lines for people, and the same as a row.
    pub fn describe(&self, game: Game) -> (String, Row) {
        let (value, outcome) = (self.print(game), self.outcome(game));
        let verdict = match outcome {
            Outcome::L => "Left wins, whoever moves first",
            Outcome::R => "Right wins, whoever moves first",
            Outcome::N => "The first to move wins",
            Outcome::P => "The second to move wins",
        };
        let outcome = format!("{outcome:?}");
        let [left, right] = Player::BOTH.map(|player| self.stop(game, player));
        let (mean, temperature) = (self.mean(game), self.temperature(game));
        let shown = match &value {
            None => "is too long to print".to_owned(),
            Some(value) if value.len() <= LONGEST_SHOWN => format!("is {value}"),
            Some(value) => format!("has {} characters; --format json prints it", value.len()),
        };
        let text = format!(
            "The value {shown}.\n{verdict}: the outcome is {outcome}.\n\
             The left stop is {left}, and the right stop {right}.\n\
             The mean is {mean}, and the temperature {temperature}.\n"
        );
        (text, row![value, outcome, left, right, mean, temperature])
    }
}

impl Thermograph {
    /// A rough drawing with larger values on the left, as is usual, and the exact corners.
    pub fn draw(&self) -> String {
        let [left, right] = Player::BOTH.map(|player| self.wall(player, Dyadic::ZERO));
        let (foot, mut step) = (self.foot_of_mast(), Dyadic::TICK);
        let least_step = if foot == Dyadic::ZERO { 1.0 } else { foot.to_f64() / TALLEST };
        while step.to_f64() < least_step {
            step = step + step;
        }
        let column = |stop: Dyadic| ((left - stop).to_f64() / step.to_f64()).round() as usize;
        let levels = successors(Some(Dyadic::ZERO), |&t| (t <= foot).then_some(t + step));
        let mut lines = Vec::new();
        for t in levels {
            let mut line = vec![' '; column(right) + 1];
            for (player, slant) in Player::BOTH.into_iter().zip(['/', '\\']) {
                let [here, above] = [t, t + step].map(|t| column(self.wall(player, t)));
                line[here] = if here == above { '|' } else { slant };
            }
            lines.push(format!("{t:>8}  {}\n", String::from_iter(line).trim_end()));
        }
        lines.push(format!("{:>8}\n", "t"));
        let mut text: String = lines.into_iter().rev().collect();
        text += &match left == right {
            true => format!("{:10}{left}\n\n", ""),
            false => format!("{:10}{left:1$} {right}\n\n", "", column(right).saturating_sub(1)),
        };
        for player in Player::BOTH {
            let corners = self.corners(player).map(|(t, stop)| format!("{stop} at t = {t}"));
            text += &format!("{player:?}'s wall is {}.\n", joined(corners, ", "));
        }
        text
    }
}
