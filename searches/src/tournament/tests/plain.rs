//! Tournaments worked out from the plain rules, pair by pair and triple by triple.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use nimgrid_shared::{Row, Value, row};

use crate::kit::MoveSet;
use crate::tournament::report::tables;
use crate::tournament::rules::{Class, Outcome, Rules};

/// A pair's class, period and preperiod, and whether L recurs, unless it is unresolved.
type Ending = Option<(Class, u64, u64, bool)>;

/// Lists outcomes until a window recurs.
fn ending(rules: Rules<'_>, max_steps: u64) -> Ending {
    let width = rules.max_move() as usize;
    let (outcomes, period) =
        (7..).map(|power| rules.outcomes(width + (1 << power))).find_map(|outcomes| {
            let mut windows = outcomes[1..].windows(width).rev();
            let last = windows.next()?;
            let period = windows.position(|window| window == last)? + 1;
            Some((outcomes, period))
        })?;
    let repeating = &outcomes[outcomes.len() - period..];
    let [has_l, has_r] = [Outcome::L, Outcome::R].map(|letter| repeating.contains(&letter));
    let class = Class::of(period == 1, has_l, has_r);
    let differs = |&heap: &usize| outcomes[heap] != outcomes[heap + period];
    let preperiod = (0..outcomes.len() - period).rfind(differs).map_or(0, |heap| heap + 1);

    // A pair is resolved if the window that ends at some power of two returns by the next power of
    // two, and within the bound.
    let below_zero = if rules.overshoot { Outcome::P } else { Outcome::N };
    let at = |heap: u64, back: usize| match (heap as usize).checked_sub(back) {
        Some(heap) if heap >= preperiod => outcomes[preperiod + (heap - preperiod) % period],
        heap => heap.map_or(below_zero, |heap| outcomes[heap]),
    };
    let (period, preperiod) = (period as u64, preperiod as u64);
    let returns = |&heap: &u64| (0..width).all(|back| at(heap, back) == at(heap + period, back));
    let copied = (0..).map(|power| 1 << power).filter(|&heap| heap >= period).find(returns)?;
    (copied + period <= max_steps).then_some((class, period, preperiod, has_l))
}

pub struct Plain {
    sets: Vec<MoveSet>,
    /// By Right and Left.
    pairs: BTreeMap<(usize, usize), Ending>,
    beats: Vec<Vec<bool>>,
}

impl Plain {
    pub fn new(sets: &[MoveSet], overshoot: bool, max_steps: u64) -> Self {
        let (mut pairs, mut beats) = (BTreeMap::new(), vec![vec![false; sets.len()]; sets.len()]);
        for (r, right) in sets.iter().enumerate() {
            for (l, left) in sets[..r].iter().enumerate() {
                let ending = ending(Rules { left, right, overshoot }, max_steps);
                if let Some((winner, loser)) =
                    ending.and_then(|(class, ..)| class.winner((l, r), (r, l)))
                {
                    beats[winner][loser] = true;
                }
                pairs.insert((r, l), ending);
            }
        }
        Self { sets: sets.to_vec(), pairs, beats }
    }

    pub fn rows(&self, table: &str) -> Vec<Row> {
        match table {
            "summary" => vec![self.summary()],
            "ranking" => self.ranking(),
            "cycles" => {
                self.cycles().into_iter().take(100).map(|cycle| self.cycle(cycle)).collect()
            }
            "records" => self.records(),
            "pairs" => self.pairs.keys().map(|&(right, left)| self.pair(left, right)).collect(),
            _ => self.predictors(),
        }
    }

    fn name(&self, player: usize) -> String {
        self.sets[player].to_string()
    }

    fn class(&self, a: usize, b: usize) -> String {
        tables::class_name(self.pairs[&(a.max(b), a.min(b))].map(|(class, ..)| class))
    }

    fn summary(&self) -> Row {
        let count = |class| self.pairs.keys().filter(|&&(a, b)| self.class(a, b) == class).count();
        let [dominated, weak, fair, impartial, unresolved] =
            ["dominated", "weak", "fair", "impartial", "unresolved"].map(count);
        let longest = self.pairs.values().flatten().map(|&(_, period, ..)| period).max();
        let (sets, pairs, cycles) = (self.sets.len(), self.pairs.len(), self.cycles().len());
        row![sets, pairs, dominated, weak, fair, impartial, longest, cycles, unresolved]
    }

