//! Reading an expression.
//!
//! ```text
//! options = list (bars list)*        the longest run of bars divides Left's from Right's
//! list    = (sum ("," sum)*)?
//! sum     = term (("+" | "-" | before "+-") term)*
//! term    = ("-" | "+") term | "+-" term | "+-(" list ")" | "(" options ")" | "{" options "}" | named
//! named   = number? (arrow count?)* ("*" count?)?
//! ```

use smallvec::smallvec;

use crate::kit::bad_input;
use crate::kit::wording::quote;
use crate::short_games::{Dyadic, Game, Games, Options, TooLarge};

const DEEPEST_NESTING: usize = 200;
/// The most arrows, and the largest nimber.
const LARGEST_COUNT: i64 = 255;

/// Why an expression has no value.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("character {place} of {text}: {problem}")]
pub struct BadExpression {
    text: String,
    place: usize,
    problem: Problem,
}

bad_input!(BadExpression);

#[derive(Debug, PartialEq, thiserror::Error)]
enum Problem {
    #[error("expected {0}, but found {1}")]
    Expected(&'static str, String),
    #[error("this '{0}' is never closed")]
    Unclosed(char),
    #[error("these braces need a bar between Left's options and Right's, as in {{1|0}} or {{1|}}")]
    NoBar,
    #[error("commas go only between options, as in {{1,*|0}}; a decimal is written 1.5")]
    Several,
    #[error("two runs of bars are equally long; make the main one longer, as in {{2|1||0}}")]
    EqualBars,
    #[error("a short game has only fractions whose denominators are powers of two, such as 3/8")]
    NotDyadic,
    #[error(
        "a game has at most {LARGEST_COUNT} arrows, and the largest nimber is *{LARGEST_COUNT}"
    )]
    Count,
    #[error("the nesting is over {DEEPEST_NESTING} deep")]
    Nesting,
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

type Parsed<T> = Result<T, Problem>;

impl Games {
    /// The value of an expression.
    pub fn parse(&self, text: &str) -> Result<Game, BadExpression> {
        let plain = |letter| match letter {
            '−' | '–' => '-',
            '∗' | '⋆' => '*',
            '↑' => '^',
            '↓' | 'V' => 'v',
            other => other,
        };
        let letters = text.trim_start_matches('\u{feff}').chars().map(plain).collect();
        let mut parser = Parser { games: self, letters, at: 0, depth: 0 };
        let game = parser.options(false).and_then(|game| match parser.peek() {
            None => Ok(game),
            Some(_) => Err(parser.expected("+, - or the end")),
        });
        game.map_err(|problem| BadExpression { text: quote(text), place: parser.at + 1, problem })
    }

    /// `ups` times ↑, plus the nimber.
    fn ups_and_star(&self, ups: i64, nimber: i64) -> Result<Game, TooLarge> {
        let (mut game, star) = (self.nimber((nimber ^ (ups & 1)) as usize)?, self.nimber(1)?);
        for _ in 0..ups.abs() {
            // Each step adds ↑*.
            let left =
                if game == Game::ZERO { smallvec![game, star] } else { smallvec![Game::ZERO] };
            game = self.of_options([left, smallvec![game]])?;
        }
        if ups < 0 { self.negative(game) } else { Ok(game) }
    }
}

struct Parser<'a> {
    games: &'a Games,
    letters: Vec<char>,
    /// The next letter. After a mistake, its place.
    at: usize,
    depth: usize,
}

