//! The table, the plot and the replay of sets that each play one opponent.

use nimgrid_shared::figure::{Bars, Drawing, Figure, Tone};
use nimgrid_shared::{Replay, Results, RowSink, Table, Value, row};

use super::tables::{FAVOURS, pair_row, with_sets};
use crate::kit::Result;
use crate::kit::replay::{Budget, has_cycle, judge};
use crate::tournament::kernel::Ending;
use crate::tournament::parts::Against;
use crate::tournament::rules::{Class, Outcome, Rules};

/// How many units are replayed, spread evenly. A step is one move tried from one heap.
const REPLAYED_UNITS: u64 = 256;
const STEPS: u64 = 400_000_000;

pub const COLUMNS: [(&str, &str); 7] = [
    ("left", "a set of the family"),
    ("right", "its opponent"),
    ("class", "dominated, weak, fair, impartial or unresolved"),
    ("winner", "the set that dominates, if one does"),
    FAVOURS,
    ("period", "the period of the outcomes"),
    ("preperiod", "the heap from which they are periodic"),
];

pub fn table(parameters: &[String]) -> Table {
    let parameters = parameters.iter().map(|name| (&**name, "a parameter of the family"));
    with_sets(Table::new("against", &Vec::from_iter(COLUMNS.into_iter().chain(parameters))))
}

/// Visits the pairs of some units, each with its parameters.
fn each(
    part: &Against,
    units: impl Iterator<Item = u64>,
    results: &dyn Results,
    mut visit: impl FnMut(Rules, &[i32], Option<Ending>) -> Result<()>,
) -> Result<()> {
    let lists = part.lists(|id| results.input(id))?;
    for unit in units {
        for (pair, ending) in part.pairs_of(unit).zip(part.endings(unit, results)?) {
            let (left, right) = lists.pair(pair)?;
            visit(
                Rules { left: &left.moves, right: &right, overshoot: part.overshoot },
                &left.values,
                ending,
            )?;
        }
    }
    Ok(())
}

pub fn rows(part: &Against, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
    each(part, 0..part.units(), results, |Rules { left, right, .. }, values, ending| {
        let (class, side) =
            (ending.map(|it| it.cycle.class), ending.and_then(|it| it.favours_left));
        let mut row = pair_row(&left.to_string(), &right.to_string(), class, side);
        row.extend(row![ending.map(|it| it.cycle.period), ending.map(|it| it.preperiod)]);
        row.extend(values.iter().map(|&value| Value::Integer(value.into())));
        sink(row)
    })
}

pub fn figure(part: &Against, results: &dyn Results, flags: &str) -> Result<Figure> {
    let mut bars = [
        ("Left", Tone::First),
        ("weakly Left", Tone::First),
        ("fair", Tone::Third),
        ("impartial", Tone::Fourth),
        ("weakly Right", Tone::Second),
        ("Right", Tone::Second),
        ("unresolved", Tone::Muted),
    ]
    .map(|(name, tone)| (name.to_owned(), 0, tone));
    each(part, 0..part.units(), results, |_, _, ending| {
        let bar = ending.map_or(6, |ending| match (ending.cycle.class, ending.favours_left) {
            (Class::LeftDominates, _) => 0,
            (Class::Weak, Some(true)) => 1,
            (Class::Fair, _) => 2,
            (Class::Impartial, _) => 3,
            (Class::Weak, _) => 4,
            (Class::RightDominates, _) => 5,
        });
        bars[bar].1 += 1;
        Ok(())
    })?;
    Ok(Figure {
        title: "Who wins the large heaps".into(),
        drawing: Drawing::Bars(Bars {
            x_label: "class".into(),
            y_label: "pairs".into(),
            bars: bars.into(),
        }),
        legend: Vec::new(),
        note: format!("Left plays the sets of the family. Search: {flags}"),
    })
}

pub fn replay(part: &Against, (): &(), results: &dyn Results, replay: &mut Replay) -> Result<()> {
    let (replayed, budget) = (part.units().min(REPLAYED_UNITS), Budget::new(STEPS));
    let mut unseen = part.pairings.pairs;
    each(
        part,
        (0..replayed).map(|turn| turn * part.units() / replayed),
        results,
        |rules, _, ending| {
            unseen -= 1;
            let Some(Ending { cycle, preperiod, favours_left }) = ending else { return Ok(()) };
            let (cost, mut letters) =
                (4 + rules.left.moves().len() + rules.right.moves().len(), [false; 2]);
            let first = |heaps| {
                let outcomes = rules.outcomes(heaps);
                letters = [Outcome::L, Outcome::R]
                    .map(|letter| outcomes[preperiod as usize..].contains(&letter));
                outcomes
            };
            let is_periodic = has_cycle(
                (cycle.period, preperiod),
                rules.max_move(),
                (&budget, cost as u64),
                first,
            );
            let [has_l, has_r] = letters;
            let is_alike = cycle.class == Class::of(cycle.period == 1, has_l, has_r)
                && favours_left == (has_l != has_r).then_some(has_l);
            let fault =
                || format!("{} against {} does not end as recorded", rules.left, rules.right);
            judge(replay, "pairs", is_periodic.map(|is_periodic| is_periodic && is_alike), fault);
            Ok(())
        },
    )?;
    replay.skip("pairs", unseen);
    Ok(())
}
