//! The periods of one game: from a finished job, or else found now.

use std::cell::OnceCell;

use nimgrid_shared::{Part, Results};

use super::Refusal;
use crate::kit::{Result, Span};
use crate::periods::kernel::{Periodicity, ValueStream};
use crate::periods::parts::{Exploration, SetBySet, Settings, Source, Space, Symmetric};
use crate::periods::rules::{Initial, Rules, Sequence};

/// A period within so many steps is found sooner than a store is opened.
const QUICK_STEPS: u64 = 1 << 23;

pub struct Periods<'a> {
    pub rules: &'a Rules,
    pub max_steps: u64,
    store: &'a dyn Results,
    /// Of the outcomes and of the nim-values, each with whether it comes from the store.
    found: [OnceCell<Option<(Periodicity, bool)>>; 2],
}

/// The values from some heap on, which are read from heaps that play alike.
pub struct Values<'a> {
    stream: ValueStream<'a>,
    /// How much lower those heaps are.
    shift: u64,
}

impl Values<'_> {
    pub fn of(&mut self, heap: u64) -> u32 {
        self.stream.value(heap - self.shift)
    }
}

impl<'a> Periods<'a> {
    pub fn new(rules: &'a Rules, max_steps: u64, store: &'a dyn Results) -> Self {
        Self { rules, max_steps, store, found: Default::default() }
    }

    /// The cycle of a sequence, and whether it comes from the store.
    pub fn find(&self, sequence: Sequence) -> Result<Option<(Periodicity, bool)>> {
        let known = &self.found[usize::from(sequence == Sequence::Nim)];
        if known.get().is_none() {
            let now = |steps| {
                Periodicity::find(self.rules, sequence, steps).map(|it| it.zip(Some(false)))
            };
            let mut found = now(self.max_steps.min(QUICK_STEPS))?;
            if found.is_none() {
                found = self.stored(sequence)?.zip(Some(true));
            }
            if found.is_none() && self.max_steps > QUICK_STEPS {
                found = now(self.max_steps)?;
            }
            _ = known.set(found);
        }
        Ok(known.get().copied().flatten())
    }

    /// The heaps up to the end of the first period.
    pub fn first_period(&self, sequence: Sequence) -> Result<Span> {
        let (cycle, _) = self.find(sequence)?.ok_or(Refusal::NoPeriod)?;
        Span::new(0, cycle.steps().saturating_sub(1)).map_err(|_| Refusal::NoPeriod.into())
    }

    /// The values of `heap`, of its options and of all later heaps, unless that is out of reach.
    pub fn values_from(&self, heap: u64, sequence: Sequence) -> Result<Option<Values<'a>>> {
        let reach = u64::from(self.rules.moves.max_move()).max(self.rules.fixed_heaps());
        let cycle =
            if heap > QUICK_STEPS.min(self.max_steps) { self.find(sequence)? } else { None };
        let shift = match cycle {
            Some((cycle, _)) => heap - cycle.reduce(heap, reach),
            None if heap <= self.max_steps => 0,
            None => return Ok(None),
        };
        Ok(Some(Values { stream: ValueStream::new(self.rules, sequence)?, shift }))
    }

    /// Looks through the sets that finished parts have kept. A sweep has only short periods.
    fn stored(&self, sequence: Sequence) -> Result<Option<Periodicity>> {
        let Rules { moves, overshoot, initial } = self.rules;
        let is_alike = |it: &Settings| {
            (it.sequence, it.overshoot, &it.initial) == (sequence, *overshoot, initial)
        };
        let may_hold = |space: Space| space.max_move == moves.max_move();
        let mut found = None;
        if sequence == Sequence::Outcome && !matches!(initial, Some(Initial::Given(_))) {
            found = self.first(
                |part: &Symmetric| may_hold(part.space),
                |part, standing| {
                    let mut leaders = standing.played.found.leaders.into_iter();
                    Ok(leaders
                        .find(|(rank, _)| part.space.set(*rank).as_ref() == Ok(moves))
                        .map(|it| it.1))
                },
            )?;
        }
        let is_near = |part: &SetBySet| {
            is_alike(&part.settings)
                && !matches!(part.source, Source::Space(space) if !may_hold(space))
        };
        if found.is_none() {
            found = self.first(is_near, |part, findings| {
                let sets = part.source.open(|input| self.store.input(input))?;
                let mut leaders = findings.leaders.into_iter();
                Ok(leaders
                    .find(|(rank, _)| sets.get(*rank).is_ok_and(|set| set == *moves))
                    .map(|it| it.1))
            })?;
        }
        if found.is_none() {
            found = self.first(
                |part: &Exploration| may_hold(part.space) && is_alike(&part.settings),
                |part, best| {
                    Ok(best
                        .solved()
                        .find(|(slots, _)| part.space.set_of(slots).as_ref() == Ok(moves))
                        .map(|it| it.1))
                },
            )?;
        }
        Ok(found)
    }

    fn first<P: Part>(
        &self,
        is_wanted: impl Fn(&P) -> bool,
        look: impl Fn(&P, P::Answer) -> Result<Option<Periodicity>>,
    ) -> Result<Option<Periodicity>> {
        for part in self.store.finished::<P>()?.iter().filter(|part| is_wanted(part)) {
            let found = self.store.answer(part)?.map(|answer| look(part, answer)).transpose()?;
            if let Some(cycle) = found.flatten().filter(|cycle| cycle.period > 0) {
                return Ok(Some(cycle));
            }
        }
        Ok(None)
    }
}
