//! `query`, and exporting.

use std::fs;

use rustix::process::Signal;

use crate::sandbox::{Ended, Record, Sandbox, assert_agree, reference, wait_for};

const ENDLESS: &str = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT";

#[track_caller]
pub fn query(sandbox: &Sandbox, sql: &str) -> Vec<Record> {
    sandbox.rows(&format!("query {} --timeout 10m", shlex::try_quote(sql).unwrap()))
}

/// Checks that each table of a job reads in SQL as `results` prints it, and that `--schema` agrees.
#[track_caller]
pub fn check_tables(sandbox: &Sandbox, job: &str) {
    let status = &sandbox.rows(&format!("status {job}"))[0];
    for table in status["tables"].split(' ') {
        let name = format!("{}_{table}", status["search"]);
        let rows = query(sandbox, &format!("SELECT * FROM {name} WHERE job = '{job}'"));
        assert_agree(&rows, &sandbox.rows(&format!("results {job} --table {table}")));
    }
}

/// Checks that looking up each key finds the rows that a scan does. `+` hides a column from lookups.
#[track_caller]
pub fn check_lookups(sandbox: &Sandbox, table: &str, keys: &[&str], wanted: &str) {
    let [found, scanned] = ["", "+"].map(|hide| {
        let equal: Vec<_> = keys.iter().map(|key| format!("{hide}t.{key} = w.{key}")).collect();
        let (equal, keys) = (equal.join(" AND "), keys.join(", "));
        let joined = format!("SELECT t.* FROM w CROSS JOIN {table} t ON {equal}");
        let mut rows = query(sandbox, &format!("WITH w({keys}) AS ({wanted}) {joined}"));
        rows.sort();
        rows
    });
    assert!(!found.is_empty() && found == scanned, "{found:?} {scanned:?}");
}

#[test]
fn every_table_of_every_job_can_be_queried() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 1..9 --name hunt");
    sandbox.ok("run periods --family {s,2s+1} --param s=1..5 --name family");
    sandbox.ok("run chomp --rows 3 --cols 5 --grundy --name bar");
    sandbox.ok("run tournament --max-move 1..4 --name cup");
    ["hunt", "family", "bar", "cup"].into_iter().for_each(|job| check_tables(&sandbox, job));

    let schema = sandbox.rows("query --schema");
    assert!(schema.iter().all(|column| !column["meaning"].is_empty()));
    let unquoted = schema
        .iter()
        .map(|c| format!("SELECT count({}) FROM {}", c["column_name"], c["table_name"]));
    assert_eq!(
        query(&sandbox, &unquoted.collect::<Vec<_>>().join(" UNION ALL ")).len(),
        schema.len()
    );
    assert_eq!(sandbox.rows("query --schema chomp_summary").len(), 4);
    let joined =
        "SELECT search FROM jobs JOIN periods_sets USING (job) WHERE has(moves, 11) AND s = 5";
    assert_eq!(query(&sandbox, joined)[0]["search"], "periods");
}

#[test]
fn lookups_agree_with_scans() {
    let sandbox = Sandbox::new();
    for board in ["3 --cols 6", "6 --cols 3", "7 --cols 8", "5 --cols 4 --grundy"] {
        sandbox.ok(&format!("run chomp --rows {board}"));
    }
    let positions = "SELECT DISTINCT position FROM chomp_positions WHERE row_length(position, 1) < 5 \
                     UNION VALUES ('9,8'), ('2,3'), (''), ('2x2'), ('x'), ('6,5')";
    check_lookups(&sandbox, "chomp_positions", &["position"], positions);

    // These 595 sets take three tiles.
    sandbox.ok("run tournament --max-move 1..34 --size 1..2");
    let sets = "VALUES ('{1}'), ('{1,3}'), ('{2,34}'), ('{33,34}'), ('{1,2,3}'), ('1,3'), ('}')";
    check_lookups(&sandbox, "tournament_pairs", &["left"], "VALUES ('{2,32}'), ('{')");
    check_lookups(&sandbox, "tournament_pairs", &["right"], "VALUES ('{2,34}')");
    let select = |hide| {
        let sql =
            format!("SELECT * FROM tournament_pairs WHERE {hide}left IN s AND {hide}right IN s");
        query(&sandbox, &format!("WITH s AS ({sets}) {sql} ORDER BY left, right"))
    };
    assert!(select("").len() == 6 && select("") == select("+"));
}

#[test]
fn results_are_exported_in_each_format() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 1..12 --name hunt");
    let select = "query 'SELECT max_move, period FROM periods_records'";
    let records = reference("outcome_records.csv");
    let terms = records[..12].iter().map(|row| format!("{} {}\n", row["max_move"], row["period"]));
    assert_eq!(sandbox.ok(&format!("{select} --format bfile")), terms.collect::<String>());
    for (file, format) in
        [("a.csv", "csv"), ("a.JSON", "json"), ("a.tex", "latex"), ("b389689.txt", "bfile")]
    {
        assert_eq!(sandbox.ok(&format!("{select} --output {file}")), "");
        let printed = sandbox.ok(&format!("{select} --format {format}"));
        assert_eq!(fs::read_to_string(sandbox.path(file)).unwrap(), printed);
    }
    sandbox.ok("results hunt -o a.sqlite");
    let database = rusqlite::Connection::open(sandbox.path("a.sqlite")).unwrap();
    let moves =
        database.query_one("SELECT moves FROM results WHERE period = 22", (), |row| row.get(0));
    assert_eq!(moves, Ok("{2,5,7}".to_owned()));

    sandbox.write(
        "saved.sql",
        "\u{feff}-- the longest\r\nSELECT max(period) AS p\r\nFROM periods_records;\r\n",
    );
    let file = fs::File::open(sandbox.path("saved.sql")).unwrap();
    let piped = Ended::from(sandbox.command("query - --format csv").stdin(file).output().unwrap());
    assert_eq!(piped.stdout, format!("p\n{}\n", records[11]["period"]));
}

