//! Each command doing its ordinary work.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::Signal;

use crate::sandbox::{Ended, Sandbox, assert_agree, parse_csv, reference, wait_for};

#[test]
fn run_matches_the_published_records_on_every_vector_path() {
    for path in nimgrid_searches::VectorPath::available() {
        let rows =
            Sandbox::new().rows(&format!("NIMGRID_VECTOR={path} run periods --max-move 1..22"));
        assert_agree(&rows, &reference("outcome_records.csv")[..22]);
    }
}

#[test]
fn the_three_formats_hold_the_same_rows() {
    let sandbox = Sandbox::new();
    let csv = sandbox.ok("run periods --max-move 7 --name seven --format csv");
    assert_eq!(
        csv,
        "max_move,sets,period,preperiod,moves,holders,period_sum,exponent,unresolved,sequence,space,play\n\
         7,64,22,0,\"{2,5,7}\",1,552,0.6371,0,outcome,all,normal\n"
    );
    let json = sandbox.ok("--format json results seven");
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    for (name, value) in &parse_csv(&csv)[0] {
        assert_eq!(json[0][name].to_string().trim_matches('"'), value);
    }
    assert_eq!(json[0]["period"], 22);
    let words = |text: &str| text.replace(['"', ','], " ").split_whitespace().collect::<String>();
    assert_eq!(words(&sandbox.ok("results seven")), words(&csv));
}

#[test]
fn a_wider_range_computes_only_what_is_new() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 1..16 --name narrow");
    sandbox.ok("submit periods --max-move 1..18 --name wide");
    assert_eq!(sandbox.status("wide", "parts_done"), "16");
    assert_eq!(sandbox.status("wide", "cpu_seconds"), sandbox.status("narrow", "cpu_seconds"));

    let partial = sandbox.spawn("results wide --format csv").end();
    assert_eq!(parse_csv(&partial.stdout).len(), 16);
    assert!(partial.stderr.contains("unfinished"));

    sandbox.ok("delete narrow");
    assert_agree(&sandbox.rows("resume wide"), &reference("outcome_records.csv")[..18]);
    sandbox.ok("delete wide");
    sandbox.ok("submit periods --max-move 1..18 --name again");
    assert_eq!(sandbox.status("again", "parts_done"), "0");
}

#[test]
fn a_job_file_is_the_same_job_as_its_flags() {
    let sandbox = Sandbox::new();
    let expected = sandbox.ok("run periods --max-move 5..9 --top 3 --table top");
    let plain = "search = \"periods\"\nmax-move = \"5..9\"\ntop = 3\ntable = \"top\"\n";
    let saved = "\u{feff}# Hunt\r\n\r\nSearch = 'Periods'\r\nMAX_MOVE = '5..9'\r\ntop = '3'\r\ntable = 'Top'";
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [plain.as_bytes(), saved.as_bytes(), &utf16] {
        sandbox.write("job.toml", content);
        assert_eq!(sandbox.ok("run job.toml --threads 1"), expected);
    }
    assert_eq!(sandbox.rows("jobs").len(), 1);
}

#[test]
fn a_dry_run_estimates_and_makes_no_store() {
    let sandbox = Sandbox::new();
    let estimate = &sandbox.rows("run periods --max-move 1..64 --dry-run")[0];
    assert_eq!(estimate["size"], u64::MAX.to_string());
    assert!(estimate["cpu_seconds"].parse::<f64>().unwrap() > 1e9);
    assert!(sandbox.ok("solve subtraction 2 5 7").contains("22"));
    assert!(sandbox.files().is_empty());
}

#[test]
fn the_store_is_named_before_or_after_the_command_or_in_the_environment() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --store elsewhere --max-move 5");
    for line in ["--store elsewhere jobs", "jobs --store elsewhere", "NIMGRID_STORE=elsewhere jobs"]
    {
        assert_eq!(sandbox.rows(line)[0]["state"], "done");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 1..18 --top 5000 --name long");
    for format in ["table", "csv", "json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(&format!("results long --table top --format {format}"));
        let ended = Ended::from(command.stdout(writer).stderr(Stdio::piped()).output().unwrap());
        assert_eq!((ended.status, &*ended.stderr), (Some(0), ""));
    }
}

#[test]
fn clients_at_once_take_turns_with_an_idle_store() {
    let sandbox = Sandbox::new();
    let runs = [14, 15, 16, 17].map(|n| sandbox.spawn(&format!("run periods --max-move {n}")));
    assert!(runs.map(|run| run.succeed()).iter().all(|table| table.lines().count() == 2));
    let listings = [(); 6].map(|()| sandbox.spawn("jobs --format csv"));
    assert!(listings.map(|jobs| jobs.succeed()).iter().all(|csv| parse_csv(csv).len() == 4));
}

#[test]
fn a_job_on_a_coordinator_is_paused_resumed_cancelled_and_deleted() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--lease-time 50ms");
    let access = "--access nimgrid-store/access.json";
    let mode = sandbox.path("nimgrid-store/access.json").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    assert_eq!(sandbox.ok(&format!("submit periods --max-move 40 --name huge {access}")), "huge\n");
    assert_eq!(sandbox.status("huge", "note"), "no worker is connected");
    let watcher = sandbox.spawn("watch huge");
    let worker = sandbox.spawn(&format!("worker {access} --threads 1 --name alpha"));
    sandbox.let_advance("huge");
    assert_eq!(sandbox.rows("workers")[0]["name"], "alpha");

    let small = sandbox.rows("submit periods --max-move 1..12 --wait");
    assert_agree(&small, &reference("outcome_records.csv")[..12]);
    watcher.wait_for_log("sets/s");
    watcher.wait_for_log("best: period");

    sandbox.ok("pause huge");
    assert_eq!(sandbox.status("huge", "state"), "paused");
    assert_eq!(sandbox.rows("workers")[0]["leases"], "0");
    sandbox.ok("resume huge");
    sandbox.let_advance("huge");

    sandbox.ok("cancel huge");
    let watched = watcher.end();
    assert_eq!(watched.status, Some(1));
    assert!(watched.stderr.contains("cancelled") && !watched.stderr.contains(['\r', '\x1b']));
    sandbox.ok("delete huge");
    assert_eq!(sandbox.rows("jobs").len(), 1);

    worker.signal(Signal::TERM);
    worker.succeed();
    wait_for(|| sandbox.rows("workers").is_empty().then_some(()));
    coordinator.signal(Signal::TERM);
    coordinator.succeed();
}

#[test]
fn a_run_that_finds_a_coordinator_submits_to_it() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    assert_eq!(sandbox.rows("run periods --max-move 1..12").len(), 12);
    coordinator.wait_for_log("joined");
}

#[test]
fn a_job_submitted_to_an_idle_store_waits_for_whoever_opens_it() {
    let sandbox = Sandbox::new();
    let waiting = sandbox.spawn("submit periods --max-move 1..12 --name queued --wait");
    waiting.wait_for_log("waiting for a coordinator");
    let table = sandbox.ok("resume queued --wait");
    assert_eq!(waiting.succeed(), table);
}
