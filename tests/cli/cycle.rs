//! Cycle games on real workers.

use rustix::process::Signal;

use crate::sandbox::{Record, Sandbox, parse_csv, wait_for};

/// One graph that lasts long enough to be interrupted several times.
const HARD: &str = "cycle --random 1 --vertices 200 --seed 2 --name hard --format csv";

#[test]
fn one_hard_graph_is_shared_by_two_workers_and_outlasts_kills() {
    let unbroken = Sandbox::new().ok(&format!("run {HARD} --threads 1"));

    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--lease-time 100ms");
    let start = |name| sandbox.spawn(&format!("worker --name {name} --memo {name} --threads 1"));
    let (doomed, other) = (start("a"), start("b"));
    wait_for(|| (sandbox.rows("workers").len() == 2).then_some(()));
    sandbox.ok(&format!("submit {HARD}"));
    let has_helped = |worker: &Record| worker["units"] != "0";
    wait_for(|| sandbox.rows("workers").iter().all(has_helped).then_some(()));
    doomed.signal(Signal::KILL);
    let seen = sandbox.let_advance("hard");
    drop((coordinator, other));

    assert!((seen..1.0).contains(&sandbox.progress("hard")));
    let bounds = sandbox.status("hard", "best");
    let (lower, upper) = bounds.strip_prefix("value from ").unwrap().split_once(" to ").unwrap();
    let [lower, value, upper] =
        [lower, &parse_csv(&unbroken)[0]["value"], upper].map(|n| n.parse::<f64>().unwrap());
    assert!(lower <= value && value <= upper, "{bounds}");
    assert_eq!(sandbox.ok("resume hard --format csv"), unbroken);
}

#[test]
fn a_solved_graph_is_not_searched_again_under_another_name() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "a b 1\nb a 2\n");
    sandbox.write("b.txt", "from,to,weight\na,b,1\nb,a,2\n");
    let first = sandbox.ok("run cycle --file a.txt --format csv");
    sandbox.ok("submit cycle --file b.txt --name again");
    assert_eq!(sandbox.status("again", "state"), "done");
    assert_eq!(sandbox.ok("results again --format csv"), first.replace("a.txt", "b.txt"));
}

#[test]
fn the_graph_travels_with_the_job() {
    let sandbox = Sandbox::new();
    sandbox.write("game.pg", "parity 2;\n0 3 0 0,1;\n1 4 1 0,1;\n");
    let ended = sandbox.spawn("submit cycle --file game.pg --game mean-payoff --name g").end();
    let note = "note: a PGSolver file's second column is read as the vertex's weight\n";
    assert!(ended.stderr.contains(note), "{ended:?}");
    std::fs::remove_file(sandbox.path("game.pg")).unwrap();
    assert_eq!(
        sandbox.ok("resume g --format csv"),
        "instance,vertex,to_move,value,move\ngame.pg,0,max,7/2,0 -> 1\ngame.pg,1,min,7/2,1 -> 0\n"
    );
}

#[test]
fn a_bad_graph_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("good.txt", "a b 1\nb a 2\n");
    sandbox.write("games/bad.txt", "a b 1\nb a two\n");
    sandbox.write("short.gr", "p sp 2 2\na 1 2 1\n");
    sandbox.refuses("run cycle --file games", "bad.txt, line 2: 'two' is not a weight");
    sandbox.refuses("solve cycle short.gr", "short.gr, line 2: the header announces 2 edges");
    sandbox.refuses("run cycle --file good.txt --start z", "'z', which is no vertex");
    sandbox.refuses("run cycle --file good.txt --draw-length", "add --game repetition");
    sandbox.refuses("run cycle --file good.txt --weights 0..1", "its own weights");
}
