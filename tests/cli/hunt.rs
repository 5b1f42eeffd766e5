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
    assert_eq!(
        sandbox.status("long", "best"),
        format!("period {} for set 2 of the list", 4 * PERIOD)
    );
    assert_eq!(sandbox.status("long", "state"), "running");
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
