//! Tournaments on real workers.

use crate::sandbox::{Record, Sandbox, assert_agree, reference, wait_for};

fn tables(sandbox: &Sandbox) -> [String; 5] {
    ["summary", "ranking", "cycles", "records", "predictors"]
        .map(|table| sandbox.ok(&format!("results cup --table {table} --format csv")))
}

#[test]
fn two_workers_get_the_tables_of_one_even_if_either_is_lost() {
    const JOB: &str = "tournament --max-move 1..14 --name cup";
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("--lease-time 20ms");
    // The slowest kernel leaves time to interrupt it.
    let start =
        |memo| sandbox.spawn(&format!("NIMGRID_VECTOR=portable worker --threads 1 --memo {memo}"));
    let both_have = |column: &str| {
        let has = |worker: &&Record| worker[column] != "0";
        wait_for(|| (sandbox.rows("workers").iter().filter(has).count() == 2).then_some(()));
    };
    let (doomed, _other) = (start("a"), start("b"));
    both_have("threads");
    sandbox.ok(&format!("submit {JOB}"));
    both_have("units");
    sandbox.let_advance("cup");
    drop(doomed);
    let _again = start("c");
    sandbox.ok("watch cup");
    both_have("bytes_fetched");

    let alone = Sandbox::new();
    alone.ok(&format!("run {JOB} --threads 1"));
    assert!(tables(&sandbox) == tables(&alone));

    let mut census = reference("tournament_census.csv").pop().unwrap();
    let job =
        format!("submit tournament --max-move 1..{} --wait", census.remove("max_move").unwrap());
    assert_agree(&sandbox.rows(&job), &[census]);
}

#[test]
fn the_stored_pairs_of_a_list_are_as_solve_explains_them() {
    let sandbox = Sandbox::new();
    sandbox.write("sets.txt", "{2, 3}\n{1, 3}\n{1, 4}\n{1, 6}\n{70, 100000}\n");
    for rules in ["", "--overshoot"] {
        let pairs = sandbox.rows(&format!("run tournament --sets sets.txt --table pairs {rules}"));
        let solve = |pair: &Record| {
            sandbox.rows(&format!("solve partizan {} {} {rules}", pair["left"], pair["right"]))
        };
        assert_eq!(pairs.len(), 10);
        assert_agree(&pairs.iter().flat_map(solve).collect::<Vec<_>>(), &pairs);
    }
}
