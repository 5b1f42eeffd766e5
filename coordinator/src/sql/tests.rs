use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use nimgrid_shared::{ColumnKind, Keys, RowSink, SearchError, Table, row};

use super::catalog::{Share, SqlTable};
use super::*;

const BIG: i128 = 10_i128.pow(30);

pub fn share(job: &str, table: Table, rows: Vec<Row>) -> Share {
    let read = move |_: &Keys, sink: &mut RowSink<'_>| rows.iter().cloned().try_for_each(sink);
    Share {
        job: job.into(),
        is_partial: job == "busy",
        columns: table.columns,
        read: Arc::new(read),
    }
}

fn names(batch: &Batch) -> Vec<&str> {
    batch.columns.iter().map(|column| &*column.name).collect()
}

pub fn table(columns: &[&str]) -> Table {
    Table::new("", &columns.iter().map(|&name| (name, "")).collect::<Vec<_>>())
}

/// A store of small tables, and `toy_squares`, which has no end and counts its reads.
fn catalog(reads: &Arc<AtomicUsize>) -> Catalog {
    let values = table(&["vertex", "value"])
        .with_kind(ColumnKind::Name, &["vertex"])
        .with_kind(ColumnKind::Fraction, &["value"]);
    let payoffs = [
        row!["10", "5/4"],
        row!["9", BIG + 1],
        row!["inf", -3],
        row!["1/2", "inf"],
        row!["a", BIG],
        row!["b", "-inf"],
        row!["c", 2],
        row!["d", BIG - 1],
        row!["e", "-1/3"],
    ];
    let counter = reads.clone();
    let squares = move |keys: &Keys, sink: &mut RowSink<'_>| {
        counter.fetch_add(1, Relaxed);
        match keys.get("n") {
            Some(n) => n.parse().map_or(Ok(()), |n: u64| sink(row![n, n * n])),
            None => (0_u64..).try_for_each(|n| sink(row![n, n * n])),
        }
    };
    let counter = reads.clone();
    let numbers = move |_: &Keys, sink: &mut RowSink<'_>| {
        counter.fetch_add(1, Relaxed);
        (0..5000).try_for_each(|n| sink(row![n]))
    };
    let broken =
        |_: &Keys, sink: &mut RowSink<'_>| sink(row![1]).and(Err(SearchError::damaged("torn")));
    let with = |read, table| vec![Share { read, ..share("a", table, vec![]) }];
    let sets = vec![
        share("done", table(&["moves", "s"]), vec![row!["{2,10}", 1], row!["{2,9}", 2]]),
        share("busy", table(&["moves", "JOB", "partial"]), vec![row!["{1,12}", 7, 8]]),
    ];
    let tables = [
        ("toy_values", vec![share("a", values, payoffs.to_vec())]),
        ("toy_sets", sets),
        ("toy_squares", with(Arc::new(squares), table(&["n", "square"]).with_keys(&["n"]))),
        ("toy_numbers", with(Arc::new(numbers), table(&["n"]))),
        ("toy_broken", with(Arc::new(broken), table(&["n"]))),
    ];
    Catalog::new(tables.map(|(name, shares)| SqlTable::of_jobs(name.into(), shares)))
}

/// The whole result, and how often the counted tables were read.
fn try_query(sql: &str, limit: Duration) -> Result<(Batch, usize), QueryError> {
    let (reads, mut all) = (Arc::default(), Batch::default());
    run(sql, catalog(&reads), Patience::new(Some(limit), || false), |batch| {
        all.columns.extend(batch.columns);
        all.rows.extend(batch.rows);
        all.partial_jobs = batch.partial_jobs;
        true
    })?;
    Ok((all, reads.load(Relaxed)))
}

const AMPLE: Duration = Duration::from_secs(120);

#[track_caller]
fn check(sql: &str, expected: &str) -> (Batch, usize) {
    let (batch, reads) = try_query(sql, AMPLE).unwrap();
    let show = |row: &Row| row.iter().map(Value::to_string).collect::<Vec<_>>().join("|");
    assert_eq!(batch.rows.iter().map(show).collect::<Vec<_>>().join(" "), expected);
    (batch, reads)
}

