//! The sets with one largest move, whichever kind of part searched them.

use std::collections::BTreeMap;

use nimgrid_shared::{Part, PartSpec, Row, SearchError, Value, row};

use super::tables::set_row;
use super::{Job, growth};
use crate::kit::stored::{finished, under_way};
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::{Census, Periodicity};
use crate::periods::parts::{
    Best, Exploration, Findings, ParameterError, SetBySet, Settings, Source, Space, Sweep,
    Symmetric,
};
use crate::periods::rules::{Initial, Sequence};

/// Which sets are to be listed.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Best,
    /// The job's `--top`, even of a part that is under way.
    Top,
    Unresolved,
}

/// What is known of the sets with one largest move.
#[derive(Default)]
pub struct Standings {
    max_move: u32,
    /// How many sets were searched.
    sets: u128,
    /// How many solved sets have each period. An exploration has none.
    histogram: BTreeMap<u64, u128>,
    /// The longest first.
    leaders: Vec<(MoveSet, Periodicity)>,
    /// How many sets are unresolved, and those that are to be listed.
    unresolved: u64,
    open: Vec<MoveSet>,
    is_complete: bool,
}

/// A part with its answer and `true`, or else with what `so_far` makes of its state and summary.
fn known<P: Part, T>(
    job: &Job,
    spec: &PartSpec,
    wanted: Wanted,
    answer: impl FnOnce(P::Answer) -> T,
    so_far: impl FnOnce(&P, P::State, P::Summary) -> T,
) -> Result<Option<(P, T, bool)>> {
    if let Some((part, found)) = finished::<P>(spec, job.results)? {
        return Ok(Some((part, answer(found), true)));
    } else if wanted != Wanted::Top {
        return Ok(None);
    }
    Ok(under_way::<P>(spec, job.results)?.map(|(part, state, summary)| {
        let found = so_far(&part, state, summary);
        (part, found, false)
    }))
}

impl Standings {
    pub fn read(job: &Job, spec: &PartSpec, wanted: Wanted) -> Result<Option<Self>> {
        let (top, open) = match wanted {
            Wanted::Best => (1, 0),
            Wanted::Top => (job.top, 0),
            Wanted::Unresolved => (0, usize::MAX),
        };
        let read = match &spec.kind[..] {
            Sweep::KIND => {
                known(job, spec, wanted, |census| census, |_: &Sweep, (), census| census)?.map(
                    |(part, census, is_done)| {
                        (Self::of_sweep(part, census, &job.settings, top), is_done)
                    },
                )
            }
            SetBySet::KIND => known(job, spec, wanted, |found| found, SetBySet::so_far)?.map(
                |(part, found, is_done)| {
                    let Source::Space(space) = part.source else {
                        return (Err(ParameterError::NotAList.into()), is_done);
                    };
                    (Self::of_space(space, found, top, open), is_done)
                },
            ),
            Symmetric::KIND => known(job, spec, wanted, Symmetric::findings, Symmetric::so_far)?
                .map(|(part, found, is_done)| {
                    (Self::of_space(part.space, found, top, open), is_done)
                }),
            _ => known(job, spec, wanted, |best| best, Exploration::so_far)?.map(
                |(part, best, is_done)| (Self::of_exploration(&part, &best, wanted, top), is_done),
            ),
        };
        read.map(|(standings, is_complete)| Ok(Self { is_complete, ..standings? })).transpose()
    }

    fn of_sweep(part: Sweep, census: Census, settings: &Settings, top: usize) -> Result<Self> {
        let leaders = census.leaders.iter().take(top).map(|leader| {
            let set = MoveSet::from_bits(leader.moves).map_err(SearchError::damaged)?;
            // A sweep plays normally. Overshooting and misère play change only the preperiods.
            let cycle = if settings.overshoot || settings.initial.is_some() {
                settings.confirm(set.clone(), leader.period)?
            } else {
                Periodicity { period: leader.period, preperiod: leader.preperiod }
            };
            Ok((set, cycle))
        });
        Ok(Self {
            max_move: part.max_move,
            sets: census.sets(),
            leaders: leaders.collect::<Result<_>>()?,
            histogram: census.histogram,
            ..Self::default()
        })
    }

