//! Mistakes get one clear message, and change nothing.

use std::net::TcpListener;

use crate::sandbox::Sandbox;

#[test]
fn bad_options() {
    let sandbox = Sandbox::new();
    sandbox.refuses("run periods --max-move 9..3", "write 3..9");
    sandbox.refuses("run periods --max-move ''", "needs both its ends");
    sandbox.refuses("run periods --max-move 0..5", "from 1 to");
    sandbox.refuses("submit periods --max-move 1..65", "65");
    sandbox.refuses("run perods --max-move 5", "no search or job file is called 'perods'");
    sandbox.refuses("submit perods", "no search or job file is called 'perods'");
    sandbox.refuses("run --threads 2", "one job file or one search");
    sandbox.refuses("run periods --max-move 5 --table recrods", "try records, histogram, top");
    sandbox.refuses("run periods --max-move 5 --threads 0", "--threads");
    sandbox.refuses("run periods --max-move 5 --memory 8", "with its unit");
    sandbox.refuses("run periods --max-move 5 --name '=SUM(A1)'", "starts with a letter or digit");
    sandbox.refuses("NIMGRID_VECTOR=sse run periods --max-move 5", "portable");
    sandbox.refuses("jobs --store a --access b", "not both");
    sandbox.refuses("solve subtraction 2,0", "0");
}

#[test]
fn bad_job_files() {
    let sandbox = Sandbox::new();
    for (content, words) in [
        (
            "search = 'periods'\nmax-mvoe = 5",
            "line 2: unknown key 'max-mvoe'; did you mean 'max-move'?",
        ),
        ("search = 'periods'\n\nmax-move = 1..5", "line 3"),
        ("search = 'periods'\nmax-move = '5..1'", "line 2: max-move: 5..1 is empty"),
        ("search = 'periods'\nmax-move = 99", "job.toml: --max-move cannot include 99"),
        ("search = 'periods'\nmax-move = [1, 5]", "line 2: max-move takes one"),
        ("search = 'periods'\nmax-move = 5\nmax_move = 6", "also given on line 2"),
        ("search = 'periods'\n[options]\nmax-move = 5", "line 2: a job file has no sections"),
        ("search = 'periods'", "max-move"),
        ("search = 'chess'", "line 1: no search is called 'chess'"),
        ("", "no search is named"),
    ] {
        sandbox.write("job.toml", content);
        sandbox.refuses("run job.toml", words);
    }
}

#[test]
fn bad_stores() {
    let sandbox = Sandbox::new();
    sandbox.write("papers/draft.tex", "mine");
    sandbox.write("future/FORMAT", "nimgrid store 999\n");
    for command in ["run periods --max-move 5", "jobs", "coordinator"] {
        sandbox.refuses(&format!("{command} --store papers"), "papers is not a nimgrid store");
        sandbox.refuses(&format!("{command} --store papers/draft.tex"), "is not a nimgrid store");
        sandbox.refuses(&format!("{command} --store future"), "has format 999");
    }
    sandbox.refuses("jobs", "there is no store at nimgrid-store");
    sandbox.refuses("jobs --access papers/draft.tex", "is not an access file");
    sandbox.refuses("worker --access papers/draft.tex", "is not an access file");
}

#[test]
fn a_store_that_has_lost_its_database_is_not_taken_for_empty() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 5");
    std::fs::remove_dir_all(sandbox.path("nimgrid-store/results")).unwrap();
    assert_eq!(sandbox.spawn("jobs").end().status, Some(1));
}

#[test]
fn a_port_in_use() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("coordinator --listen {}", taken.local_addr().unwrap());
    Sandbox::new().refuses(&line, "Address already in use");
}

#[test]
fn bad_jobs() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 5 --name five");
    let before = sandbox.ok("jobs --format csv");
    for command in ["status", "watch", "pause", "resume", "cancel", "delete", "results"] {
        sandbox.spawn(&format!("{command} six")).end().is_refusal("no job is called 'six'");
    }
    sandbox.spawn("results five --table x").end().is_refusal("no table 'x'");
    sandbox.spawn("resume five --table x").end().is_refusal("no table 'x'");
    sandbox.spawn("run periods --max-move 6 --name five").end().is_refusal("another job");
    assert_eq!(sandbox.ok("jobs --format csv"), before);
}

#[test]
fn a_second_coordinator_and_a_wrong_credential() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    sandbox.spawn("coordinator").end().is_refusal("already has nimgrid-store open");

    let access = std::fs::read_to_string(sandbox.path("nimgrid-store/access.json")).unwrap();
    assert!(access.contains("127.0.0.1:"));
    sandbox.write("wrong.json", access.replace("\"token\": \"", "\"token\": \"0"));
    for command in ["jobs", "worker"] {
        let ended = sandbox.spawn(&format!("{command} --access wrong.json")).end();
        assert!(ended.status == Some(1) && ended.stderr.contains("credential"), "{ended:?}");
    }
}
