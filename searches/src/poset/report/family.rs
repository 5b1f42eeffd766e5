//! The table, the plot and the replay of a family of posets.

use std::collections::BTreeMap;

use nimgrid_shared::figure::{Bars, Drawing, Figure, Tone};
use nimgrid_shared::{Replay, Results, RowSink, Value, row};

use crate::kit::replay::{Budget, judge};
use crate::kit::wording::spaced;
use crate::kit::{Result, Verdict};
use crate::poset::kernel::Solved;
use crate::poset::parts::{Batch, Member, Totals};
use crate::poset::rules::Play;

/// How many units are replayed, spread evenly, and the options that the plain rules may look at.
const REPLAYED_UNITS: usize = 32;
const STEPS: u64 = 30_000_000;

/// Passes on each poset, once all are finished.
fn each(
    part: &Batch,
    results: &dyn Results,
    mut visit: impl FnMut(Member, Option<Solved>) -> Result<()>,
) -> Result<()> {
    for unit in results.answer(part)?.map_or(0..0, |_| 0..part.family.inputs.len()) {
        part.read(unit, results)?
            .into_iter()
            .try_for_each(|(member, found)| visit(member, found))?;
    }
    Ok(())
}

/// As for one poset, misère play has Grundy values only with a least element.
fn verdict(member: &Member, solved: &Solved, play: Play) -> Verdict {
    let has_values =
        play == Play::Normal || member.lower.iter().skip(1).all(|lower| !lower.is_empty());
    Verdict { lost: solved.value == 0, grundy: has_values.then_some(solved.value) }
}

pub fn summary(part: &Batch, results: &dyn Results, sink: &mut RowSink) -> Result<()> {
    each(part, results, |member, found| {
        let head = row![&*member.code, member.numbers.len()];
        let Some(solved) = found else {
            return sink([head, vec![Value::Null; 6], row!["unresolved"]].concat());
        };
        let mut moves: Vec<u32> =
            solved.openings.iter().map(|&x| member.numbers[x as usize]).collect();
        moves.sort_unstable();
        let (Solved { positions, p_positions, .. }, verdict) =
            (&solved, verdict(&member, &solved, part.play));
        let (count, letter) = (moves.len(), verdict.letter());
        sink(
            [
                head,
                row![
                    *positions,
                    *p_positions,
                    verdict.grundy,
                    count,
                    spaced(moves),
                    letter,
                    "solved"
                ],
            ]
            .concat(),
        )
    })
}

/// How many posets have each Grundy value, or each outcome if some have no values.
pub fn figure(part: &Batch, results: &dyn Results) -> Result<Option<Figure>> {
    let Some(Totals { solved, lost }) = results.answer(part)? else { return Ok(None) };
    let mut counts = BTreeMap::<Option<u32>, u64>::new();
    each(part, results, |member, found| {
        let verdicts = found.iter().map(|solved| verdict(&member, solved, part.play));
        verdicts.for_each(|verdict| *counts.entry(verdict.grundy).or_default() += 1);
        Ok(())
    })?;
    let tone = |is_lost| if is_lost { Tone::Second } else { Tone::First };
    let bar =
        |(value, count): (Option<u32>, u64)| Some((value?.to_string(), count, tone(value? == 0)));
    let (x_label, bars) = match counts.into_iter().map(bar).collect() {
        Some(bars) => ("Grundy value", bars),
        None => (
            "outcome",
            vec![
                ("P".into(), lost, tone(true)),
                ("N".into(), solved.saturating_sub(lost), tone(false)),
            ],
        ),
    };
    Ok(Some(Figure {
        title: format!("The second player wins {lost} of {solved} poset games"),
        drawing: Drawing::Bars(Bars { x_label: x_label.into(), y_label: "posets".into(), bars }),
        legend: Vec::new(),
        note: format!("Posets of up to {} elements.", part.family.elements),
    }))
}

pub fn replay(
    part: &Batch,
    totals: &Totals,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let units = part.family.inputs.len();
    let replayed = units.min(REPLAYED_UNITS);
    let mut seen = Totals::default();
    for unit in (0..replayed).map(|turn| turn * units / replayed) {
        let (steps, found) = (Budget::new(STEPS / replayed as u64), part.read(unit, results)?);
        seen.add(Totals::of(found.iter().filter_map(|(_, solved)| solved.as_ref())));
        for (member, solved) in found.iter().filter_map(|(member, it)| Some((member, it.as_ref()?)))
        {
            let order = member.order()?;
            let is_small =
                order.positions_in(order.all()).all(|_| steps.spend(order.size() as u64));
            let agrees = is_small.then(|| {
                let (values, all) = (order.plain_values(part.play), order.all());
                let winning = order.options(&all, part.play).filter(|(_, left)| values[left] == 0);
                *solved
                    == Solved {
                        positions: values.len() as u64 - 1,
                        p_positions: values.values().filter(|&&value| value == 0).count() as u64
                            - 1,
                        value: values[&all],
                        openings: winning.map(|(element, _)| element as u32).collect(),
                    }
            });
            judge(replay, "posets", agrees, || format!("{} has other values", member.code));
        }
    }
    replay.skip("posets", totals.solved.saturating_sub(seen.solved));
    if replayed == units {
        replay.check("totals", seen == *totals, || "the totals are not those of the posets".into());
    }
    Ok(())
}
