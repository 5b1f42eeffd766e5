//! The parts of a job, and reading their answers.

use std::collections::{BTreeMap, HashMap};

use nimgrid_shared::{Part, PartSpec, Results, RowSink, SearchError, Value};

use super::cycle::Cycle;
use super::explore::Exploration;
use super::growth::Record;
use super::hunt::Hunt;
use super::question::Question;
use super::source::Source;
use super::sweep::Sweep;
use super::tables::{self, Standings};
use super::{Listing, ParameterError};
use crate::MoveSet;
use crate::set_list::{EncodedList, ListedSet};

/// The part that searches the sets with one largest move.
pub enum SpacePart {
    Sweep(Sweep),
    Hunt(Hunt),
    Exploration(Exploration),
}

/// Writes out `part`, if it is valid.
pub fn checked<P: Part>(part: &P) -> Result<PartSpec, SearchError> {
    part.estimate()?;
    PartSpec::of(part)
}

impl SpacePart {
    pub fn spec(&self) -> Result<PartSpec, SearchError> {
        match self {
            Self::Sweep(part) => checked(part),
            Self::Hunt(part) => checked(part),
            Self::Exploration(part) => checked(part),
        }
    }

    /// Its answer, if it is finished, with at most `top` leaders and `open` unresolved sets.
    pub fn standings(
        &self,
        question: Question,
        (top, open): (usize, usize),
        results: &dyn Results,
    ) -> Result<Option<Standings>, SearchError> {
        let standings = match self {
            Self::Sweep(sweep) => results.answer(sweep)?.map(|census| {
                let leaders = census.leaders.iter().take(top).map(|leader| {
                    let set = MoveSet::from_bits(leader.moves).map_err(SearchError::damaged)?;
                    // A sweep plays normally. Overshooting changes only the preperiods.
                    let cycle = if question.overshoot {
                        question.confirm(set.clone(), leader.period)?
                    } else {
                        Cycle { period: leader.period, preperiod: leader.preperiod }
                    };
                    Ok((set, cycle))
                });
                Ok(Standings {
                    max_move: sweep.max_move,
                    sets: census.sets(),
                    leaders: leaders.collect::<Result<_, SearchError>>()?,
                    histogram: census.histogram,
                    unresolved: 0,
                    open: Vec::new(),
                })
            }),
            Self::Hunt(hunt) => results.answer(hunt)?.map(|found| {
                let Source::Space(space) = hunt.source else {
                    return Err(ParameterError::NotAList.into());
                };
                let set = |rank| space.set(rank).map_err(SearchError::damaged);
                let leaders = found.leaders.iter().take(top).map(|&(r, c)| Ok((set(r)?, c)));
                let open = found.open.iter().take(open).map(|open| set(open.rank));
                Ok(Standings {
                    max_move: space.max_move,
                    sets: hunt.source.ranks().end.into(),
                    leaders: leaders.collect::<Result<_, SearchError>>()?,
                    open: open.collect::<Result<_, _>>()?,
                    histogram: found.histogram,
                    unresolved: found.unresolved,
                })
            }),
            Self::Exploration(part) => results.answer(part)?.map(|best| {
                let set = |slots: &[u32]| part.space.set_of(slots).map_err(SearchError::damaged);
                let leaders = best.solved().take(top).map(|(slots, c)| Ok((set(slots)?, c)));
                let open = best.open.iter().take(top).map(|slots| set(slots));
                Ok(Standings {
                    max_move: part.space.max_move,
                    sets: part.schedule.tries().into(),
                    leaders: leaders.collect::<Result<_, SearchError>>()?,
                    open: open.collect::<Result<_, _>>()?,
                    histogram: BTreeMap::new(),
                    unresolved: best.unresolved,
                })
            }),
        };
        standings.transpose()
    }
}

impl Listing {
    /// A hunt for each slice of the list.
    pub fn hunts(&self, question: Question) -> impl Iterator<Item = Hunt> {
        let Self { input, sets, .. } = *self;
        (0..sets).step_by(Source::SLICE as usize).map(move |first| {
            let source =
                Source::List { input, sets, ranks: first..sets.min(first + Source::SLICE) };
            Hunt { source, question, top: None }
        })
    }

    /// Streams the rows of the `sets` table.
    pub fn rows(
        &self,
        question: Question,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        self.visit(question, results, |ListedSet { moves, values }, cycle| {
            let mut row = tables::set_row(&moves, cycle, question.max_steps);
            row.extend((0..self.parameters.len()).map(|i| Value::from(values.get(i).copied())));
            sink(row)
        })
    }

    /// The longest period for each largest move whose sets are all solved.
    pub fn records(
        &self,
        question: Question,
        results: &dyn Results,
    ) -> Result<Vec<Record>, SearchError> {
        let mut longest = BTreeMap::new();
        self.visit(question, results, |set, cycle| {
            let record = longest.entry(set.moves.max_move()).or_insert(Some(0));
            *record = record.zip(cycle).map(|(record, cycle)| cycle.period.max(record));
            Ok(())
        })?;
        Ok(longest.into_iter().filter_map(|(max_move, period)| Some((max_move, period?))).collect())
    }

    /// Visits the sets of the finished slices, in order.
    fn visit(
        &self,
        question: Question,
        results: &dyn Results,
        mut visit: impl FnMut(ListedSet, Option<Cycle>) -> Result<(), SearchError>,
    ) -> Result<(), SearchError> {
        let list = EncodedList::open(&results.input(self.input)?, self.sets)?;
        for hunt in self.hunts(question) {
            let Some(found) = results.answer(&hunt)? else { continue };
            let cycles: HashMap<u64, Cycle> = found.leaders.into_iter().collect();
            let ranks = hunt.source.ranks();
            for (set, rank) in list.slice(ranks.clone())?.into_iter().zip(ranks) {
                visit(set, cycles.get(&rank).copied())?;
            }
        }
        Ok(())
    }
}
