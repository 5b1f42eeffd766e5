//! Checking a finished tournament against the plain rules.

use nimgrid_shared::{Replay, Results, SearchError};

use crate::kit::replay::{Budget, has_cycle, judge};
use crate::kit::{MoveSet, Result};
use crate::tournament::kernel::{Cell, Pair};
use crate::tournament::parts::{Findings, RoundRobin};
use crate::tournament::rules::{Class, Outcome, Rules};

/// For each kind of result. A step is one move tried from one heap.
const STEPS: u64 = 100_000_000;
const SAMPLED_TILES: u64 = 16;
const SAMPLED_PAIRS: u64 = 1024;

const RECORDS: &str = "record pairs";
const CYCLES: &str = "3-cycles";
const COUNTEREXAMPLES: &str = "counterexamples";
const PAIRS: &str = "sampled pairs";

struct Referee<'a> {
    part: &'a RoundRobin,
    sets: Vec<MoveSet>,
    results: &'a dyn Results,
}

pub fn round_robin(
    part: &RoundRobin,
    findings: &Findings,
    results: &dyn Results,
    replay: &mut Replay,
) -> Result<()> {
    let referee = Referee { part, sets: part.players.sets(|id| results.input(id))?, results };
    referee.records(findings, replay)?;
    referee.counterexamples(findings, replay)?;
    referee.three_cycles(replay)?;
    referee.sample(replay)
}

impl Referee<'_> {
    fn rules(&self, Pair { left, right }: Pair) -> Result<Rules<'_>> {
        let stranger = || SearchError::damaged("a result names a player that did not play");
        let (left, right) = self.sets.get(left).zip(self.sets.get(right)).ok_or_else(stranger)?;
        Ok(Rules { left, right, overshoot: self.part.overshoot })
    }

    fn records(&self, findings: &Findings, replay: &mut Replay) -> Result<()> {
        let budget = Budget::new(4 * STEPS);
        for (max_move, record) in findings.records.iter().rev() {
            let Some((period, pair)) = record.longest else { continue };
            let rules = self.rules(pair)?;
            let agrees = match findings.preperiods.get(max_move) {
                Some(&preperiod) if rules.max_move() == *max_move => {
                    let first = |heaps| rules.outcomes(heaps);
                    has_cycle((period, preperiod), *max_move, (&budget, cost(rules)), first)
                }
                _ => Some(false),
            };
            judge(replay, RECORDS, agrees, || {
                format!("{} do not have period {period} from the heap recorded", name(rules))
            });
        }
        Ok(())
    }

    fn counterexamples(&self, findings: &Findings, replay: &mut Replay) -> Result<()> {
        let budget = Budget::new(STEPS);
        for score in &findings.predictors {
            for (misses, is_beaten) in [(score.wrong, true), (score.drawn, false)] {
                let Some((pair, favours_right)) = misses.smallest else { continue };
                let rules = self.rules(pair)?;
                let right_wins = class(rules, &budget).map(|class| class.winner(false, true));
                let agrees = right_wins.map(|wins| wins == is_beaten.then_some(!favours_right));
                let fault = || format!("{} do not end as a predictor's miss says", name(rules));
                judge(replay, COUNTEREXAMPLES, agrees, fault);
            }
        }
        Ok(())
    }

    fn three_cycles(&self, replay: &mut Replay) -> Result<()> {
        let budget = Budget::new(STEPS);
        for [a, b, c] in self.part.standings(self.results)?.cycles {
            let [ab, bc, ca] =
                [(a, b), (b, c), (c, a)].map(|(left, right)| self.rules(Pair { left, right }));
            let arcs = [ab?, bc?, ca?];
            let classes: Option<Vec<_>> = arcs.iter().map(|&arc| class(arc, &budget)).collect();
            judge(replay, CYCLES, classes.map(|all| all == [Class::LeftDominates; 3]), || {
                let [a, b, c] = arcs.map(|arc| arc.left);
                format!("{a}, {b} and {c} are no 3-cycle")
            });
        }
        Ok(())
    }

    /// Plays some pairs of some tiles, of which a quarter are stored as draws.
    fn sample(&self, replay: &mut Replay) -> Result<()> {
        let (grid, budget) = (self.part.grid()?, Budget::new(STEPS));
        let mut random = oorandom::Rand64::new(0);
        let mut below = |end: usize| random.rand_range(0..end as u64) as usize;
        let tiles = grid.tiles().min(SAMPLED_TILES);
        for place in (1..=tiles).map(|i| grid.place(i * grid.tiles() / tiles - 1)) {
            let tile = self.part.tile(place, self.results)?;
            for turn in 0..SAMPLED_PAIRS.min(grid.pairs()).div_ceil(tiles) {
                let cell = match tile.draws.len() {
                    draws @ 1.. if turn % 4 == 0 => tile.draws[below(draws)].cell(),
                    _ => Cell::new(below(place.rows()), below(grid.band(place.left).len())),
                };
                let pair = place.pair(cell.row(), cell.column());
                let Some(stored) = tile.class(cell).filter(|_| pair.left < pair.right) else {
                    continue;
                };
                let rules = self.rules(pair)?;
                let agrees = class(rules, &budget).map(|class| class == stored);
                judge(replay, PAIRS, agrees, || format!("{} have another class", name(rules)));
            }
        }
        Ok(())
    }
}

