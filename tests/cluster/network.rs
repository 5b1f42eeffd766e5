//! Hosts with their own names and addresses, on a switch that leads nowhere else.

use std::fs;
use std::process::{Child, Command, Stdio};

use crate::sandbox::{Process, Sandbox, wait_for};
use crate::{machine_can, output_of, words};

/// Whatever a test starts ends when the test's thread does, even if that is killed.
const TETHER: &str = "setpriv --pdeathsig KILL";

pub struct Network {
    switch: Host,
    hosts: Vec<Host>,
}

/// Namespaces, which last as long as a process that sleeps in them.
pub struct Host {
    name: String,
    sleeper: Child,
    home: String,
}

impl Network {
    pub fn is_possible(what: &str) -> bool {
        machine_can(what, "unshare --net --uts --mount ip link add switch type bridge")
    }

    /// The hosts share the sandbox, as a cluster's share a file system.
    pub fn new(sandbox: &Sandbox, names: &[&str]) -> Self {
        let address = |number: usize| format!("10.77.0.{}", number + 1);
        let lines = names.iter().enumerate().map(|(n, name)| format!("{} {name}\n", address(n)));
        sandbox.write("hosts", format!("127.0.0.1 localhost\n{}", String::from_iter(lines)));
        let switch = Host::new("switch", sandbox);
        switch.run("ip link add switch up type bridge");
        let plug_in = |(number, name): (usize, &&str)| {
            let host = Host::new(name, sandbox);
            let peer = format!("peer name eth0 netns {}", host.sleeper.id());
            switch.run(&format!("ip link add name to-{name} up master switch type veth {peer}"));
            host.shell(&format!(
                "hostname {name}; mount --bind hosts /etc/hosts; ip link set lo up
                 ip address add {}/24 dev eth0; ip link set eth0 up",
                address(number)
            ));
            host
        };
        let hosts = names.iter().enumerate().map(plug_in).collect();
        Self { switch, hosts }
    }

    pub fn host(&self, name: &str) -> &Host {
        self.hosts.iter().find(|host| host.name == name).unwrap()
    }

    /// Drops every packet to and from a host, whose link stays up.
    pub fn cut_off(&self, name: &str) {
        self.switch.run(&format!("ip link set to-{name} nomaster"));
    }

    pub fn reconnect(&self, name: &str) {
        self.switch.run(&format!("ip link set to-{name} master switch"));
    }
}

impl Host {
    fn new(name: &str, sandbox: &Sandbox) -> Self {
        let line = words(&format!("{TETHER} unshare --net --uts --mount sleep 3600"));
        let sleeper = Command::new(&line[0]).args(&line[1..]).spawn().unwrap();
        let program = format!("/proc/{}/comm", sleeper.id());
        wait_for(|| (fs::read_to_string(&program).unwrap() == "sleep\n").then_some(()));
        Self { name: name.into(), sleeper, home: sandbox.path("").display().to_string() }
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--net", "--uts", "--mount", &format!("--target={}", self.sleeper.id())]);
        command.args(["env", "--chdir", &self.home]).args(words(TETHER)).args(words(line));
        command.stdin(Stdio::null()).env_remove("NIMGRID_STORE");
        command.env("SLURM_CONF", format!("{}slurm.conf", self.home));
        command.env("KUBECONFIG", format!("{}kubeconfig", self.home));
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        output_of(&mut self.command(line))
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        output_of(self.command("sh -ec").arg(script))
    }

    pub fn spawn(&self, line: &str) -> Process {
        Process::start(self.command(line))
    }

    /// Starts a program whose descendants all end with it.
    pub fn daemon(&self, line: &str) -> Process {
        // The shell stays, as the first process, to reap orphans.
        let contained =
            "unshare --pid --fork --kill-child --mount-proc bash -c '\"$@\"; exit' init";
        self.spawn(&format!("{contained} {line}"))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = self.sleeper.kill();
        _ = self.sleeper.wait();
    }
}