    fn of_space(space: Space, found: Findings, top: usize, open: usize) -> Result<Self> {
        let set = |rank| space.set(rank).map_err(SearchError::damaged);
        let leaders = found.leaders.iter().take(top).map(|&(rank, cycle)| Ok((set(rank)?, cycle)));
        Ok(Self {
            max_move: space.max_move,
            sets: space.sets().unwrap_or(0).into(),
            leaders: leaders.collect::<Result<_>>()?,
            open: found.open.iter().take(open).map(|open| set(open.rank)).collect::<Result<_>>()?,
            histogram: found.histogram,
            unresolved: found.unresolved,
            ..Self::default()
        })
    }

    fn of_exploration(part: &Exploration, best: &Best, wanted: Wanted, top: usize) -> Result<Self> {
        let set = |slots: &[u32]| part.space.set_of(slots).map_err(SearchError::damaged);
        let leaders = match wanted {
            Wanted::Best => Vec::from_iter(part.best_of(best)),
            _ => best
                .solved()
                .take(top)
                .map(|(slots, c)| Ok((set(slots)?, c)))
                .collect::<Result<_>>()?,
        };
        Ok(Self {
            max_move: part.space.max_move,
            sets: part.schedule.tries().into(),
            leaders,
            open: best.open.iter().take(top).map(|slots| set(slots)).collect::<Result<_>>()?,
            unresolved: best.unresolved,
            ..Self::default()
        })
    }

    /// The longest period, if no set can have a longer one.
    pub fn record(&self) -> Option<growth::Record> {
        let (_, best) = self.leaders.first().filter(|_| self.unresolved == 0)?;
        Some((self.max_move, best.period))
    }

    /// The rows that these sets add to a table.
    pub fn rows(&self, table: &str, job: &Job) -> Vec<Row> {
        let Settings { sequence, overshoot, max_steps, ref initial } = job.settings;
        let Self { max_move, sets, ref histogram, unresolved, .. } = *self;
        let (moves, cycle) = self.leaders.first().map(|(set, c)| (set.to_string(), *c)).unzip();
        let (period, preperiod) = cycle.map(|cycle| (cycle.period, cycle.preperiod)).unzip();
        let exponent = period.map(|p| Value::rounded((p as f64).log2() / f64::from(max_move), 4));
        let solved = self.leaders.iter().map(|(set, cycle)| set_row(set, Some(*cycle), max_steps));
        let open = self.open.iter().map(|set| set_row(set, None, max_steps));
        let marked = |row| [row, row![if self.is_complete { "yes" } else { "no" }]].concat();
        match table {
            "records" => {
                let holders = histogram.last_key_value().map_or(0, |(_, &sets)| sets);
                let terms = histogram.iter().map(|(&p, sets)| sets.saturating_mul(p.into()));
                let sum = terms.fold(0, u128::saturating_add);
                let sequence = if sequence == Sequence::Nim { "nim" } else { "outcome" };
                let play = match initial {
                    Some(Initial::Misere) => "misere".into(),
                    Some(given) => format!("initial {given}"),
                    None => (if overshoot { "overshoot" } else { "normal" }).into(),
                };
                let found = row![max_move, sets, period, preperiod, moves, holders, sum, exponent];
                vec![[found, row![unresolved, sequence, &*job.space, play]].concat()]
            }
            "explored" => {
                vec![row![max_move, sets, period, preperiod, moves, exponent, unresolved]]
            }
            "histogram" => histogram.iter().map(|(&p, &sets)| row![max_move, p, sets]).collect(),
            "top" => solved.map(marked).collect(),
            "unresolved" => open.collect(),
            _ => open.chain(solved).map(marked).collect(),
        }
    }
}
