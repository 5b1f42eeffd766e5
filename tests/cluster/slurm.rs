//! `cluster slurm`, on a real slurmctld and two slurmd.

use std::fs;
use std::process::Command;

use nimgrid_proto::{Access, Role};
use rustix::process::Signal;

use crate::network::{Host, Network};
use crate::sandbox::{Process, Sandbox, wait_for};
use crate::{Desk, ENDLESS, JOB, NIMGRID, UNBROKEN, machine_can};

/// A script that took this for anything but text would fail, or leave a file named `oops`.
const STORE: &str = r#"my "st'ore" $(touch oops) #1;`touch oops`"#;

struct Slurm {
    _daemons: [Process; 3],
    network: Network,
    sandbox: Sandbox,
}

impl Slurm {
    fn start() -> Option<Self> {
        if !machine_can("Slurm", "which sbatch slurmd slurmctld") || !Network::is_possible("Slurm")
        {
            return None;
        }
        let sandbox = Sandbox::new();
        let home = sandbox.path("").display().to_string();
        sandbox.write("slurm.conf", include_str!("slurm.conf").replace("HOME/", &home));
        fs::create_dir(sandbox.path("scratch")).unwrap();
        let network = Network::new(&sandbox, &["login", "node1", "node2"]);
        let daemons = [("login", "slurmctld -D"), ("node1", "slurmd -D"), ("node2", "slurmd -D")];
        let _daemons = daemons.map(|(host, line)| network.host(host).daemon(line));
        let slurm = Self { _daemons, network, sandbox };
        let states = || slurm.login().command("sinfo --noheader --format=%D:%T").output().unwrap();
        wait_for(|| (states().stdout == b"2:idle\n").then_some(()));
        Some(slurm)
    }

    fn login(&self) -> &Host {
        self.network.host("login")
    }

    fn launch(&self, flags: &str) -> Process {
        let mut command = self.nimgrid(&format!("cluster slurm --poll 1s {flags}"));
        command.env("TMPDIR", self.sandbox.path("scratch"));
        Process::start(command)
    }

    /// The id and node of each job of a role that is in this state.
    fn queue(&self, role: &str, state: &str) -> Vec<(String, String)> {
        let jobs =
            self.login().run(&format!("squeue --noheader --states={state} --format=%j,%i,%N"));
        let jobs = jobs.lines().filter(|line| line.starts_with(&format!("nimgrid-{role}")));
        let fields = jobs.map(|line| line.split(',').map(String::from).collect::<Vec<_>>());
        fields.map(|fields| (fields[1].clone(), fields[2].clone())).collect()
    }

    fn wait_until_empty(&self) {
        wait_for(|| self.login().run("squeue --noheader").is_empty().then_some(()));
    }

    fn log(&self, role: &str, id: &str) -> String {
        let path = self.sandbox.path(STORE).join(format!("slurm/{role}-{id}.log"));
        fs::read_to_string(path).unwrap_or_default()
    }

    /// Waits for a worker that is none of `known`, and returns its job's id.
    fn new_worker(&self, known: &[&str]) -> String {
        let id = |worker: &crate::sandbox::Record| worker["name"].replace("slurm-", "");
        wait_for(|| self.rows("workers").iter().map(id).find(|id| !known.contains(&&**id)))
    }
}

impl Desk for Slurm {
    fn nimgrid(&self, line: &str) -> Command {
        let mut command = self.login().command(&format!("'{NIMGRID}' {line}"));
        command.env("NIMGRID_STORE", STORE);
        command
    }
}

