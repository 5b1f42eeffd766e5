//! Chomp's Grundy values, for a search whose game turns out to be Chomp.

use nimgrid_shared::{Estimate, Local, PartSpec, Results, SearchError};

use super::board::Board;
use super::method::Method;

/// The part that `chomp --grundy` runs for a box.
#[derive(Clone, Debug)]
pub(crate) struct ChompValues(Method);

impl ChompValues {
    /// The part for a box with `rows <= cols`, if it can be solved.
    pub fn new(rows: u32, cols: u32) -> Option<Self> {
        let method = Method::choose(Board { rows, cols }, true).ok()?;
        method.estimate().is_ok().then_some(Self(method))
    }

    pub fn rows(&self) -> usize {
        self.0.board().rows as usize
    }

    pub fn spec(&self) -> Result<PartSpec, SearchError> {
        self.0.spec()
    }

    pub fn estimate(&self) -> Result<Estimate, SearchError> {
        self.0.estimate()
    }

    pub fn solve(&self, local: &mut Local) -> Result<(), SearchError> {
        self.0.solve(local)
    }

    /// How many P-positions the box holds, if the part is finished.
    pub fn p_positions(&self, results: &dyn Results) -> Result<Option<u64>, SearchError> {
        Ok(self.0.findings(results)?.map(|findings| findings.p_positions))
    }

    /// The values of some positions, each given by its row lengths.
    pub fn look_up(
        &self,
        results: &dyn Results,
        positions: &[Vec<u32>],
    ) -> Result<Vec<u32>, SearchError> {
        let shapes: Vec<&[u32]> = positions.iter().map(Vec::as_slice).collect();
        let missing = || SearchError::damaged("a Chomp position has no Grundy value");
        let verdicts = self.0.look_up(results, &shapes)?;
        verdicts.iter().map(|verdict| verdict.grundy.ok_or_else(missing)).collect()
    }
}
