//! `deploy/compose.yaml`, on a real engine.

use std::process::Command;
use std::sync::Arc;

use rustix::process::{Pid, Signal, kill_process};

use crate::image::{Cleanup, Image, docker};
use crate::sandbox::{Ended, Sandbox, wait_for};
use crate::{Desk, JOB, REPOSITORY, UNBROKEN, machine_can, output_of};

const COMPOSE: &str =
    "$(docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)";

struct Project {
    name: String,
    variables: Vec<(&'static str, String)>,
}

impl Project {
    fn new(what: &str) -> Option<(Arc<Image>, Self)> {
        let is_possible =
            machine_can("Compose", "docker compose version || docker-compose version");
        let image = is_possible.then(|| Image::build("Compose"))??;
        let variables = vec![("NIMGRID_IMAGE", image.name.clone())];
        let name = format!("{}-{what}", image.name);
        Some((image, Self { name, variables }))
    }

    fn shell(&self) -> Command {
        let mut shell = Command::new("sh");
        shell.current_dir(REPOSITORY).env("COMPOSE_FILE", "deploy/compose.yaml");
        shell.env("COMPOSE_PROJECT_NAME", &self.name);
        shell.env("NIMGRID_THREADS", "1").envs(self.variables.clone());
        shell
    }

    fn compose(&self, line: &str) -> String {
        output_of(self.shell().args(["-c", &format!("{COMPOSE} {line}")]))
    }

    fn containers(&self, service: &str) -> Vec<String> {
        let label = "--filter label=com.docker.compose";
        let filters = format!("{label}.project={} {label}.service={service}", self.name);
        docker(&format!("ps --all --quiet {filters}")).lines().map(String::from).collect()
    }
}

impl Desk for Project {
    fn nimgrid(&self, line: &str) -> Command {
        let mut command = Command::new("docker");
        command.args(["exec", &self.containers("coordinator")[0], "nimgrid"]);
        command.args(crate::words(line));
        command
    }
}

#[test]
#[ignore = "make test-cluster"]
fn a_job_outlasts_scaling_a_killed_worker_and_a_restarted_coordinator() {
    let Some((_image, project)) = Project::new("volume") else { return };
    let _down = Cleanup::new(project.shell(), &format!("{COMPOSE} down --volumes --timeout 1"));
    project.compose("up --detach --no-build");
    project.wait_for_workers(1);
    project.submit(JOB);
    project.let_advance();
    project.hold_job();

    project.compose("up --detach --no-build --scale worker=3");
    project.wait_for_workers(3);
    let worker = &project.containers("worker")[0];
    assert_eq!(docker(&format!("exec {worker} id -u")), "10001\n");
    assert_eq!(docker(&format!("exec {worker} ls /credentials")), "worker-access.json\n");
    let inspect = |field: &str| docker(&format!("inspect --format '{{{{.{field}}}}}' {worker}"));
    // After `docker kill`, the engine would not start it again.
    let process = Pid::from_raw(inspect("State.Pid").trim().parse().unwrap()).unwrap();
    kill_process(process, Signal::KILL).unwrap();
    wait_for(|| (inspect("RestartCount") == "1\n").then_some(()));
    project.wait_for_workers(3);

    project.release_job();
    project.let_advance();
    docker(&format!("restart {}", project.containers("coordinator")[0]));
    project.wait_for_workers(3);
    assert_eq!(project.final_digest(), *UNBROKEN);
    let rotation = Ended::from(project.nimgrid("rotate worker").output().unwrap());
    rotation.is_failure("replace that file");
}

#[test]
#[ignore = "make test-cluster"]
fn the_blocks_can_be_in_s3() {
    let Some((image, mut project)) = Project::new("s3") else { return };
    let sandbox = Sandbox::new();
    let path = |name| sandbox.path(name).display().to_string();
    std::fs::create_dir_all(path("data/bucket")).unwrap();
    let variables = "AWS_ENDPOINT_URL=http://s3:9000 AWS_ALLOW_HTTP=true \
                     AWS_ACCESS_KEY_ID=the-key-id AWS_SECRET_ACCESS_KEY=the-secret-key";
    sandbox.write("s3.env", variables.replace(' ', "\n"));
    // Here the outside holds only the server.
    let outside = serde_json::json!({
        "networks": { "outside": { "internal": true } },
        "services": { "s3": {
            "image": format!("{}-runtime", image.name),
            "command": ["/minio", "server", "/data"],
            "environment": ["MINIO_ROOT_USER=the-key-id", "MINIO_ROOT_PASSWORD=the-secret-key", "MINIO_UPDATE=off"],
            "volumes": [format!("{REPOSITORY}/target/minio:/minio:ro"), format!("{}:/data", path("data"))],
            "networks": ["outside"],
        } },
    });
    sandbox.write("outside.json", outside.to_string());
    let files = format!("deploy/compose.yaml:deploy/compose.s3.yaml:{}", path("outside.json"));
    project.variables.extend([
        ("COMPOSE_FILE", files),
        ("NIMGRID_BLOCKS", "s3://bucket/prefix".into()),
        ("NIMGRID_BLOCKS_SECRET", path("s3.env")),
    ]);
    let _down = Cleanup::new(project.shell(), &format!("{COMPOSE} down --volumes --timeout 1"));
    project.compose("up --detach --no-build s3");
    project.compose("up --detach --no-build --scale worker=2");
    project.submit(JOB);
    assert_eq!(project.final_digest(), *UNBROKEN);
    let log = project.compose("logs worker");
    assert!(log.contains("reading and writing blocks in s3://bucket/prefix"), "{log}");
}
