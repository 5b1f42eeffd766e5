//! What users read: tables, the plot, `solve`, and the replay for `verify`.

pub mod figure;
mod lookup;
mod patterns;
pub mod replay;
pub mod solve;
pub mod tables;
mod verdicts;

use nimgrid_shared::{PartSpec, Results, SearchError};

use super::parts::{Board, Method};
use crate::kit::Result;

/// A job whose part is finished.
pub struct Solved<'a> {
    /// The box that was asked for, which may be the transpose of the method's.
    board: Board,
    method: Method,
    results: &'a dyn Results,
}

impl<'a> Solved<'a> {
    pub fn open(
        board: Board,
        parts: &[PartSpec],
        results: &'a dyn Results,
    ) -> Result<Option<Self>> {
        let [part] = parts else { return Err(SearchError::damaged("a box has one part")) };
        let (method, answer) = (Method::read(part)?, results.encoded_answer(part.id())?);
        Ok(answer.map(|_| Self { board, method, results }))
    }
}
