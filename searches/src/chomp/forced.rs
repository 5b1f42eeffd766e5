//! For tests: solving a part on each vector path in turn.

use nimgrid_shared::{
    BlockId, Bytes, Estimate, Id, Local, Part, PartSpec, Plan, Results, SearchError, Unit,
};
use serde::{Deserialize, Serialize};

use crate::VectorPath;

/// What a test fixes that the part would choose for itself.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Choices {
    path: usize,
    pub leaf_size: usize,
}

impl Choices {
    pub fn path(self) -> VectorPath {
        VectorPath::available()[self.path]
    }
}

/// A part that can be told its choices.
pub(super) trait Forcible: Part + Clone {
    fn solve_with(
        &self,
        choices: Choices,
        state: &Self::State,
        index: u64,
        cache: &Self::Cache,
        unit: &mut dyn Unit,
    ) -> Result<Self::Summary, SearchError>;

    fn keys(&self, results: &dyn Results) -> Vec<u64>;
}

#[derive(Serialize, Deserialize)]
struct Forced<P>(P, Choices);

impl<P: Forcible> Part for Forced<P> {
    const KIND: &'static str = "chomp/forced";
    const VERSION: u32 = 1;

    type State = P::State;
    type Summary = P::Summary;
    type Answer = P::Answer;
    type Cache = P::Cache;

    fn estimate(&self) -> Result<Estimate, SearchError> {
        self.0.estimate()
    }

    fn start(&self) -> Plan<P::State, P::Answer> {
        self.0.start()
    }

    fn next(&self, state: P::State, summary: P::Summary) -> Plan<P::State, P::Answer> {
        self.0.next(state, summary)
    }

    fn solve(
        &self,
        state: &P::State,
        index: u64,
        cache: &P::Cache,
        unit: &mut dyn Unit,
    ) -> Result<P::Summary, SearchError> {
        self.0.solve_with(self.1, state, index, cache, unit)
    }

    fn merge(&self, summary: &mut P::Summary, other: P::Summary) {
        self.0.merge(summary, other);
    }
}

/// The results of one forced part, whatever part is asked for.
struct StandIn(Local, Id);

impl Results for StandIn {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        self.0.finished_specs(kind)
    }

    fn encoded_answer(&self, _: Id) -> Result<Option<Bytes>, SearchError> {
        self.0.encoded_answer(self.1)
    }

    fn content(&self, block: BlockId) -> Result<Bytes, SearchError> {
        self.0.content(BlockId { owner: self.1, ..block })
    }
}

/// Solves on every path, each with interruptions of its own, checks that the answers and blocks are
/// the same, and returns one of the results.
pub(super) fn on_every_path<P: Forcible>(part: &P, leaf_size: usize) -> Box<dyn Results> {
    let solve = |path: usize| -> Box<dyn Results> {
        let forced = Forced(part.clone(), Choices { path, leaf_size });
        let mut local = Local::unruly(4 * path as u32);
        local.solve(&forced).unwrap();
        Box::new(StandIn(local, PartSpec::of(&forced).unwrap().id()))
    };
    let contents = |results: &dyn Results| {
        let blocks = part.keys(results).into_iter().map(|key| results.block(part, key).unwrap());
        let answer = results.encoded_answer(PartSpec::of(part).unwrap().id()).unwrap();
        blocks.chain(answer).collect::<Vec<Bytes>>()
    };
    let first = solve(0);
    for path in 1..VectorPath::available().len() {
        assert!(contents(&*solve(path)) == contents(&*first), "path {path}");
    }
    first
}