fn name(rules: Rules) -> String {
    format!("{} and {}", rules.left, rules.right)
}

/// The steps that one heap takes.
fn cost(rules: Rules) -> u64 {
    4 + (rules.left.moves().len() + rules.right.moves().len()) as u64
}

/// Plays ever more heaps until the last max S outcomes have been seen before. All between repeats.
fn class(rules: Rules, budget: &Budget) -> Option<Class> {
    let window = rules.max_move() as usize;
    let mut heaps = 4 * window;
    while budget.spend(heaps as u64 * cost(rules)) {
        let outcomes = rules.outcomes(heaps);
        let last = &outcomes[heaps - window..];
        for start in (0..heaps - window).rev() {
            let alike = outcomes[start..].iter().zip(last).take_while(|(a, b)| a == b).count();
            if alike == window {
                let cycle = &outcomes[start..heaps - window];
                let has = |outcome| cycle.contains(&outcome);
                return Some(Class::of(cycle.len() == 1, has(Outcome::L), has(Outcome::R)));
            }
            budget.spend(alike as u64).then_some(())?;
        }
        heaps *= 2;
    }
    None
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::Local;

    use super::*;
    use crate::Tournament;
    use crate::kit::Span;
    use crate::kit::testing::{Forged, objections};

    #[test]
    fn each_kind_of_wrong_result_is_contradicted() {
        for overshoot in [false, true] {
            let search = Tournament::new(Span::new(1, 7).unwrap(), None, overshoot).unwrap();
            let (part, mut local) =
                (RoundRobin { side: 40, ..search.part().unwrap() }, <_>::default());
            let right = Local::solve(&mut local, &part).unwrap();
            assert!(objections(&part, &right, &local).is_empty());

            let mut wrong = right.clone();
            wrong.preperiods.entry(6).and_modify(|preperiod| *preperiod += 1);
            wrong.predictors[0].wrong.smallest = right.predictors[0].drawn.smallest;
            assert_eq!(objections(&part, &wrong, &local), [COUNTEREXAMPLES, RECORDS]);

            let mut standings = part.standings(&local).unwrap();
            standings.cycles.push([0, 1, 2]);
            let forged = Forged(&local, |key, block: &mut Vec<u8>| match key {
                u64::MAX => *block = postcard::to_stdvec(&standings).unwrap(),
                // The first eight rows of a tile lose all their wins.
                _ => block[..56].fill(0),
            });
            assert_eq!(objections(&part, &right, &forged), [CYCLES, PAIRS]);
        }
    }
}
