//! Packs in a directory: where they go, what may happen to them, and getting their disk back.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;

use crate::board::{
    BOARD, FAULTY, UNBROKEN, WORKER, cut, ends_as_if_unbroken, overwrite_middle, remove, under_way,
};
use crate::sandbox::{Sandbox, wait_for};

const SMALL: &str = "chomp --rows 12 --cols 13";

/// The packs under a folder, the largest last.
fn packs(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let mut files = sandbox.sizes(folder);
    files.retain(|(path, _)| !path.ends_with("TERM"));
    files.sort_by_key(|(_, size)| *size);
    files.into_iter().map(|(path, _)| path).collect()
}

fn megabytes(sandbox: &Sandbox, folder: &str) -> f64 {
    sandbox.sizes(folder).iter().map(|(_, size)| *size as f64 / 1e6).sum()
}

#[test]
fn the_store_remembers_its_place_and_reads_from_earlier_ones() {
    let sandbox = Sandbox::new();
    under_way(&sandbox, "--blocks first", "")[1].wait_for_log("reading and writing blocks in");
    assert!(!sandbox.path("nimgrid-store/blocks").exists());
    let before = packs(&sandbox, "first").len();
    sandbox.ok(&format!("run {SMALL} --name small"));
    assert!(packs(&sandbox, "first").len() > before);

    sandbox.ok(&format!("run {BOARD} --name job --blocks second"));
    ends_as_if_unbroken(&sandbox);
    assert!(!packs(&sandbox, "second").is_empty());
    sandbox.ok("delete job");
    sandbox.ok("verify small");
    sandbox.ok("delete small");
    assert!(packs(&sandbox, "first").is_empty() && packs(&sandbox, "second").is_empty());
}

#[test]
fn a_place_that_is_gone_is_named_and_one_that_has_moved_is_taken_up() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {SMALL} --name job --blocks first"));
    fs::rename(sandbox.path("first"), sandbox.path("second")).unwrap();
    sandbox.spawn("results job --table positions").end().is_failure("first is not visible");
    fs::create_dir(sandbox.path("first")).unwrap();
    sandbox.spawn("verify job --repair").end().is_failure("first has none of this store's files");
    sandbox.ok(&format!("run {SMALL} --name job --blocks second"));
    sandbox.ok("verify job");
}

#[test]
fn a_place_that_is_wrong_or_not_ours_to_choose_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.refuses(&format!("run {SMALL} --blocks gs://bucket"), "s3://BUCKET/PREFIX");
    sandbox.refuses("coordinator NIMGRID_BLOCKS=s3://", "s3://BUCKET/PREFIX");
    sandbox.refuses("cluster kubernetes --image i --blocks /shared --print", "share no directory");
    let ended = sandbox.spawn("coordinator --blocks s3://key:secret@bucket").end();
    assert!(ended.stderr.contains("AWS_*") && !ended.stderr.contains("secret"), "{ended:?}");

    sandbox.write("file", "");
    sandbox.spawn("coordinator --blocks file/blocks").end().is_failure("Not a directory");
    let _coordinator = sandbox.coordinator("");
    sandbox.spawn(&format!("run {SMALL} --blocks other")).end().is_refusal("another process owns");
    sandbox.ok(&format!("run {SMALL} --blocks nimgrid-store/blocks"));
}

#[test]
fn the_pack_of_a_worker_that_is_killed_before_its_report_is_collected() {
    let sandbox = Sandbox::new();
    let [_coordinator, worker] = under_way(&sandbox, "--blocks blocks", &FAULTY);
    sandbox.write("killed-after-pack", "");
    assert_eq!(worker.end().status, None);
    let orphan = PathBuf::from(fs::read_to_string(sandbox.path("killed-after-pack")).unwrap());
    let half_written = PathBuf::from(format!("{}1#1", orphan.display()));
    fs::copy(&orphan, &half_written).unwrap();
    let _other = sandbox.spawn(WORKER);
    sandbox.ok("watch job");
    wait_for(|| (!orphan.exists() && !half_written.exists()).then_some(()));
    ends_as_if_unbroken(&sandbox);
}

#[test]
fn a_missing_cut_or_damaged_pack_is_named_and_redone() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {BOARD} --name job"));
    let damaged = "cut or damaged pack";
    for (damage, words) in
        [(remove as fn(_), "lacks the pack"), (cut, damaged), (overwrite_middle, damaged)]
    {
        let pack = packs(&sandbox, "nimgrid-store/blocks").pop().unwrap();
        damage(pack.clone());
        let ended = sandbox.spawn("verify job").end();
        ended.is_failure(words);
        ended.is_failure(pack.file_name().unwrap().to_str().unwrap());
        sandbox.ok("verify job --repair --sample 0");
        ends_as_if_unbroken(&sandbox);
        assert!(!pack.exists());
    }
}

