//! The part that looks for long periods in a space too large to exhaust.
//!
//! The first round samples. Later ones mostly vary the best sets so far. A unit tries one set,
//! which follows from the seed, the round, the unit's number and those best sets alone.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use nimgrid_shared::{Estimate, Find, Part, Plan, SearchError, Stage, Unit};
use oorandom::Rand64;
use serde::{Deserialize, Serialize};

use super::{ParameterError, Settings, Space, Sweep, longest};
use crate::kit::{MoveSet, Result};
use crate::periods::kernel::{Ending, Periodicity};

/// How many of the best sets are varied.
const PARENTS: usize = 64;
/// After the first round, one try in so many is still a sample.
const SAMPLE_ONE_IN: u64 = 8;
/// How often to look for a variation that is in the space and not among the best already.
const ATTEMPTS: u32 = 32;
/// The most that the size of a set times the number of sets kept may be.
const KEPT_MOVES: u64 = 1 << 21;

/// How long to explore, and by what luck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub seed: u64,
    pub rounds: u32,
    /// The sets tried in a round.
    pub samples: u32,
    /// Whether every round samples, and none varies.
    pub sample_only: bool,
}

impl Schedule {
    pub fn tries(self) -> u64 {
        u64::from(self.rounds) * u64::from(self.samples)
    }
}

/// An exploration of one space.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exploration {
    pub space: Space,
    #[serde(rename = "question")]
    pub settings: Settings,
    pub schedule: Schedule,
    /// How many sets it keeps, of the solved and of the unresolved. They steer the search.
    pub top: u32,
}

/// The best of the sets that were tried, each once, by its slots from the highest down.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Best {
    /// With the period and the preperiod. Longer periods come first, and then lesser sums of 2^s.
    solved: BTreeSet<(Reverse<u64>, Vec<u32>, u64)>,
    pub open: BTreeSet<Vec<u32>>,
    /// How many tries were unresolved.
    pub unresolved: u64,
}

impl Best {
    pub fn solved(&self) -> impl Iterator<Item = (&[u32], Periodicity)> {
        let sets = self.solved.iter();
        sets.map(|&(Reverse(period), ref slots, preperiod)| {
            (&slots[..], Periodicity { period, preperiod })
        })
    }
}

impl Exploration {
    /// The best find. A multiple of a smaller set is only that set's game drawn out, so it does not
    /// count while any set is unresolved: those are the real finds.
    pub fn best_of(&self, best: &Best) -> Option<(MoveSet, Periodicity)> {
        let mut sets =
            best.solved().filter_map(|(slots, c)| Some((self.space.set_of(slots).ok()?, c)));
        sets.find(|(set, _)| best.unresolved == 0 || set.gcd() == 1)
    }

    /// The best sets, while a round has this summary.
    pub fn so_far(&self, (_, mut best): (u32, Best), found: Best) -> Best {
        self.merge(&mut best, found);
        best
    }

    fn round(&self, round: u32, best: Best) -> Plan<(u32, Best), Best> {
        let Schedule { rounds, samples, .. } = self.schedule;
        if round >= rounds {
            return Plan::Done(best);
        }
        let share = |round| f64::from(round) / f64::from(rounds);
        let progress = share(round)..share(round + 1);
        Plan::Stage(Stage { units: samples.into(), state: (round, best), progress })
    }

    /// The slots of the set that a unit tries, from the highest down.
    fn candidate(&self, round: u32, index: u64, best: &Best) -> Vec<u32> {
        let Schedule { seed, sample_only, .. } = self.schedule;
        let mut dice = Dice::new([seed, self.space.max_move.into(), round.into(), index]);
        // An unresolved set is longer than any solved one, but they cannot be told apart.
        let open = best.open.iter().map(Vec::as_slice).take(PARENTS / 2);
        let parents: Vec<_> = open.chain(best.solved().map(|(s, _)| s)).take(PARENTS).collect();
        let varies = !sample_only && !parents.is_empty() && !index.is_multiple_of(SAMPLE_ONE_IN);
        let is_new = |slots: &Vec<u32>| {
            !best.open.contains(slots) && best.solved().all(|(known, _)| known != slots)
        };
        let descending = |slots: BTreeSet<u32>| slots.into_iter().rev().collect();
        let child = (0..if varies { ATTEMPTS } else { 0 }).find_map(|_| {
            let parent = parents[dice.below(parents.len() as u32) as usize];
            self.vary(parent, &mut dice).map(descending).filter(is_new)
        });
        child.unwrap_or_else(|| descending(self.sample(&mut dice)))
    }

    /// Any size that the space has, and then any set of that size.
    fn sample(&self, dice: &mut Dice) -> BTreeSet<u32> {
        let (space, sizes) = (self.space, self.space.sizes());
        let (weight, middles) = (space.weight(1) as u32, u32::from(space.has_middle()));
        loop {
            let smaller_moves = dice.0.rand_range(*sizes.start() - 1..*sizes.end()) as u32;
            let (count, middle) = (smaller_moves / weight, smaller_moves % weight);
            if middle <= middles {
                // Floyd's way to choose `count` of the slots above the middle.
                let mut slots: BTreeSet<u32> = (0..middle).collect();
                for last in space.slots() - count..space.slots() {
                    if !slots.insert(middles + dice.below(last + 1 - middles)) {
                        slots.insert(last);
                    }
                }
                return slots;
            }
        }
    }

