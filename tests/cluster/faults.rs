//! Each search outlasts a silent partition, and the death of a worker and of the coordinator.

use std::process::Command;

use nimgrid_proto::Access;

use crate::network::Network;
use crate::sandbox::Sandbox;
use crate::{Desk, NIMGRID};

impl Desk for Network {
    fn nimgrid(&self, line: &str) -> Command {
        self.host("desk").command(&format!("'{NIMGRID}' --access store/access.json {line}"))
    }
}

fn ends_as_if_unbroken(job: &str) {
    if !Network::is_possible("the faults of a network") {
        return;
    }
    let sandbox = Sandbox::new();
    let network = Network::new(&sandbox, &["desk", "head", "spare", "a", "b"]);
    let start = |host, line: &str| network.host(host).spawn(&format!("'{NIMGRID}' {line}"));
    let coordinator_on = |host| {
        let timing = "--lease-time 20ms --worker-timeout 2s";
        let coordinator =
            start(host, &format!("coordinator --store store --listen 0.0.0.0:7070 {timing}"));
        coordinator.wait_for_log(&format!("serving store at {host}:7070 with TLS"));
        coordinator
    };
    let worker_on = |host| {
        let access = "--access store/worker-access.json";
        start(host, &format!("worker {access} --threads 1 --name {host} --memo memo-{host}"))
    };

    let coordinator = coordinator_on("head");
    assert!(Access::read(&sandbox.path("store/worker-access.json")).unwrap().certificate.is_some());
    let survivor = worker_on("a");
    network.wait_for_workers(1);
    network.submit(job);
    network.let_advance();

    // Neither side is told. The worker computes on, and its reports wait in its socket.
    network.cut_off("a");
    network.wait_for_workers(0);
    let doomed = worker_on("b");
    network.let_advance();
    drop(doomed);
    network.wait_for_workers(0);
    network.reconnect("a");
    network.let_advance();
    assert!(survivor.log().contains("lost the coordinator"), "{}", survivor.log());

    let acknowledged: f64 = network.status("cpu_seconds").parse().unwrap();
    drop(coordinator);
    let _coordinator = coordinator_on("spare");
    assert!(network.status("cpu_seconds").parse::<f64>().unwrap() >= acknowledged);
    assert_eq!(network.final_digest(), Sandbox::digest_of(job));
    assert!(survivor.log().contains("working for spare:7070"), "{}", survivor.log());
    assert_ne!(network.wait_for_workers(1)[0]["units"], "0", "the job is too short for this test");
}

#[test]
#[ignore = "make test-cluster"]
fn periods() {
    ends_as_if_unbroken("periods --max-move 1..31");
}

#[test]
#[ignore = "make test-cluster"]
fn tournament() {
    ends_as_if_unbroken("tournament --max-move 1..15");
}

#[test]
#[ignore = "make test-cluster"]
fn chomp() {
    ends_as_if_unbroken("chomp --rows 17 --cols 18");
}

#[test]
#[ignore = "make test-cluster"]
fn poset() {
    ends_as_if_unbroken("poset --divisors 2^4*3^4*5^4");
}

#[test]
#[ignore = "make test-cluster"]
fn cycle() {
    ends_as_if_unbroken("cycle --random 1 --vertices 200 --seed 2");
}
