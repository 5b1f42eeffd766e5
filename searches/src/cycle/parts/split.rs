//! The part that shares the path search of one graph among the workers.
//!
//! A stage of one unit leads the search until a question outlasts its budget. Then each stage cuts
//! that question's frontier into shares, and a unit searches its share for one budget, so that all end
//! together. Every share but the first is a gamble, so there are only as many as threads.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use nimgrid_shared::{Estimate, Find, Id, Part, PartSpec, Plan, Stage, Unit};
use serde::{Deserialize, Serialize};

use super::pace::{LEAST_BUDGET, Pace};
use super::{Family, cost, pace};
use crate::cycle::kernel::GameKind;
use crate::cycle::kernel::paths::{
    Finding, Line, News, PathGame, PathSearch, Question, Searcher, Table, budget, payoff,
};
use crate::kit::stored::encode;
use crate::kit::{Cached, Result};

/// A larger frontier gets one share, which shrinks it.
const MOST_NODES: usize = 100_000;
/// A subtree goes in the memo if it cost this many positions.
const WORTH_REMEMBERING: u64 = if cfg!(test) { 1 } else { 2000 };
/// Later questions search much of the same tree, so each stage passes its costliest table entries on
/// to all workers: about this many, in at most so many bytes.
const NEWS_PER_STAGE: u64 = 64;
const NEWS_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub game: GameKind,
    /// A family of one.
    pub graph: Family,
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    search: PathSearch,
    shares: Vec<Range<usize>>,
    news: News,
    denominator: i128,
    pace: Pace,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reports {
    lead: Option<Lead>,
    /// By the index of their leaves.
    findings: BTreeMap<usize, Finding>,
    news: News,
    positions: u64,
    threads: BTreeSet<u64>,
}

#[derive(Serialize, Deserialize)]
enum Lead {
    Paused { search: PathSearch, denominator: i128 },
    Done(Option<Line>),
}

impl Lead {
    /// The least and the greatest score that it allows, if there is a game.
    fn bounds(&self) -> Option<(i128, i128)> {
        match self {
            Self::Paused { search, .. } => Some((search.series.lower, search.series.upper)),
            Self::Done(line) => line.as_ref().map(|line| (line.score, line.score)),
        }
    }

    fn contradicts(&self, other: &Self) -> bool {
        if let (Self::Done(a), Self::Done(b)) = (self, other) {
            return a != b;
        }
        self.bounds().zip(other.bounds()).is_none_or(|(a, b)| a.0.max(b.0) > a.1.min(b.1))
    }
}

pub struct Loaded {
    game: Option<PathGame>,
    denominator: i128,
    table: Table,
}

impl Split {
    fn stage(&self, mut state: State) -> Plan<State, Option<Line>> {
        state.shares = state.search.frontier.as_ref().map_or(Vec::new(), |frontier| {
            let most = if frontier.size() > MOST_NODES { 1 } else { state.pace.most_shares() };
            frontier.shares(most, state.pace.budget())
        });
        // Nobody knows how large the search is, so this only creeps toward the end.
        let spent = state.pace.positions as f64;
        let progress = spent / (spent + cost::positions(&self.graph));
        let units = state.shares.len().max(1) as u64;
        Plan::Stage(Stage { units, state, progress: progress..progress })
    }
}

/// Searches a leaf, unless the memo answers it. Whatever the threshold, that holds a lower and an upper
/// bound for each solved subtree, under `prefix` and its path.
fn search_leaf(
    searcher: &mut Searcher,
    question: &Question,
    budget: u64,
    prefix: Id,
    unit: &mut dyn Unit,
) -> Finding {
    let path: Vec<u8> = question.path.iter().flat_map(|step| step.to_le_bytes()).collect();
    let key = |is_lower: bool| [&prefix.as_bytes()[..], &path, &[is_lower.into()]].concat();
    for is_lower in [true, false] {
        let known = unit.recall(&key(is_lower)).and_then(|bytes| bytes.try_into().ok());
        let known = known.map(i128::from_le_bytes);
        if let Some(bound) = known.filter(|&bound| (bound >= question.threshold) == is_lower) {
            return Finding::Bound(bound, 0);
        }
    }
    let finding = searcher.search(question, budget);
    if let Finding::Bound(bound, WORTH_REMEMBERING..) = finding {
        unit.remember(&key(bound >= question.threshold), &bound.to_le_bytes());
    }
    finding
}

impl Part for Split {
    const KIND: &'static str = "cycle/split";
    const VERSION: u32 = 1;
    /// What a unit finds within its budget depends on what its worker knew.
    const IS_REPEATABLE: bool = false;

    type State = State;
    type Summary = Reports;
    /// There is no line where a draw length is asked of a start that is not drawn.
    type Answer = Option<Line>;
    type Cache = Cached<Loaded>;

    fn estimate(&self) -> Result<Estimate> {
        cost::estimate(&self.graph, self.game, true)
    }

    fn start(&self) -> Plan<State, Option<Line>> {
        self.stage(State::default())
    }

    fn next(&self, mut state: State, mut reports: Reports) -> Plan<State, Option<Line>> {
        state.pace.positions = state.pace.positions.saturating_add(reports.positions);
        state.news = reports.news;
        match reports.lead {
            Some(Lead::Done(line)) => return Plan::Done(line),
            Some(Lead::Paused { search, denominator }) => {
                state = State { search, denominator, ..state };
            }
            None => {
                state.search.step(|leaf, _| reports.findings.remove(&leaf));
                if state.shares.len() == state.pace.most_shares() {
                    state.pace.count_threads(reports.threads.len());
                }
            }
        }
        self.stage(state)
    }