#[test]
#[ignore = "make test-cluster"]
fn a_job_outlives_a_time_limit_and_scancel() {
    let Some(slurm) = Slurm::start() else { return };
    slurm.submit(JOB);
    let comment = r#"-- --comment 'a "b" \c $(touch oops) #d'"#;
    let launcher = slurm.launch(&format!("--time 1h --threads 3 --memory 400MiB {comment}"));
    launcher.wait_for_log("submitted worker");
    let first = slurm.new_worker(&[]);
    let worker = &slurm.wait_for_workers(1)[0];
    assert_eq!((&*worker["threads"], &*worker["memory"]), ("3", &*(300 << 20).to_string()));
    assert_eq!(fs::read_dir(slurm.sandbox.path("scratch")).unwrap().count(), 1);
    slurm.let_advance();
    slurm.login().run(&format!("scancel {first}"));
    slurm.hold_job();
    let second = slurm.new_worker(&[&first]);
    assert!(slurm.log("worker", &first).contains("handing back"));
    assert!(slurm.log("worker", &first).contains("reading and writing blocks in"));

    // Slurm looks at time limits twice a minute.
    let script = slurm.login().run(&format!("scontrol write batch_script {second} -"));
    slurm.login().run(&format!("scontrol update job={second} timelimit=1"));
    slurm.new_worker(&[&first, &second]);
    let shown = slurm.login().run(&format!("scontrol show job {second}"));
    assert!(shown.contains("JobState=COMPLETED"), "it did not leave before the limit: {shown}");
    assert!(shown.contains(r#"Comment=a "b" \c $(touch oops) #d"#), "{shown}");
    assert!(slurm.log("worker", &second).contains("handing back"));
    slurm.release_job();

    let ended = launcher.end();
    assert!(ended.status == Some(0) && ended.stderr.contains("job is done"), "{ended:?}");
    assert_eq!(slurm.status("digest"), *UNBROKEN);
    slurm.wait_until_empty();
    assert_eq!(fs::read_dir(slurm.sandbox.path("scratch")).unwrap().count(), 0);
    assert!(!slurm.sandbox.files().keys().any(|path| path.ends_with("oops")));
    for role in Role::ALL {
        let token = Access::read(&role.path_in(&slurm.sandbox.path(STORE))).unwrap().token;
        let texts = [&script, &ended.stderr, &slurm.log("worker", &second)];
        assert!(texts.iter().all(|text| !text.contains(&token)));
    }
}

#[test]
#[ignore = "make test-cluster"]
fn workers_find_a_coordinator_job_that_comes_back_on_another_node() {
    let Some(slurm) = Slurm::start() else { return };
    slurm.submit(JOB);
    slurm.hold_job();
    slurm.launch("--coordinator-job --workers 2 --time 30m --partition cpu").succeed();
    let (first, node) = wait_for(|| slurm.queue("coordinator", "running").pop());
    wait_for(|| slurm.log("coordinator", &first).contains("2 running").then_some(()));
    slurm.wait_for_workers(2);
    slurm.launch("--coordinator-job").end().is_refusal("already looks after");
    let workers = slurm.queue("worker", "running");

    slurm.login().run(&format!("scontrol update node={node} state=drain reason=test"));
    slurm.login().run(&format!("scancel {first}"));
    let other = if node == "node1" { "node2" } else { "node1" };
    for (id, _) in &workers {
        wait_for(|| {
            slurm.log("worker", id).contains(&format!("working for {other}:")).then_some(())
        });
    }
    assert_eq!(slurm.queue("worker", "running"), workers);
    slurm.release_job();
    assert_eq!(slurm.final_digest(), *UNBROKEN);
    slurm.wait_until_empty();
}

#[test]
#[ignore = "make test-cluster"]
fn nothing_is_tried_or_held_for_ever() {
    let Some(slurm) = Slurm::start() else { return };
    slurm.submit(ENDLESS);
    slurm.launch("--partition absent").end().is_failure("invalid partition specified: absent");
    slurm.launch("--time 2h").end().is_failure("would never start");
    slurm.launch("--time 2h --coordinator-job").end().is_failure("would never start");
    slurm.launch("--workers 2 --scratch /dev/null").end().is_failure("cannot write in /dev/null");
    slurm.wait_until_empty();

    // The partition closes while the job runs.
    let launcher = slurm.launch("");
    launcher.wait_for_log("1 running");
    slurm.login().run("scontrol update partition=cpu state=drain");
    slurm.login().run("scancel --user=root");
    launcher.end().is_failure("Required partition not available");
    slurm.login().run("scontrol update partition=cpu state=up");

    // Ctrl-C and --stop cancel the workers, and after kill -9 they leave by themselves.
    let launcher = slurm.launch("");
    launcher.wait_for_log("1 running");
    launcher.signal(Signal::INT);
    assert_eq!(launcher.end().status, Some(130));
    slurm.wait_until_empty();
    slurm.launch("--coordinator-job").succeed();
    wait_for(|| slurm.queue("worker", "running").pop());
    slurm.launch("--stop").succeed();
    slurm.wait_until_empty();
    let launcher = slurm.launch("--idle-exit 3s");
    launcher.wait_for_log("submitted worker");
    let id = slurm.new_worker(&[]);
    drop(launcher);
    slurm.wait_until_empty();
    assert!(slurm.log("worker", &id).contains("nothing to compute"));
}

#[test]
#[ignore = "make test-cluster"]
fn the_printed_script_can_be_submitted_by_hand() {
    let Some(slurm) = Slurm::start() else { return };
    slurm.submit("periods --max-move 1..12");
    let coordinator = Process::start(slurm.nimgrid("coordinator --listen 0.0.0.0:7070"));
    coordinator.wait_for_log("serving");
    let flags = r#"--print --idle-exit 1s -- --comment 'a "b" \c #d'"#;
    slurm.sandbox.write("worker.sh", slurm.launch(flags).succeed());
    fs::create_dir(slurm.sandbox.path(STORE).join("slurm")).unwrap();
    let id = slurm.login().run("sbatch --parsable worker.sh");
    assert_eq!(slurm.final_digest(), Sandbox::digest_of("periods --max-move 1..12"));
    slurm.wait_until_empty();
    let shown = slurm.login().run(&format!("scontrol show job {id}"));
    assert!(shown.contains(r#"Comment=a "b" \c #d"#) && shown.contains("COMPLETED"), "{shown}");
}
