//! Wide numbers against big rationals. A query that only compares gives the same for any numbers as
//! plain SQLite gives for their ranks.

use nimgrid_shared::{ColumnKind, Value, row};
use num_bigint::BigInt;
use num_rational::BigRational;
use oorandom::Rand64;

use super::catalog::{Catalog, SqlTable};
use super::tests::{share, table};
use super::{Patience, QueryError, run};

/// They read `t(job, id, v, partial)` and `u`, and `$1` and `$2` are numbers. Results named `v…` are
/// numbers of the tables, and rows are compared in their order.
const QUERIES: &[&str] = &[
    "SELECT id FROM t WHERE v = $1",
    "SELECT id, v < $1, v <= $1, $1 > v, v >= $2, v <> $1, v IS $2, v IS NOT $2 FROM t",
    "SELECT id, v BETWEEN $1 AND $2, v NOT IN ($1, $2), CASE v WHEN $1 THEN 1 ELSE 2 END FROM t",
    "SELECT id FROM t WHERE (v, id) > ($1, 4) AND (v, 1) <= (SELECT max(v), 1 FROM u)",
    "SELECT v, count(*) FROM t GROUP BY v",
    "SELECT v AS v2, count(*) FROM t GROUP BY 1 HAVING v2 > $1 ORDER BY v2 DESC",
    "SELECT count(DISTINCT v), min(v) AS v1, max(v) AS v2 FROM t",
    "SELECT id, max(v) AS v1 FROM t WHERE v < $1",
    "SELECT id % 3, min(v) AS v1 FROM t GROUP BY 1 HAVING max(v) >= $1 ORDER BY min(v), 1",
    "SELECT DISTINCT v FROM t ORDER BY v NULLS LAST LIMIT 5 OFFSET 1",
    "SELECT * FROM t ORDER BY 3 DESC, 2",
    "SELECT u.*, t.id FROM t JOIN u ON t.id = u.id ORDER BY 3, 2",
    "SELECT id AS n, v AS v1 FROM t UNION ALL SELECT 20, NULL ORDER BY v1 COLLATE NOCASE, id",
    "SELECT id AS n, +v AS v1, -id AS id FROM t ORDER BY v > $1, id",
    "SELECT t.id, u.id FROM t JOIN u USING (v) ORDER BY 1, 2",
    "SELECT t.id, u.id FROM t LEFT JOIN u ON u.v = t.v ORDER BY 1, 2",
    "SELECT t.id, u.id FROM t, u WHERE t.v < u.v ORDER BY 1, 2",
    "SELECT id, (SELECT count(*) FROM u WHERE u.v <= t.v), EXISTS (SELECT * FROM u WHERE u.v > t.v) FROM t",
    "SELECT id, v IN (SELECT v FROM u), (v, id) IN (SELECT v, id FROM u) FROM t",
    "WITH s AS (SELECT v FROM u) SELECT id FROM t WHERE v IN s ORDER BY id",
    "SELECT id FROM t WHERE v > (SELECT v FROM u ORDER BY v LIMIT 1 OFFSET 5)",
    "SELECT v FROM t UNION SELECT v FROM u ORDER BY v DESC LIMIT 9",
    "SELECT * FROM t UNION ALL SELECT * FROM u ORDER BY v, id",
    "SELECT v FROM t EXCEPT SELECT v FROM u ORDER BY 1",
    "SELECT v FROM t INTERSECT SELECT v FROM u ORDER BY 1",
    "SELECT x AS v FROM (SELECT NULL AS x UNION ALL SELECT v FROM t) WHERE x > $1 ORDER BY x",
    "WITH a AS (SELECT * FROM b), b(i, x) AS (SELECT id, v FROM t) SELECT i FROM a ORDER BY x, i",
    "SELECT id FROM (SELECT * FROM (SELECT id, max(v) FROM t GROUP BY id) ORDER BY 2, 1 LIMIT 2, 5)",
    "SELECT id FROM (SELECT id, min(v) FROM t GROUP BY id) WHERE \"min(v)\" > $1 LIMIT(1),(SELECT 3 LIMIT 0,1)",
    "SELECT id, rank() OVER (ORDER BY v), count(*) OVER (PARTITION BY v) FROM t ORDER BY id",
    "SELECT id, lag(v) OVER w AS v1, max(v) OVER w AS v2 FROM t WINDOW w AS (ORDER BY v, id) ORDER BY v1, id",
    "SELECT group_concat(id ORDER BY v, id), count(*) FILTER (WHERE v > $1) FROM t",
    "SELECT max(t.v, u.v) AS v1, nullif(t.v, u.v) AS v2 FROM t JOIN u USING (id) ORDER BY 1, 2",
    "SELECT id FROM t ORDER BY CASE WHEN id % 2 THEN v ELSE coalesce(v, number(exact($1))) END, id",
    "SELECT id FROM t WHERE -v < -number(exact($1)) ORDER BY -v, id",
    "WITH RECURSIVE up(v) AS (SELECT min(v) FROM t UNION ALL \
     SELECT (SELECT min(t.v) FROM t WHERE t.v > up.v) FROM up WHERE v NOTNULL) SELECT v FROM up",
    "WITH k(x) AS (VALUES (number(exact($1))), (number(exact($2)))) \
     SELECT id FROM t, k WHERE v >= x ORDER BY x, id",
];

