//! A job outlasts what machines do to it, or stops with a clear message and resumes.

use std::fs;
use std::net::TcpStream;
use std::path::PathBuf;

use nimgrid_proto::Access;
use rustix::process::Signal;

use crate::board::{
    BOARD, FAULTY, WORKER, cut, ends_as_if_unbroken, overwrite_middle, remove, under_way,
};
use crate::sandbox::{Sandbox, wait_for};

/// The largest file with this extension.
fn largest(sandbox: &Sandbox, folder: &str, extension: &str) -> Option<PathBuf> {
    let files = fs::read_dir(sandbox.path(folder)).ok()?.map(|entry| entry.unwrap().path());
    let files = files.filter(|path| path.extension() == Some(extension.as_ref()));
    files.max_by_key(|path| path.metadata().map_or(0, |file| file.len()))
}

#[test]
fn a_stopped_coordinator_keeps_its_workers_when_it_wakes() {
    let sandbox = Sandbox::new();
    let [coordinator, worker] = under_way(&sandbox, "--worker-timeout 2s", "");
    coordinator.signal(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_secs(3));
    coordinator.signal(Signal::CONT);
    ends_as_if_unbroken(&sandbox);
    assert!(!worker.log().contains("lost"), "{}", worker.log());
}

#[test]
fn the_wall_clock_may_jump_by_a_month() {
    let sandbox = Sandbox::new();
    let [_coordinator, worker] = under_way(&sandbox, &format!("--tls {}", *FAULTY), &FAULTY);
    for jump in ["month-earlier", "month-later"] {
        sandbox.write(jump, "");
        sandbox.let_advance("job");
    }
    sandbox.ok("submit periods --max-move 3 --name later");
    assert!(sandbox.status("later", "submitted")[..10] > sandbox.status("job", "submitted")[..10]);
    ends_as_if_unbroken(&sandbox);
    assert!(!worker.log().contains("lost"), "{}", worker.log());
}

#[test]
fn sigterm_hands_a_long_unit_on_and_counts_no_failure() {
    let (sandbox, board) = (Sandbox::new(), "chomp --rows 6 --cols 110");
    // Only a signal makes the unit checkpoint.
    let _coordinator = sandbox.coordinator("--lease-time 1h");
    sandbox.ok(&format!("submit {board} --name job"));
    let mut reached = 0.0;
    for _ in 0..6 {
        let worker = sandbox.spawn("worker --threads 1");
        wait_for(|| sandbox.rows("workers").iter().any(|w| w["leases"] == "1").then_some(()));
        worker.signal(Signal::TERM);
        worker.succeed();
        wait_for(|| sandbox.rows("workers").is_empty().then_some(()));
        assert!(sandbox.progress("job") >= reached);
        reached = sandbox.progress("job");
    }
    assert!(reached > 0.0 && sandbox.status("job", "state") == "waiting");
    let _last = sandbox.spawn("worker");
    sandbox.ok("watch job");
    assert_eq!(sandbox.digest("job"), Sandbox::digest_of(board));
}

#[test]
fn a_coordinator_with_a_full_disk_stops_and_resumes_later() {
    let sandbox = Sandbox::new();
    let [coordinator, _worker] = under_way(&sandbox, &FAULTY, "");
    let seen = sandbox.progress("job");
    sandbox.write("disk-full", "");
    coordinator.end().is_failure("No space left on device");
    assert!(sandbox.progress("job") >= seen);
    ends_as_if_unbroken(&sandbox);
}

#[test]
fn a_worker_with_a_full_disk_goes_on_without_its_memo() {
    let sandbox = Sandbox::new();
    let [_coordinator, worker] = under_way(&sandbox, "", &format!("--memo-size 4MB {}", *FAULTY));
    sandbox.write("disk-full", "");
    ends_as_if_unbroken(&sandbox);
    assert!(worker.log().contains("No space left on device"), "{}", worker.log());
}

