use nimgrid_shared::{Value, row};

use super::*;

fn write(format: Format, columns: &[&str], rows: Vec<Row>) -> Result<tempfile::TempPath> {
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    let columns = columns.iter().map(ToString::to_string).collect();
    let mut printer = Printer::to(Destination::file(&file)?, format, columns)?;
    rows.into_iter().try_for_each(|row| printer.row(row))?;
    printer.finish().map(|()| file)
}

fn print(format: Format, rows: Vec<Row>) -> String {
    match write(format, &["n", "text"], rows) {
        Ok(file) => std::fs::read_to_string(file).unwrap(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn each_format_keeps_numbers_exact_and_text_as_text() {
    let rows = || vec![row![1_u128 << 70, "{1,2}"], row![None::<u8>, "\"\x1b"]];
    assert_eq!(
        print(Format::Csv, rows()),
        "n,text\n1180591620717411303424,\"{1,2}\"\n,\"\"\"\x1b\"\n"
    );
    assert_eq!(
        print(Format::Json, rows()),
        "[\n  {\"n\": 1180591620717411303424, \"text\": \"{1,2}\"},\n  \
             {\"n\": null, \"text\": \"\\\"\\u001b\"}\n]\n"
    );
    let table = print(Format::Table, rows());
    let lines: Vec<&str> = table.lines().map(str::trim_start).collect();
    assert_eq!(lines, ["n  text", "1180591620717411303424  {1,2}", "\"\u{fffd}"]);
}

#[test]
fn an_empty_table_is_still_well_formed() {
    assert_eq!(print(Format::Csv, vec![]), "n,text\n");
    assert_eq!(print(Format::Json, vec![]), "[]\n");
}

#[test]
fn only_the_table_format_cuts_and_it_says_so() {
    let rows = || (0..1500_u32).map(|n| row![n, "x"]).collect();
    assert_eq!(print(Format::Csv, rows()).lines().count(), 1501);
    assert!(print(Format::Table, rows()).lines().last().unwrap().contains("first 1000 rows"));
}

#[test]
fn csv_quotes_only_what_some_reader_would_split_or_skip() {
    let rows = vec![row!["a;b", ""], row!["", "a\tb"], row!["", ""], row!["a\nb", "a b"]];
    assert_eq!(print(Format::Csv, rows), "n,text\n\"a;b\",\n,\"a\tb\"\n,\n\"a\nb\",a b\n");
    let lone = write(Format::Csv, &["a"], vec![row![";"], row![""], row![1]]).unwrap();
    assert_eq!(std::fs::read_to_string(lone).unwrap(), "a\n\";\"\n\"\"\n1\n");
}

#[test]
fn csv_defuses_formulas_but_not_numbers() {
    let texts = ["=1+1", "+1", "-2+3", "@A1", " =1", "\t=1", "a;=1", "-5/4", "-inf", "-3"];
    let printed = print(Format::Csv, texts.map(|text| row![-1, text]).to_vec());
    let cells: Vec<&str> = printed.lines().skip(1).map(|line| &line[3..]).collect();
    let defused = ["'=1+1", "'+1", "'-2+3", "'@A1", "' =1", "\"'\t=1\"", "\"a;=1\""];
    assert_eq!(cells, [&defused[..], &texts[7..]].concat());
}

#[test]
fn a_huge_approximation_does_not_pass_for_a_whole_number() {
    for format in [Format::Table, Format::Csv] {
        assert!(print(format, vec![vec![Value::Real(1.5e20), "".into()]]).contains("1.5e20"));
    }
}

#[test]
fn a_bfile_is_consecutive_whole_numbers() {
    let bfile = |rows| print(Format::Bfile, rows);
    assert_eq!(bfile(vec![row![0, -7], row![1, 1_u128 << 70]]), "0 -7\n1 1180591620717411303424\n");
    assert!(bfile(vec![row![1, 2], row![3, 4]]).contains("row 2 has 3 after 1"));
    assert!(bfile(vec![row![1, "5/4"]]).contains("row 1 is '1', '5/4'"));
    assert!(bfile(vec![row![1, None::<u8>]]).contains("only whole numbers"));
    let numbered = write(Format::Bfile, &["a"], vec![row![5], row![8]]).unwrap();
    assert_eq!(std::fs::read_to_string(numbered).unwrap(), "1 5\n2 8\n");
    assert!(write(Format::Bfile, &["a", "b", "c"], vec![]).is_err());
}

#[test]
fn latex_sets_numbers_in_maths_and_escapes_text() {
    let rows = vec![row!["-5/4", "{2,5}"], row!["-inf", r"[\input x_1 & 5%"], row![7, "a -> b"]];
    let expected = r"\begin{tabular}{rl}
\hline
n & text \\
\hline
$-5/4$ & \{2,5\} \\
$-\infty$ & {[}\textbackslash{}input x\_1 \& 5\% \\
$7$ & a $\to$ b \\
\hline
\end{tabular}
";
    assert_eq!(print(Format::Latex, rows), expected);
    let long = print(Format::Latex, (0..2500_u32).map(|n| row![n, "x"]).collect());
    assert_eq!((long.lines().count(), long.matches("begin").count()), (2506, 1));
}

#[test]
fn a_sqlite_column_has_one_type_that_loses_nothing() {
    let rows = vec![row![1, 1, 1, 1_u64 << 60], row![1_u64 << 60, "5/4", 1_u128 << 70, None::<u8>]];
    let file = write(Format::Sqlite, &["a", "b\"", "c", "d"], rows).unwrap();
    let sql = r#"SELECT group_concat(concat_ws(' ', quote(a), quote("b"""), quote(c), quote(d)))
                 FROM results"#;
    let database = rusqlite::Connection::open(&file).unwrap();
    assert_eq!(
        database.query_one(sql, (), |row| row.get::<_, String>(0)).unwrap(),
        "1 '1' '1' '1152921504606846976',1152921504606846976 '5/4' '1180591620717411303424' NULL"
    );
}
