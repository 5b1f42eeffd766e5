//! What the searches' tests share.

mod layered;

use nimgrid_shared::{BlockId, Bytes, Id, Local, Part, PartSpec, Results};
use proptest::test_runner::{Config, RngSeed};

pub use self::layered::{Recorder, check_layered};
use super::Result;
use super::simd::{FORCED, VectorPath};

/// The same cases on every run.
pub fn seeded(seed: u64, cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

/// Solves a part with the instructions of `path`.
pub fn solve_on(path: VectorPath, part: &impl Part, mut local: Local) -> Local {
    FORCED.set(Some(path));
    local.solve(part).unwrap();
    FORCED.set(None);
    local
}

/// The kinds of result that the plain rules object to. They must reach some.
pub fn objections<P: Part>(
    part: &P,
    answer: &P::Answer,
    results: &dyn Results,
) -> Vec<&'static str> {
    let part = crate::registry().open_part(&PartSpec::of(part).unwrap()).unwrap();
    let replay = part.replay(&super::stored::encode(answer).unwrap(), results).unwrap();
    assert!(replay.counts().any(|(_, counts)| counts.checked > 0));
    replay.counts().filter(|(_, counts)| counts.wrong > 0).map(|(kind, _)| kind).collect()
}

/// Results with a change made to each block, given its key.
pub struct Forged<'a, F: Fn(u64, &mut Vec<u8>)>(pub &'a dyn Results, pub F);

impl<F: Fn(u64, &mut Vec<u8>)> Results for Forged<'_, F> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>> {
        self.0.finished_specs(kind)
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>> {
        self.0.encoded_answer(part)
    }

    fn content(&self, block: BlockId) -> Result<Bytes> {
        let mut content = self.0.content(block)?.to_vec();
        self.1(block.key, &mut content);
        Ok(content.into())
    }
}
