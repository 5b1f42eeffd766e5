//! Graphs and posets as other tools write them. `tests/graph_files/expected.csv` gives for each file
//! some cells of its first row or `refused`, and the words of its note or refusal.

use std::collections::BTreeSet;
use std::fs;

use crate::sandbox::{Sandbox, parse_csv};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/graph_files");

#[test]
fn each_file_is_read_rightly_or_with_a_note_or_is_refused_by_name() {
    let (sandbox, mut tried) = (Sandbox::new(), BTreeSet::from(["expected.csv".to_owned()]));
    for case in parse_csv(&fs::read_to_string(format!("{FOLDER}/expected.csv")).unwrap()) {
        let [file, search, first_row, words] =
            ["file", "search", "first_row", "stderr"].map(|column| &case[column]);
        tried.insert(file.clone());
        sandbox.write(file, fs::read(format!("{FOLDER}/{file}")).unwrap());
        let command = match search.split(' ').next().unwrap() {
            "cycle" => format!("solve {search} --file"),
            "poset" => format!("run {search} --file"),
            _ => format!("run {search} --sets"),
        };
        let ended = sandbox.spawn(&format!("{command} {file} --format csv")).end();
        if first_row == "refused" {
            ended.is_refusal(words);
            continue;
        }
        assert_eq!(ended.status, Some(0), "{ended:?}");
        assert!(ended.stderr.starts_with(&format!("note: {file} is read as ")), "{ended:?}");
        let is_quiet = ended.stderr.matches("note:").count() == 1;
        assert!(ended.stderr.contains(words) && (is_quiet || !words.is_empty()), "{ended:?}");
        let row = parse_csv(&ended.stdout).remove(0);
        for (column, value) in first_row.split_terminator(';').map(|c| c.split_once('=').unwrap()) {
            assert_eq!(row[column], value, "{file}");
        }
    }
    let files = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(tried, files.map(|name| name.into_string().unwrap()).collect());
}

#[test]
fn one_line_says_what_a_file_or_a_folder_was_taken_for() {
    let sandbox = Sandbox::new();
    sandbox.write("games/a.csv", "Source;Target;Cost\na;b;1\nb;a;2\nb;b;0\n");
    sandbox.write("games/b.dot", "digraph { a -> a [weight=1, toll=2] }");
    let notes = |line| sandbox.spawn(line).end().stderr;
    assert_eq!(
        notes("solve cycle games/a.csv"),
        "note: games/a.csv is read as CSV with ';' under the header 'Source,Target,Cost': \
         2 vertices and 3 edges\n"
    );
    let folder = notes("submit cycle --file games");
    let lines: Vec<&str> = folder.lines().collect();
    assert!(lines[0].ends_with("; DOT: 2 graphs, with 3 vertices and 4 edges in all"), "{folder}");
    assert_eq!(lines[1], "note: b.dot: the attribute 'toll' is ignored");
}

#[test]
fn a_gzipped_file_that_is_cut_short_is_refused() {
    let (sandbox, whole) = (Sandbox::new(), fs::read(format!("{FOLDER}/edges.txt.gz")).unwrap());
    sandbox.write("cut.gz", &whole[..whole.len() - 6]);
    sandbox.refuses("solve cycle cut.gz", "cannot read cut.gz");
}

#[test]
fn a_stream_of_posets_is_one_job() {
    let sandbox = Sandbox::new();
    sandbox.write("three.d6", fs::read(format!("{FOLDER}/poset-digraph6-list.d6")).unwrap());
    let rows = sandbox.rows("run poset --file three.d6 --play normal --name three");
    let values = rows.iter().map(|row| format!("{} {}", row["instance"], row["grundy"]));
    assert!(values.eq(["&BH? 2", "&BW? 1", "&B@? 3", "&BP? 3", "&B?? 1"]), "{rows:?}");
    assert!(sandbox.ok("verify three").contains("5 posets"));
    sandbox.ok("plot three --output three.svg");
    let few = sandbox.rows("run poset --file three.d6 --max-positions 4");
    assert_eq!(few.iter().filter(|row| row["status"] == "unresolved").count(), 2);
    sandbox.refuses("solve poset --file three.d6", "holds 5 posets");
    sandbox.write("ring.d6", "&BH?\n&BP_\n");
    sandbox.refuses("run poset --file ring.d6", "line 2: the relation has the cycle 0 < 1 < 2 < 0");
}
