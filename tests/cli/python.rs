//! The Python example, with stubs generated from `proto/`.

use std::path::Path;
use std::process::Command;

use crate::sandbox::{Ended, Sandbox};

#[test]
fn the_example_reads_results_through_generated_stubs() {
    let (sandbox, root) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let python = |arguments: &[&str]| {
        let mut python = Command::new(root.join("target/python/bin/python"));
        python.current_dir(root).env("PYTHONPATH", sandbox.path("")).args(arguments);
        Ended::from(python.output().expect("`make test` installs the Python packages"))
    };
    let stubs = sandbox.path("").display().to_string();
    let [messages, services] =
        ["python", "grpc_python"].map(|kind| format!("--{kind}_out={stubs}"));
    let files = root.join("proto/nimgrid/v1").read_dir().unwrap();
    let files: Vec<_> =
        files.map(|f| format!("nimgrid/v1/{}", f.unwrap().file_name().display())).collect();
    let protoc = ["-m", "grpc_tools.protoc", "-Iproto", &messages, &services].into_iter();
    let generated = python(&protoc.chain(files.iter().map(String::as_str)).collect::<Vec<_>>());
    assert_eq!(generated.status, Some(0), "{generated:?}");

    sandbox.ok("run periods --max-move 6..7 --name hunt");
    let coordinator = sandbox.coordinator("");
    let access = sandbox.path("nimgrid-store/reader-access.json").display().to_string();
    let example =
        |sql: &[&str]| python(&[&["examples/python/read_results.py", &access], sql].concat());
    assert_eq!(example(&[]).stdout, "hunt: periods --max-move 6..7, 100%\n");
    let sql =
        "SELECT moves, period, exponent, NULL AS none FROM periods_records WHERE max_move = 7";
    assert_eq!(
        example(&[sql]).stdout,
        "{'moves': '{2,5,7}', 'period': 22, 'exponent': 0.6371, 'none': None}\n"
    );
    let refused = example(&["SELECT * FROM missing"]);
    assert!(refused.status == Some(1) && refused.stderr.contains("no such table"), "{refused:?}");

    drop(coordinator);
    let _with_tls = sandbox.coordinator("--tls");
    assert_eq!(example(&["SELECT job FROM jobs"]).stdout, "{'job': 'hunt'}\n");
}
