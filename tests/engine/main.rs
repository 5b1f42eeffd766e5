//! A coordinator and workers in one process, over real gRPC, with a toy search.

mod cluster;
mod toy;

use std::sync::Arc;
use std::time::Duration;

use nimgrid_proto::v1::{self, JobState};
use nimgrid_proto::{Access, Connection};
use nimgrid_shared::Inputs;
use nimgrid_shared::engine::PackedBlock;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_request::MessageRequest,
};

use crate::cluster::{Cluster, Worker, registry, the_job};
use crate::toy::{STEPS, Toy};

#[tokio::test(flavor = "multi_thread")]
async fn inputs_and_blocks_past_the_message_limit_travel_between_workers() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let mut inputs = Inputs::default();
    let input = Some(inputs.add((0..5_000_000_u32).map(|i| (i % 251) as u8).collect()));
    let toy = Toy { input, stages: 3, units: 4, block_words: 700_000, steps: 3, ..Toy::default() };
    let _workers = ["a", "b"].map(|name| cluster.worker(name, 1 << 30, registry()));
    cluster.submit(&toy, &inputs).await;
    cluster.check(&toy, &inputs).await;
    let read_later = 2 * 4 * 8 * 700_000;
    assert!(cluster.bytes_fetched().await.iter().sum::<u64>() < read_later + 100_000);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_short_of_memory_reads_from_the_memo_unless_the_packs_are_beside_it() {
    for (name, uses_memo) in [("apart", true), ("beside", false)] {
        let cluster = Cluster::start(Duration::from_secs(2)).await;
        let toy = Toy { stages: 5, units: 20, block_words: 5000, ..Toy::default() };
        let _worker = cluster.worker(name, 1000, registry());
        cluster.submit(&toy, &Inputs::default()).await;
        cluster.check(&toy, &Inputs::default()).await;
        assert_eq!(cluster.bytes_fetched().await == [0], uses_memo);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stopped_worker_hands_its_long_unit_on_without_losing_a_step() {
    let cluster = Cluster::start(Duration::from_millis(100)).await;
    let toy = Toy { seed: 7, stages: 1, units: 1, block_words: 1, steps: 250, ..Toy::default() };
    cluster.submit(&toy, &Inputs::default()).await;
    let first = cluster.worker("a", 1 << 30, registry());
    cluster.until(|job| job.progress > 0.0).await;
    first.stop().await;
    assert_ne!(cluster.until(|_| true).await.state(), JobState::Done);

    let _second = cluster.worker("b", 1 << 30, registry());
    cluster.check(&toy, &Inputs::default()).await;
    let steps = STEPS.lock().unwrap().clone();
    assert!(steps.iter().filter(|(seed, _)| *seed == 7).map(|(_, step)| *step).eq(0..250));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crashing_kernel_fails_its_job_but_not_its_worker() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let _worker = cluster.worker("a", 1 << 30, registry());
    let toy = Toy { stages: 1, units: 5, block_words: 1, ..Toy::default() };
    cluster.submit(&Toy { panics_in: "solve".into(), ..toy.clone() }, &Inputs::default()).await;
    let job = cluster.until(|job| job.state().is_final()).await;
    assert!(
        job.note.contains("(on a: the kernel crashed: as asked) and is set aside, with 4 more")
    );

    cluster.connection.jobs().delete_job(the_job()).await.unwrap();
    cluster.submit(&toy, &Inputs::default()).await;
    cluster.check(&toy, &Inputs::default()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crashing_plan_fails_its_job_but_not_the_coordinator() {
    let (cluster, inputs) = (Cluster::start(Duration::ZERO).await, Inputs::default());
    let _worker = cluster.worker("a", 1 << 30, registry());
    let toy = Toy { stages: 1, units: 5, block_words: 1, ..Toy::default() };
    let crashing = |method: &str| Toy { panics_in: method.into(), ..toy.clone() };
    for method in ["describe", "start"] {
        let refusal = cluster.try_submit(&crashing(method), &inputs).await.unwrap_err();
        assert!(refusal.message().contains("crashed: as asked"), "{refusal:?}");
    }
    for method in ["next", "find"] {
        cluster.submit(&crashing(method), &inputs).await;
        let job = cluster.until(|job| job.state().is_final()).await;
        assert_eq!(job.state(), JobState::Failed);
        assert!(job.note.contains(&format!("Part::{method} crashed: as asked")), "{}", job.note);
        cluster.connection.jobs().delete_job(the_job()).await.unwrap();
    }
    cluster.submit(&toy, &inputs).await;
    cluster.check(&toy, &inputs).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_summary_that_a_crash_left_half_merged_does_not_count() {
    let cluster = Cluster::start(Duration::from_secs(3600)).await;
    let _worker = cluster.worker("a", 1 << 30, registry());
    let panics_in = "a worker's second merge".into();
    let toy = Toy { stages: 1, units: 12, block_words: 1, panics_in, ..Toy::default() };
    cluster.submit(&toy, &Inputs::default()).await;
    cluster.check(&toy, &Inputs::default()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_with_other_kernels_is_refused() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let Worker(_stop, worker) = cluster.worker("a", 1 << 30, Arc::default());
    let message = worker.await.unwrap().unwrap_err().to_string();
    assert!(message.contains("version 0 of the kernel toy") && message.contains("has version 1"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_with_another_protocol_is_refused() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let (name, version) = ("a".into(), "9.9".into());
    let hello = v1::Hello { name, version, protocol: 99, threads: 1, ..Default::default() };
    let hello = v1::WorkerMessage { kind: Some(v1::worker_message::Kind::Hello(hello)) };
    let refusal = cluster.connection.work().attend(tokio_stream::once(hello)).await.unwrap_err();
    let message = refusal.message();
    assert!(
        message.contains("9.9) has version 99 of the protocol") && message.contains("version 1;")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_oversized_message_is_refused() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let request = v1::ListPartsRequest { kind: "x".repeat(5 << 20) };
    let refusal = cluster.connection.parts().list_parts(request).await.unwrap_err();
    assert_eq!(refusal.code(), Code::OutOfRange);
}

#[tokio::test(flavor = "multi_thread")]
async fn uploads_share_one_budget_and_must_be_as_announced() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let announce = async |bytes: u64| {
        let (sender, messages) = mpsc::channel(1);
        sender.send(v1::StorePackRequest { epoch: 1, bytes, piece: None }).await.unwrap();
        let connection = Connection::new(cluster.coordinator.access()).unwrap();
        let reply = connection.work().store_pack(ReceiverStream::new(messages)).await;
        reply.map(|reply| (sender, reply.into_inner()))
    };
    let (first, mut cut_short) = announce(80 << 20).await.unwrap();
    let mut second = std::pin::pin!(announce(80 << 20));
    assert!(tokio::time::timeout(Duration::from_secs(1), &mut second).await.is_err());
    drop(first);
    assert_eq!(cut_short.message().await.unwrap_err().code(), Code::Unavailable);
    second.await.unwrap();

    assert_eq!(announce(1 << 30).await.unwrap_err().code(), Code::InvalidArgument);
    let block = PackedBlock::pack(b"content").unwrap();
    let (sender, mut too_long) = announce(1).await.unwrap();
    let piece = nimgrid_proto::pieces(0, &block).next();
    sender.send(v1::StorePackRequest { piece, ..Default::default() }).await.unwrap();
    assert_eq!(too_long.message().await.unwrap_err().code(), Code::InvalidArgument);
    let unleased = cluster.connection.store_pack(1, &[(0, block)]).await;
    assert_eq!(unleased.unwrap_err().code(), Code::NotFound);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_api_checks_what_is_submitted() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let valid = serde_json::to_string(&Toy::default()).unwrap();
    for (search, parameters, name) in [("x", &*valid, ""), ("toy", "{", ""), ("toy", &valid, "-x")]
    {
        let (search, parameters, name) = (search.into(), parameters.into(), name.into());
        let request = v1::SubmitJobRequest { search, parameters, name, ..Default::default() };
        let refusal = cluster.connection.jobs().submit_job(request).await.unwrap_err();
        assert_eq!(refusal.code(), Code::InvalidArgument);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_service_answers_the_credential_and_nothing_else() {
    let cluster = Cluster::start(Duration::ZERO).await;
    let wrong = Access { token: "wrong".into(), ..cluster.coordinator.access().clone() };
    for (connection, expected) in
        [(cluster.connection, Code::Ok), (Connection::new(&wrong).unwrap(), Code::Unauthenticated)]
    {
        let health = HealthCheckRequest { service: "nimgrid.v1.Jobs".into() };
        let symbol = Some(MessageRequest::FileContainingSymbol("nimgrid.v1.Jobs".into()));
        let reflect = ServerReflectionRequest { message_request: symbol, ..Default::default() };
        let reflect = async {
            let mut client = ServerReflectionClient::new(connection.transport());
            let reply = client.server_reflection_info(tokio_stream::once(reflect)).await?;
            reply.into_inner().message().await
        };
        let refusals = [
            HealthClient::new(connection.transport()).check(health).await.err(),
            reflect.await.err(),
            connection.jobs().list_jobs(v1::ListJobsRequest {}).await.err(),
            connection.parts().list_parts(v1::ListPartsRequest::default()).await.err(),
        ];
        assert_eq!(refusals.map(|refusal| refusal.map_or(Code::Ok, |s| s.code())), [expected; 4]);
    }
    cluster.coordinator.stop().await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_finished_job_costs_nothing_to_reopen_and_outlasts_a_program_that_lacks_its_search() {
    let (toy, inputs) =
        (Toy { seed: 1414, stages: 1, units: 1, ..Toy::default() }, Inputs::default());
    let estimates = || toy::ESTIMATED.lock().unwrap().iter().filter(|&&seed| seed == 1414).count();
    let cluster = Cluster::start(Duration::from_secs(2)).await;
    let worker = cluster.worker("w", 1 << 30, registry());
    cluster.submit(&toy, &inputs).await;
    let done = cluster.until(|job| job.state() == JobState::Done).await;
    worker.stop().await;
    let before = estimates();

    let cluster = cluster.restart(Default::default()).await;
    let failed = cluster.until(|job| job.state() == JobState::Failed).await;
    assert!(failed.note.contains("no search is called 'toy'"), "{}", failed.note);

    let cluster = cluster.restart(registry()).await;
    assert_eq!(cluster.connection.list_jobs().await.unwrap(), [done]);
    assert!(before > 0 && estimates() == before);
    cluster.check(&toy, &inputs).await;
}
