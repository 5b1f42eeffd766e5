//! `cluster slurm` on queues that one small cluster cannot show. Scripts stand in for Slurm's commands,
//! and start no job.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Process, Sandbox, wait_for};

/// A job is a file `jobs/ID` that holds its state and reason. All are on the cluster `far`.
const COMMANDS: [(&str, &str); 3] = [
    (
        "sbatch",
        r#"case "$1" in --test-only) exit ;; esac
        echo >>submitted; id=$(wc -l <submitted); cp state "jobs/$id"; echo "$id$(cat suffix)""#,
    ),
    (
        "squeue",
        r#"case "$*" in *--clusters=far*) echo >>looks; echo 'CLUSTER: far' ;; *) exit ;; esac
        case "$*" in *worker*) for id in $(ls jobs); do echo "$id $(cat "jobs/$id")"; done ;; esac"#,
    ),
    (
        "scancel",
        r#"case "$*" in *--clusters=far*) ;; *) exit ;; esac
        for last; do :; done
        case $last in -*) rm -f jobs/* ;; *) rm "jobs/$last" ;; esac"#,
    ),
];

struct Queue(Sandbox);

impl Queue {
    /// `suffix` is what sbatch prints after an id.
    fn new(state: &str, suffix: &str) -> Self {
        let sandbox = Sandbox::new();
        for (name, script) in COMMANDS {
            let file = format!("bin/{name}");
            sandbox.write(&file, format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(sandbox.path(&file), fs::Permissions::from_mode(0o755)).unwrap();
        }
        fs::create_dir(sandbox.path("jobs")).unwrap();
        [("state", state), ("suffix", suffix)]
            .iter()
            .for_each(|(file, text)| sandbox.write(file, text));
        sandbox.ok("submit periods --max-move 5");
        let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
        Self(sandbox.with_variables([("PATH", &path)]))
    }

    fn launch(&self, flags: &str) -> Process {
        self.0.spawn(&format!("cluster slurm --listen 127.0.0.1:0 --poll 1s --workers 2 {flags}"))
    }

    fn count(&self, file: &str) -> usize {
        fs::read(self.0.path(file)).unwrap_or_default().len()
    }
}

#[test]
fn jobs_are_followed_to_their_cluster_and_a_passing_reason_is_waited_out() {
    let queue = Queue::new("PENDING PartitionNodeLimit", ";far");
    let launcher = queue.launch("-- --cluster=far");
    wait_for(|| (queue.count("looks") > 5).then_some(()));
    assert!(launcher.log().contains("2 queued (PartitionNodeLimit)"), "{}", launcher.log());
    assert_eq!((queue.count("submitted"), queue.0.sizes("jobs").len()), (2, 2));
    drop(launcher);
    queue.launch("--stop").succeed();
    assert_eq!(queue.0.sizes("jobs"), []);
}

#[test]
fn jobs_that_are_never_listed_stop_the_command() {
    let queues =
        [("", 2), ("--coordinator-job", 1)].map(|case| (Queue::new("RUNNING None", ""), case));
    let launchers = queues.each_ref().map(|(queue, (flags, _))| queue.launch(flags));
    for (launcher, (queue, (_, jobs))) in launchers.into_iter().zip(&queues) {
        launcher.end().is_failure("squeue never lists it");
        assert_eq!(queue.count("submitted"), *jobs);
    }
}

#[test]
fn jobs_that_would_wait_for_ever_are_cancelled() {
    for (reason, words, jobs) in [
        ("QOSMinCpuNotSatisfied", "would never start job 1 (QOSMinCpuNotSatisfied)", 2),
        ("launch failed requeued held", "keeps failing to start the workers", 6),
    ] {
        let queue = Queue::new(&format!("PENDING {reason}"), ";far");
        queue.launch("").end().is_failure(words);
        assert_eq!((queue.count("submitted"), queue.0.sizes("jobs")), (jobs, vec![]));
    }
}
