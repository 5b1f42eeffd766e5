//! What a job on graphs will cost, roughly. The models are fitted to random graphs of degree 2 and 3.

use nimgrid_shared::{Estimate, SearchError};

use super::Family;
use crate::cycle::kernel::GameKind;
use crate::cycle::kernel::paths::Table;
use crate::kit::Result;

const SECONDS_PER_POSITION: f64 = 2e-7;

/// The positions that a path search visits in the largest graph.
pub fn positions(graphs: &Family) -> f64 {
    let (vertices, edges) = graphs.largest();
    let choices = edges.saturating_sub(vertices).min(4 * vertices) as f64;
    edges as f64 + 250.0 * (choices / 29.0).min(100.0).exp2() * (choices / 100.0).min(1.0).powi(2)
}

pub fn estimate(graphs: &Family, game: GameKind, paths: bool) -> Result<Estimate> {
    graphs.check().map_err(SearchError::bad_input)?;
    let (instances, (vertices, edges)) = (graphs.instances(), graphs.largest());
    let search = if paths { positions(graphs) * SECONDS_PER_POSITION } else { 0.0 };
    let (seconds_per_edge, stored) = match game {
        GameKind::FirstCycle => (5e-7, 4 + vertices.min(32) / 2),
        GameKind::MeanPayoff => (1e-6, 8 * vertices),
        GameKind::Repetition => (1e-7, 2 * vertices),
    };
    let least_memory = (1 << 20) + 100 * (vertices + edges);
    Ok(Estimate {
        size: instances.into(),
        seconds: instances as f64 * (search + seconds_per_edge * (edges + 4) as f64),
        memory: least_memory + if paths { Table::MOST_BYTES } else { 0 },
        least_memory,
        disk: instances.saturating_mul(stored),
    })
}