/// Distinct numbers in order, in crowds that floating point cannot tell apart.
fn numbers(random: &mut Rand64, kind: ColumnKind) -> Vec<BigRational> {
    let mut below = |limit: u64| random.rand_range(0..limit);
    let power = |base: u32, exponent| BigRational::from(BigInt::from(base).pow(exponent));
    let mut centres = vec![power(1, 0), power(10, 17), power(2, 63), power(10, 20), power(2, 126)];
    if kind == ColumnKind::Fraction {
        centres.extend([power(0, 1), power(3, 1).recip(), power(10, 400)]);
    }
    let mut numbers = Vec::new();
    for _ in 0..3 {
        let centre = centres[below(centres.len() as u64) as usize].clone();
        let centre = if below(3) == 0 { -centre } else { centre };
        let digits =
            if kind == ColumnKind::Fraction { [0, 1, 17, 40, 1200][below(5) as usize] } else { 0 };
        let step = power(10, digits).recip();
        numbers.extend((0..4).map(|_| &centre + &step * BigInt::from(below(7) as i64 - 3)));
    }
    // Cross-multiplied, since `Ratio::cmp` recurses too deeply for these.
    numbers.sort_by(|a, b| (a.numer() * b.denom()).cmp(&(b.numer() * a.denom())));
    numbers.dedup_by_key(|number| number.to_string());
    numbers
}

fn cell(number: &BigRational) -> Value {
    let text = number.to_string();
    text.parse().map_or(Value::Text(text), Value::Integer)
}

fn answer(
    sql: &str,
    tables: &[Vec<Value>],
    kind: ColumnKind,
) -> Result<(Vec<String>, Vec<Vec<Value>>), QueryError> {
    let tables = ["t", "u"].into_iter().zip(tables).map(|(name, values)| {
        let rows = (0_u32..).zip(values).map(|(id, value)| row![id, value.clone()]).collect();
        let columns = table(&["id", "v"]).with_kind(kind, &["v"]);
        SqlTable::of_jobs(name.into(), vec![share("a", columns, rows)])
    });
    let (mut columns, mut rows) = (Vec::new(), Vec::new());
    run(sql, Catalog::new(tables), Patience::new(None, || false), |batch| {
        columns.extend(batch.columns.into_iter().map(|column| column.name));
        rows.extend(batch.rows);
        true
    })?;
    Ok((columns, rows))
}

