//! The part that shares the path search of one graph among the workers.
//!
//! A stage of one unit leads the inquiry until a question outlasts its budget. Then each stage offers
//! tasks from that question's frontier, until it is answered.

use std::sync::OnceLock;

use nimgrid_shared::{Estimate, Find, Part, PartSpec, Plan, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

use super::family::Family;
use super::paths::{Contest, Finding, Frontier, Line, PathGame, Searcher, Table, payoff};
use super::solution::GameKind;
use super::{budget, cost, decode, encode, load};

/// A stage offers few tasks at first, since some turn out moot, and more as the search proves long.
const LEAST_TASKS: u64 = 12;
const MOST_TASKS: u64 = 4096;
const SPLITS_PER_TASK: u64 = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub game: GameKind,
    /// A family of one.
    pub graph: Family,
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    contest: Contest,
    /// How many units have used up their budget.
    splits: u64,
    denominator: i128,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reports {
    lead: Option<Lead>,
    /// In the order of the tasks.
    findings: Vec<(u64, Finding)>,
}

#[derive(Serialize, Deserialize)]
enum Lead {
    Paused { contest: Contest, denominator: i128 },
    Done(Option<Line>),
}

pub struct Loaded {
    game: Option<PathGame>,
    denominator: i128,
    table: Table,
}

impl Split {
    fn stage(&self, mut state: State) -> Plan<State, Option<Line>> {
        let most = (LEAST_TASKS + state.splits / SPLITS_PER_TASK).min(MOST_TASKS);
        let units = state.contest.frontier.as_mut().map_or(1, |frontier| {
            frontier.choose_tasks(most);
            frontier.tasks()
        });
        // Nobody knows how large the search is, so this only creeps toward the end.
        let (spent, guess) = (state.splits as f64, cost::budgets(&self.graph));
        let progress = spent / (spent + guess);
        Plan::Stage(Stage { units, state, progress: progress..progress })
    }
}

impl Part for Split {
    const KIND: &'static str = "cycle/split";
    const VERSION: u32 = 1;

    type State = State;
    type Summary = Reports;
    /// There is no line where a draw length is asked of a start that is not drawn.
    type Answer = Option<Line>;
    type Cache = OnceLock<Loaded>;

    fn estimate(&self) -> Result<Estimate, SearchError> {
        cost::estimate(&self.graph, self.game, true)
    }

    fn start(&self) -> Plan<State, Option<Line>> {
        self.stage(State::default())
    }

    fn next(&self, mut state: State, reports: Reports) -> Plan<State, Option<Line>> {
        match reports.lead {
            Some(Lead::Done(line)) => return Plan::Done(line),
            Some(Lead::Paused { contest, denominator }) => {
                state = State { contest, denominator, splits: state.splits + 1 };
            }
            None => state.contest.learn(&reports.findings),
        }
        state.splits +=
            reports.findings.iter().filter(|(_, f)| matches!(f, Finding::Tree(_))).count() as u64;
        self.stage(state)
    }

    fn solve(
        &self,
        state: &State,
        index: u64,
        cache: &Self::Cache,
        unit: &mut dyn Unit,
    ) -> Result<Reports, SearchError> {
        let Loaded { game, denominator, table } = load(cache, || {
            let graph = self.graph.open(|id| unit.input(id))?.get(0)?;
            Ok(Loaded {
                game: self.game.path_game(&graph),
                denominator: graph.denominator,
                table: Table::default(),
            })
        })?;
        let lead = |lead: Lead| Ok(Reports { lead: Some(lead), findings: Vec::new() });
        let Some(game) = game else { return lead(Lead::Done(None)) };
        let mut searcher = Searcher::new(game, table, unit.memory() / 2);
        let Some(question) =
            state.contest.frontier.as_ref().and_then(|frontier| frontier.task(index))
        else {
            let mut contest = state.contest.clone();
            return match contest.advance(&mut searcher, budget(game)) {
                Some(line) => lead(Lead::Done(Some(line))),
                None => lead(Lead::Paused { contest, denominator: *denominator }),
            };
        };

        // The memo holds a lower and an upper bound for each solved subtree, whatever the threshold.
        let part = PartSpec::of(self)?.id();
        let line = &state.contest.inquiry.line;
        let path = encode(&(part, [&line[..], &question.path].concat()))?;
        let key = |is_lower: bool| [&path[..], &[is_lower.into()]].concat();
        for is_lower in [true, false] {
            let known = unit.recall(&key(is_lower)).and_then(|bytes| decode::<i128>(&bytes).ok());
            if let Some(bound) = known.filter(|&bound| (bound >= question.threshold) == is_lower) {
                return Ok(Reports { lead: None, findings: vec![(index, Finding::Bound(bound))] });
            }
        }
        searcher.follow(line);
        let finding = searcher.search(&question, budget(game));
        if let Finding::Bound(bound) = finding {
            unit.remember(&key(bound >= question.threshold), &encode(&bound)?);
        }
        Ok(Reports { lead: None, findings: vec![(index, finding)] })
    }

    fn merge(&self, reports: &mut Reports, other: Reports) {
        reports.lead = reports.lead.take().or(other.lead);
        reports.findings.extend(other.findings);
        reports.findings.sort_by_key(|(task, _)| *task);
    }

    /// The stage ends early once a third of the tasks that are left have become moot.
    fn is_settled(&self, state: &State, reports: &Reports) -> bool {
        let Some(frontier) = &state.contest.frontier else { return false };
        let left = frontier.tasks().saturating_sub(reports.findings.len() as u64);
        let needed = frontier.with(&reports.findings).as_ref().map_or(0, Frontier::tasks);
        3 * needed <= 2 * left
    }

    fn find(&self, state: &State, reports: &Reports) -> Option<Find> {
        let inquiry = &state.contest.inquiry;
        let show = |score: i128| match self.game {
            GameKind::FirstCycle => payoff(score).over(state.denominator.max(1)),
            _ => payoff(-score),
        };
        let [a, b] = [inquiry.lower, inquiry.upper].map(show);
        let what = if self.game == GameKind::FirstCycle { "value" } else { "draw length" };
        let text = match &reports.lead {
            Some(Lead::Done(_)) => "solved".to_owned(),
            _ if a == b => format!("{what} {a}; finding the line of play"),
            _ => format!("{what} from {} to {}", a.min(b), a.max(b)),
        };
        Some(Find { score: 1, text })
    }
}
