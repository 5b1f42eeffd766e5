//! Printing a canonical form.

use std::fmt::{self, Write};

use crate::short_games::{Dyadic, Game, Games, Player};

/// A form that is kept once may be printed many times over, so the text can be enormous.
const LONGEST: usize = 10_000_000;

/// A number plus some ups plus a nimber.
#[derive(Clone, Copy, PartialEq)]
struct Named {
    number: Dyadic,
    ups: i32,
    nimber: usize,
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, ups, nimber } = *self;
        if number != Dyadic::ZERO || (ups, nimber) == (0, 0) {
            write!(f, "{number}")?;
        }
        let arrow = if ups > 0 { '^' } else { 'v' };
        for (sign, count) in [(arrow, ups.unsigned_abs() as usize), ('*', nimber)] {
            match count {
                0 => {}
                1 => f.write_char(sign)?,
                _ => write!(f, "{sign}{count}")?,
            }
        }
        Ok(())
    }
}

impl Games {
    /// The canonical form as text, unless that is over ten million characters long.
    pub fn print(&self, game: Game) -> Option<String> {
        let mut text = String::new();
        self.write(game, &mut text).ok().map(|()| text)
    }

    fn write(&self, game: Game, text: &mut String) -> fmt::Result {
        if text.len() > LONGEST {
            return Err(fmt::Error);
        } else if let Some(named) = self.named(game) {
            return write!(text, "{named}");
        }
        for (player, opening) in Player::BOTH.into_iter().zip(["{", "|"]) {
            let mut options: Vec<Game> = self.options(game, player).collect();
            options.sort_by_key(|option| self.forms[option.form].depth);
            for (index, option) in options.into_iter().enumerate() {
                text.push_str(if index == 0 { opening } else { ", " });
                self.write(option, text)?;
            }
        }
        text.write_char('}')
    }

    /// With 0 for the number: *n is {0,…,*(n-1) | 0,…,*(n-1)}, and ^* is {0,*|0}. Any other game with
    /// ups is {0 | itself less ^*}.
    fn named(&self, game: Game) -> Option<Named> {
        let number = game.left_stop;
        let (form, plain) = (&self.forms[game.form], Game::number(number));
        let options = form.options();
        if form.right_stop != Dyadic::ZERO {
            return None;
        } else if self.is_nimber(Game { left_stop: Dyadic::ZERO, ..game }) {
            return Some(Named { number, ups: 0, nimber: options[0].len() });
        }
        [(Player::Left, 1), (Player::Right, -1)].into_iter().find_map(|(player, up)| {
            let &[reply] = options[player.opponent() as usize] else { return None };
            match (options[player as usize], reply.plus(number)) {
                (&[Game::ZERO, star], reply) if reply == plain && form.depth == 2 => {
                    self.is_nimber(star).then_some(Named { number, ups: up, nimber: 1 })
                }
                (&[Game::ZERO], reply) => {
                    let less =
                        self.named(reply).filter(|n| n.number == number && n.ups * up >= 0)?;
                    Some(Named { number, ups: less.ups + up, nimber: less.nimber ^ 1 })
                }
                _ => None,
            }
        })
    }
}
