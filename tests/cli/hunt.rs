//! Long sets on real workers.

use crate::sandbox::{Record, Sandbox, assert_agree, reference, wait_for};

/// Multiplying every move by k multiplies the period by k, which makes a set as long as is needed.
const SCALED: &str = "periods --family {2k,16k,61k,75k,77k}";
const PERIOD: u64 = 3_539_830;

fn column(rows: &[Record], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

/// How many units the connected workers have finished.
fn units(sandbox: &Sandbox) -> u64 {
    sandbox.rows("workers").iter().map(|worker| worker["units"].parse::<u64>().unwrap()).sum()
}

#[test]
fn a_long_set_that_is_killed_carries_on_from_its_checkpoint() {
    let sandbox = Sandbox::new();
    let start = |memo| {
        let coordinator = sandbox.coordinator("--lease-time 20ms");
        (coordinator, sandbox.spawn(&format!("worker --threads 1 --memo {memo}")))
    };
    let (k, doomed) = (2000, start("a"));
    // Progress is 0.8 once the set has a unit of its own, and 1 at the bound.
    sandbox.ok(&format!("submit {SCALED} --param k={k} --max-steps {} --name long", k * PERIOD));
    while sandbox.let_advance("long") < 0.85 {}
    drop(doomed);

    let saved = sandbox.progress("long");
    assert!((0.85..1.0).contains(&saved), "{saved}");
    let _again = start("b");
    let next = wait_for(|| Some(sandbox.progress("long")).filter(|&now| now != saved));
    assert!(next > saved, "the set fell back from {saved} to {next}");
    sandbox.ok("watch long");
    let rows = sandbox.rows("results long");
    assert_eq!((&rows[0]["period"], &*rows[0]["preperiod"]), (&(k * PERIOD).to_string(), "0"));
}

#[test]
fn a_higher_bound_continues_only_the_unresolved_sets() {
    let sandbox = Sandbox::new();
    let job = |most: u64| format!("{SCALED} --param k=1..12 --max-steps {}", most * PERIOD);
    let solved = |most: u64| {
        let period = |k: u64| if k <= most { (k * PERIOD).to_string() } else { String::new() };
        (1..=12).map(period).collect::<Vec<_>>()
    };
    let low = sandbox.rows(&format!("run {}", job(8)));
    assert_eq!(column(&low, "period"), solved(8));
    assert_eq!((&*low[8]["status"], &low[8]["exceeds"]), ("unresolved", &low[7]["period"]));

    let _coordinator = sandbox.coordinator("");
    let _worker = sandbox.spawn("worker --memo empty");
    let high = sandbox.rows(&format!("submit {} --wait", job(11)));
    assert_eq!(column(&high, "period"), solved(11));
    assert_eq!(units(&sandbox), 4);
    assert_eq!(Sandbox::new().rows(&format!("run {}", job(11))), high);
}

#[test]
fn a_long_set_does_not_hold_up_the_rest_of_its_lease() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "sets.txt",
        format!("3000 24000 91000 112000 115000\n{}", "8 64 244 300 308\n".repeat(5)),
    );
    let _coordinator = sandbox.coordinator("--lease-time 50ms");
    sandbox.ok("submit periods --sets sets.txt --max-steps 1e18 --name long");
    let _stuck = sandbox.spawn("worker --threads 1 --memo a");
    wait_for(|| (units(&sandbox) == 1).then_some(()));
    let _other = sandbox.spawn("worker --threads 1 --memo b");
    wait_for(|| (units(&sandbox) == 6).then_some(()));
    let best = wait_for(|| Some(sandbox.status("long", "best")).filter(|best| best.contains(';')));
    let start =
        format!("period {} for set 2 of the list; set 1 of the list is open after ", 4 * PERIOD);
    assert!(
        best.starts_with(&start) && best.contains("heaps, with preperiod + period over "),
        "{best}"
    );
    assert_eq!(sandbox.status("long", "state"), "running");
}