#[test]
fn a_damaged_memo_is_rebuilt() {
    let sandbox = Sandbox::new();
    let [_coordinator, worker] = under_way(&sandbox, "", "");
    worker.signal(Signal::TERM);
    worker.succeed();
    overwrite_middle(largest(&sandbox, "memo/nimgrid-memo-0", "sst").unwrap());
    sandbox.write("memo/nimgrid-memo-0/CURRENT", "MANIFEST-999999\n");
    let worker = sandbox.spawn(WORKER);
    ends_as_if_unbroken(&sandbox);
    assert!(worker.log().contains("emptying the memo"), "{}", worker.log());
}

#[test]
fn few_open_files_are_enough_even_when_connections_flood_in() {
    let sandbox = Sandbox::new();
    let limited = |line| sandbox.spawn_under("prlimit --nofile=256", line);
    let coordinator = limited("coordinator --lease-time 20ms");
    coordinator.wait_for_log("serving");
    sandbox.ok(&format!("submit {BOARD} --name job"));
    let _worker = limited(WORKER);
    sandbox.let_advance("job");
    let address = Access::read(&sandbox.path("nimgrid-store/access.json")).unwrap().address;
    let _flood: Vec<_> = (0..300).map(|_| TcpStream::connect(&address).unwrap()).collect();
    coordinator.wait_for_log("turning away connections");
    // This waits until the strangers have been hung up on.
    ends_as_if_unbroken(&sandbox);
}

#[test]
fn a_damaged_store_is_reported_and_never_silently_shortened() {
    for (damage, is_loss) in [(overwrite_middle as fn(_), false), (cut, true), (remove, true)] {
        let sandbox = Sandbox::new();
        drop(under_way(&sandbox, "", ""));
        damage(largest(&sandbox, "nimgrid-store/results", "log").unwrap());
        for _ in 0..2 {
            sandbox.spawn("jobs").end().is_failure("is damaged");
        }
        if is_loss {
            fs::remove_file(sandbox.path("nimgrid-store/SYNCED")).unwrap();
            sandbox.ok(&format!("run {BOARD} --name job"));
            ends_as_if_unbroken(&sandbox);
        }
    }
}

#[test]
fn a_second_coordinator_is_refused() {
    let sandbox = Sandbox::new();
    let _first = under_way(&sandbox, "", "");
    sandbox.spawn("coordinator").end().is_refusal("already has nimgrid-store open");
    ends_as_if_unbroken(&sandbox);
}

#[test]
fn a_file_system_without_locks_is_named_for_a_store_and_survived_by_a_memo() {
    let sandbox = Sandbox::new();
    sandbox.write("no-locks", "");
    let refused = sandbox.spawn(&format!("{} run {BOARD}", *FAULTY)).end();
    refused.is_failure("put it on a file system that has locks");
    let [_coordinator, worker] = under_way(&sandbox, "", &FAULTY);
    ends_as_if_unbroken(&sandbox);
    assert!(worker.log().contains("No locks available"), "{}", worker.log());
}

#[test]
fn a_backup_of_a_live_store_opens_and_resumes() {
    let sandbox = Sandbox::new();
    let running = under_way(&sandbox, "", "");
    let seen = sandbox.progress("job");
    sandbox.ok("backup copy --access nimgrid-store/access.json");
    sandbox.spawn("backup copy").end().is_refusal("in the way");
    drop(running);
    fs::remove_dir_all(sandbox.path("nimgrid-store")).unwrap();
    fs::rename(sandbox.path("copy"), sandbox.path("nimgrid-store")).unwrap();
    assert!((seen..1.0).contains(&sandbox.progress("job")));
    ends_as_if_unbroken(&sandbox);
}

#[test]
fn a_job_of_higher_priority_goes_first() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    sandbox.write("low.toml", "search = 'periods'\nmax-move = 40\npriority = 7");
    sandbox.ok("submit low.toml --name low");
    sandbox.ok("submit periods --max-move 1..20 --name high --priority -1");
    assert_eq!(sandbox.status("low", "priority"), "7");
    sandbox.ok("prioritize low -2");
    let _worker = sandbox.spawn("worker --threads 1 --name only");
    sandbox.ok("watch high");
    assert!(sandbox.status("high", "workers").starts_with("only ("));
    assert_eq!(sandbox.progress("low"), 0.0);
}
