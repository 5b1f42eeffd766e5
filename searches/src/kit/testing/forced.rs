//! Solving a part on a chosen vector path.

use nimgrid_shared::{
    BlockId, Bytes, Estimate, Id, Local, Part, PartSpec, Plan, Results, SearchError, Unit,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::kit::simd::VectorPath;

/// A part that can be told what it would choose for itself.
pub trait Forcible: Part + Clone {
    /// What a test fixes, besides the path.
    type Choice: Copy + Serialize + DeserializeOwned + Send + Sync;

    fn solve_with(
        &self,
        choices: (VectorPath, Self::Choice),
        state: &Self::State,
        index: u64,
        cache: &Self::Cache,
        unit: &mut dyn Unit,
    ) -> Result<Self::Summary, SearchError>;
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Forced<P: Forcible> {
    part: P,
    path: usize,
    choice: P::Choice,
}

impl<P: Forcible> Part for Forced<P> {
    const KIND: &'static str = "forced";
    const VERSION: u32 = 1;

    type State = P::State;
    type Summary = P::Summary;
    type Answer = P::Answer;
    type Cache = P::Cache;

    fn estimate(&self) -> Result<Estimate, SearchError> {
        self.part.estimate()
    }

    fn start(&self) -> Plan<P::State, P::Answer> {
        self.part.start()
    }

    fn next(&self, state: P::State, summary: P::Summary) -> Plan<P::State, P::Answer> {
        self.part.next(state, summary)
    }

    fn solve(
        &self,
        state: &P::State,
        index: u64,
        cache: &P::Cache,
        unit: &mut dyn Unit,
    ) -> Result<P::Summary, SearchError> {
        self.part.solve_with(
            (VectorPath::available()[self.path], self.choice),
            state,
            index,
            cache,
            unit,
        )
    }

    fn merge(&self, summary: &mut P::Summary, other: P::Summary) {
        self.part.merge(summary, other);
    }
}

/// Shows the results of a forced part as those of the part inside it.
pub struct Renamed {
    local: Local,
    inner: Id,
    outer: Id,
}

impl Renamed {
    fn stored_as(&self, id: Id) -> Id {
        if id == self.inner { self.outer } else { id }
    }
}

impl Results for Renamed {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        self.local.finished_specs(kind)
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        self.local.encoded_answer(self.stored_as(part))
    }

    fn content(&self, block: BlockId) -> Result<Bytes, SearchError> {
        self.local.content(BlockId { owner: self.stored_as(block.owner), ..block })
    }
}

/// Solves `part` on the path that has this place among the [available](VectorPath::available).
pub fn solve_on<P: Forcible>(
    part: &P,
    path: usize,
    choice: P::Choice,
    mut local: Local,
) -> Renamed {
    let forced = Forced { part: part.clone(), path, choice };
    local.solve(&forced).unwrap();
    let [inner, outer] = [PartSpec::of(part), PartSpec::of(&forced)].map(|spec| spec.unwrap().id());
    Renamed { local, inner, outer }
}