#[test]
fn symmetric_sets_show_what_is_known_and_survive_a_kill() {
    let (sandbox, job) = (Sandbox::new(), "periods --max-move 85 --symmetric --size 5");
    let start = || {
        let coordinator = sandbox.coordinator("--lease-time 20ms");
        (
            coordinator,
            ["a", "b"].map(|name| {
                sandbox.spawn(&format!("worker --threads 1 --name {name} --memo {name}"))
            }),
        )
    };
    let doomed = start();
    sandbox.ok(&format!("submit {job} --name five"));
    while sandbox.let_advance("five") < 0.05 {}
    drop(doomed);
    assert_eq!(column(&sandbox.rows("results five --table top"), "complete"), ["no"; 10]);
    assert!(sandbox.status("five", "best").contains(" heaps, with periods over "));

    let _again = start();
    sandbox.ok("watch five");
    assert_eq!(column(&sandbox.rows("results five --table top"), "complete"), ["yes"; 10]);
    assert_eq!(sandbox.digest("five"), Sandbox::digest_of(job));
    let workers = sandbox.status("five", "workers");
    assert!(workers.starts_with("a (") && workers.contains("; b ("), "{workers}");
}

#[test]
fn verify_replays_a_long_record_and_says_what_it_skipped() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {SCALED} --param k=6 --name record"));
    let whole = sandbox.spawn("verify record").end();
    assert!(whole.stdout.contains("1 long record periods"), "{whole:?}");
    assert!(whole.stderr.contains("record: verified, with digest"), "{whole:?}");

    sandbox.ok("run periods --max-move 83 --symmetric --size 5 --name five");
    let partly = sandbox.spawn("verify five --sample 0").end();
    assert!(partly.stdout.contains("1 long record periods"), "{partly:?}");
    assert!(
        partly.stderr.lines().last().unwrap().starts_with("five: the plain rules skipped "),
        "{partly:?}"
    );
}

#[test]
fn heaps_are_listed_from_anywhere() {
    let sandbox = Sandbox::new();
    let listed = |flags: &str| sandbox.ok(&format!("solve subtraction 1,3,4 {flags}"));
    assert_eq!(listed("--heaps 6..7 --format csv"), "heap,outcome,nim_value\n6,N,2\n7,P,0\n");
    assert_eq!(
        listed("--heaps 0..1 --misere --format csv"),
        "heap,outcome,nim_value\n0,N,\n1,P,\n"
    );
    assert_eq!(listed("--heaps 1e18..1e18 --format bfile"), "1000000000000000000 1\n");
    assert_eq!(listed("--heaps 3..4 --sequence outcome --format bfile"), "3 1\n4 1\n");
    assert_eq!(listed("--p-positions --format csv"), "heap,gap\n0,2\n2,5\n");
    assert_eq!(listed("--p-positions --heaps 1..9 --format bfile"), "1 2\n2 7\n3 9\n");
    assert_eq!(listed("--gaps --heaps 0..7 --format bfile"), "1 2\n2 5\n3 2\n");
    assert!(listed("--heaps 0..1e18").lines().count() < 2000);
}

#[test]
fn bad_lists_and_families_are_refused_with_their_place() {
    let sandbox = Sandbox::new();
    for search in ["periods", "tournament"] {
        for slip in ["0", "-3", "x", "99999999999999999999"] {
            sandbox.write("sets.txt", format!("# mine\n2,5,7\n1,{slip},4\n"));
            sandbox.refuses(&format!("run {search} --sets sets.txt"), "sets.txt, line 3: ");
        }
        sandbox.refuses(&format!("run {search} --family {{s,4s+}} --param s=1..3"), "position 7");
    }
}

#[test]
#[ignore = "plays 18 billion heaps; `make check-long` runs it"]
fn every_single_set_matches() {
    let sandbox = Sandbox::new();
    for sequence in ["outcome", "nim"] {
        let mut expected = reference("single_sets.csv");
        expected.retain_mut(|row| row.remove("sequence").unwrap() == sequence);
        sandbox.write("sets.txt", column(&expected, "moves").join("\n"));
        let rows = sandbox.rows(&format!("run periods --sets sets.txt --sequence {sequence}"));
        assert_agree(&rows, &expected);
    }
}