    /// A few random changes to `parent`, if they give a set of the space.
    fn vary(&self, parent: &[u32], dice: &mut Dice) -> Option<BTreeSet<u32>> {
        let (space, last) = (self.space, self.space.slots().checked_sub(1)?);
        let mut slots: BTreeSet<u32> = parent.iter().copied().collect();
        for _ in 0..=dice.below(2) {
            let any = dice.below(last + 1);
            let own = slots.iter().nth(dice.below(slots.len().max(1) as u32) as usize);
            let own = own.copied().unwrap_or(any);
            // The known records are symmetric or nearly so; a change keeps a mirrored pair whole.
            let is_paired = !space.symmetric && slots.contains(&(last - own));
            let images = |slot: u32| [slot, if is_paired { last - slot } else { slot }];
            let (leaves, comes) = match dice.below(6) {
                0 => (true, None),
                1 => (false, Some(any)),
                2 => (true, Some(any)),
                3 => (true, Some((own + dice.below(7)).saturating_sub(3).min(last))),
                _ if space.symmetric => (true, Some(any)),
                _ => {
                    // Mirror the moves on one side of the middle onto the other.
                    slots.retain(|&slot| (2 * slot < last) == (2 * own < last));
                    slots = slots.iter().flat_map(|&slot| [slot, last - slot]).collect();
                    (false, None)
                }
            };
            slots.retain(|slot| !leaves || !images(own).contains(slot));
            slots.extend(comes.into_iter().flat_map(images));
        }
        let size = 1 + slots.iter().map(|&slot| space.weight(slot)).sum::<u64>();
        space.sizes().contains(&size).then_some(slots)
    }
}

struct Dice(Rand64);

impl Dice {
    fn new(seeds: [u64; 4]) -> Self {
        let absorb = |mut dice: Rand64, seed: &u64| {
            Rand64::new(u128::from(dice.rand_u64()) << 64 | u128::from(dice.rand_u64() ^ seed))
        };
        Self(seeds.iter().chain(&[0]).fold(Rand64::new(0), absorb))
    }

    fn below(&mut self, end: u32) -> u32 {
        self.0.rand_range(0..end.into()) as u32
    }
}

impl Part for Exploration {
    const KIND: &'static str = "periods/explore";
    const VERSION: u32 = 1;

    /// The round, and the best of the rounds before it.
    type State = (u32, Best);
    type Summary = Best;
    type Answer = Best;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate> {
        self.settings.check()?;
        self.settings.check_space(self.space)?;
        Sweep::shared_top(self.top.into())?;
        let (tries, size) = (self.schedule.tries(), *self.space.sizes().end());
        if tries == 0 {
            return Err(ParameterError::NoTries.into());
        }
        if size * u64::from(self.top) > KEPT_MOVES {
            return Err(ParameterError::TooMuchToKeep(KEPT_MOVES / u64::from(self.top)).into());
        }
        Ok(Estimate {
            size: tries.into(),
            seconds: tries as f64 * self.settings.seconds_per_set(self.space.max_move, size),
            memory: 32 << 20,
            least_memory: 8 << 20,
            disk: (16 + size) * u64::from(self.top),
        })
    }

    fn start(&self) -> Plan<(u32, Best), Best> {
        self.round(0, Best::default())
    }

    fn builds_on(&self, other: &Self) -> bool {
        let rounds = self.schedule.rounds.min(other.schedule.rounds);
        *other == Self { schedule: Schedule { rounds, ..self.schedule }, ..self.clone() }
    }

    fn start_from(&self, other: &Self, best: Best) -> Plan<(u32, Best), Best> {
        self.round(other.schedule.rounds, best)
    }

    fn next(&self, (round, mut best): (u32, Best), found: Best) -> Plan<(u32, Best), Best> {
        self.merge(&mut best, found);
        self.round(round.saturating_add(1), best)
    }

    fn solve(
        &self,
        (round, best): &(u32, Best),
        index: u64,
        (): &(),
        unit: &mut dyn Unit,
    ) -> Result<Best> {
        let parents =
            best.open.iter().take(PARENTS).map(Vec::as_slice).chain(best.solved().map(|(s, _)| s));
        if parents.take(2 * PARENTS).flatten().any(|&slot| slot >= self.space.slots()) {
            return Err(SearchError::damaged("an exploration's best sets are not in its space"));
        }
        let slots = self.candidate(*round, index, best);
        let moves = self.space.set_of(&slots).map_err(SearchError::failed)?;
        Ok(match self.settings.follow(moves, None, unit)? {
            Ending::Solved(Periodicity { period, preperiod }) => {
                Best { solved: [(Reverse(period), slots, preperiod)].into(), ..Best::default() }
            }
            Ending::Unresolved(_) => {
                Best { open: [slots].into(), unresolved: 1, ..Best::default() }
            }
        })
    }

    fn merge(&self, best: &mut Best, other: Best) {
        fn keep_first<T: Ord>(kept: &mut BTreeSet<T>, more: BTreeSet<T>, top: u32) {
            kept.extend(more);
            while kept.len() > top as usize {
                kept.pop_last();
            }
        }
        keep_first(&mut best.solved, other.solved, self.top);
        keep_first(&mut best.open, other.open, self.top);
        best.unresolved = best.unresolved.saturating_add(other.unresolved);
    }

    fn find(&self, (_, best): &(u32, Best), found: &Best) -> Option<Find> {
        let all = self.so_far((0, best.clone()), found.clone());
        match all.open.first() {
            Some(slots) => {
                let (bound, set) = (self.settings.max_steps, self.space.set_of(slots).ok()?);
                Some(Find {
                    score: bound.into(),
                    text: format!("preperiod + period over {bound} for {set}"),
                })
            }
            None => self.best_of(&all).map(|(set, cycle)| longest(cycle.period, set)),
        }
    }
}
