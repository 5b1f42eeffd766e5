//! The tables, the plot, `solve`, and the replay for `verify`.

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{ColumnKind, Explanation, Game, Replay, Results, Row, Table, Value, row};
use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::input::{RuleOptions, describe};
use super::parts::{Length, Spins};
use super::rules::{Out, Until};
use crate::kit::planning::stored_or_quick;
use crate::kit::replay::judge;
use crate::kit::{Result, figures};

/// The spins that the plain rules may follow.
const MOST_REPLAYED: usize = 3_000_000;
const PLAYERS: (&str, &str) = ("players", "how many play");

type Solved = (Length, Spins);

pub fn lengths(is_exact: bool) -> Table {
    let columns = [
        PLAYERS,
        ("dollars", "what each starts with"),
        ("states", "how many states the game can reach"),
        ("spins", "the expected number of spins; each digit is proved"),
        ("error", "spins is proved to be within this of the truth"),
        ("exact", "the expected number as a fraction"),
    ];
    Table::new("lengths", &columns[..5 + usize::from(is_exact)])
        .with_kind(ColumnKind::Fraction, &["exact"])
}

pub fn length((game, Spins { states, rounded, exact }): &Solved) -> Row {
    let (spins, error) = rounded.with_error();
    let row =
        row![game.rules.players, game.dollars, *states, Value::Real(spins), Value::Real(error)];
    let fraction =
        |text: &String| text.parse().map_or_else(|_| text.clone().into(), Value::Integer);
    row.into_iter().chain(exact.iter().map(fraction)).collect()
}

pub fn growth() -> Table {
    let columns = [
        PLAYERS,
        ("from_dollars", "the fit is to the games from this one"),
        ("to_dollars", "to this one"),
        ("quadratic", "a, in the least-squares fit a n^2 + b n + c for n dollars"),
        ("linear", "its b"),
        ("constant", "its c"),
        ("max_residual", "the most spins by which it misses"),
    ];
    Table::new("growth", &columns)
}

/// The row of `growth`, if there are enough games. It takes each of three orthogonal polynomials out of
/// the lengths in turn.
pub fn fit(games: &[Solved]) -> Option<Row> {
    let games = &games[games.len().checked_sub(4)?.min(games.len() / 2)..];
    let sizes = || games.iter().map(|(game, _)| game.dollars as f64);
    let at = |[a, b, c]: [f64; 3]| sizes().map(move |n| (a * n + b) * n + c);
    let share = |values: &[f64], of: [f64; 3]| {
        at(of).zip(values).map(|(x, y)| x * y).sum::<f64>() / at(of).map(|x| x * x).sum::<f64>()
    };
    let plus = |p: [f64; 3], factor: f64, q: [f64; 3]| [0, 1, 2].map(|i| p[i] + factor * q[i]);
    let mut misses: Vec<f64> =
        games.iter().map(|(_, spins)| spins.rounded.with_error().0).collect();
    let (mut fit, mut basis) = ([0.0; 3], Vec::new());
    for power in [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]] {
        let less = |p, &q: &[f64; 3]| plus(p, -share(&Vec::from_iter(at(p)), q), q);
        let next = basis.iter().fold(power, less);
        let factor = share(&misses, next);
        misses.iter_mut().zip(at(next)).for_each(|(miss, x)| *miss -= factor * x);
        fit = plus(fit, factor, next);
        basis.push(next);
    }
    let (first, last) = (games[0].0, games[games.len() - 1].0);
    let worst = misses.into_iter().map(f64::abs).fold(0.0, f64::max);
    let numbers = fit.into_iter().chain([worst]).map(|number| Value::rounded(number, 6));
    Some(
        row![first.rules.players, first.dollars, last.dollars].into_iter().chain(numbers).collect(),
    )
}

pub fn figure(games: &[Solved]) -> Option<Figure> {
    let points = games.iter().map(|(game, spins)| {
        let n = game.dollars as f64;
        (describe(game.rules), (n, spins.rounded.with_error().0 / (n * n)))
    });
    figures::chart("The expected length of Dreidel", ["dollars each, n", "spins / n²"], points)
}

pub fn replay(game: &Length, spins: &Spins, _: &dyn Results, replay: &mut Replay) -> Result<()> {
    let (ours, error) = spins.rounded.with_error();
    // The plain rules follow each state for some thirty times the expected length.
    let is_in_reach = spins.states as f64 * ours * 30.0 <= MOST_REPLAYED as f64;
    let plain = is_in_reach
        .then(|| game.rules.expected_spins(game.dollars as u16, MOST_REPLAYED))
        .flatten();
    let is_near = |plain: f64, error| (plain - ours).abs() <= error + 1e-12 * ours;
    let fault = || format!("the game with {} dollars has another length", game.dollars);
    judge(replay, "lengths", plain.map(|plain| is_near(plain, error)), fault);
    if let Some(exact) = &spins.exact {
        let exact = exact.parse::<BigRational>().ok().and_then(|exact| exact.to_f64());
        replay.check("fractions", exact.is_some_and(|exact| is_near(exact, error)), fault);
    }
    Ok(())
}

/// Give the expected length of one game of Dreidel
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nimgrid solve dreidel --players 4 --dollars 10 --until last")]
pub struct Solve {
    /// What each player starts with
    #[arg(long, allow_negative_numbers = true)]
    dollars: u64,
    #[command(flatten)]
    game: RuleOptions,
}

impl Game for Solve {
    const NAME: &'static str = "dreidel";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let (rules, dollars, is_exact) = (self.game.rules(), self.dollars, self.game.exact);
        let job = format!(
            "dreidel --dollars {dollars} {}{}",
            describe(rules),
            if is_exact { " --exact" } else { "" }
        );
        let game = Length { rules, dollars, is_exact };
        let spins = stored_or_quick(&game, results, &job)?;
        let (rounded, error) = spins.rounded.with_error();
        let within = if error > 0.0 { format!(", to within {error:e}") } else { String::new() };
        let mut text = format!(
            "{} players start with {dollars} each, and the fourth face costs {}.\n\
             A player is out {}, and the game ends when {}.\n\
             It has {} states, and lasts {rounded} spins on average{within}.\n",
            rules.players,
            rules.put,
            if rules.out == Out::Zero { "at no money" } else { "on failing to pay" },
            if rules.until == Until::Ruin { "the first is out" } else { "one is left" },
            spins.states,
        );
        text.extend(spins.exact.iter().map(|exact| format!("That is exactly {exact}.\n")));
        Ok(Explanation { text, table: lengths(is_exact), rows: vec![length(&(game, spins))] })
    }
}
