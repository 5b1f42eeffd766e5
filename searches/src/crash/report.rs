//! The table, the plot, `solve`, and the replay for `verify`.

use std::collections::BTreeSet;

use nimgrid_shared::figure::{Figure, Tone};
use nimgrid_shared::{
    ColumnKind, Explanation, Game, Notation, Part, Replay, Results, Row, SearchError, Table, row,
};

use super::kernel::{self, Host, Search};
use super::parts::{BYTES, Start, positions};
use super::rules::{Move, Strip};
use crate::kit::input::items;
use crate::kit::planning::require;
use crate::kit::replay::{Budget, judge};
use crate::kit::wording::{joined, quote, spaced, two_figures};
use crate::kit::{Result, figures};

/// The positions that `solve` may expand, that it may in spite of the estimate, and that a replay may.
const MOST_SOLVED: u64 = 200_000_000;
const MOST_TRIED: u64 = 500_000;
const MOST_REPLAYED: u64 = 300_000;

type Solved = (Start, BTreeSet<Move>);

fn table(name: &str, first: &[(&str, &str)]) -> Table {
    let verdict = [
        ("winner", "the first player to move, or the second"),
        ("count", "how many first moves win"),
        ("moves", "each as tower:counters, with tower 1 at the front"),
    ];
    Table::new(name, &[first, &verdict].concat()).with_notation(Notation::List, &["moves"])
}

fn verdict(winning: &BTreeSet<Move>) -> Row {
    let moves = winning.iter().map(|step| format!("{}:{}", step.tower, step.counters));
    row![if winning.is_empty() { "second" } else { "first" }, winning.len(), spaced(moves)]
}

pub fn starts() -> Table {
    let towers = ("towers", "how many towers each side has");
    table(
        "starts",
        &[towers, ("height", "the counters in each"), ("gap", "the squares between the armies")],
    )
}

pub fn row((start, winning): &Solved) -> Row {
    [row![start.towers, start.height, start.gap], verdict(winning)].concat()
}

pub fn figure(towers: u64, starts: &[Solved]) -> Option<Figure> {
    let cell = |(start, winning): &Solved| match winning.len() {
        0 => ((start.height, start.gap), (Tone::Second, String::new())),
        count => ((start.height, start.gap), (Tone::First, count.to_string())),
    };
    let legend = [
        (Tone::First, "the first player wins, by so many moves"),
        (Tone::Second, "the second wins"),
    ];
    let title = format!("Who wins Crash with --towers {towers}");
    figures::matrix(&title, ["gap", "height"], &legend, starts.iter().map(cell).collect())
}

pub fn replay(
    start: &Start,
    winning: &BTreeSet<Move>,
    _: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let is_in_reach = start.estimate()?.size <= MOST_REPLAYED.into();
    let plain =
        is_in_reach.then(|| start.strip().winning_moves(&Budget::new(MOST_REPLAYED))).flatten();
    judge(replay, "starts", plain.map(|plain| plain.iter().eq(winning)), || {
        format!("height {} at gap {} has other winning moves", start.height, start.gap)
    });
    Ok(())
}

/// Say who wins a position of Crash, and by which moves
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nimgrid solve crash 3,1,0,0,0,-2,-2")]
pub struct Solve {
    /// The height on each square: Blue's positive and on the left, Red's negative, and 0 or . if empty
    #[arg(allow_hyphen_values = true)]
    position: String,
    /// Red moves first
    #[arg(long)]
    red: bool,
}

fn heights(text: &str) -> Result<Vec<i32>> {
    let height = |(square, word): (usize, &str)| match word {
        "." => Ok(0),
        _ => word.replace('−', "-").parse::<i16>().map(i32::from).map_err(|_| {
            let word = quote(word);
            SearchError::bad_input(format!("square {square}: {word} is no height; write 3,0,-2"))
        }),
    };
    let heights: Vec<i32> = items(text).map(height).collect::<Result<_>>()?;
    let last_blue = heights.iter().rposition(|&height| height > 0);
    let Some((blue, red)) = last_blue.zip(heights.iter().position(|&height| height < 0)) else {
        return Err(SearchError::bad_input(
            "each side needs a tower; Red's heights are negative, as in 3,0,-2",
        ));
    };
    require(blue < red, || {
        let (red, blue) = (red + 1, blue + 1);
        format!(
            "Red's tower on square {red} is left of Blue's on square {blue}; the armies never pass"
        )
    })?;
    let empty = |squares: &mut dyn Iterator<Item = &i32>| squares.take_while(|&&h| h == 0).count();
    Ok(heights[empty(&mut heights.iter())..heights.len() - empty(&mut heights.iter().rev())].into())
}

/// The positions that are left.
impl Host for Budget {
    fn pulse(&mut self, expanded: u64) -> Result<()> {
        self.spend(expanded).then_some(()).ok_or(SearchError::Stopped)
    }
}

impl Game for Solve {
    const NAME: &'static str = "crash";

    fn explain(self, _: &dyn Results) -> Result<Explanation> {
        let heights = heights(&self.position)?;
        let counters = [1, -1].map(|side| heights.iter().map(|h| (side * h).max(0) as u64).sum());
        let positions = positions(counters, heights.len() as u64)?;
        // The estimate can be far too high, so any position gets a short try.
        let most = if positions <= MOST_SOLVED as f64 { MOST_SOLVED } else { MOST_TRIED };
        let too_large = |_| {
            let about = two_figures(positions.max(MOST_SOLVED as f64).log10());
            SearchError::bad_input(format!(
                "the position may need {about} others or more, and the limit is {MOST_SOLVED}"
            ))
        };
        let (strip, [mover, other]) = match self.red {
            true => (Strip(heights.iter().rev().map(|height| -height).collect()), ["Red", "Blue"]),
            false => (Strip(heights.clone()), ["Blue", "Red"]),
        };
        let (known, mut budget) =
            (kernel::Table::new((BYTES * positions.min(most as f64)) as u64), Budget::new(most));
        let (mut search, mut winning, mut lines) =
            (Search::new(&known, &mut budget), BTreeSet::new(), String::new());
        for (step, after) in strip.moves() {
            if !search.is_won(&after).map_err(too_large)? {
                lines += &format!("Sowing {} from tower {} wins.\n", step.counters, step.tower);
                winning.insert(step);
            }
        }
        let square = |&height: &i32| match height {
            0 => ".".into(),
            _ => format!("{}{}", if height > 0 { 'B' } else { 'R' }, height.abs()),
        };
        let text = spaced(heights.iter().map(square))
            + &match winning.len() {
                0 => format!("\n\n{mover} moves first, and {other} wins.\n"),
                _ => format!("\n\n{mover} moves first and wins. Tower 1 is at the front.\n{lines}"),
            };
        let table =
            table("position", &[("position", "the height on each square, with Red's negative")]);
        let table = table
            .with_kind(ColumnKind::Name, &["position"])
            .with_notation(Notation::Tuple, &["position"]);
        Ok(Explanation {
            text,
            table,
            rows: vec![[row![joined(&heights, ",")], verdict(&winning)].concat()],
        })
    }
}
