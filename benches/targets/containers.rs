//! Many slow machines around a coordinator on a slow link. This needs root and Docker.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::blocks::WORKERS;
use crate::measure::Scratch;
use crate::report::{Target, report};

const JOB: &str = "chomp --rows 19 --cols 19";
/// A tenth of a core, in the shortest quota that Linux allows.
const SLOW_CPU: &str = "--cpu-period 10000 --cpu-quota 1000";
const SLOW_LINK: &str = "root tbf rate 10mbit burst 16kb latency 400ms";

pub fn sixteen_against_one() -> Result<()> {
    if shell("test $(id -u) = 0 && docker info && which busybox patchelf tc").is_err() {
        println!("  SKIPPED: this needs root, Docker, and what `make test-cluster` installs");
        return Ok(());
    }
    let ((one, result), (many, other)) = (Fleet::start(1)?.run()?, Fleet::start(WORKERS)?.run()?);
    ensure!(result == other, "{WORKERS} workers got another result");
    report("19×19 on one container of a tenth of a core", one, " s", Target::None);
    report(&format!("{WORKERS} containers against one"), one / many, "×", Target::AtLeast(11.0));
    Ok(())
}

/// Containers that share one directory and a closed network. The network and their image have this name.
struct Fleet {
    name: String,
    scratch: Scratch,
}

impl Fleet {
    fn start(workers: usize) -> Result<Self> {
        let name = format!("nimgrid-bench-{}", std::process::id());
        let fleet = Self { name: name.clone(), scratch: Scratch::new()? };
        let mut images = Command::new("tests/cluster/images.sh");
        let made = images.args([env!("CARGO_BIN_EXE_nimgrid"), &name]).output()?;
        ensure!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        shell(&format!("docker network create --internal {name}"))?;
        let listen = "--listen 0.0.0.0:7070 --advertise coordinator";
        fleet.container("coordinator", "", &format!("coordinator {listen} --blocks blocks"))?;
        // Each end of the cable limits what it sends.
        shell(&format!(
            "process=$(docker inspect --format '{{{{.State.Pid}}}}' {name}-coordinator)
             nsenter --net --target $process tc qdisc add dev eth0 {SLOW_LINK}
             peer=$(docker exec {name}-coordinator cat /sys/class/net/eth0/iflink)
             tc qdisc add dev $(ip -o link | sed -n \"s/^$peer: \\([^@]*\\).*/\\1/p\") {SLOW_LINK}"
        ))?;
        for number in 0..workers {
            let line = "worker --threads 1 --access nimgrid-store/worker-access.json --memo /memo";
            fleet.container(&number.to_string(), SLOW_CPU, line)?;
        }
        let began = Instant::now();
        while fleet.ask("workers").map_or(0, |rows| rows.lines().count()) <= workers {
            ensure!(began.elapsed() < Duration::from_secs(60), "the workers did not come");
        }
        Ok(fleet)
    }

    fn container(&self, host: &str, limits: &str, line: &str) -> Result<()> {
        let (name, volume) = (&self.name, self.scratch.0.path().display());
        let started = shell(&format!(
            "docker run --detach --name {name}-{host} --network {name} --network-alias {host} \
             --volume '{volume}:/shared' --workdir /shared {limits} {name}-build /compiled {line}"
        ));
        started.map(drop)
    }

    fn ask(&self, line: &str) -> Result<String> {
        let flags = "--access nimgrid-store/access.json --format csv";
        shell(&format!("docker exec {}-coordinator /compiled {line} {flags}", self.name))
    }

    /// The job's wall time, and its result.
    fn run(self) -> Result<(f64, String)> {
        let began = Instant::now();
        let result = self.ask(&format!("submit {JOB} --wait"))?;
        Ok((began.elapsed().as_secs_f64(), result))
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        let name = &self.name;
        _ = shell(&format!(
            "set +e; docker rm --force $(docker ps --all --quiet --filter name={name}-)
             docker network rm {name}; docker rmi {name}-build {name}-runtime"
        ));
    }
}

fn shell(script: &str) -> Result<String> {
    let ended = Command::new("sh").args(["-ec", script]).output()?;
    ensure!(ended.status.success(), "{script}: {}", String::from_utf8_lossy(&ended.stderr));
    Ok(String::from_utf8(ended.stdout)?)
}
