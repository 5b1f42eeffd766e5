//! The part that finds the outcome periods of symmetric sets whose largest move is from 64 to 128.
//!
//! Each stage plays every open set somewhat further, and deals those that stay open into new units. So
//! the vector lanes stay full, units are short, and all open sets have been played equally far.
//! Overshooting and misère play only shift these outcomes, which keeps both period and preperiod.

use std::collections::BTreeMap;
use std::ops::Range;

use nimgrid_shared::{Estimate, Find, Part, Plan, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

use super::{Findings, ParameterError, Settings, Space, Sweep, cost, longest};
use crate::kit::Result;
use crate::kit::simd::VectorPath;
use crate::periods::kernel::Periodicity;
use crate::periods::kernel::symmetric::{Game, MAX_MOVES, play};

const WORD: u64 = u64::BITS as u64;
const SETS_PER_UNIT: u64 = 16;
/// Every open set has its place in the state.
const MOST_SETS: u64 = 1 << 18;
/// The words of the first stage, and of the longest: about two seconds for a unit.
const FIRST_WORDS: u64 = if cfg!(test) { 3 } else { 1 << 12 };
const MOST_WORDS: u64 = 1 << 26;
/// The words between two chances to stop: some milliseconds.
const SLICE: u64 = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Symmetric {
    pub space: Space,
    pub max_steps: u64,
    pub top: u32,
}

/// What is known of some sets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Played {
    /// Only of the solved sets.
    pub found: Findings,
    /// The last two words of each open set, by its least move and its rank.
    open: BTreeMap<(u32, u64), [u64; 2]>,
}

/// Where the part stands between stages, and at its end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub played: Played,
    /// How far each open set has been played. Before the first stage, none is listed.
    words: u64,
}

impl Symmetric {
    pub fn suits(space: Space) -> bool {
        space.symmetric
            && MAX_MOVES.contains(&space.max_move)
            && space.sets().is_some_and(|sets| (1..=MOST_SETS).contains(&sets))
    }

    /// The findings at the end, where the open sets are unresolved.
    pub fn findings(standing: Standing) -> Findings {
        let Played { mut found, open } = standing.played;
        open.into_keys().for_each(|(_, rank)| found.add_unresolved(rank, None));
        found.tidy(usize::MAX);
        found
    }

    /// The solved sets, while a stage has this summary.
    pub fn so_far(&self, mut standing: Standing, summary: Played) -> Findings {
        self.merge(&mut standing.played, summary);
        standing.played.found
    }

    fn sets(&self) -> u64 {
        self.space.sets().unwrap_or(0)
    }

    /// The words of the stage that follows. The word with the bound has a stage of its own, so that a
    /// higher bound can go on from before it.
    fn words_after(&self, played: u64) -> Range<u64> {
        let last = self.max_steps / WORD;
        let more = if played < 16 * FIRST_WORDS { played.max(FIRST_WORDS) } else { played / 8 };
        played..if played < last { last.min(played + more.min(MOST_WORDS)) } else { last + 1 }
    }

    fn stage(&self, standing: Standing) -> Plan<Standing, Standing> {
        let open = if standing.is_new() { self.sets() } else { standing.played.open.len() as u64 };
        if open == 0 {
            return Plan::Done(standing);
        }
        // The few longest sets take most of the time.
        let done = (1.0 - open as f64 / self.sets() as f64).max(0.0).powi(8);
        Plan::Stage(Stage {
            units: open.div_ceil(SETS_PER_UNIT),
            state: standing,
            progress: done..done,
        })
    }
}

impl Standing {
    fn is_new(&self) -> bool {
        *self == Self::default()
    }
}

impl Part for Symmetric {
    const KIND: &'static str = "periods/symmetric";
    const VERSION: u32 = 1;

    type State = Standing;
    type Summary = Played;
    type Answer = Standing;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate> {
        Settings::check_bound(self.max_steps)?;
        Sweep::shared_top(self.top.into())?;
        if !Self::suits(self.space) {
            return Err(ParameterError::NotAList.into());
        }
        let heaps = cost::five_move_heaps(self.space.max_move, self.max_steps);
        Ok(Estimate {
            size: self.sets().into(),
            seconds: heaps * cost::SECONDS_PER_HEAP_IN_LANES + 1e-5 * self.sets() as f64,
            memory: 32 << 20,
            least_memory: 32 << 20,
            disk: 2000 * self.sets(),
        })
    }

