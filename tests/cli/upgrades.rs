//! Stores that earlier releases wrote.
//!
//! `scripts/keep-store.sh` adds one to `tests/stores`, with a finished job of every kind of part, two
//! unfinished ones, and the tables that its release printed. None is ever changed or removed.

use std::fs;
use std::process::Command;

use crate::sandbox::{Sandbox, assert_agree, parse_csv};

#[test]
fn every_released_store_opens_verifies_and_resumes() {
    let stores = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores")).unwrap();
    let stores: Vec<_> = stores.map(|entry| entry.unwrap().path()).collect();
    assert!(!stores.is_empty());
    for store in stores {
        let sandbox = Sandbox::new();
        let unpacked =
            Command::new("tar").arg("-xzf").arg(store).current_dir(sandbox.path("")).status();
        assert!(unpacked.unwrap().success());
        let expected = |name: &str| parse_csv(&fs::read_to_string(sandbox.path(name)).unwrap());
        assert_agree(&sandbox.rows("jobs"), &expected("jobs.csv"));

        let _coordinator = sandbox.coordinator("");
        let _worker = sandbox.spawn("worker");
        for job in expected("digests.csv") {
            let name = &job["name"];
            sandbox.ok(&format!("resume {name} --wait"));
            sandbox.ok(&format!("verify {name} --sample 2"));
            assert_eq!(sandbox.digest(name), job["digest"], "{name}");
        }
        for table in expected("tables.csv") {
            let rows =
                sandbox.rows(&format!("results {} --table {}", table["job"], table["table"]));
            assert_agree(
                &rows,
                &expected(&format!("tables/{}.{}.csv", table["job"], table["table"])),
            );
        }
    }
}