#[test]
fn numbers_of_any_size_behave_as_their_ranks_do() {
    for seed in 0..24 {
        let random = &mut Rand64::new(seed);
        let kind = if seed % 3 == 0 { ColumnKind::Plain } else { ColumnKind::Fraction };
        let numbers = numbers(random, kind);
        let mut pick = || random.rand_range(0..numbers.len() as u64) as usize;
        let picks = [(); 2].map(|()| Vec::from_iter((0..12).map(|n| (n != 7).then(&mut pick))));
        let tables = |value: &dyn Fn(usize) -> Value| {
            picks.each_ref().map(|picks| picks.iter().map(|pick| pick.map(value).into()).collect())
        };
        for query in QUERIES {
            let (first, second) = (pick(), pick());
            let with = |literal: &dyn Fn(usize) -> String| {
                query.replace("$1", &literal(first)).replace("$2", &literal(second))
            };
            let ranked = with(&|rank| rank.to_string());
            let (columns, mut expected) =
                answer(&ranked, &tables(&Value::from), ColumnKind::Plain).unwrap();
            for (value, column) in expected.iter_mut().flat_map(|row| row.iter_mut().zip(&columns))
            {
                if let (Value::Integer(rank), true) =
                    (&value, column.starts_with('v') && !column.contains(' '))
                {
                    *value = cell(&numbers[*rank as usize]);
                }
            }
            let sql = with(&|rank| match &numbers[rank] {
                number if number.is_integer() => format!("({number})"),
                number => format!("'{number}'"),
            });
            let found = answer(&sql, &tables(&|rank| cell(&numbers[rank])), kind);
            let found = found.unwrap_or_else(|error| panic!("seed {seed}: {query}: {error}"));
            assert_eq!(found.1, expected, "seed {seed}: {query}");
        }
    }
}

#[test]
fn decimals_are_exact_and_results_of_arithmetic_are_not() {
    let values = ["99999999999999999/100000000000000000", "1", "1/3", "-1/3", "1/10", "inf", "win"];
    let ids = |test: &str| {
        let sql = format!("SELECT group_concat(id, '') FROM t WHERE {test}");
        answer(&sql, &[values.map(Value::from).into()], ColumnKind::Fraction).unwrap().1[0][0]
            .to_string()
    };
    for (test, expected) in [
        ("v = 1", "1"),
        ("v = 1.0", "1"),
        ("v < 1 AND v > 0.5", "0"),
        ("v = 0.99999999999999999", "0"),
        ("v IN (0.1, 1e0, '2/6', 'WIN')", "124"),
        ("v = 0.3333333333333333", ""),
        ("v = 1.0 / 3", "2"),
        ("v IN (SELECT v * 2 FROM t WHERE id = 4 UNION SELECT 1.0 / 3)", "2"),
        ("abs(v) = '1/3'", "23"),
        ("v > 1e400 AND v <> 'win'", "5"),
        ("v = 'WIN' COLLATE NOCASE", "6"),
        ("v IS TRUE AND typeof(v) = 'real' AND v || '' LIKE '0.%'", "24"),
    ] {
        assert_eq!(ids(test), expected, "{test}");
    }
}

#[test]
fn a_column_may_turn_out_wide_after_rows_have_gone_out() {
    let big = 10_i128.pow(20);
    let values: Vec<Value> = (1..=9000).chain([-big, big + 1, big]).map(Value::from).collect();
    let sql = format!("SELECT v FROM t WHERE v > 0 AND v <= {big}");
    let (columns, rows) = answer(&sql, std::slice::from_ref(&values), ColumnKind::Plain).unwrap();
    assert!(columns == ["v"] && rows.concat() == [&values[..9000], &[big.into()]].concat());
    let changing = answer("SELECT v, random() FROM t", &[values], ColumnKind::Plain);
    assert!(changing.unwrap_err().to_string().contains("add an ORDER BY"));
}

#[test]
fn a_query_that_doubles_when_rewritten_is_refused() {
    let nest = |inner: String, _| format!("SELECT ({inner}) AS x ORDER BY x");
    let sql = (0..8).fold(format!("SELECT v FROM t WHERE job <> '{}'", "x".repeat(20_000)), nest);
    let refusal = answer(&sql, &[vec!["1/2".into()]], ColumnKind::Fraction).unwrap_err();
    assert!(refusal.to_string().contains("nest fewer"), "{refusal}");
}
