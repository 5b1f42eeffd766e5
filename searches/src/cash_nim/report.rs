//! The tables, the plot, `solve`, and the replay for `verify`.

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{
    ColumnKind, Explanation, Game, Local, Notation, Replay, Results, Row, RowSink, Table, row,
};

use super::input;
use super::parts::{Records, Region, Totals};
use super::rules::{self, Heaps, Values, best_move, coins, nim_sum};
use crate::kit::planning::stored_or_quick;
use crate::kit::replay::{Rationed, judge};
use crate::kit::wording::{joined, spaced};
use crate::kit::{Result, figures};

/// With no more positions than this, they are listed in order, and `solve` shows some best play.
const MOST_HELD: u64 = 1 << 20;
const MOVES_SHOWN: usize = 20;
/// The moves that the plain rules may try.
const MOST_REPLAYED: f64 = 5e6;

type Solved = (Region, Totals);

pub fn tables() -> [Table; 3] {
    let position = [
        ("heaps", "the coins in each heap"),
        ("coins", "those in all"),
        ("loser", "those that the loser of the Nim game takes, with best play"),
        ("winner", "those that the winner takes"),
    ];
    let [heaps, coins, loser, winner] = position;
    let summary = [
        heaps,
        coins,
        ("first_player", "wins or loses the Nim game"),
        loser,
        winner,
        ("p_positions", "how many P-positions are at or below the heaps; each order counts"),
        ("loser_sum", "what the loser takes from all of those together"),
    ];
    let records = [
        ("coins", "those in a P-position"),
        ("winner", "the fewest that the winner takes from any with so many"),
        ("heaps", "the first that gives so few"),
    ];
    [
        Table::new("summary", &summary),
        Table::new("positions", &position).with_keys(&["heaps"]),
        Table::new("records", &records),
    ]
    .map(|table| {
        table.with_kind(ColumnKind::Name, &["heaps"]).with_notation(Notation::List, &["heaps"])
    })
}

fn summary((Region { heaps, .. }, totals): &Solved) -> Row {
    let (first_player, all) = (if nim_sum(heaps) == 0 { "loses" } else { "wins" }, coins(heaps));
    let winner = totals.loser.map(|loser| all.saturating_sub(loser.into()));
    row![spaced(heaps), all, first_player, totals.loser, winner, totals.positions, totals.loser_sum]
}

fn values(region: &Region, results: &dyn Results) -> Result<Values> {
    let mut values = Vec::new();
    region.for_each_position(results, None, &mut |heaps, winner| {
        values.push((Heaps::from(heaps), coins(heaps).saturating_sub(winner.into())));
        Ok(())
    })?;
    Ok(values.into_iter().collect())
}

/// At least those with the `wanted` heaps.
pub fn rows(
    table: &str,
    wanted: Option<&str>,
    solved: &Solved,
    results: &dyn Results,
    sink: &mut RowSink,
) -> Result<()> {
    let (region, totals) = solved;
    let mut position = |heaps: &[u32], winner: u64| {
        sink(row![spaced(heaps), coins(heaps), coins(heaps).saturating_sub(winner), winner])
    };
    match (table, wanted.map(input::heaps).transpose()) {
        ("summary", _) => sink(summary(solved)),
        ("records", _) => {
            region.records(results)?.0.into_iter().try_for_each(|(coins, (winner, heaps))| {
                sink(row![
                    coins,
                    winner,
                    spaced(&heaps[heaps.len().saturating_sub(region.heaps.len())..])
                ])
            })
        }
        (_, Err(_)) => Ok(()),
        (_, Ok(None)) if totals.positions <= MOST_HELD => values(region, results)?
            .iter()
            .try_for_each(|(heaps, loser)| position(heaps, coins(heaps) - loser)),
        (_, Ok(wanted)) => {
            region.for_each_position(results, wanted.as_deref(), &mut |heaps, winner| {
                position(heaps, winner.into())
            })
        }
    }
}

