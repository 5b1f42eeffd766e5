//! Checking a finished part's records against the plain rules.

use std::collections::{BTreeMap, HashMap};

use nimgrid_shared::{Part, Replay, Results, SearchError};

use crate::kit::replay::{Budget, has_cycle, judge};
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::{Census, Periodicity};
use crate::periods::parts::{
    Best, Exploration, Findings, LongReplay, SetBySet, Settings, Source, Sweep, Symmetric,
};
use crate::periods::rules::Sequence;

/// A step is one move tried from one heap.
const STEPS: u64 = 400_000_000;
const PERIODS: &str = "periods";
const RECORDS: &str = "long record periods";
const TOTALS: &str = "totals";

pub fn sweep(part: &Sweep, census: &Census, _: &dyn Results, replay: &mut Replay) -> Result<()> {
    let longest = census.leaders.first().map(|leader| leader.period);
    totals(&census.histogram, 1 << (part.max_move - 1), longest, replay);
    let leaders = census.leaders.iter().map(|leader| {
        let moves = MoveSet::from_bits(leader.moves).map_err(SearchError::damaged)?;
        if moves.max_move() != part.max_move {
            return Err(stranger());
        }
        Ok((moves, Periodicity { period: leader.period, preperiod: leader.preperiod }))
    });
    cycles(leaders, &usual(Settings::STEP_LIMIT), replay)
}

fn usual(max_steps: u64) -> Settings {
    Settings { sequence: Sequence::Outcome, overshoot: false, max_steps, initial: None }
}

pub fn symmetric(
    part: &Symmetric,
    standing: &<Symmetric as Part>::Answer,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let (source, settings) = (Source::Space(part.space), usual(part.max_steps));
    let found = Symmetric::findings(standing.clone());
    set_by_set(&SetBySet { source, settings, top: Some(part.top) }, &found, results, replay)
}

pub fn set_by_set(
    part: &SetBySet,
    found: &Findings,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let (sets, ranks) = (part.source.open(|input| results.input(input))?, part.source.ranks());
    let solved = (ranks.end - ranks.start).checked_sub(found.unresolved).ok_or_else(stranger)?;
    let longest = found.leaders.first().map(|(_, cycle)| cycle.period);
    totals(&found.histogram, solved.into(), longest, replay);
    let leaders = found.leaders.iter().map(|&(rank, cycle)| {
        if ranks.contains(&rank) { Ok((sets.get(rank)?, cycle)) } else { Err(stranger()) }
    });
    cycles(leaders, &part.settings, replay)
}

pub fn exploration(
    part: &Exploration,
    best: &Best,
    _: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let set = |slots| part.space.set_of(slots).map_err(SearchError::damaged);
    let leaders = best.solved().map(|(slots, cycle)| Ok((set(slots)?, cycle)));
    cycles(leaders, &part.settings, replay)
}

fn stranger() -> SearchError {
    SearchError::damaged("an answer names sets that its part does not cover")
}

/// The histogram counts each solved set once, and ends at the record.
fn totals(histogram: &BTreeMap<u64, u128>, sets: u128, record: Option<u64>, replay: &mut Replay) {
    let counted = histogram.values().fold(0, |sum: u128, &sets| sum.saturating_add(sets));
    replay.check(TOTALS, counted == sets, || format!("it counts {counted} sets of {sets}"));
    let ends_there = histogram.keys().next_back() == record.as_ref();
    replay.check(TOTALS, ends_there, || "its histogram does not end at its record".into());
}

/// Plays each set, the longest first, for as long as the budget lasts. Beyond that, a set that holds the
/// record for its largest move is left to the workers.
fn cycles(
    leaders: impl Iterator<Item = Result<(MoveSet, Periodicity)>>,
    settings: &Settings,
    replay: &mut Replay,
) -> Result<()> {
    let (budget, mut records) = (Budget::new(STEPS), HashMap::new());
    for leader in leaders {
        let (moves, cycle @ Periodicity { period, preperiod }) = leader?;
        let is_holder = *records.entry(moves.max_move()).or_insert(period) == period;
        let (cost, rules) = (4 + moves.moves().len() as u64, settings.rules(moves));
        let window = rules.moves.max_move().max(rules.fixed_heaps() as u32);
        let first = |heaps| rules.values(settings.sequence, heaps);
        let fault =
            || format!("{} does not have period {period} and preperiod {preperiod}", rules.moves);
        let long = || LongReplay {
            moves: rules.moves.moves().to_vec(),
            settings: settings.clone(),
            cycle,
        };
        match has_cycle((period, preperiod), window, (&budget, cost), first) {
            None if is_holder && long().estimate().is_ok() => {
                replay.defer(RECORDS, &long(), fault())?
            }
            agrees => judge(replay, PERIODS, agrees, fault),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::Local;

    use super::*;
    use crate::kit::testing::objections;
    use crate::periods::parts::{Schedule, Space};

    const NIM: Settings =
        Settings { sequence: Sequence::Nim, overshoot: true, max_steps: 60, initial: None };

    #[test]
    fn a_sweep_with_a_wrong_leader_or_count_is_contradicted() {
        let (part, mut local) = (Sweep { max_move: 12, top: 100 }, Local::default());
        let right = local.solve(&part).unwrap();
        assert!(objections(&part, &right, &local).is_empty());
        let mut wrong = right.clone();
        wrong.leaders[70].preperiod += 1;
        assert_eq!(objections(&part, &wrong, &local), [PERIODS]);
        let mut wrong = right;
        wrong.histogram.pop_first();
        assert_eq!(objections(&part, &wrong, &local), [TOTALS]);
    }

    #[test]
    fn a_multiple_of_a_period_is_contradicted() {
        let source = Source::Space(Space::new(11, None, false));
        let (part, mut local) =
            (SetBySet { source, settings: NIM, top: Some(2000) }, Local::default());
        let mut found = local.solve(&part).unwrap();
        assert!(found.unresolved > 0 && objections(&part, &found, &local).is_empty());
        found.leaders[500].1.period *= 2;
        assert_eq!(objections(&part, &found, &local), [PERIODS]);
    }

    #[test]
    fn an_exploration_of_another_game_is_contradicted() {
        let schedule = Schedule { seed: 1, rounds: 2, samples: 50, sample_only: false };
        let space = Space::new(11, None, false);
        let part = Exploration { space, settings: NIM, schedule, top: 100 };
        let other = Exploration { settings: Settings { overshoot: false, ..NIM }, ..part.clone() };
        let mut local = Local::default();
        assert!(objections(&part, &local.solve(&part).unwrap(), &local).is_empty());
        assert_eq!(objections(&part, &local.solve(&other).unwrap(), &local), [PERIODS]);
    }
}
