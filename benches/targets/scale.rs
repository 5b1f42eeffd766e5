//! One coordinator with a thousand workers, which claim to have solved units that they have not.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nimgrid_proto::v1::{
    self, coordinator_message::Kind as Order, report::Outcome, worker_message::Kind,
};
use nimgrid_proto::{Access, Connection};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::measure::Scratch;
use crate::report::{Target, report};

const WORKERS: usize = 1000;
const UNITS: u64 = 1_000_000;

#[derive(Default)]
struct Crowd {
    saved: AtomicU64,
    /// Whether the workers have stopped taking time over their units.
    hurries: AtomicBool,
}

pub fn coordinator() -> Result<()> {
    nimgrid_coordinator::allow_most_files();
    let scratch = Scratch::new()?;
    let coordinator = scratch.start("coordinator --lease-time 0s")?;
    scratch.until("jobs", |_| true)?;
    scratch.run("submit periods --max-move 64 --name job")?;
    let access = Access::read(&scratch.0.path().join("nimgrid-store/worker-access.json"))?;
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let crowd = Arc::new(Crowd::default());
    for number in 0..WORKERS {
        runtime.spawn(pretend(number, access.clone(), crowd.clone()));
        std::thread::sleep(Duration::from_millis(1));
    }
    scratch.until("workers", |rows| rows.len() == WORKERS)?;

    let rate_until = |units: u64| {
        let (began, before) = (Instant::now(), crowd.saved.load(Relaxed));
        while crowd.saved.load(Relaxed) < units {
            anyhow::ensure!(began.elapsed() < Duration::from_secs(600), "the workers are stuck");
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok((crowd.saved.load(Relaxed) - before) as f64 / began.elapsed().as_secs_f64())
    };
    let rate = rate_until(15_000)?;
    report(
        "results from 1,000 connections that each pause 0.9 s",
        rate,
        "/s",
        Target::AtLeast(1000.0),
    );
    report(
        "the coordinator's memory then",
        coordinator.resident_mb()?,
        " MB",
        Target::Under(500.0),
    );
    crowd.hurries.store(true, Relaxed);
    for units in [UNITS / 2, UNITS] {
        report("results with no pause", rate_until(units)?, "/s", Target::None);
        let what = format!("its memory after {units} one-unit leases");
        report(&what, coordinator.resident_mb()?, " MB", Target::Under(500.0));
    }

    drop((coordinator, runtime));
    let began = Instant::now();
    let coordinator = scratch.start("coordinator")?;
    scratch.until("jobs", |rows| rows.len() == 1)?;
    let restart = began.elapsed().as_secs_f64();
    report("from a restart after kill -9 to the first answer", restart, " s", Target::Under(2.0));
    report("its memory then", coordinator.resident_mb()?, " MB", Target::None);
    Ok(())
}

async fn pretend(number: usize, access: Access, crowd: Arc<Crowd>) -> Result<()> {
    let (outbox, messages) = mpsc::unbounded_channel();
    let send = |kind| outbox.send(v1::WorkerMessage { kind: Some(kind) }).ok().context("cut off");
    let registry = nimgrid_searches::registry();
    send(Kind::Hello(v1::Hello::new(format!("worker-{number}"), 1, u64::MAX, &registry)))?;
    let attended =
        Connection::new(&access)?.work().attend(UnboundedReceiverStream::new(messages)).await;
    let mut orders = attended?.into_inner();
    loop {
        match orders.message().await?.and_then(|order| order.kind).context("the stream ended")? {
            Order::Welcome(_) => send(Kind::Want(v1::Want {}))?,
            Order::Lease(lease) => {
                if !crowd.hurries.load(Relaxed) {
                    tokio::time::sleep(Duration::from_millis(900)).await;
                    send(Kind::Heartbeat(v1::Heartbeat::default()))?;
                }
                let outcome =
                    Some(Outcome::Finished(v1::Finished { units: 1, ..Default::default() }));
                let epoch = lease.epoch;
                send(Kind::Report(v1::Report {
                    epoch,
                    release: true,
                    outcome,
                    ..Default::default()
                }))?;
            }
            Order::Saved(_) => {
                crowd.saved.fetch_add(1, Relaxed);
                send(Kind::Want(v1::Want {}))?;
            }
            Order::Revoke(_) => {}
        }
    }
}
