//! What users read: tables, the plot, `solve`, and the replay for `verify`.

pub mod against;
pub mod figure;
pub mod lookup;
pub mod replay;
pub mod solve;
pub mod tables;

use nimgrid_shared::{PartSpec, Results, SearchError};

use super::kernel::Grid;
use super::parts::{Findings, RoundRobin};
use crate::kit::stored::finished;
use crate::kit::{MoveSet, Result};

/// A finished tournament.
pub struct Finished<'a> {
    part: RoundRobin,
    grid: Grid,
    results: &'a dyn Results,
    findings: Findings,
    sets: Vec<MoveSet>,
}

impl<'a> Finished<'a> {
    pub fn open(parts: &[PartSpec], results: &'a dyn Results) -> Result<Option<Self>> {
        let [part] = parts else { return Err(SearchError::damaged("a tournament has one part")) };
        let Some((part, findings)) = finished::<RoundRobin>(part, results)? else {
            return Ok(None);
        };
        let (grid, sets) = (part.grid()?, part.players.sets(|id| results.input(id))?);
        Ok(Some(Self { part, grid, results, findings, sets }))
    }
}