    fn solve(
        &self,
        state: &State,
        index: u64,
        cache: &Self::Cache,
        unit: &mut dyn Unit,
    ) -> Result<Reports> {
        let Loaded { game, denominator, table } = cache.get(unit, |unit| {
            let graph = self.graph.open(|id| unit.input(id))?.get(0)?;
            Ok(Loaded {
                game: self.game.path_game(&graph),
                denominator: graph.denominator,
                table: Table::default(),
            })
        })?;
        let mut reports = Reports { threads: [pace::this_thread()].into(), ..Reports::default() };
        let Some(game) = game else {
            return Ok(Reports { lead: Some(Lead::Done(None)), ..reports });
        };
        state.search.check(game)?;
        let mut searcher = Searcher::new(game, table, unit.memory() / 2);
        let (budget, least) = (budget(game, state.pace.budget()), budget(game, LEAST_BUDGET));
        state.news.tell(table, unit.memory() / 2);
        if state.pace.threads() > 1 {
            searcher.newsworthy = budget * state.pace.threads() as u64 / NEWS_PER_STAGE;
            searcher.news_bytes = NEWS_BYTES / state.pace.threads();
        }
        if let Some((frontier, share)) =
            state.search.frontier.as_ref().zip(state.shares.get(index as usize))
        {
            let line = &state.search.series.line;
            let prefix = Id::of_input(&encode(&(PartSpec::of(self)?, line))?);
            state.search.prepare(&mut searcher);
            _ = frontier.with(&mut Vec::new(), |leaf, question| {
                let left =
                    budget.checked_sub(searcher.positions()).filter(|_| share.contains(&leaf))?;
                let finding = search_leaf(&mut searcher, question, left, prefix, unit);
                reports.findings.insert(leaf, finding.clone());
                Some(finding)
            });
        } else {
            let mut search = state.search.clone();
            reports.lead = Some(match search.advance(&mut searcher, least) {
                Some(line) => Lead::Done(Some(line)),
                None => Lead::Paused { search, denominator: *denominator },
            });
        }
        Ok(Reports { positions: searcher.positions(), news: searcher.news, ..reports })
    }

    fn merge(&self, reports: &mut Reports, other: Reports) {
        reports.lead = reports.lead.take().or(other.lead);
        reports.findings.extend(other.findings);
        reports.news.merge(other.news);
        reports.positions = reports.positions.saturating_add(other.positions);
        reports.threads.extend(other.threads);
    }

    fn contradicts(&self, state: &State, a: &Reports, b: &Reports) -> bool {
        let mut differs = match (&a.lead, &b.lead) {
            (Some(a), Some(b)) => a.contradicts(b),
            (a, b) => a.is_some() != b.is_some(),
        };
        if let Some(frontier) = &state.search.frontier {
            _ = frontier.with(&mut Vec::new(), |leaf, question| {
                if let [Some(Finding::Bound(a, _)), Some(Finding::Bound(b, _))] =
                    [a, b].map(|reports| reports.findings.get(&leaf))
                {
                    differs |= (*a >= question.threshold) != (*b >= question.threshold);
                }
                None
            });
        }
        differs
    }

    fn find(&self, state: &State, reports: &Reports) -> Option<Find> {
        let series = &state.search.series;
        let show = |score: i128| match self.game {
            GameKind::FirstCycle => payoff(score).over(state.denominator.max(1)),
            _ => payoff(-score),
        };
        let [a, b] = [series.lower, series.upper].map(show);
        let what = if self.game == GameKind::FirstCycle { "value" } else { "draw length" };
        let text = match &reports.lead {
            Some(Lead::Done(_)) => "solved".to_owned(),
            _ if a == b => format!("{what} {a}; finding the line of play"),
            _ => format!("{what} from {} to {}", a.min(b), a.max(b)),
        };
        Some(Find { score: 1, text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cycle::parts::WeightRange;
    use crate::kit::Span;

    #[test]
    fn reports_contradict_only_if_no_value_fits_both() {
        let (vertices, weights) = (Span::new(30, 30).unwrap(), WeightRange::USUAL);
        let graph = Family::Random { instances: 1, vertices, degree: 3, weights, seed: 0 };
        let game = PathGame::first_cycle(&graph.open(|_| unreachable!()).unwrap().get(0).unwrap());
        let (split, mut state) = (Split { game: GameKind::FirstCycle, graph }, State::default());
        // This leaves the first question open: is the value at least 0?
        state.search.advance(&mut Searcher::new(&game, &Table::default(), 0), 0);

        let bound = |bound| {
            let leaves = 0..state.search.frontier.as_ref().unwrap().size();
            let findings = leaves.map(|leaf| (leaf, Finding::Bound(bound, 1))).collect();
            Reports { findings, ..Reports::default() }
        };
        let lead = |lead| Reports { lead: Some(lead), ..Reports::default() };
        let done = |score, edge| lead(Lead::Done(Some(Line { score, edges: vec![edge] })));
        let between = |lower, upper| {
            let mut search = PathSearch::default();
            (search.series.lower, search.series.upper) = (lower, upper);
            lead(Lead::Paused { search, denominator: 1 })
        };
        for (a, b, contradicts) in [
            (bound(0), bound(7), false),
            (bound(0), Reports::default(), false),
            (bound(0), bound(-1), true),
            (between(1, 5), between(5, 9), false),
            (between(1, 5), between(6, 9), true),
            (between(1, 5), done(5, 0), false),
            (between(1, 5), done(6, 0), true),
            (between(1, 5), lead(Lead::Done(None)), true),
            (done(5, 0), done(5, 1), true),
            (done(5, 0), Reports::default(), true),
        ] {
            assert_eq!(split.contradicts(&state, &a, &b), contradicts);
        }
    }
}