    fn start(&self) -> Plan<Standing, Standing> {
        self.stage(Standing::default())
    }

    fn builds_on(&self, other: &Self) -> bool {
        (other.space, other.top) == (self.space, self.top) && other.max_steps <= self.max_steps
    }

    fn lineage(&self) -> String {
        format!("{:?}", self.space)
    }

    fn start_from(&self, _: &Self, standing: Standing) -> Plan<Standing, Standing> {
        self.stage(standing)
    }

    fn next(&self, mut standing: Standing, summary: Played) -> Plan<Standing, Standing> {
        let words = self.words_after(standing.words);
        standing.played.open.clear();
        self.merge(&mut standing.played, summary);
        let is_last = words.end > self.max_steps / WORD;
        // Where a part with no open sets stopped depends on where it started.
        standing.words = match (standing.played.open.is_empty(), is_last) {
            (true, _) => 0,
            (false, true) => words.start,
            (false, false) => words.end,
        };
        if is_last { Plan::Done(standing) } else { self.stage(standing) }
    }

    fn solve(
        &self,
        standing: &Standing,
        index: u64,
        (): &(),
        unit: &mut dyn Unit,
    ) -> Result<Played> {
        let first = index.saturating_mul(SETS_PER_UNIT);
        let sets: Vec<(u64, [u64; 2])> = match standing.is_new() {
            true => (first..self.sets())
                .take(SETS_PER_UNIT as usize)
                .map(|rank| (rank, [0; 2]))
                .collect(),
            false => {
                let open =
                    standing.played.open.iter().skip(first as usize).take(SETS_PER_UNIT as usize);
                open.map(|(&(_, rank), &recent)| (rank, recent)).collect()
            }
        };
        let game = |&(rank, recent): &(u64, [u64; 2])| {
            let moves = self.space.set(rank).ok().filter(|_| rank < self.sets())?;
            Some(Game { moves, recent, period: None })
        };
        let games = sets.iter().map(game).collect::<Option<Vec<_>>>();
        let mut games =
            games.ok_or_else(|| SearchError::damaged("an open set is not in its space"))?;
        let (words, path) = (self.words_after(standing.words), VectorPath::for_unit()?);
        for start in words.clone().step_by(SLICE as usize) {
            unit.checkpoint_due()?;
            play(path, &mut games, start..words.end.min(start + SLICE));
        }
        let (mut played, is_last) = (Played::default(), words.end > self.max_steps / WORD);
        for (game, (rank, before)) in games.into_iter().zip(sets) {
            match game.period.filter(|&period| period <= self.max_steps) {
                Some(period) => played.found.add_solved(rank, Periodicity { period, preperiod: 0 }),
                None => {
                    let recent = if is_last { before } else { game.recent };
                    played.open.insert((game.moves.moves()[0], rank), recent);
                }
            }
        }
        played.found.tidy(self.top as usize);
        Ok(played)
    }

    fn merge(&self, played: &mut Played, other: Played) {
        played.found.merge(other.found, self.top as usize);
        played.open.extend(other.open);
    }

    fn find(&self, standing: &Standing, played: &Played) -> Option<Find> {
        let leaders =
            [&standing.played, played].into_iter().filter_map(|it| it.found.leaders.first());
        let &(rank, cycle) = leaders.max_by_key(|(_, cycle)| cycle.period)?;
        Some(longest(cycle.period, self.space.set(rank).ok()?))
    }

    fn under_way(&self, standing: &Standing, _: Option<(u64, &[u8])>) -> Option<String> {
        let (open, heaps) = (standing.played.open.len(), standing.words.checked_mul(WORD)?);
        let (max_move, bound) = (self.space.max_move, heaps.checked_sub(1)?);
        Some(format!(
            "at max S = {max_move}, {open} open after {heaps} heaps, with periods over {bound}"
        ))
    }
}