/// Of many records, it draws the extremes of each of a thousand runs.
pub fn figure(records: &Records) -> Option<Figure> {
    let points = Vec::from_iter(records.0.iter().map(|(&coins, record)| (record.0, coins)));
    let extremes = points.chunks(points.len().div_ceil(1000).max(1)).flat_map(|run| {
        run.iter().min().into_iter().chain(run.iter().max().filter(|_| run.len() > 1))
    });
    let points = extremes.map(|&(winner, coins)| {
        ("the least of any P-position".into(), (coins.into(), winner.into()))
    });
    figures::chart(
        "What the winner of Cash Nim takes",
        ["coins in all", "the winner's coins"],
        points,
    )
}

/// Solves as much of the region as the plain rules can, from its least corner on.
pub fn replay(
    region: &Region,
    totals: &Totals,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let clipped =
        |most: u32| Heaps::from_iter(region.limits().iter().map(|&limit| limit.min(most)));
    let moves = |heaps: &[u32]| {
        heaps.iter().rev().skip(1).fold(coins(heaps) as f64, |n, &heap| n * f64::from(heap + 1))
    };
    let most =
        (0..2000).take_while(|&most| moves(&clipped(most)) <= MOST_REPLAYED).last().unwrap_or(0);
    let (values, is_whole) = (rules::values(&clipped(most)), clipped(most) == region.limits());
    let plain = Totals {
        positions: values.len() as u64,
        loser_sum: values.values().sum::<u64>().into(),
        loser: Some(
            is_whole
                .then(|| best_move(&region.padded(&region.heaps), &values))
                .flatten()
                .map_or(0, |best| best.0 as u32),
        ),
    };
    judge(replay, "summaries", is_whole.then_some(plain == *totals), || {
        "the summary is wrong".into()
    });
    let Some(records) =
        Rationed::new(results, u64::MAX).attempt(|results| region.records(results))?
    else {
        replay.skip("records", 1);
        return Ok(());
    };
    let mut plain = Records::default();
    for (heaps, loser) in values {
        plain.merge(Records(
            [(coins(&heaps) as u32, ((coins(&heaps) - loser) as u32, heaps))].into(),
        ));
    }
    // No heap of a P-position has over half of its coins.
    plain.0.retain(|&coins, _| is_whole || coins <= 2 * most);
    for (coins, record) in &plain.0 {
        replay.check("records", records.0.get(coins) == Some(record), || {
            format!("the record for {coins} coins is wrong")
        });
    }
    replay.skip("records", records.0.len().saturating_sub(plain.0.len()) as u64);
    Ok(())
}

/// Say how the coins of a game of Nim are shared, and show best play
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nimgrid solve cash-nim 15,12,3")]
pub struct Solve {
    /// The coins in each heap
    #[arg(allow_hyphen_values = true)]
    heaps: String,
}

fn best_play(mut heaps: Heaps, values: &Values) -> String {
    let mut text = format!("\nBest play from {}:\n", joined(&heaps, ","));
    for _ in 0..MOVES_SHOWN {
        let Some((_, after)) = best_move(&heaps, values) else { break };
        let (mover, taken) =
            (if nim_sum(&heaps) == 0 { "loser" } else { "winner" }, coins(&heaps) - coins(&after));
        text += &format!("  the {mover} takes {taken}, and leaves {}\n", joined(&after, ","));
        heaps = after;
    }
    text + if coins(&heaps) > 0 { "  and so on\n" } else { "" }
}

impl Game for Solve {
    const NAME: &'static str = "cash-nim";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let region = Region::new(input::heaps(&self.heaps)?);
        let totals = stored_or_quick(
            &region,
            results,
            &format!("cash-nim --heaps {}", joined(&region.heaps, ",")),
        )?;
        let (row, [table, ..]) = (summary(&(region.clone(), totals)), tables());
        let [coins, outcome, loser, winner] = [1, 2, 3, 4].map(|column| &row[column]);
        let mut text = format!(
            "The first player {outcome} the game of Nim.\n\
             Of the {coins} coins, its loser takes {loser} and its winner {winner}.\n"
        );
        if totals.positions <= MOST_HELD && rules::coins(&region.heaps) > 0 {
            let mut local = Local::default();
            local.solve(&region)?;
            text += &best_play(region.heaps.clone(), &values(&region, &local)?);
        }
        Ok(Explanation { text, table, rows: vec![row] })
    }
}
