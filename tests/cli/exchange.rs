//! Jobs that travel between stores, and their citations.

use std::fs;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::liar::{Output, lie};
use crate::markdown::ROOT;
use crate::sandbox::Sandbox;

const HEADER: usize = 16;
const CHOMP: &str = "chomp --rows 14 --cols 14";

/// The export of a job that ran in a store of its own.
fn export_of(job: &str, flags: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {job} --name theirs"));
    sandbox.ok(&format!("export theirs --output job.nimgrid --by 'A. Sender' {flags}"));
    fs::read(sandbox.path("job.nimgrid")).unwrap()
}

fn with_file(export: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("job.nimgrid", export);
    sandbox
}

fn items_of(export: &[u8]) -> Vec<Vec<u8>> {
    let mut rest = &export[HEADER..];
    let next = || {
        let (length, after) = rest.split_first_chunk()?;
        let (item, after) = after.split_at(u32::from_le_bytes(*length) as usize);
        rest = &after[8..];
        Some(item.to_vec())
    };
    std::iter::from_fn(next).collect()
}

/// An export whose checksums hold, whatever its items are.
fn forged(export: &[u8], change: impl FnOnce(&mut Vec<Vec<u8>>)) -> Vec<u8> {
    let (mut items, mut file, mut checksum) = (items_of(export), export[..HEADER].to_vec(), 0);
    change(&mut items);
    for item in items {
        checksum = xxh3_64_with_seed(&item, checksum);
        file.extend(
            [&(item.len() as u32).to_le_bytes()[..], &item, &checksum.to_le_bytes()].concat(),
        );
    }
    file
}

#[test]
fn a_job_of_each_search_arrives_whole_and_travels_on() {
    let graph = format!("cycle --file '{ROOT}/examples/graphs/decimals.txt'");
    for job in [
        "periods --family {s,2s+1} --param s=1..9",
        "tournament --max-move 1..5",
        "chomp --rows 6 --cols 7 --grundy",
        "poset --divisors 1..40",
        &graph,
    ] {
        let (here, there) = (Sandbox::new(), with_file(&export_of(job, "")));
        here.ok(&format!("run {job} --name theirs"));
        assert_eq!(there.ok("import job.nimgrid"), "theirs\n");
        there.ok("export theirs --output again.nimgrid --by 'B. Relay'");
        there.ok("import again.nimgrid --store third");
        for table in here.status("theirs", "tables").split(' ') {
            let read = format!("results theirs --table {table}");
            assert_eq!(there.rows(&format!("{read} --store third")), here.rows(&read), "{job}");
        }
        let status = there.rows("status theirs --store third").remove(0);
        assert_eq!(
            [&status["id"], &status["digest"]],
            [&here.status("theirs", "id"), &here.digest("theirs")]
        );
        assert!(status["imported"].contains("parts from job.nimgrid, exported by A. Sender on "));
        there.ok("verify theirs --sample all --store third");
    }
}

#[test]
fn imported_parts_are_shared_and_say_who_computed_them() {
    let colleague = Sandbox::new();
    let processes = [colleague.coordinator(""), colleague.spawn("worker --name far")];
    colleague.ok("submit periods --max-move 12..15 --name theirs --wait");
    colleague.ok("export theirs --output job.nimgrid --access nimgrid-store/reader-access.json");
    drop(processes);

    let sandbox = with_file(&fs::read(colleague.path("job.nimgrid")).unwrap());
    sandbox.ok("run periods --max-move 1..12 --name mine");
    // It has no worker, so nothing can be computed.
    let _coordinator = sandbox.coordinator("");
    assert!(sandbox.spawn("import job.nimgrid").end().stderr.contains("took 3 of its 4 parts"));
    assert!(sandbox.spawn("import job.nimgrid").end().stderr.contains("took 0 of its 4 parts"));
    sandbox.ok("submit periods --max-move 1..15 --name all");
    assert_eq!(sandbox.digest("all"), Sandbox::digest_of("periods --max-move 1..15"));
    let imported = sandbox.status("all", "imported");
    assert!(
        imported.starts_with("3 of 15 parts from job.nimgrid")
            && imported.ends_with("computed by far")
    );
    assert_eq!(sandbox.status("mine", "imported"), "");
    sandbox.spawn("import job.nimgrid --name mine").end().is_refusal("belongs to another job");
    sandbox.spawn("import job.nimgrid --name ' x'").end().is_refusal("a name starts with");
    sandbox
        .spawn("import job.nimgrid --access nimgrid-store/reader-access.json")
        .end()
        .is_failure("does not allow");
}

