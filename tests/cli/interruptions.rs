//! Whatever is killed, the result is that of an unbroken run.

use std::sync::LazyLock;

use rustix::process::Signal;

use crate::sandbox::{Sandbox, assert_agree, parse_csv, reference, wait_for};

/// With the slowest kernel this lasts long enough to be interrupted several times.
const JOB: &str = "periods --max-move 1..29 --name hunt --format csv";
const SLOW: &str = "NIMGRID_VECTOR=portable";

fn tables(sandbox: &Sandbox) -> [String; 3] {
    ["records", "histogram", "top"]
        .map(|table| sandbox.ok(&format!("results hunt --table {table} --format csv")))
}

static UNBROKEN: LazyLock<[String; 3]> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let records = sandbox.ok(&format!("run {JOB}"));
    assert_agree(&parse_csv(&records), &reference("outcome_records.csv")[..29]);
    tables(&sandbox)
});

#[test]
fn a_run_carries_on_after_ctrl_c_and_after_kill() {
    let sandbox = Sandbox::new();
    let start = || {
        let run = sandbox.spawn(&format!("{SLOW} run {JOB} --threads 1"));
        run.wait_for_log("hunt: periods");
        run
    };
    let run = start();
    let seen = sandbox.let_advance("hunt");
    run.signal(Signal::INT);
    let ended = run.end();
    assert_eq!((ended.status, &*ended.stdout), (Some(130), ""));
    assert!(sandbox.progress("hunt") >= seen);

    let run = start();
    let seen = sandbox.let_advance("hunt");
    drop(run);
    assert!(sandbox.progress("hunt") >= seen);

    assert_eq!(sandbox.ok("resume hunt --format csv"), UNBROKEN[0]);
    assert_eq!(tables(&sandbox), *UNBROKEN);
}

#[test]
fn a_coordinator_and_two_workers_are_killed_in_turn() {
    let sandbox = Sandbox::new();
    let start_coordinator = || sandbox.coordinator("--lease-time 50ms");
    let start_worker = || sandbox.spawn(&format!("{SLOW} worker --access link.json --threads 1"));
    let both_work = || {
        let is_busy = |worker: &&crate::sandbox::Record| worker["units"] != "0";
        wait_for(|| (sandbox.rows("workers").iter().filter(is_busy).count() == 2).then_some(()));
        sandbox.let_advance("hunt")
    };
    let mut coordinator = start_coordinator();
    std::fs::copy(sandbox.path("nimgrid-store/access.json"), sandbox.path("first.json")).unwrap();
    std::os::unix::fs::symlink("nimgrid-store/access.json", sandbox.path("link.json")).unwrap();
    let client = sandbox.spawn(&format!("submit {JOB} --access link.json --wait"));
    client.wait_for_log("hunt: periods");
    let mut workers = [start_worker(), start_worker()];

    for worker in &mut workers {
        both_work();
        worker.signal(Signal::KILL);
        *worker = start_worker();
        worker.wait_for_log("working for");
    }
    let seen = both_work();
    drop(coordinator);
    coordinator = start_coordinator();
    assert!(sandbox.progress("hunt") >= seen);
    both_work();

    assert_eq!(client.succeed(), UNBROKEN[0]);
    assert_eq!(tables(&sandbox), *UNBROKEN);
    drop(coordinator);
    let token = |file| nimgrid_proto::Access::read(&sandbox.path(file)).unwrap().token;
    assert_eq!(token("first.json"), token("link.json"));
}

#[test]
fn a_frozen_worker_loses_its_lease() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("--lease-time 50ms --worker-timeout 2s");
    sandbox.ok(&format!("submit {JOB}"));
    let frozen = sandbox.spawn(&format!("{SLOW} worker --threads 1"));
    sandbox.let_advance("hunt");
    frozen.signal(Signal::STOP);
    wait_for(|| sandbox.rows("workers").is_empty().then_some(()));

    let _other = sandbox.spawn("worker --threads 1");
    frozen.signal(Signal::CONT);
    frozen.wait_for_log("lost the coordinator");
    sandbox.ok("watch hunt");
    assert_eq!(tables(&sandbox), *UNBROKEN);
}

#[test]
fn a_run_takes_over_the_store_from_one_that_is_killed() {
    let sandbox = Sandbox::new();
    let owner = sandbox.spawn("run periods --max-move 50 --name other --threads 1");
    owner.wait_for_log("other: periods");
    let guest = sandbox.spawn(&format!("run {JOB} --threads 1"));
    guest.wait_for_log("hunt: periods");
    drop(owner);
    assert_eq!(guest.succeed(), UNBROKEN[0]);
    assert_eq!(sandbox.status("other", "state"), "waiting");
}