#[test]
fn a_job_that_loses_its_packs_midway_says_so_and_is_repaired() {
    let sandbox = Sandbox::new();
    drop(under_way(&sandbox, "", ""));
    packs(&sandbox, "nimgrid-store/blocks").into_iter().step_by(2).for_each(remove);
    sandbox.spawn("resume job").end().is_failure("`nimgrid verify --repair` computes it again");
    sandbox.spawn("backup copy").end().is_failure("lacks the pack");
    sandbox.ok("verify job --repair --sample 0");
    ends_as_if_unbroken(&sandbox);
}

#[test]
fn a_worker_that_cannot_see_the_directory_goes_through_the_coordinator() {
    let sandbox = Sandbox::new();
    sandbox.write("blind", "");
    let [_coordinator, blind] = under_way(&sandbox, "--blocks blocks", &FAULTY);
    let _sighted = sandbox.spawn("worker --threads 1");
    ends_as_if_unbroken(&sandbox);
    assert!(blind.log().contains("blocks is not visible from this machine"), "{}", blind.log());
    assert!(sandbox.rows("workers").iter().all(|worker| worker["bytes_fetched"] != "0"));
}

#[test]
fn packs_that_show_late_everywhere_are_waited_for() {
    let sandbox = Sandbox::new();
    let flags = format!("--blocks blocks {}", *FAULTY);
    let [_coordinator, _first] = under_way(&sandbox, &flags, &FAULTY);
    sandbox.write("late", "");
    let _second = sandbox.spawn(&format!("{} worker --threads 1", *FAULTY));
    sandbox.ok("watch job");
    ends_as_if_unbroken(&sandbox);
    assert!(sandbox.path("late").metadata().unwrap().len() > 0, "no pack was late");
}

#[test]
fn a_full_block_store_fails_the_job_which_resumes_when_there_is_room() {
    let sandbox = Sandbox::new();
    let _processes = under_way(&sandbox, &format!("--blocks blocks {}", *FAULTY), &FAULTY);
    sandbox.write("blocks-full", "");
    sandbox.spawn("watch job").end().is_failure("blocks is full (No space left on device");
    remove(sandbox.path("blocks-full"));
    ends_as_if_unbroken(&sandbox);
}

#[test]
fn a_backup_holds_the_packs_from_wherever_they_are() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {BOARD} --name job --blocks outside"));
    sandbox.ok("backup copy");
    sandbox.ok("delete job");
    fs::remove_dir_all(sandbox.path("outside")).unwrap();
    sandbox.ok("verify job --sample 0 --store copy");
    assert_eq!(sandbox.digest("job --store copy"), *UNBROKEN);
}

#[test]
fn a_copy_of_a_store_leaves_the_later_packs_of_the_other_alone() {
    let sandbox = Sandbox::new();
    sandbox.ok("run chomp --rows 7 --cols 8 --name first --blocks outside");
    let mut copy = std::process::Command::new("cp");
    copy.args(["-r", "nimgrid-store", "copy"]).current_dir(sandbox.path(""));
    assert!(copy.status().unwrap().success());
    sandbox.ok(&format!("run {SMALL} --name job"));
    sandbox.ok(&format!("run {SMALL} --name job --store copy"));
    sandbox.ok("delete job --store copy");
    sandbox.ok("verify job");
}

#[test]
fn deleting_one_of_two_jobs_that_ran_side_by_side_gives_its_disk_back() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("--lease-time 20ms");
    sandbox.ok(&format!("submit {BOARD} --name job"));
    sandbox.ok("submit poset --chains 4x4x6 --name other");
    let _worker = sandbox.spawn("worker");
    sandbox.ok("watch job");
    sandbox.ok("watch other");
    let both = megabytes(&sandbox, "nimgrid-store");
    sandbox.ok("delete other");
    let one = megabytes(&sandbox, "nimgrid-store");
    ends_as_if_unbroken(&sandbox);
    sandbox.ok("delete job");
    let none = megabytes(&sandbox, "nimgrid-store");
    assert!(both > one + 3.0 && one > 3.0 && none < 0.5, "{both}, {one}, {none} MB");
}

#[test]
fn deleting_a_running_job_leaves_no_pack() {
    let sandbox = Sandbox::new();
    let [_coordinator, worker] = under_way(&sandbox, "", "");
    sandbox.ok("delete job");
    worker.signal(Signal::TERM);
    worker.succeed();
    wait_for(|| packs(&sandbox, "nimgrid-store/blocks").is_empty().then_some(()));
}

#[test]
fn a_deletion_that_is_cut_off_is_finished_by_the_next_command_and_takes_the_memo() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {BOARD} --name job"));
    sandbox.write("killed-at-removal", "");
    assert_eq!(sandbox.spawn(&format!("{} delete job", *FAULTY)).end().status, None);
    sandbox.write("nimgrid-store/memo/nimgrid-memo-0/000009.sst", vec![0; 1_000_000]);
    assert!(megabytes(&sandbox, "nimgrid-store/blocks") > 3.0);
    assert_eq!(sandbox.rows("jobs"), []);
    assert!(megabytes(&sandbox, "nimgrid-store") < 0.5);
}