#[test]
fn a_running_job_is_exported_and_resumes_elsewhere_only_when_asked() {
    let (first, job) = (Sandbox::new(), "chomp --rows 17 --cols 17");
    let processes = [first.coordinator("--lease-time 20ms"), first.spawn("worker --threads 1")];
    first.ok(&format!("submit {job} --name job"));
    while first.let_advance("job") < 0.1 {}
    first.ok("export job --output job.nimgrid --light");
    first.ok("watch job");
    drop(processes);

    let second = with_file(&fs::read(first.path("job.nimgrid")).unwrap());
    let _processes = [second.coordinator(""), second.spawn("worker")];
    second.ok("import job.nimgrid");
    assert_eq!(second.status("job", "state"), "paused");
    assert!((0.1..1.0).contains(&second.progress("job")));
    second.ok("resume job --wait");
    assert_eq!(second.digest("job"), first.digest("job"));
    assert!(second.spawn("import job.nimgrid").end().stderr.contains("took 0 of its 1 parts"));
    second.ok("verify job");
}

#[test]
fn a_light_export_has_the_small_tables_and_says_what_it_lacks() {
    let (light, full) = (export_of(CHOMP, "--light"), export_of(CHOMP, ""));
    assert!(10 * light.len() < full.len());
    let (sandbox, whole) = (with_file(&light), with_file(&full));
    for store in [&sandbox, &whole] {
        store.ok("import job.nimgrid");
    }
    assert_eq!(sandbox.rows("results theirs"), whole.rows("results theirs"));
    assert_eq!(sandbox.digest("theirs"), whole.digest("theirs"));
    assert!(sandbox.status("theirs", "imported").contains("(light)"));
    sandbox.refuses("results theirs --table positions", "a light export left out");
    assert_eq!(sandbox.rows("solve chomp 5x6")[0]["source"], "computed");
    let verified = sandbox.spawn("verify theirs --sample all --repair").end();
    let last = verified.stderr.lines().last().unwrap();
    assert!(
        last.contains("a light export left out") && last.contains("otherwise verified"),
        "{verified:?}"
    );
    sandbox.ok("export theirs --output again.nimgrid");
    sandbox.ok("import again.nimgrid --store third");

    sandbox.write("full.nimgrid", full);
    sandbox.ok("import full.nimgrid");
    sandbox.ok("import job.nimgrid");
    let positions = "results theirs --table positions --format csv";
    assert!(sandbox.ok(positions) == whole.ok(positions));
}

#[test]
fn a_bad_file_is_refused_and_no_store_is_touched() {
    let export = export_of("poset --divisors 12", "");
    let changed =
        |place: usize, byte: u8| [&export[..place], &[byte], &export[place + 1..]].concat();
    let sandbox = Sandbox::new();
    let refuses = |file: &[u8], words: &str| {
        sandbox.write("job.nimgrid", file);
        sandbox.refuses("import job.nimgrid", words);
    };
    for (file, words) in [
        (Vec::new(), "cannot import job.nimgrid: it is not a file that `nimgrid export` wrote"),
        (b"max_move,period\n1,2\n".to_vec(), "it is not a file that"),
        (changed(12, 2), "of version 2, and this release reads version 1"),
        (changed(HEADER + 3, 0x7f), "damaged after byte 16"),
        ([&export[..], &[0]].concat(), "damaged after byte"),
        (forged(&export, |items| _ = items.pop()), "cut short"),
    ] {
        refuses(&file, words);
    }
    for place in (HEADER..export.len()).step_by(13) {
        refuses(&export[..place], "cut short");
        refuses(&changed(place, !export[place]), "copy it again");
    }
    sandbox.refuses("import missing.nimgrid", "cannot import missing.nimgrid");
    assert!(!sandbox.path("nimgrid-store").exists());
}

#[test]
fn a_file_whose_records_do_not_add_up_changes_nothing() {
    let (export, sandbox) = (export_of("cycle --random 3 --vertices 4", ""), Sandbox::new());
    sandbox.ok("run periods --max-move 5");
    let _coordinator = sandbox.coordinator("");
    let state = || (sandbox.rows("jobs"), sandbox.sizes("nimgrid-store/blocks"));
    let before = state();
    for lost in 0..items_of(&export).len() - 1 {
        sandbox.write("job.nimgrid", forged(&export, |items| _ = items.remove(lost)));
        sandbox.spawn("import job.nimgrid").end().is_refusal("cannot import job.nimgrid: ");
        assert_eq!(state(), before, "without item {lost}");
    }
}

