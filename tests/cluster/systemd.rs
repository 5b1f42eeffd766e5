//! The units of `deploy/systemd`, under a real systemd in a container with no network.

use std::process::Command;

use crate::image::{Cleanup, Image, docker};
use crate::sandbox::{Sandbox, wait_for};
use crate::{Desk, JOB, REPOSITORY, UNBROKEN, machine_can, output_of, words};

/// Fills the current directory with systemd, the targets that the units name, and the units.
const FILES: &str = r#"
    programs=$(ls /lib/systemd/systemd /lib/systemd/systemd-executor /bin/systemctl 2>/dev/null) || true
    cp -L --parents $programs $(ldd $programs | grep -o '/[^ ]*\.so[^ ]*') .
    mkdir -p etc/systemd/system etc/nimgrid var/lib var/cache var/tmp
    echo root:x:0:0::/:/bin/sh >etc/passwd
    echo NIMGRID_OPTIONS=--threads 1 --memory 500MB >etc/nimgrid/worker.env
    for target in default sysinit basic multi-user network-online shutdown; do
        printf '[Unit]\nDefaultDependencies=no\n' >etc/systemd/system/$target.target
    done
    cp "$0"/deploy/systemd/*.service etc/systemd/system
"#;
const BOOT: &str =
    "mount -t cgroup2 none /sys/fs/cgroup && mount --make-rshared / && exec /lib/systemd/systemd";

struct Machine(String);

impl Machine {
    #[track_caller]
    fn run(&self, line: &str) -> String {
        docker(&format!("exec {} {line}", self.0))
    }
}

impl Desk for Machine {
    fn nimgrid(&self, line: &str) -> Command {
        let mut command = Command::new("docker");
        command.args(["exec", &self.0, "nimgrid", "--access=/var/lib/nimgrid/store/access.json"]);
        command.args(words(line));
        command
    }
}

#[test]
#[ignore = "make test-cluster"]
fn the_units_restart_what_is_killed_and_finish_a_job() {
    if !machine_can("systemd", "test -x /lib/systemd/systemd") {
        return;
    }
    let Some(image) = Image::build("systemd") else { return };
    let (sandbox, name) = (Sandbox::new(), format!("{}-systemd", image.name));
    let _removal =
        Cleanup::new(Command::new("sh"), &format!("docker rm --force {name}; docker rmi {name}"));
    output_of(Command::new("sh").args(["-ec", FILES, REPOSITORY]).current_dir(sandbox.path("")));
    sandbox.write("Dockerfile", format!("FROM {}\nUSER 0\nCOPY . /", image.name));
    docker(&format!("build --tag {name} '{}'", sandbox.path("").display()));
    docker(&format!(
        "run --detach --name {name} --network none --hostname localhost --cgroupns private \
         --cap-add SYS_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined \
         --tmpfs /run --env container=docker --entrypoint sh {name} -c '{BOOT}'"
    ));
    let machine = Machine(name);
    machine.run("timeout 60 sh -c 'until test -S /run/systemd/private; do sleep 0.1; done'");

    machine.run("systemctl enable --now nimgrid-coordinator");
    machine.wait_for_workers(0);
    machine.run("cp /var/lib/nimgrid/store/worker-access.json /etc/nimgrid");
    machine.run("systemctl enable --now nimgrid-worker");
    assert_eq!(machine.wait_for_workers(1)[0]["memory"], "500000000");
    // Its weight counts only if its siblings are the slices that hold all else.
    let group = machine.run("systemctl show --value -p ControlGroup nimgrid-worker");
    assert_eq!(group, "/nimgrid-worker.service\n");
    machine.submit(JOB);
    for unit in ["nimgrid-worker", "nimgrid-coordinator"] {
        let show = |property| machine.run(&format!("systemctl show --value -p {property} {unit}"));
        machine.let_advance();
        assert_ne!(machine.run(&format!("stat -c %u /proc/{}", show("MainPID").trim())), "0\n");
        machine.run(&format!("systemctl kill --signal KILL {unit}"));
        wait_for(|| (show("NRestarts") == "1\n" && show("SubState") == "running\n").then_some(()));
    }
    assert_eq!(machine.final_digest(), *UNBROKEN);
}