#[test]
fn a_failed_or_interrupted_export_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    sandbox.ok("run periods --max-move 1..5 --name hunt");
    sandbox.write("out/old.csv", "old");
    let files = || sandbox.path("out").read_dir().unwrap().count();
    let refuses = |line: &str, words| sandbox.spawn(line).end().is_refusal(words);
    refuses("query 'SELECT 1 FROM missing' -o out/old.csv", "no such table: missing");
    refuses("results hunt --format bfile -o out/old.csv", "these rows have 12");
    refuses("results hunt -o out/new.xlsx", "add --format");
    refuses("results hunt -o missing/new.csv", "cannot write missing/new.csv");
    refuses("query --schema records", "did you mean periods_records?");
    refuses("query 'SELECT 1' --timeout 0", "above 0");
    let export = sandbox.spawn(&format!("query '{ENDLESS} max(n) FROM c' -o out/old.csv"));
    wait_for(|| (files() == 2).then_some(()));
    export.signal(Signal::INT);
    assert_eq!(export.end().status, Some(130));
    assert_eq!((files(), &*fs::read(sandbox.path("out/old.csv")).unwrap()), (1, &b"old"[..]));
}

#[test]
fn a_running_job_is_partial_and_outlives_runaway_queries() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("--lease-time 50ms");
    let _worker = sandbox.spawn("worker --threads 1 --name bee");
    sandbox.ok("submit periods --max-move 1..40 --name hunt");
    let select =
        "query 'SELECT period, partial FROM periods_records WHERE max_move = 7' --format csv";
    let found = wait_for(|| {
        let ended =
            sandbox.spawn(&format!("{select} --access nimgrid-store/reader-access.json")).end();
        Some(ended).filter(|ended| ended.stdout.lines().count() == 2)
    });
    assert!(found.stdout.ends_with("22,1\n") && found.stderr.contains("hunt is unfinished"));
    assert_eq!(query(&sandbox, "SELECT name FROM workers")[0]["name"], "bee");

    for (sql, words) in [
        ("max(n) FROM c' --timeout 200ms", "time limit of 200ms"),
        ("n, zeroblob(3e6) || n FROM c ORDER BY -n' --timeout 2m", "memory limit of 512 MB"),
    ] {
        let ended = sandbox.spawn(&format!("query '{ENDLESS} {sql}")).end();
        assert!(ended.status == Some(1) && ended.stderr.contains(words), "{ended:?}");
    }
    sandbox.let_advance("hunt");
    assert_eq!(query(&sandbox, "SELECT state FROM jobs")[0]["state"], "running");
}

#[test]
fn payoffs_are_exact_numbers_and_names_stay_text() {
    let (sandbox, big) = (Sandbox::new(), 10_i128.pow(24));
    let loops = format!("=1+1 =1+1 {}\n9 9 {big}\n10 10 -1.25\nx x 3\ny y 0.5\n", big + 1);
    sandbox.write("g.txt", loops);
    sandbox.ok("run cycle --file g.txt --game mean-payoff --name loops");
    check_tables(&sandbox, "loops");
    let sql = "SELECT DISTINCT vertex, value FROM cycle_values ORDER BY value";
    let sorted = format!("vertex,value\n10,-5/4\ny,1/2\nx,3\n9,{big}\n'=1+1,{}\n", big + 1);
    assert_eq!(sandbox.ok(&format!("query '{sql}' --format csv")), sorted);
    let sql = "SELECT max(value) FROM cycle_values WHERE vertex = 10 AND value = '-5/4'";
    assert_eq!(query(&sandbox, sql)[0]["max(value)"], "-5/4");
}

#[test]
fn numbers_that_floating_point_confuses_stay_apart() {
    let (sandbox, close) = (Sandbox::new(), "99999999999999999/100000000000000000");
    sandbox.write("graphs/close.txt", format!("a a {close}"));
    sandbox.write("graphs/one.txt", "a a 1");
    sandbox.ok("run cycle --file graphs");
    let values = |clause: &str| -> Vec<String> {
        let rows = query(&sandbox, &format!("SELECT value FROM cycle_values {clause}"));
        rows.into_iter().map(|row| row["value"].clone()).collect()
    };
    assert_eq!([values("WHERE value = 1"), values("WHERE value < 1")], [["1"], [close]]);
    assert_eq!(values("GROUP BY value"), [close, "1"]);
}

#[test]
fn poset_lookups_agree_with_scans() {
    let sandbox = Sandbox::new();
    sandbox.write("order.txt", "\"a, b\" < c\nd < c\nd < e\n");
    for (number, poset) in
        ["divisors 10..30", "chains 2x2x3", "boolean 3", "file order.txt"].iter().enumerate()
    {
        sandbox.ok(&format!("run poset --{poset} --name p{number}"));
        check_tables(&sandbox, &format!("p{number}"));
    }
    let all = "SELECT position FROM poset_positions UNION VALUES (''), ('{}'), ('{2,4}'), ('\"')";
    check_lookups(&sandbox, "poset_positions", &["position"], all);
    check_lookups(&sandbox, "poset_positions", &["n"], "VALUES (12), (31), (18.0), ('x')");
    check_lookups(&sandbox, "poset_positions", &["n", "position"], "VALUES (12, '{4,6}')");
}