#[test]
fn no_forged_byte_harms_a_coordinator() {
    let (first, sandbox) = (Sandbox::new(), Sandbox::new());
    first.ok("run periods --max-move 3");
    first.ok("submit periods --max-move 3..4 --name job");
    first.ok("export job --output job.nimgrid");
    let export = fs::read(first.path("job.nimgrid")).unwrap();
    let coordinator = sandbox.coordinator("");
    for (number, item) in items_of(&export).iter().enumerate() {
        for place in (0..item.len()).step_by(3) {
            sandbox.write(
                "job.nimgrid",
                forged(&export, |items| items[number][place] ^= [1, 0x7f][place % 2]),
            );
            let ended = sandbox.spawn("import job.nimgrid --name job").end();
            assert!(matches!(ended.status, Some(0..=2)), "{ended:?}");
            if ended.status == Some(0) {
                sandbox.ok("status job");
                sandbox.ok("delete job");
            }
        }
    }
    assert!(
        sandbox.rows("jobs").is_empty() && !coordinator.log().contains("panicked"),
        "{}",
        coordinator.log()
    );
}

#[test]
fn another_result_for_the_same_part_is_a_conflict_and_verify_finds_the_wrong_one() {
    let (wrong, job) = (Sandbox::new(), "periods --max-move 7");
    let _coordinator = wrong.coordinator("");
    wrong.ok(&format!("submit {job} --name theirs"));
    lie(&wrong, |output: &mut Output| {
        *output.summary.last_mut().unwrap() += 1;
        true
    });
    wrong.ok("export theirs --output job.nimgrid");

    let sandbox = with_file(&fs::read(wrong.path("job.nimgrid")).unwrap());
    sandbox.ok("run periods --max-move 6..7");
    let before = sandbox.rows("jobs");
    sandbox
        .spawn("import job.nimgrid")
        .end()
        .is_refusal("another result than this store for periods/sweep");
    assert_eq!(sandbox.rows("jobs"), before);

    sandbox.ok("import job.nimgrid --store apart");
    sandbox.spawn("verify theirs --store apart").end().is_failure("with results from liar");
    sandbox.ok("verify theirs --store apart --repair");
    assert_eq!(sandbox.rows("status theirs --store apart")[0]["digest"], Sandbox::digest_of(job));
}

/// The files in `tests/exports` are never changed or removed.
#[test]
fn the_exports_of_each_version_import_verify_and_resume() {
    let sandbox = Sandbox::new();
    for (file, digest) in [
        ("version-1-graph", "41226e7c3183cd5b763f95fcdc86069f"),
        ("version-1-long", "60baa261978194f42f2987e3a3d420de"),
    ] {
        sandbox.ok(&format!("import '{ROOT}/tests/exports/{file}.nimgrid' --name {file}"));
        assert!(sandbox.progress(file) > 0.8);
        sandbox.ok(&format!("verify {file}"));
        sandbox.ok(&format!("resume {file}"));
        assert_eq!(sandbox.digest(file), digest);
    }
}

#[test]
fn a_citation_has_the_release_the_command_and_the_digest() {
    let sandbox = Sandbox::new();
    let (release, file) =
        (sandbox.ok("cite"), fs::read_to_string(format!("{ROOT}/CITATION.cff")).unwrap());
    let field = |name: &str| {
        file.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim_matches('"')
    };
    assert_eq!(field("version: "), env!("CARGO_PKG_VERSION"));
    for text in [field("title: \"nimgrid"), field("version: "), field("  - name: ")] {
        assert!(release.contains(text), "{release}");
    }
    sandbox.ok("submit periods --family '{s,s^2%7+1}' --param s=1..3 --name job");
    sandbox.refuses("cite job", "unfinished");
    sandbox.ok("resume job");
    let cited = sandbox.ok("cite job");
    assert!(cited.starts_with(&release) && cited.contains(&sandbox.digest("job")), "{cited}");
    assert!(
        cited.contains(
            r"nimgrid run periods {-}{-}family '\symbol{123}s,s\symbol{94}2\symbol{37}7+1"
        ),
        "{cited}"
    );
}
