//! The `periods` search, as the engine sees it.

use nimgrid_searches::{Periods, registry};
use nimgrid_shared::engine::JobSpec;
use nimgrid_shared::{Local, Row, Search};

fn search(max_move: &str, top: u64) -> Periods {
    Periods::new(max_move.parse().unwrap(), top).unwrap()
}

fn cells(row: &Row) -> Vec<String> {
    row.iter().map(ToString::to_string).collect()
}

fn lines(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| cells(row).join(" ")).collect()
}

fn reference(csv: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect()
}

#[test]
fn records_match_the_reference() {
    let expected = reference(include_str!("reference/outcome_records.csv"));
    let rows = Local::default().run(&search("1..30", 1), "records").unwrap();
    assert_eq!(rows.len(), expected.len());
    for (i, (row, expected)) in rows.iter().zip(&expected).enumerate() {
        let row = cells(row);
        assert_eq!(*expected, [0, 2, 3, 4, 5, 6].map(|column| &row[column])[..]);
        assert_eq!(row[1], (1_u64 << i).to_string());
    }
}

#[test]
fn tables_have_their_columns() {
    let search = search("3", 3);
    let expected: [(&str, &str, &[&str]); 3] = [
        (
            "records",
            "max_move sets period preperiod moves holders period_sum exponent unresolved",
            &["3 4 6 0 {3} 1 17 0.8617 0"],
        ),
        ("histogram", "max_move period sets", &["3 2 1", "3 4 1", "3 5 1", "3 6 1"]),
        (
            "top",
            "moves period preperiod max_move size gcd status",
            &["{3} 6 0 3 1 3 solved", "{2,3} 5 0 3 2 1 solved", "{1,2,3} 4 0 3 3 1 solved"],
        ),
    ];
    assert_eq!(search.tables().len(), expected.len());
    for (table, (name, columns, rows)) in search.tables().iter().zip(expected) {
        let names: Vec<&str> = table.columns.iter().map(|column| &*column.name).collect();
        assert_eq!((&*table.name, &*names.join(" ")), (name, columns));
        assert_eq!(lines(&Local::default().run(&search, name).unwrap()), rows);
    }
}

#[test]
fn the_order_of_units_does_not_matter() {
    let search = search("26", 300);
    let (mut orderly, mut unruly) = (Local::default(), Local::unruly(1));
    for table in ["records", "histogram", "top"] {
        assert_eq!(orderly.run(&search, table).unwrap(), unruly.run(&search, table).unwrap());
    }
}

#[test]
fn jobs_share_parts() {
    assert_eq!(search("1..32", 10).parts().unwrap()[..30], search("1..30", 100).parts().unwrap());
}

#[test]
fn bad_parameters_name_their_cause() {
    for (parameters, cause) in [
        (r#"{"max_move":"0..5"}"#, "--max-move cannot include 0"),
        (r#"{"max_move":"1..18446744073709551615"}"#, "cannot include 18446744073709551615"),
        (r#"{"max_move":"65"}"#, "--max-move cannot include 65"),
        (r#"{"max_move":"5","top":0}"#, "--top cannot be 0"),
        (r#"{"max_move":"5","top":10001}"#, "--top cannot be 10001"),
        (r#"{"max_move":"5","tpo":1}"#, "unknown field `tpo`"),
    ] {
        let job = JobSpec { search: "periods".into(), parameters: parameters.into() };
        let message = registry().open_search(&job).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
