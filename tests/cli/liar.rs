//! A worker that gets one unit wrong.

use nimgrid_proto::v1::{self, coordinator_message, report::Outcome, worker_message::Kind};
use nimgrid_proto::{Access, Connection, pieces};
use nimgrid_shared::engine::PackedBlock;
use nimgrid_shared::{Bytes, Id, PartSpec, SearchError, Unit};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::sandbox::Sandbox;

/// What a unit gave.
pub struct Output {
    pub summary: Vec<u8>,
    pub blocks: Vec<(u64, Vec<u8>)>,
}

/// Solves units as the worker `liar`, passing each output to `tamper`, until that returns `true`.
pub fn lie(sandbox: &Sandbox, mut tamper: impl FnMut(&mut Output) -> bool) {
    let (runtime, registry) = (Runtime::new().unwrap(), nimgrid_searches::registry());
    let access = Access::read(&sandbox.path("nimgrid-store/worker-access.json")).unwrap();
    let connection = runtime.block_on(async { Connection::new(&access) }).unwrap();
    let (outbox, messages) = mpsc::unbounded_channel();
    let send = |kind| outbox.send(v1::WorkerMessage { kind: Some(kind) }).unwrap();
    send(Kind::Hello(v1::Hello::new("liar".into(), 1, u64::MAX, &registry)));
    let orders = runtime.block_on(connection.work().attend(UnboundedReceiverStream::new(messages)));
    let mut orders = orders.unwrap().into_inner();
    let mut next_order = || {
        let order = async { tokio::time::timeout(crate::sandbox::TIMEOUT, orders.message()).await };
        runtime.block_on(order).expect("the job ended with no lie").unwrap().unwrap().kind.unwrap()
    };
    next_order();
    loop {
        send(Kind::Want(v1::Want {}));
        let coordinator_message::Kind::Lease(lease) = next_order() else { panic!("no lease") };
        let spec = PartSpec::from(lease.part.unwrap());
        let part = registry.open_part(&spec).unwrap();
        let solver = part.solver(&lease.state).unwrap();
        let mut unit = Fetcher {
            runtime: &runtime,
            connection: &connection,
            owner: spec.id(),
            published: vec![],
        };
        solver.solve(lease.start, &mut unit).unwrap();
        let mut output =
            Output { summary: solver.take_summary().unwrap().into(), blocks: unit.published };
        let has_lied = tamper(&mut output);

        let epoch = lease.epoch;
        for (key, content) in output.blocks {
            for piece in pieces(key, &PackedBlock::pack(&content).unwrap()) {
                send(Kind::Upload(v1::Upload { epoch, piece: Some(piece) }));
            }
        }
        let outcome =
            Some(Outcome::Finished(v1::Finished { units: 1, summary: output.summary.into() }));
        send(Kind::Report(v1::Report { epoch, release: true, outcome, ..Default::default() }));
        assert!(matches!(next_order(), coordinator_message::Kind::Saved(_)), "the lie was seen");
        if has_lied {
            return;
        }
    }
}

struct Fetcher<'a> {
    runtime: &'a Runtime,
    connection: &'a Connection,
    owner: Id,
    published: Vec<(u64, Vec<u8>)>,
}

impl Fetcher<'_> {
    fn fetch(&self, owner: Id, keys: &[u64]) -> Vec<Bytes> {
        let blocks = self.runtime.block_on(self.connection.fetch_blocks(owner, keys)).unwrap();
        blocks.iter().map(|block| block.unpack().unwrap()).collect()
    }
}

impl Unit for Fetcher<'_> {
    fn blocks(&mut self, keys: &[u64]) -> Result<Vec<Bytes>, SearchError> {
        Ok(self.fetch(self.owner, keys))
    }

    fn input(&mut self, id: Id) -> Result<Bytes, SearchError> {
        Ok(self.fetch(id, &[0]).remove(0))
    }

    fn publish(&mut self, key: u64, content: Vec<u8>) -> Result<(), SearchError> {
        self.published.push((key, content));
        Ok(())
    }

    fn recall(&mut self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn remember(&mut self, _: &[u8], _: &[u8]) {}

    fn memory(&self) -> u64 {
        1 << 30
    }

    fn resumed(&self) -> Option<Bytes> {
        None
    }

    fn checkpoint_due(&mut self) -> Result<bool, SearchError> {
        Ok(false)
    }

    fn checkpoint(&mut self, _: Vec<u8>, _: f64) -> Result<(), SearchError> {
        unreachable!("none was due")
    }
}
