//! TLS, the three credentials, and strangers. Every address here is on this machine.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nimgrid_proto::{Access, Role};

use crate::sandbox::Sandbox;

const JOB: &str = "chomp --rows 9 --cols 9";

fn access(sandbox: &Sandbox, role: Role) -> Access {
    Access::read(&role.path_in(&sandbox.path("nimgrid-store"))).unwrap()
}

/// Writes a certificate for another name, and its key.
fn site_certificate(sandbox: &Sandbox, name: &str) -> String {
    let made = rcgen::generate_simple_self_signed(["cluster.test".to_owned()]).unwrap();
    sandbox.write(&format!("{name}.pem"), made.cert.pem());
    sandbox.write(&format!("{name}.key"), made.signing_key.serialize_pem());
    made.cert.pem()
}

#[test]
fn tls_is_pinned_to_one_certificate_that_outlives_restarts() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--tls");
    let _worker = sandbox.spawn("worker");
    sandbox.ok(&format!("submit {JOB} --name job --wait"));
    assert_eq!(sandbox.digest("job"), Sandbox::digest_of(JOB));

    let real = access(&sandbox, Role::Admin);
    let certificate = Some(site_certificate(&sandbox, "other"));
    Access { certificate, ..real.clone() }.write(&sandbox.path("other.json")).unwrap();
    Access { certificate: None, ..real.clone() }.write(&sandbox.path("plain.json")).unwrap();
    let [other, plain] =
        ["other", "plain"].map(|n| sandbox.spawn(&format!("jobs --access {n}.json")));
    other.end().is_failure("its certificate is not the one in the access file");
    plain.end().is_failure("cannot reach the coordinator");

    drop(coordinator);
    let _again = sandbox.coordinator("--tls");
    assert_eq!(access(&sandbox, Role::Reader).certificate, real.certificate);
}

#[test]
fn a_site_may_bring_its_own_certificate() {
    let sandbox = Sandbox::new();
    let [certificate, _] = ["site", "other"].map(|name| site_certificate(&sandbox, name));
    sandbox.refuses("coordinator --tls-cert site.pem --tls-key other.key", "does not work with");
    sandbox.refuses("coordinator --tls-cert site.key --tls-key site.key", "holds no certificate");
    let _coordinator = sandbox.coordinator("--tls-cert site.pem --tls-key site.key");
    assert_eq!(access(&sandbox, Role::Worker).certificate, Some(certificate));
    sandbox.ok(&format!("run {JOB}"));
}

#[test]
fn each_credential_allows_only_its_own_calls_and_none_is_logged() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--tls NIMGRID_LOG=trace");
    let [as_worker, as_reader] =
        ["worker", "reader"].map(|r| format!("--access nimgrid-store/{r}-access.json"));
    let worker = sandbox.spawn(&format!("NIMGRID_LOG=trace worker {as_worker}"));
    sandbox.ok(&format!("submit {JOB} --name job --wait"));
    let mut logs = String::new();
    for line in ["jobs", "workers", "status job", "watch job", "results job", "solve chomp 3x3"] {
        sandbox.ok(&format!("{line} {as_reader}"));
        let refused = sandbox.spawn(&format!("{line} {as_worker}")).end();
        refused.is_failure("the worker credential does not allow");
        logs += &refused.stderr;
    }
    let changes =
        ["submit periods --max-move 3", "pause job", "resume job", "cancel job", "delete job"];
    let upkeep = ["prioritize job 1", "verify job", "backup copy", "rotate admin", "worker"];
    for line in changes.into_iter().chain(upkeep) {
        let refused = sandbox.spawn(&format!("{line} {as_reader}")).end();
        refused.is_failure("the reader credential does not allow");
        logs += &refused.stderr;
    }
    logs += &(coordinator.log() + &worker.log());
    for role in Role::ALL {
        assert!(!logs.contains(&access(&sandbox, role).token));
        let file = fs::metadata(role.path_in(&sandbox.path("nimgrid-store"))).unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn rotating_a_credential_cuts_off_its_old_holders() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    for role in Role::ALL {
        access(&sandbox, role).write(&sandbox.path(role.word())).unwrap();
    }
    let [stale, current] =
        ["worker --name stale --access worker", "worker --name current"].map(|line| {
            let worker = sandbox.spawn(line);
            worker.wait_for_log("working for");
            worker
        });
    sandbox.ok("rotate worker");
    stale.wait_for_log("the credential is wrong or replaced");
    current.wait_for_log("lost the coordinator");
    sandbox.ok(&format!("submit {JOB} --name job --wait"));
    assert_eq!(
        sandbox.rows("workers").iter().map(|w| &*w["name"]).collect::<Vec<_>>(),
        ["current"]
    );

    sandbox.ok("submit periods --max-move 50 --name long");
    sandbox.ok("pause long");
    let watcher = sandbox.spawn("watch long --access reader");
    watcher.wait_for_log("paused");
    sandbox.ok("rotate reader");
    watcher.end().is_failure("wrong or replaced");

    fs::copy(sandbox.path("admin"), sandbox.path("old")).unwrap();
    sandbox.ok("rotate admin --access admin");
    drop(coordinator);
    let _again = sandbox.coordinator("");
    sandbox.ok("jobs --access admin");
    sandbox.spawn("jobs --access old").end().is_failure("wrong or replaced");
}
