//! The part that finds the period of every set in a space or a list, one set at a time.
//!
//! A `quick` pass settles most sets, and then each long one gets a unit of its own. If the long
//! ones are too many to list, the sets are taken in smaller *waves*.

pub mod findings;
mod quick;
pub mod source;

use std::ops::Range;

use nimgrid_shared::{Estimate, Find, Part, Plan, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

use self::findings::{Findings, LIST_LIMIT, OpenSet};
use self::source::Source;
use super::{ParameterError, Settings, Sweep, longest};
use crate::kit::Result;
use crate::periods::kernel::{Ending, period_finder};
use crate::periods::rules::Sequence;

/// The share of a wave's time that its quick pass is taken to need.
const QUICK_SHARE: f64 = 0.8;

/// The periods of the sets of a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetBySet {
    pub source: Source,
    #[serde(rename = "question")]
    pub settings: Settings,
    /// How many leaders it keeps of a space. Of a list it keeps every set.
    pub top: Option<u32>,
}

/// Where the part stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct State {
    /// What the earlier stages found.
    found: Findings,
    /// The ranks being searched.
    wave: Range<u64>,
    /// The wave's long sets, one to a unit. This is `None` during its quick pass.
    long: Option<Vec<OpenSet>>,
}

impl SetBySet {
    pub fn leaders(&self) -> usize {
        self.top.map_or(usize::MAX, |top| top as usize)
    }

    /// What is known while the part is in this state, and its stage has this summary.
    pub fn so_far(&self, state: State, summary: Findings) -> Findings {
        let mut found = state.found;
        found.merge(summary, self.leaders());
        found
    }

    fn name_of(&self, rank: u64) -> Option<String> {
        Some(match self.source {
            Source::Space(space) => space.set(rank).ok()?.to_string(),
            Source::List { .. } => format!("set {} of the list", rank.saturating_add(1)),
        })
    }

    fn sets_per_unit(&self) -> u64 {
        if self.source.narrow_space().is_some() { 1 << 20 } else { 1 << 8 }
    }

    fn quick_pass(&self, found: Findings, first: u64, sets: u64) -> Plan<State, Findings> {
        let wave = first..self.source.ranks().end.min(first.saturating_add(sets));
        if wave.is_empty() {
            return Plan::Done(found);
        }
        let units = (wave.end - first).div_ceil(self.sets_per_unit());
        let progress = self.progress(&wave, 0.0)..self.progress(&wave, QUICK_SHARE);
        Plan::Stage(Stage { units, state: State { found, wave, long: None }, progress })
    }

    fn long_pass(&self, found: Findings, wave: Range<u64>, long: Vec<OpenSet>) -> Stage<State> {
        let progress = self.progress(&wave, QUICK_SHARE)..self.progress(&wave, 1.0);
        Stage { units: long.len() as u64, state: State { found, wave, long: Some(long) }, progress }
    }

    /// How much of the part is done, once this share of `wave` is.
    fn progress(&self, wave: &Range<u64>, share: f64) -> f64 {
        let ranks = self.source.ranks();
        let [before, own] =
            [ranks.start..wave.start, wave.clone()].map(|r| r.end.saturating_sub(r.start) as f64);
        let done = before + share * own;
        done / (ranks.end - ranks.start) as f64
    }

    fn check(&self) -> Result<()> {
        self.settings.check()?;
        match (&self.source, self.top) {
            (&Source::Space(space), Some(top)) => {
                self.settings.check_space(space)?;
                Sweep::shared_top(top.into())?;
                space.sets().map(drop).ok_or(ParameterError::TooManySets(space.max_move).into())
            }
            (Source::List { sets, ranks, .. }, None)
                if !ranks.is_empty()
                    && ranks.end <= *sets
                    && ranks.end - ranks.start <= Source::SLICE =>
            {
                Ok(())
            }
            _ => Err(ParameterError::NotAList.into()),
        }
    }

    /// With AVX-512.
    fn seconds_per_set(&self) -> f64 {
        let Source::Space(space) = self.source else {
            return self.settings.seconds_per_set(300, 5);
        };
        let max_move = f64::from(space.max_move);
        let lane_width = if space.max_move > 32 { 2.0 } else { 1.0 };
        match (self.source.narrow_space(), self.settings.sequence) {
            (None, _) => self.settings.seconds_per_set(space.max_move, *space.sizes().end()),
            (_, Sequence::Outcome) => 8e-9 + 4e-12 * lane_width * max_move.powi(2),
            (_, Sequence::Nim) => {
                let dense = 6e-9 * (max_move / 6.0).exp2();
                let sparse = 1.2e-8 * (*space.sizes().end() as f64).powi(2);
                dense.min(sparse) * if space.symmetric { 7.0 } else { 1.0 }
            }
        }
    }
}

impl Part for SetBySet {
    const KIND: &'static str = "periods/hunt";
    const VERSION: u32 = 1;

    type State = State;
    type Summary = Findings;
    type Answer = Findings;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate> {
        self.check()?;
        let ranks = self.source.ranks();
        let sets = ranks.end - ranks.start;
        Ok(Estimate {
            size: sets.into(),
            seconds: sets as f64 * self.seconds_per_set(),
            memory: 32 << 20,
            least_memory: 8 << 20,
            disk: 16 * sets.min(self.leaders() as u64) + 16 * sets.isqrt(),
        })
    }

    fn start(&self) -> Plan<State, Findings> {
        self.quick_pass(Findings::default(), self.source.ranks().start, u64::MAX)
    }

    fn builds_on(&self, other: &Self) -> bool {
        (&other.source, other.top) == (&self.source, self.top)
            && other.settings == self.settings.within(other.settings.max_steps)
    }