#[track_caller]
fn refuses(sql: &str, words: &str) {
    let error = try_query(sql, AMPLE).unwrap_err().to_string();
    assert!(error.contains(words), "{sql}: {error}");
}

#[test]
fn jobs_share_a_table_and_unfinished_ones_are_marked() {
    let (all, _) =
        check("SELECT * FROM toy_sets", "done|{2,10}|1|||0 done|{2,9}|2|||0 busy|{1,12}||7|8|1");
    assert_eq!(names(&all), ["job", "moves", "s", "JOB_", "partial_", "partial"]);
    assert_eq!(all.partial_jobs, ["busy"]);
    let (done, _) = check("SELECT count(*) FROM toy_sets WHERE job = 'done'", "2");
    assert!(done.partial_jobs.is_empty());
    check("SELECT count(*) FROM toy_sets WHERE job = 'DONE' COLLATE NOCASE", "2");
    let (joined, _) =
        check("SELECT a.s, b.s FROM toy_sets a JOIN toy_sets b ON b.s = a.s + 1", "1|2");
    assert_eq!(names(&joined), ["s", "s_2"]);
}

#[test]
fn numbers_sort_as_numbers_and_stay_exact() {
    let sorted = format!("-inf -3 -1/3 5/4 2 {} {BIG} {} inf", BIG - 1, BIG + 1);
    check("SELECT value FROM toy_values ORDER BY value", &sorted);
    check(
        "WITH v AS (SELECT DISTINCT value x FROM toy_values) SELECT x FROM v ORDER BY 1",
        &sorted,
    );
    check(
        "SELECT min(value), max(v.value) AS m FROM toy_values v WHERE abs(value) < 2",
        "-1/3|5/4",
    );
    check("SELECT moves FROM toy_sets ORDER BY moves", "{1,12} {2,9} {2,10}");
    check("SELECT vertex FROM toy_values WHERE vertex IN (9, 10) ORDER BY 1", "9 10");
}

#[test]
fn arithmetic_gives_approximations() {
    let (batch, _) =
        try_query("SELECT value + 1, max(value) + 1 FROM toy_values WHERE vertex = 'a'", AMPLE)
            .unwrap();
    assert!(matches!(batch.rows[0][..], [Value::Real(_), Value::Real(_)]));
    let union = "SELECT value FROM toy_values WHERE 0 UNION SELECT value + 2 FROM toy_values";
    check(&format!("{union} WHERE vertex = 'a'"), "1e30");
    check("SELECT value * 2, exact(+value) FROM toy_values WHERE vertex = '10'", "2.5|5/4");
}

#[test]
fn literals_are_compared_exactly() {
    let vertices = |condition: &str, expected| {
        check(&format!("SELECT vertex FROM toy_values WHERE {condition} ORDER BY 1"), expected);
    };
    vertices("value = '5/4'", "10");
    vertices("value = 1.25", "10");
    vertices("value IN ('inf', '-inf')", "1/2 b");
    vertices("value BETWEEN '-1/3' AND '3/2'", "10 e");
    vertices(&format!("value = {BIG}"), "a");
    vertices(&format!("value > {BIG}"), "1/2 9");
    vertices("value < 0 AND vertex = 'inf' -- value = '1/2'", "inf");
    vertices("exact(value) = '5/4'", "10");
}

#[test]
fn functions_look_inside_values() {
    check("SELECT has('{2,15}', 15), has('{2,15}', 5), has('{2,15}', '2'), has(NULL, 1)", "1|0|1|");
    check(
        "SELECT has('(4,9) (5,6)', '(5, 6)'), has('(4,9) (5,6)', 4), has('a \"b c\"', 'b c')",
        "1|0|1",
    );
    check(
        "SELECT size('{2,5,7}'), size('(4,9) (5,6)'), size('5,3'), size(''), size('{1} {2,3}')",
        "3|2|2|0|2",
    );
    check("SELECT row_length('12,3,1', 1), row_length('12,3,1', 3), row_length('12', 2)", "12|1|0");
    check(
        "SELECT item('{2,5,70}', 1) + 1, item('{2,5,70}', -1), item('{2}', 2), item('a 007', 2)",
        "3|70||007",
    );
    check(
        "SELECT gcd(12, -18), gcd('{6,10,14}'), gcd('{6,9}', 4), gcd(0, 5), gcd(NULL, 2)",
        "6|2|1|5|",
    );
    refuses("SELECT item('{2,5}', 0)", "counts from 1");
    refuses("SELECT gcd(1.5, 3)", "whole numbers");
    check("SELECT log2(8), pow(2, 10), sqrt(-1)", "3|1024|");
    refuses("SELECT row_length('5,3', 0)", "counts rows from 1");
    refuses("SELECT row_length('a,b', 1)", "a list of numbers");
}

