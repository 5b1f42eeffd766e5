//! What `cluster` and its workers do that needs no cluster. `make test-cluster` has the rest.

use std::fs;

use nimgrid_proto::Access;

use crate::sandbox::Sandbox;

#[test]
fn an_idle_worker_leaves_and_clears_its_scratch() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    sandbox.ok("submit chomp --rows 12 --cols 12 --name job");
    sandbox.ok("worker --idle-exit 2s --scratch scratch");
    assert_eq!(sandbox.status("job", "state"), "done");
    assert_eq!(fs::read_dir(sandbox.path("scratch")).unwrap().count(), 0);
    drop(coordinator);
    sandbox.spawn("worker --idle-exit 1s").end().is_failure("no coordinator answered");
}

#[test]
fn an_access_file_outside_the_store_fixes_the_workers_credential() {
    let sandbox = Sandbox::new();
    let token = |file| Access::read(&sandbox.path(file)).unwrap().token;
    drop(sandbox.coordinator("--store first --worker-access given.json"));
    let given = fs::read(sandbox.path("given.json")).unwrap();
    let _second = sandbox.coordinator("--worker-access given.json");
    assert!(token("nimgrid-store/worker-access.json") == token("given.json"));
    assert!(fs::read(sandbox.path("given.json")).unwrap() == given);
    sandbox.spawn("rotate worker").end().is_failure("replace that file");
    sandbox.write("bad.json", "{}");
    sandbox.spawn("coordinator --store third --worker-access bad.json").end().is_refusal("line 1");
}

#[test]
fn printing_changes_nothing_and_shows_no_credential() {
    let sandbox = Sandbox::new();
    sandbox.ok("submit periods --max-move 5");
    let before = sandbox.files();
    let scripts = sandbox.ok("cluster slurm --time 4h --coordinator-job --print -- -A math");
    assert_eq!(scripts.matches("\n#SBATCH --time=240\n").count(), 2, "{scripts}");
    assert_eq!(scripts.matches("\n#SBATCH -A math\n").count(), 2, "{scripts}");
    let manifests = sandbox.ok("cluster kubernetes --image true --workers 7 --print");
    assert!(manifests.contains("replicas: 7\n") && manifests.contains("image: \"true\"\n"));
    let in_s3 = sandbox.ok("cluster kubernetes --image i --blocks 's3://bucket/$(A)' --print");
    assert!(in_s3.contains(r#"value: "s3://bucket/$$(A)""#), "{in_s3}");
    assert_eq!(in_s3.matches(r#" envFrom: [{"secretRef":{"name":"nimgrid-blocks"}}]"#).count(), 2);
    for file in ["nimgrid-store/access.json", "nimgrid-store/worker-access.json"] {
        let token = Access::read(&sandbox.path(file)).unwrap().token;
        assert!(!scripts.contains(&token) && !manifests.contains(&token));
    }
    assert!(sandbox.files() == before);
}

#[test]
fn bad_flags_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.refuses("cluster slurm", "there is no store");
    sandbox.refuses("cluster slurm --time 10s", "from a minute");
    sandbox.refuses("cluster slurm --workers 0", "1..=10000");
    sandbox.refuses("cluster slurm --partition 'a\nb'", "no line break");
    sandbox.refuses("cluster slurm --print --store 'a\nb'", "cannot stand in a batch script");
    sandbox.refuses("cluster slurm -- --array=1-9", "--workers");
    sandbox.refuses("cluster slurm -- -Jmine", "--comment");
    sandbox.refuses("cluster kubernetes --print", "--image");
}
