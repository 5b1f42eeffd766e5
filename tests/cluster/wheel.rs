//! The wheel, where there is nothing but Python.

use std::process::Command;

use crate::image::{Cleanup, docker};
use crate::{REPOSITORY, machine_can, output_of};

#[test]
#[ignore = "make test-cluster"]
fn it_runs_the_notebook_in_a_clean_container_without_root() {
    if !machine_can("the wheel", "docker info && which busybox python3") {
        return;
    }
    let name = format!("nimgrid-test-{}-python", std::process::id());
    let _removal = Cleanup::new(Command::new("sh"), &format!("docker rmi {name}"));
    let wheel = output_of(Command::new(format!("{REPOSITORY}/scripts/wheel.sh")).arg("dev"));
    output_of(
        Command::new(format!("{REPOSITORY}/tests/cluster/wheel.sh")).args([wheel.trim(), &name]),
    );
    let script = "python3 -m venv env && . env/bin/activate \
                  && pip install -q --no-index wheels/*.whl && jupyter execute hunt.ipynb \
                  && head -c 200 records.svg && nimgrid jobs --store hunt-store";
    let shown = docker(&format!("run --rm --network none --user 1000 {name} sh -c '{script}'"));
    assert!(shown.contains("<svg") && shown.contains("--max-move 1..24"), "{shown}");
}
