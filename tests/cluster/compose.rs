//! `deploy/compose.yaml`, on a real engine.

use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use crate::image::{Cleanup, Image, docker};
use crate::sandbox::{Ended, wait_for};
use crate::{Desk, JOB, REPOSITORY, UNBROKEN, machine_can, output_of};

const COMPOSE: &str =
    "$(docker compose version >/dev/null 2>&1 && echo docker compose || echo docker-compose)";

struct Project {
    name: String,
}

impl Project {
    fn shell(&self) -> Command {
        let mut shell = Command::new("sh");
        shell.current_dir(REPOSITORY).env("COMPOSE_FILE", "deploy/compose.yaml");
        shell.env("COMPOSE_PROJECT_NAME", &self.name).env("NIMGRID_IMAGE", &self.name);
        shell.env("NIMGRID_THREADS", "1");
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
    if !machine_can("Compose", "docker compose version || docker-compose version") {
        return;
    }
    let Some(image) = Image::build("Compose") else { return };
    let project = Project { name: image.name.clone() };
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
