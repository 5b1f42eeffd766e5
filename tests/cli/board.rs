//! A job of many stages and blocks, for faults to interrupt.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{Process, Sandbox};

pub const BOARD: &str = "chomp --rows 16 --cols 17";
/// With this little memory, the board's blocks are read from the memo.
pub const WORKER: &str = "worker --threads 1 --memory 30MB --memo memo";

pub static UNBROKEN: LazyLock<String> = LazyLock::new(|| Sandbox::digest_of(BOARD));

/// The word that preloads `faults.c`.
pub static FAULTY: LazyLock<String> = LazyLock::new(|| {
    let library = concat!(env!("CARGO_TARGET_TMPDIR"), "/faults.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/faults.c");
    let flags = ["-shared", "-fPIC", "-Wall", "-Werror", "-o", library, source, "-ldl"];
    assert!(Command::new("cc").args(flags).status().unwrap().success());
    format!("'LD_PRELOAD={library}'")
});

/// Starts the board on a coordinator and a worker, and waits until it is well under way.
pub fn under_way(sandbox: &Sandbox, coordinator_flags: &str, worker_flags: &str) -> [Process; 2] {
    let coordinator = sandbox.coordinator(&format!("--lease-time 20ms {coordinator_flags}"));
    sandbox.ok(&format!("submit {BOARD} --name job"));
    let worker = sandbox.spawn(&format!("{WORKER} {worker_flags}"));
    while sandbox.let_advance("job") < 0.1 {}
    [coordinator, worker]
}

#[track_caller]
pub fn ends_as_if_unbroken(sandbox: &Sandbox) {
    sandbox.ok("resume job --wait");
    assert_eq!(sandbox.digest("job"), *UNBROKEN);
    sandbox.ok("verify job --sample 0");
}

pub fn overwrite_middle(path: PathBuf) {
    let file = File::options().write(true).open(path).unwrap();
    file.write_all_at(b"sixteen bad byte", file.metadata().unwrap().len() / 2).unwrap();
}

pub fn cut(path: PathBuf) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
}

pub fn remove(path: PathBuf) {
    std::fs::remove_file(path).unwrap();
}