impl Parser<'_> {
    fn next(&self) -> Option<char> {
        self.letters.get(self.at).copied()
    }

    /// The next letter that is no space.
    fn peek(&mut self) -> Option<char> {
        self.at += self.letters[self.at..].iter().take_while(|c| c.is_whitespace()).count();
        self.next()
    }

    fn take(&mut self, letter: char) -> bool {
        let is_next = self.next() == Some(letter);
        self.at += usize::from(is_next);
        is_next
    }

    fn is_at_switch(&self) -> bool {
        matches!(self.letters[self.at..], ['±', ..] | ['+', '-', ..])
    }

    fn expected(&self, what: &'static str) -> Problem {
        Problem::Expected(what, self.next().map_or("the end".into(), |c| quote(&c.to_string())))
    }

    fn fail_at<T>(&mut self, place: usize, problem: impl Into<Problem>) -> Parsed<T> {
        self.at = place;
        Err(problem.into())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        let inner = if self.depth > DEEPEST_NESTING { Err(Problem::Nesting) } else { read(self) };
        self.depth -= 1;
        inner
    }

    fn options(&mut self, is_in_braces: bool) -> Parsed<Game> {
        let start = self.at;
        let (mut lists, mut bars) = (vec![self.list()?], Vec::new());
        while self.peek() == Some('|') {
            let length = self.letters[self.at..].iter().take_while(|&&c| c == '|').count();
            bars.push((length, self.at));
            self.at += length;
            lists.push(self.list()?);
        }
        match lists[0][..] {
            _ if !bars.is_empty() => Ok(self.divided(&lists, &bars)?[0]),
            [] if is_in_braces => Ok(Game::ZERO),
            [] => Err(self.expected("a game")),
            [game] if !is_in_braces => Ok(game),
            _ if !matches!(self.peek(), None | Some('}' | ')')) => Err(self.expected("+, - or |")),
            _ if !is_in_braces => self.fail_at(start, Problem::Several),
            _ => self.fail_at(start.saturating_sub(1), Problem::NoBar),
        }
    }

    /// The one list, or the one game that bars of these lengths and places make of several.
    fn divided(&mut self, lists: &[Options], bars: &[(usize, usize)]) -> Parsed<Options> {
        let Some(main) = (0..bars.len()).max_by_key(|&bar| bars[bar].0) else {
            return Ok(lists[0].clone());
        };
        if bars[..main].iter().any(|bar| bar.0 == bars[main].0) {
            return self.fail_at(bars[main].1, Problem::EqualBars);
        }
        let mut side = |lists, bars: &[_]| match bars {
            [] => self.divided(lists, bars),
            _ => self.nested(|parser| parser.divided(lists, bars)),
        };
        let left = side(&lists[..=main], &bars[..main])?;
        let right = side(&lists[main + 1..], &bars[main + 1..])?;
        Ok(smallvec![self.games.of_options([left, right])?])
    }

    fn list(&mut self) -> Parsed<Options> {
        if matches!(self.peek(), None | Some('|' | '}' | ')')) {
            return Ok(Options::new());
        }
        let mut list = smallvec![self.sum()?];
        while self.take(',') {
            list.push(self.sum()?);
        }
        Ok(list)
    }

    fn sum(&mut self) -> Parsed<Game> {
        let mut sum = self.term()?;
        while matches!(self.peek(), Some('+' | '-' | '±')) {
            let is_subtracted = self.take('-');
            _ = is_subtracted || self.is_at_switch() || self.take('+');
            sum = self.games.plus_term(sum, self.term()?, is_subtracted)?;
        }
        Ok(sum)
    }

    fn term(&mut self) -> Parsed<Game> {
        let (next, games) = (self.peek(), self.games);
        let is_signed = matches!(self.letters[self.at..], ['-', '0'..='9' | '.', ..]);
        match next {
            _ if self.is_at_switch() => {
                self.at += if next == Some('±') { 1 } else { 2 };
                let left = match self.peek() {
                    Some('(') => self.bracketed(')', Self::list)?,
                    _ => smallvec![self.nested(Self::term)?],
                };
                let right = left.iter().map(|&game| games.negative(game));
                let right = right.collect::<Result<_, _>>()?;
                Ok(games.of_options([left, right])?)
            }
            Some('{') => self.bracketed('}', |parser| parser.options(true)),
            Some('(') => self.bracketed(')', |parser| parser.options(false)),
            _ if self.take('+') => self.nested(Self::term),
            _ if !is_signed && self.take('-') => Ok(games.negative(self.nested(Self::term)?)?),
            _ => self.named(),
        }
    }

    fn bracketed<T>(&mut self, end: char, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.at;
        let inner = self.nested(|parser| {
            parser.at += 1;
            read(parser)
        })?;
        match self.peek() {
            _ if self.take(end) => Ok(inner),
            None => self.fail_at(start, Problem::Unclosed(self.letters[start])),
            _ => Err(self.expected(if end == ')' { "+, - or )" } else { "+, -, a comma or }" })),
        }
    }

    fn named(&mut self) -> Parsed<Game> {
        let start = self.at;
        let number = match self.next() {
            Some('-' | '0'..='9' | '.') => self.number()?,
            _ => Dyadic::ZERO,
        };
        let (mut ups, mut nimber) = (0_i64, 0);
        let arrows = [('^', 1), ('v', -1), ('⇑', 2), ('⇓', -2)];
        while let Some(&(_, each)) = arrows.iter().find(|(arrow, _)| self.take(*arrow)) {
            ups = ups.saturating_add(self.digits().unwrap_or(1).saturating_mul(each));
        }
        if self.take('*') {
            nimber = self.digits().unwrap_or(1);
        }
        if self.at == start {
            return Err(self.expected("a game such as 1/2, *, ^ or {1|0}"));
        } else if ups.saturating_abs().max(nimber) > LARGEST_COUNT {
            return self.fail_at(start, Problem::Count);
        }
        Ok(self.games.ups_and_star(ups, nimber)?.plus(number))
    }

    /// A whole number, a fraction or a decimal.
    fn number(&mut self) -> Parsed<Dyadic> {
        let start = self.at;
        let sign = if self.take('-') { -1 } else { 1 };
        let whole = self.digits();
        let (mark, after_mark) = (self.next(), self.at + 1);
        let mut fraction = || {
            self.at += 1;
            self.digits().ok_or_else(|| self.expected("a digit"))
        };
        let (numerator, denominator) = match (whole.unwrap_or(0), mark) {
            (numerator, Some('/')) => (numerator, fraction()?),
            (whole, Some('.')) => {
                let decimals = fraction()?;
                let scale = 10_i64.saturating_pow((self.at - after_mark) as u32);
                (whole.saturating_mul(scale).saturating_add(decimals), scale)
            }
            (whole, _) => (whole, 1),
        };
        let common = num_integer::gcd(numerator, denominator).max(1);
        let number = match denominator / common {
            _ if numerator == i64::MAX => Err(TooLarge::Number.into()),
            _ if denominator == i64::MAX => Err(TooLarge::Fraction.into()),
            power if power.count_ones() != 1 => Err(Problem::NotDyadic),
            power => Dyadic::new(sign * numerator / common, power.ilog2()).map_err(Problem::from),
        };
        number.or_else(|problem| self.fail_at(start, problem))
    }

    /// A whole number, or the largest if it does not fit.
    fn digits(&mut self) -> Option<i64> {
        let digits: String =
            self.letters[self.at..].iter().take_while(|c| c.is_ascii_digit()).collect();
        self.at += digits.len();
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(i64::MAX))
    }
}
