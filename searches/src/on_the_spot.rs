//! What `nimgrid solve` computes itself when no finished job has the answer.

use nimgrid_shared::Estimate;

const MOST_SECONDS: f64 = 10.0;
const MOST_MEMORY: u64 = 1 << 30;

/// The cost of a part that is left to `nimgrid run`.
#[derive(Debug, thiserror::Error)]
#[error(
    "{} positions, about {:.0} s of CPU time and {} MB of memory",
    .0.size, .0.seconds, .0.memory / 1_000_000
)]
pub struct TooCostly(Estimate);

/// Whether a part may be solved at once, with its blocks in memory.
pub fn afford(estimate: Estimate) -> Result<(), TooCostly> {
    if estimate.seconds > MOST_SECONDS || estimate.memory.max(estimate.disk) > MOST_MEMORY {
        return Err(TooCostly(estimate));
    }
    Ok(())
}
