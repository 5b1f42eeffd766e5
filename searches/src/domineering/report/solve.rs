//! `nimgrid solve domineering`: one position, drawn and explained.

use nimgrid_shared::{ColumnKind, Explanation, Notation, Results, SearchError, Table, row};

use crate::domineering::kernel::{Evaluator, log_positions, regions};
use crate::domineering::rules::Grid;
use crate::kit::Result;
use crate::kit::input::count;
use crate::kit::wording::{spaced, two_figures};
use crate::short_games::bounds::Search;
use crate::short_games::report::value_table;
use crate::short_games::{Game, Games, Options, Player, TooLarge};

/// Each of these takes about a minute, or a gigabyte.
const MOST_POSITIONS: usize = 6_000_000;
const MOST_FORMS: usize = 4_000_000;
const MOST_COMPARISONS: u64 = 1_000_000_000;
/// The positions that the bounded search may hold, leaves included.
const MOST_LEAVES: usize = 4_000_000;

/// Give the value of a Domineering position and each player's best moves, or bounds for a large one
///
/// Left places vertical dominoes, and Right horizontal ones.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid solve domineering '#..|...|...' --thermograph
  nimgrid solve domineering 4x5
  nimgrid solve domineering 6x6 --nodes 10000")]
pub struct Solve {
    /// Its rows joined by |, with . free and # blocked; or ROWSxCOLS for an empty board
    grid: String,
    /// Expand at most so many positions, and give proved bounds
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "thermograph")]
    nodes: Option<u64>,
    /// Draw its thermograph
    #[arg(long)]
    thermograph: bool,
}

impl nimgrid_shared::Game for Solve {
    const NAME: &'static str = "domineering";

    fn explain(self, _: &dyn Results) -> Result<Explanation> {
        let grid: Grid = self.grid.parse()?;
        let mut explanation = match self.nodes {
            Some(0) => return Err(SearchError::bad_input("--nodes is at least 1")),
            Some(nodes) => bounded(&grid, nodes)?,
            None => exact(&grid, self.thermograph)?,
        };
        explanation.text.insert_str(0, &drawing(&grid));
        Ok(explanation)
    }
}

fn drawing(grid: &Grid) -> String {
    let cols = grid.0[0].len();
    let width = if cols < 10 { 2 } else { 3 };
    let numbers: String = (1..=cols).map(|col| format!("{col:width$}")).collect();
    let line = |(number, row): (usize, &str)| {
        let squares: String = row.chars().map(|square| format!("{square:>width$}")).collect();
        format!("{number:2}{squares}\n")
    };
    format!(
        "  {numbers}\n{}\n",
        (1..).zip(grid.to_string().split('|')).map(line).collect::<String>()
    )
}

/// The value of a grid, if that is cheap enough.
pub fn evaluate(grid: &Grid) -> Result<(Evaluator, Game)> {
    let advice = |cause: String| SearchError::bad_input(format!("{cause}; --nodes N gives bounds"));
    let logs = regions(grid).into_iter().map(|region| log_positions(region.position));
    let log = logs.fold(0.0, f64::max);
    if log > (MOST_POSITIONS as f64).log10() {
        let positions = two_figures(log);
        return Err(advice(format!(
            "the value needs about {positions} positions, and the limit is {MOST_POSITIONS}"
        )));
    }
    let (evaluator, mut solved) =
        (Evaluator::with(Games::limited(MOST_FORMS, MOST_COMPARISONS)), 0);
    let value = evaluator.grid(grid, &mut || {
        solved += 1;
        if solved > MOST_POSITIONS {
            Err(TooLarge::Positions(MOST_POSITIONS).into())
        } else {
            Ok(())
        }
    });
    Ok((evaluator, value.map_err(|limit| advice(limit.to_string()))?))
}

fn exact(grid: &Grid, has_thermograph: bool) -> Result<Explanation> {
    let (evaluator, value) = evaluate(grid)?;
    let games = &evaluator.games;
    let (mut text, mut row) = games.describe(value);
    for player in Player::BOTH {
        let option = |domino| Ok((domino, evaluator.grid(&grid.after(domino), &mut || Ok(()))?));
        let mut moves = grid.moves(player).map(option).collect::<Result<Vec<_>>>()?;
        let mut best: Options = moves.iter().map(|&(_, option)| option).collect();
        games.drop_dominated(player, &mut best);
        moves.retain(|(_, option)| best.contains(option));
        let mut names = Vec::new();
        text += &match moves.len() {
            0 => format!("\n{player:?} has no move.\n"),
            _ => format!("\n{player:?}'s best moves:\n"),
        };
        for (domino, option) in moves {
            let [first, second] = domino.map(|(row, col)| format!("({},{})", row + 1, col + 1));
            let result =
                if games.wins_moving_first(option, player.opponent()) { "loses" } else { "wins" };
            let left = games.print(option).filter(|value| value.len() <= 50);
            let left = left.unwrap_or_else(|| format!("a game of mean {}", games.mean(option)));
            text += &format!("  {first}-{second} {result}, and leaves {left}\n");
            names.push(first);
        }
        row.push(spaced(names).into());
    }
    if has_thermograph {
        text += &format!("\n{}", games.thermograph(value).draw());
    }
    row.push(evaluator.positions().into());
    let table = value_table(&[
        ("left_moves", "Left's moves than which none is better, each as its upper (row,column)"),
        ("right_moves", "the same for Right, each as its left square"),
        ("positions", "the polyominoes that were evaluated, up to symmetry"),
    ]);
    let table = table.with_notation(Notation::List, &["left_moves", "right_moves"]);
    Ok(Explanation { text, table, rows: vec![row] })
}

fn bounded(grid: &Grid, nodes: u64) -> Result<Explanation> {
    let games = Games::limited(MOST_FORMS, MOST_COMPARISONS);
    let options = |player| grid.moves(player).map(|domino| regions(&grid.after(domino))).collect();
    let mut search = Search::new(&games, Player::BOTH.map(options))?;
    let mut is_full = false;
    while search.expanded() < nodes && !search.bounds().is_exact() && !is_full {
        is_full = search.step().is_err() || search.size() > MOST_LEAVES;
    }
    let (expanded, note) = (search.expanded(), if is_full { ", as many as fit" } else { "" });
    let mut text = format!("Positions expanded: {expanded}{note}.\n");
    let mut table = Table::new("bounds", &[("nodes", "how many positions were expanded")]);
    let mut row = row![expanded];
    let names = ["left_stop", "right_stop", "mean", "temperature"];
    for (name, [low, high]) in names.into_iter().zip(search.bounds().all()) {
        let words = name.replace('_', " ");
        text += &match low == high {
            true => format!("The {words} is {low}.\n"),
            false => format!("The {words} is from {low} to {high}.\n"),
        };
        for (end, bound, value) in [("low", "least", low), ("high", "most", high)] {
            let meaning = format!("the {words} is at {bound} this");
            let mut column = nimgrid_shared::Column::new(&format!("{name}_{end}"), &meaning);
            column.kind = ColumnKind::Fraction;
            table.columns.push(column);
            row.push(value.into());
        }
    }
    Ok(Explanation { text, table, rows: vec![row] })
}
