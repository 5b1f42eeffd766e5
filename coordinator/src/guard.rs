//! Keeps a panic in a search's code from ending the scheduler's thread, and every other job with it.
//!
//! The registry itself lets panics through, so that a search's own tests see them.

use std::sync::Arc;

use nimgrid_shared::engine::{AnyPart, AnySearch, JobSpec, Solver, catching};
use nimgrid_shared::{
    Bytes, Estimate, Find, Id, PartSpec, Plan, Registry, Replay, Results, SearchError,
};

/// Opens a new job's search, and tries the two methods that the scheduler will call.
pub fn try_search(registry: &Registry, spec: &JobSpec) -> Result<Arc<dyn AnySearch>, SearchError> {
    catching("the search", || {
        let search = registry.open_search(spec)?;
        _ = (search.describe(), search.tables());
        Ok(search)
    })
}

/// Opens a part whose methods fail where they would panic.
pub fn open_part(registry: &Registry, spec: &PartSpec) -> Result<Arc<dyn AnyPart>, SearchError> {
    let part = catching("Part::estimate", || registry.open_part(spec))?;
    Ok(Arc::new(Guarded(part)))
}

struct Guarded(Arc<dyn AnyPart>);

impl AnyPart for Guarded {
    fn version(&self) -> u32 {
        self.0.version()
    }

    fn estimate(&self) -> Estimate {
        self.0.estimate()
    }

    fn start(
        &self,
        results: &dyn Results,
    ) -> Result<(Plan<Bytes, Bytes>, Option<Id>), SearchError> {
        catching("Part::start", || self.0.start(results))
    }

    fn next(&self, state: &[u8], summary: &[u8]) -> Result<Plan<Bytes, Bytes>, SearchError> {
        catching("Part::next", || self.0.next(state, summary))
    }

    fn merge(&self, state: &[u8], a: &[u8], b: &[u8]) -> Result<(Bytes, bool), SearchError> {
        catching("Part::merge or is_settled", || self.0.merge(state, a, b))
    }

    fn find(&self, state: &[u8], summary: &[u8]) -> Result<Option<Find>, SearchError> {
        catching("Part::find", || self.0.find(state, summary))
    }

    /// Only workers solve, and they catch their own panics.
    fn solver(&self, state: &[u8]) -> Result<Box<dyn Solver + '_>, SearchError> {
        self.0.solver(state)
    }

    fn is_repeatable(&self) -> bool {
        self.0.is_repeatable()
    }

    fn contradicts(&self, state: &[u8], a: &[u8], b: &[u8]) -> Result<bool, SearchError> {
        catching("Part::contradicts", || self.0.contradicts(state, a, b))
    }

    fn replay(&self, answer: &[u8], results: &dyn Results) -> Result<Replay, SearchError> {
        catching("Part::replay", || self.0.replay(answer, results))
    }
}