    fn ranking(&self) -> Vec<Row> {
        let players = 0..self.sets.len();
        let mut reaches = self.beats.clone();
        for via in players.clone() {
            reaches[via][via] = true;
            let onward = reaches[via].clone();
            for row in reaches.iter_mut().filter(|row| row[via]) {
                row.iter_mut().zip(&onward).for_each(|(own, more)| *own |= more);
            }
        }
        let wins = |a: usize| players.clone().filter(|&b| self.beats[a][b]).count();
        let losses = |a: usize| players.clone().filter(|&b| self.beats[b][a]).count();
        let mut ranking: Vec<usize> = players.clone().collect();
        ranking.sort_by_cached_key(|&a| (Reverse(wins(a)), losses(a), a));
        let mut founders = Vec::new();
        let row = |a: usize| {
            let is_with = |&b: &usize| reaches[a][b] && reaches[b][a];
            if !founders.iter().any(is_with) {
                founders.push(a);
            }
            let component = founders.iter().position(is_with).unwrap() + 1;
            let unresolved =
                players.clone().filter(|&b| a != b && self.class(a, b) == "unresolved").count();
            let draws = players.len() - 1 - wins(a) - losses(a) - unresolved;
            row![self.name(a), wins(a), losses(a), draws, component, unresolved]
        };
        ranking.into_iter().map(row).collect()
    }

    fn cycles(&self) -> Vec<[usize; 3]> {
        let triples =
            self.pairs.keys().flat_map(|&(c, b)| (0..b).flat_map(move |a| [[a, b, c], [a, c, b]]));
        triples
            .filter(|&[a, b, c]| self.beats[a][b] && self.beats[b][c] && self.beats[c][a])
            .collect()
    }

    fn cycle(&self, [a, b, c]: [usize; 3]) -> Row {
        let max_move = [a, b, c].map(|player| self.sets[player].max_move()).into_iter().max();
        row![self.name(a), self.name(b), self.name(c), max_move]
    }

    fn records(&self) -> Vec<Row> {
        let max_moves: BTreeSet<u32> = self.sets[1..].iter().map(MoveSet::max_move).collect();
        let record = |max_move: u32| {
            let pairs = self
                .pairs
                .iter()
                .filter(|((right, _), _)| self.sets[*right].max_move() == max_move);
            let unresolved = pairs.clone().filter(|(_, ending)| ending.is_none()).count();
            let resolved = pairs
                .filter_map(|(&pair, ending)| ending.map(|(_, p, q, _)| (Reverse(p), pair, q)));
            let best =
                resolved.min().map_or(vec![Value::Null; 5], |(Reverse(p), (right, left), q)| {
                    let exponent = Value::rounded((p as f64).log2() / f64::from(max_move), 4);
                    row![self.name(left), self.name(right), p, q, exponent]
                });
            [row![max_move], best, row![unresolved]].concat()
        };
        max_moves.into_iter().map(record).collect()
    }

    fn pair(&self, left: usize, right: usize) -> Row {
        let winner = [(left, right), (right, left)].into_iter().find(|&(a, b)| self.beats[a][b]);
        let favoured = self.pairs[&(right, left)]
            .filter(|(class, ..)| !matches!(class, Class::Fair | Class::Impartial));
        row![
            self.name(left),
            self.name(right),
            self.class(left, right),
            winner.map(|(a, _)| self.name(a)),
            favoured.map(|(.., has_l)| self.name(if has_l { left } else { right }))
        ]
    }

    fn predictors(&self) -> Vec<Row> {
        let row = |name: &str, favours: fn(&[u32], &[u32]) -> bool| {
            let pairs = self.pairs.keys().flat_map(|&(a, b)| [(a, b), (b, a)]);
            let applies: Vec<_> = pairs
                .filter(|&(a, b)| favours(self.sets[a].moves(), self.sets[b].moves()))
                .collect();
            let those = |test: &dyn Fn(usize, usize) -> bool| -> Vec<_> {
                applies.iter().copied().filter(|&(a, b)| test(a, b)).collect()
            };
            let (correct, wrong) =
                (those(&|a, b| self.beats[a][b]).len(), those(&|a, b| self.beats[b][a]));
            let drawn = those(&|a, b| ["weak", "fair", "impartial"].contains(&&*self.class(a, b)));
            let unresolved = those(&|a, b| self.class(a, b) == "unresolved").len();
            let accuracy = Value::rounded(correct as f64 / applies.len() as f64, 4);
            let first = |pairs: &[(usize, usize)]| {
                let (a, b) = pairs.first().map(|&(a, b)| (self.name(a), self.name(b))).unzip();
                row![a, b]
            };
            let counts =
                row![name, applies.len(), correct, wrong.len(), drawn.len(), unresolved, accuracy];
            [counts, first(&wrong), first(&drawn)].concat()
        };
        vec![
            row("more_moves", |a, b| a.len() > b.len()),
            row("smaller_least_move", |a, b| a[0] < b[0]),
            row("subset", |a, b| b.iter().all(|s| a.contains(s))),
        ]
    }
}
