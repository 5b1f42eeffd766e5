//! A later release, in this process: it has another Chomp sieve, and cuts other work otherwise too.

use std::sync::Arc;

use nimgrid_coordinator::{Config, Coordinator};
use nimgrid_proto::{Owner, Role};
use nimgrid_searches::{Chomp, Cycle, Periods, Poset, Tournament};
use nimgrid_shared::engine::AnyPart;
use nimgrid_shared::{
    BlockId, Bytes, Estimate, Id, Inputs, Local, Part, PartSpec, Plan, Registry, Results, RowSink,
    Search, SearchError, Table, Unit,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::sandbox::Sandbox;

const TODAYS_SIEVE: &str = "chomp/sieve@2";

/// Runs `commands` while the later release serves the sandbox's store, with a worker of its own.
pub fn serving(sandbox: &Sandbox, commands: impl FnOnce() + Send) {
    let mut registry = Registry::default();
    registry
        .search::<Replanned<Chomp>>()
        .search::<Replanned<Cycle>>()
        .search::<Replanned<Periods>>();
    registry.search::<Replanned<Poset>>().search::<Replanned<Tournament>>().part::<LaterSieve>();
    let (registry, store) = (Arc::new(registry), sandbox.path("nimgrid-store"));
    let worker = nimgrid_worker::Config {
        access: Role::Worker.path_in(&store),
        name: "later".into(),
        threads: 2,
        memory: 1 << 30,
        memo: sandbox.path("memo"),
        memo_bytes: 1 << 30,
        is_beside_store: true,
        idle_exit: None,
        job: None,
    };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let config = Config::new(store, Owner::Coordinator);
        let coordinator = Coordinator::start(&config, registry.clone()).await.unwrap();
        nimgrid_client::lend(worker, registry, async { commands() }).await.unwrap();
        coordinator.stop().await.unwrap();
    });
}

fn replan(PartSpec { kind, mut parameters }: PartSpec) -> PartSpec {
    let (kind, sizes): (&str, &[_]) = match &kind[..] {
        TODAYS_SIEVE => (LaterSieve::KIND, &[("piece", 500)]),
        "chomp/thin" => (&kind, &[("block", 20)]),
        "chomp/grundy@2" => (&kind, &[("piece", 10)]),
        "poset/values@2" => (&kind, &[("slab", 4), ("piece", 8)]),
        "periods/sweep" => (&kind, &[("top", 101)]),
        "tournament/round-robin" => (&kind, &[("side", 4)]),
        _ => (&kind, &[]),
    };
    for (field, size) in sizes {
        let start = parameters.find(&format!("\"{field}\":")).unwrap() + field.len() + 3;
        let length = parameters[start..].find([',', '}']).unwrap();
        parameters.replace_range(start..start + length, &size.to_string());
    }
    PartSpec { kind: kind.into(), parameters }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Replanned<S>(S);

impl<S: Search> Search for Replanned<S> {
    const NAME: &str = S::NAME;
    const ITEMS: &str = S::ITEMS;
    type Options = S::Options;

    fn register(registry: &mut Registry) {
        S::register(registry);
    }

    fn from_options(options: S::Options, inputs: &mut Inputs) -> Result<Self, SearchError> {
        S::from_options(options, inputs).map(Self)
    }

    fn describe(&self) -> String {
        self.0.describe()
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        Ok(self.0.parts()?.into_iter().map(replan).collect())
    }

    fn tables(&self) -> Vec<Table> {
        self.0.tables()
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        match &results.parts_of(self)?[..] {
            [later] if later.kind == LaterSieve::KIND => {
                let todays = [later.read::<LaterSieve>()?.as_todays()];
                self.0.rows(table, &AsTodaysSieve { results, todays, later: later.id() }, sink)
            }
            _ => self.0.rows(table, results, sink),
        }
    }
}

/// A new kind that shares today's sieve's kernel and JSON.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct LaterSieve(Box<RawValue>);

impl LaterSieve {
    fn as_todays(&self) -> PartSpec {
        PartSpec { kind: TODAYS_SIEVE.into(), parameters: self.0.get().into() }
    }

    fn kernel(&self) -> Arc<dyn AnyPart> {
        nimgrid_searches::registry().open_part(&self.as_todays()).unwrap()
    }
}

impl Part for LaterSieve {
    const KIND: &str = "chomp/sieve@3";
    const VERSION: u32 = 1;
    type State = Bytes;
    type Summary = Bytes;
    type Answer = Bytes;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate, SearchError> {
        Ok(self.kernel().estimate())
    }

    fn start(&self) -> Plan<Bytes, Bytes> {
        self.kernel().start(&Local::default()).unwrap().0
    }

    fn next(&self, state: Bytes, summary: Bytes) -> Plan<Bytes, Bytes> {
        self.kernel().next(&state, &summary).unwrap()
    }

    fn solve(
        &self,
        state: &Bytes,
        index: u64,
        _: &(),
        unit: &mut dyn Unit,
    ) -> Result<Bytes, SearchError> {
        let kernel = self.kernel();
        let solver = kernel.solver(state)?;
        solver.solve(index, unit).and_then(|()| solver.take_summary())
    }

    fn merge(&self, summary: &mut Bytes, other: Bytes) {
        *summary = self.kernel().merge(summary, &other).unwrap();
    }
}

/// Shows the results of the later sieve as those of today's, to share its tables too.
struct AsTodaysSieve<'a> {
    results: &'a dyn Results,
    todays: [PartSpec; 1],
    later: Id,
}

impl Results for AsTodaysSieve<'_> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        self.results.finished_specs(kind)
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        let answer =
            self.results.encoded_answer(self.later)?.filter(|_| part == self.todays[0].id());
        Ok(answer.map(|answer| postcard::from_bytes(&answer).unwrap()))
    }

    fn content(&self, block: BlockId) -> Result<Bytes, SearchError> {
        self.results.content(BlockId { owner: self.later, ..block })
    }

    fn recorded_parts(&self) -> Option<&[PartSpec]> {
        Some(&self.todays)
    }
}
