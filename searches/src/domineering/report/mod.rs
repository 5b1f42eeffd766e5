//! What users read: tables, the plot, `solve`, and the replay for `verify`.

pub mod figure;
pub mod replay;
pub mod solve;
pub mod tables;

use nimgrid_shared::{PartSpec, Results};
use serde::{Deserialize, Serialize};

use super::parts::{Census, Exploration, Find, Tally};
use crate::kit::stored::all_finished;
use crate::kit::{Result, Span};

/// How many finds of each size an exploration shows.
const SHOWN: usize = 3;

/// What was asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Job {
    Grid { rows: usize, cols: usize },
    Cells(Span),
    Strips(Span),
    Explore(Exploration),
}

impl Job {
    /// Those of a census that were asked for, each with its number of cells, and turned as asked.
    fn tallies(&self, parts: &[PartSpec], results: &dyn Results) -> Result<Vec<(usize, Tally)>> {
        let censuses = all_finished::<Census>(parts, results)?;
        let mut tallies: Vec<_> = censuses.into_iter().flat_map(|(_, tallies)| tallies).collect();
        match self {
            Self::Cells(span) => tallies.retain(|&(cells, _)| span.first() <= cells as u64),
            Self::Grid { rows, cols } if rows > cols => {
                let finds = tallies.iter_mut().flat_map(|(_, tally)| &mut tally.hottest);
                finds.for_each(|find| *find = find.transposed());
            }
            _ => {}
        }
        Ok(tallies)
    }
}

/// Those of an exploration, hottest first, each with its round.
fn finds(parts: &[PartSpec], results: &dyn Results) -> Result<Vec<(Find, u32)>> {
    let explorations = all_finished::<Exploration>(parts, results)?;
    let sizes = explorations.into_iter().flat_map(|(_, population)| population.0.into_values());
    let mut finds: Vec<_> = sizes.flat_map(|kept| kept.into_iter().take(SHOWN)).collect();
    finds.sort_by_cached_key(|(find, _)| find.rank());
    Ok(finds)
}
