//! The sieve on every vector path, with leaves of any size.

use nimgrid_shared::{BlockId, Bytes, Id, Local, PartSpec};
use proptest::prelude::*;

use super::*;
use crate::chomp::method::Method;
use crate::chomp::tests::{check, seeded, small_boards};

/// A sieve whose vector path and leaves are forced. Its results stand in for those of the sieve.
#[derive(Serialize, Deserialize)]
struct Forced {
    sieve: Sieve,
    path: usize,
    leaf_size: usize,
}

impl Part for Forced {
    const KIND: &'static str = "chomp/forced";
    const VERSION: u32 = 1;

    type State = Progress;
    type Summary = Findings;
    type Answer = Findings;
    type Cache = OnceLock<Tables>;

    fn estimate(&self) -> Result<Estimate, SearchError> {
        self.sieve.estimate()
    }

    fn start(&self) -> Plan<Progress, Findings> {
        self.sieve.start()
    }

    fn next(&self, progress: Progress, findings: Findings) -> Plan<Progress, Findings> {
        self.sieve.next(progress, findings)
    }

    fn solve(
        &self,
        progress: &Progress,
        index: u64,
        cache: &OnceLock<Tables>,
        unit: &mut dyn Unit,
    ) -> Result<Findings, SearchError> {
        let tables = cache.get_or_init(|| self.sieve.tables(self.leaf_size));
        let key = tables.schedule.key(progress, index)?;
        self.sieve.solve_piece(VectorPath::available()[self.path], tables, key, unit)
    }

    fn merge(&self, findings: &mut Findings, other: Findings) {
        self.sieve.merge(findings, other);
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

/// Solves on every path, checks that their blocks are the same, and returns one of the results.
fn solve_on_every_path(sieve: &Sieve, leaf_size: usize) -> StandIn {
    let solve = |path| {
        let (forced, mut local) =
            (Forced { sieve: sieve.clone(), path, leaf_size }, Local::unruly(0));
        local.solve(&forced).unwrap();
        StandIn(local, PartSpec::of(&forced).unwrap().id())
    };
    let blocks = |results: &dyn Results| -> Vec<Bytes> {
        sieve.pieces().all().map(|piece| results.block(sieve, piece.key).unwrap()).collect()
    };
    let first = solve(0);
    for path in 1..VectorPath::available().len() {
        assert!(blocks(&solve(path)) == blocks(&first), "path {path}");
    }
    first
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_sieve_follows_the_rules(
        board in small_boards(7),
        piece in prop_oneof![1..20_u64, 20..4000_u64],
        leaf_size in prop_oneof![1..20_usize, 20..=bits::LINE, Just(bits::LINE)],
    ) {
        let sieve = Sieve { board, piece };
        check(&Method::Sieve(sieve.clone()), &solve_on_every_path(&sieve, leaf_size));
    }
}

#[test]
fn paths_and_leaves_agree_on_pieces_of_many_lines() {
    let sieve = Sieve { board: Board { rows: 10, cols: 13 }, piece: 150_000 };
    let findings = |leaf_size| {
        let results: &dyn Results = &solve_on_every_path(&sieve, leaf_size);
        results.answer(&sieve).unwrap().unwrap()
    };
    assert_eq!(findings(bits::LINE), findings(3));
}
