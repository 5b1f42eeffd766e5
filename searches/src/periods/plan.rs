//! The parts of a job, and reading their answers.

use std::collections::{BTreeMap, HashMap};

use nimgrid_shared::{Part, PartSpec, Results, RowSink, SearchError, Value};

use super::cycle::Cycle;
use super::explore::Exploration;
use super::growth::Record;
use super::hunt::Hunt;
use super::question::Question;
use super::rules::Sequence;
use super::source::Source;
use super::space::Space;
use super::sweep::Sweep;
use super::tables::{self, Standings};
use super::{DEFAULT_STEPS, DEFAULT_TOP, Listing, ParameterError, Periods};
use crate::MoveSet;
use crate::set_list::{EncodedList, ListedSet, SetList};

/// The most values of max S in a job. Each is a part.
pub const SPAN_LIMIT: u64 = 10_000;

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

impl Periods {
    /// A part for each largest move that has any sets.
    pub(super) fn space_parts(&self) -> Result<Vec<SpacePart>, ParameterError> {
        let span = self.max_move.ok_or(ParameterError::NoSource)?;
        let (question, top) = (self.question(), Sweep::shared_top(self.top)?);
        let is_narrowed = self.size.is_some() || self.symmetric || self.explore.is_some();
        let limit = if is_narrowed { MoveSet::MOVE_LIMIT } else { Sweep::MOVE_LIMIT };
        for end in [span.last(), span.first()] {
            if !(1..=limit.into()).contains(&end) {
                return Err(ParameterError::MaxMove(end, limit));
            }
        }
        if span.last() - span.first() >= SPAN_LIMIT {
            return Err(ParameterError::LongSpan);
        }
        let sweeps = question.sequence == Sequence::Outcome && question.max_steps >= DEFAULT_STEPS;
        let part = |space: Space| match self.explore {
            Some(schedule) => {
                SpacePart::Exploration(Exploration { space, question, schedule, top })
            }
            None if sweeps && space.is_whole() && space.max_move <= Sweep::MOVE_LIMIT => {
                SpacePart::Sweep(Sweep { max_move: space.max_move, top })
            }
            None => {
                SpacePart::Hunt(Hunt { source: Source::Space(space), question, top: Some(top) })
            }
        };
        let spaces = span.numbers().map(|m| Space::new(m as u32, self.size, self.symmetric));
        let parts: Vec<_> = spaces.filter(|space| space.sets() != Some(0)).map(part).collect();
        if parts.is_empty() { Err(ParameterError::NoSets) } else { Ok(parts) }
    }

    pub(super) fn check_list(&self, list: &Listing) -> Result<(), ParameterError> {
        let misplaced = [
            ("--max-move", self.max_move.is_some()),
            ("--size", self.size.is_some()),
            ("--symmetric", self.symmetric),
            ("--explore", self.explore.is_some()),
            ("--top", self.top != DEFAULT_TOP),
        ];
        if let Some((flag, _)) = misplaced.into_iter().find(|&(_, is_given)| is_given) {
            return Err(ParameterError::NotForLists(flag));
        }
        // Queries add the column `job`.
        let columns = tables::SET_COLUMNS.iter().map(|&(column, _)| column).chain(["job"]);
        let is_column = |name: &&String| columns.clone().any(|c| name.eq_ignore_ascii_case(c));
        if let Some(name) = list.parameters.iter().find(is_column) {
            return Err(ParameterError::ColumnName(name.clone()));
        }
        if (1..=SetList::SET_LIMIT as u64).contains(&list.sets) {
            Ok(())
        } else {
            Err(ParameterError::NotAList)
        }
    }

    pub(super) fn records(&self, results: &dyn Results) -> Result<Vec<Record>, SearchError> {
        if let Some(list) = &self.list {
            return list.records(self.question(), results);
        }
        let mut records = Vec::new();
        for part in self.space_parts()? {
            let standings = part.standings(self.question(), (1, 0), results)?;
            records.extend(standings.and_then(|standings| standings.record()));
        }
        Ok(records)
    }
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