#[test]
fn keys_and_limits_do_not_read_the_table() {
    check("SELECT square FROM toy_squares WHERE n = 1000000", "1000000000000");
    check("SELECT square FROM toy_squares WHERE n IN (3, 4, 'x', NULL) ORDER BY 1", "9 16");
    check("SELECT square FROM toy_squares WHERE n = 3 OR (n = 4 AND square > 0) OR n = 3", "9 16");
    check("SELECT square FROM toy_squares JOIN toy_sets ON n = s ORDER BY 1", "1 4");
    check("SELECT square FROM toy_squares LIMIT 3 OFFSET 20000", "400000000 400040001 400080004");
}

#[test]
fn a_join_reads_its_inner_table_at_most_twice() {
    for sql in [
        "SELECT count(*) FROM toy_numbers a JOIN toy_numbers b ON b.n = 2.0 * a.n",
        "SELECT sum((SELECT count(*) FROM toy_numbers b WHERE b.n = 2 * a.n)) FROM toy_numbers a",
    ] {
        assert!(check(sql, "2500").1 <= 3);
    }
    check("SELECT count(*) FROM toy_values a JOIN toy_values b USING (value)", "9");
    check("SELECT count(*) FROM toy_sets a RIGHT JOIN toy_numbers b ON a.s = b.n", "5000");
}

#[test]
fn mistakes_name_cause_place_and_remedy() {
    refuses("SELECT 1\n  FORM x", "line 2, column 8: near \"x\": syntax error");
    refuses("SELECT * FROM sets", "did you mean toy_sets?");
    refuses(
        "SELECT mvoes FROM toy_sets",
        "column 8: no such column: mvoes; did you mean moves? toy_sets has job, moves",
    );
    refuses("SELECT * FROM toy_sets WHERE job = \"done\"", "single");
    refuses("SELECT hass(1, 2)", "has(moves, k)");
    refuses(" -- nothing", "empty");
    refuses("SELECT 1; SELECT 2", "one statement");
    refuses("SELECT ?", "placeholder");
    refuses(&format!("SELECT '{}'", "x".repeat(SQL_BYTES)), "over 256 kB");
    refuses("SELECT * FROM toy_broken", "damaged");
    check("SELECT ';' ; ; -- ;", ";");
}

#[test]
fn nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file").display().to_string();
    for sql in [
        "DELETE FROM toy_sets",
        "INSERT INTO toy_numbers VALUES ('a', 1, 0)",
        "CREATE TABLE t(a)",
        "DROP TABLE toy_sets",
        "PRAGMA temp_store = file",
        "BEGIN",
        &format!("ATTACH '{file}' AS other"),
        &format!("VACUUM INTO '{file}'"),
    ] {
        refuses(sql, "only read");
    }
    refuses(&format!("SELECT load_extension('{file}')"), "not authorized");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn runaway_queries_are_stopped() {
    let endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT";
    for sql in [&format!("{endless} max(n) FROM c"), "SELECT count(*) FROM toy_squares"] {
        assert!(matches!(try_query(sql, Duration::from_millis(100)), Err(QueryError::Time(_))));
    }
    refuses("SELECT zeroblob(1e9)", "over the limit of 4.00 MB");
    let patience = Patience::new(None, || false);
    let unread = run(&format!("{endless} n FROM c"), catalog(&Arc::default()), patience, |_| false);
    assert!(matches!(unread, Err(QueryError::Abandoned)));
}