    fn lineage(&self) -> String {
        format!("{:?}", self.source)
    }

    fn start_from(&self, other: &Self, mut found: Findings) -> Plan<State, Findings> {
        if found.unresolved > found.open.len() as u64 {
            return self.start();
        }
        found.unresolved = 0;
        let long = std::mem::take(&mut found.open);
        let mut stage = self.long_pass(found, self.source.ranks(), long);
        // Of several lower bounds, this makes the highest the best head start.
        let played = other.settings.max_steps as f64 / self.settings.max_steps as f64;
        stage.progress.start += (1.0 - stage.progress.start) * played;
        Plan::Stage(stage)
    }

    fn next(&self, state: State, mut summary: Findings) -> Plan<State, Findings> {
        let State { mut found, wave, long } = state;
        let sets = wave.end.saturating_sub(wave.start);
        if summary.has_too_many_long() {
            return self.quick_pass(found, wave.start, (sets / 16).max(LIST_LIMIT as u64));
        }
        let waiting = summary.long.drain(..).map(|rank| OpenSet::new(rank, None)).collect();
        found.merge(summary, self.leaders());
        match long {
            None => Plan::Stage(self.long_pass(found, wave, waiting)),
            Some(_) => self.quick_pass(found, wave.end, sets),
        }
    }

    fn solve(
        &self,
        State { wave, long, .. }: &State,
        index: u64,
        (): &(),
        unit: &mut dyn Unit,
    ) -> Result<Findings> {
        let (ranks, misfit) =
            (self.source.ranks(), || SearchError::damaged("the part has no such unit"));
        let Some(long) = long else {
            let first = wave.start.saturating_add(index * self.sets_per_unit());
            let end = wave.end.min(first.saturating_add(self.sets_per_unit()));
            if first < ranks.start || first >= end || end > ranks.end {
                return Err(misfit());
            }
            return quick::pass(self, first..end, unit);
        };
        let OpenSet { rank, trail, .. } =
            long.get(index as usize).filter(|set| ranks.contains(&set.rank)).ok_or_else(misfit)?;
        let moves = self.source.open(|input| unit.input(input))?.get(*rank)?;
        let ending = self.settings.follow(moves, trail.as_deref(), unit)?;
        let mut findings = Findings::default();
        match ending {
            Ending::Solved(cycle) => findings.add_solved(*rank, cycle),
            Ending::Unresolved(trail) => {
                findings.add_unresolved(*rank, (!quick::is_brief(&self.settings)).then_some(trail));
            }
        }
        findings.tidy(self.leaders());
        Ok(findings)
    }

    fn merge(&self, findings: &mut Findings, other: Findings) {
        findings.merge(other, self.leaders());
    }

    fn is_settled(&self, _state: &State, findings: &Findings) -> bool {
        findings.has_too_many_long()
    }

    fn find(&self, state: &State, findings: &Findings) -> Option<Find> {
        let leaders = [&state.found, findings].into_iter().filter_map(|f| f.leaders.first());
        let &(rank, cycle) = leaders.max_by_key(|(_, cycle)| cycle.period)?;
        Some(longest(cycle.period, self.name_of(rank)?))
    }

    fn under_way(&self, state: &State, checkpoint: Option<(u64, &[u8])>) -> Option<String> {
        let (index, trail) = checkpoint?;
        let set = self.name_of(state.long.as_ref()?.get(index as usize)?.rank)?;
        let (heaps, bound) = period_finder::reach_of(trail)?;
        Some(format!("{set} is open after {heaps} heaps, with preperiod + period over {bound}"))
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::Local;

    use super::*;
    use crate::kit::Span;
    use crate::periods::parts::Space;

    fn part(space: Space, max_steps: u64) -> SetBySet {
        let settings =
            Settings { sequence: Sequence::Outcome, overshoot: false, max_steps, initial: None };
        SetBySet { source: Source::Space(space), settings, top: Some(5) }
    }

    fn stage(plan: Plan<State, Findings>) -> Stage<State> {
        let Plan::Stage(stage) = plan else { panic!("the part ended") };
        stage
    }

    #[test]
    fn a_higher_bound_continues_only_the_unresolved_sets() {
        let space = Space::new(83, Span::new(5, 5).ok(), true);
        let [tiny, low, high] = [1_000_000, 9_000_000, 30_000_000].map(|bound| part(space, bound));
        let mut local = Local::default();
        local.solve(&tiny).unwrap();
        let earlier = local.solve(&low).unwrap();
        assert!(earlier.unresolved > 0 && earlier.open.iter().all(|set| set.trail.is_some()));
        assert!(high.builds_on(&low) && !low.builds_on(&high));
        assert_eq!(stage(high.start_from(&low, earlier.clone())).state.long, Some(earlier.open));

        let afresh = Local::unruly(3).solve(&high).unwrap();
        assert!(afresh.unresolved < earlier.unresolved);
        assert_eq!(local.solve(&high).unwrap(), afresh);
    }

    #[test]
    fn too_many_long_sets_are_taken_in_waves() {
        let part = part(Space::new(44, None, true), 1 << 30);
        let long = (0..=LIST_LIMIT as u64).collect();
        let mut plan =
            part.next(stage(part.start()).state, Findings { long, ..Findings::default() });
        let mut waves = Vec::new();
        while let Plan::Stage(Stage { state, .. }) = plan {
            waves.extend(state.long.is_none().then(|| state.wave.clone()));
            plan = part.next(state, Findings::default());
        }
        assert!(waves.into_iter().eq((0..16).map(|wave| wave << 18..(wave + 1) << 18)));
    }
}
