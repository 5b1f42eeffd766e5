//! Packs in a bucket, on a MinIO server that each test starts on loopback.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use tokio::runtime::Runtime;

use crate::board::{BOARD, UNBROKEN, WORKER, ends_as_if_unbroken, under_way};
use crate::sandbox::{Process, Sandbox, wait_for};

/// `scripts/setup.sh --tests` puts it there.
const MINIO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/minio");
const KEY: &str = "the-key-id";
const SECRET: &str = "the-secret-key";
const BLOCKS: &str = "--blocks 's3://bucket/some prefix'";

struct Server {
    process: Option<Process>,
    port: u16,
    data: Sandbox,
    runtime: Runtime,
}

impl Server {
    fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (data, runtime) = (Sandbox::new(), Runtime::new().unwrap());
        fs::create_dir_all(data.path("data/bucket")).unwrap();
        let mut server = Self { process: None, port, data, runtime };
        server.come_back();
        server
    }

    fn come_back(&mut self) {
        let mut minio = Command::new(MINIO);
        minio.args(["server", "--quiet", &format!("--address=127.0.0.1:{}", self.port)]);
        minio.arg(self.data.path("data")).env_clear().env("HOME", self.data.path(""));
        minio.envs([("MINIO_ROOT_USER", KEY), ("MINIO_ROOT_PASSWORD", SECRET)]);
        // It would serve a console on every address, and ask the internet for updates.
        minio.envs([("MINIO_BROWSER", "off"), ("MINIO_UPDATE", "off")]);
        self.process = Some(Process::start(minio));
        wait_for(|| TcpStream::connect(("127.0.0.1", self.port)).ok());
        wait_for(|| self.runtime.block_on(self.client().list_with_delimiter(None)).ok());
    }

    fn client(&self) -> AmazonS3 {
        let client = AmazonS3Builder::new().with_bucket_name("bucket").with_allow_http(true);
        let client = client.with_endpoint(format!("http://127.0.0.1:{}", self.port));
        _ = nimgrid_proto::cryptography().install_default();
        client.with_access_key_id(KEY).with_secret_access_key(SECRET).build().unwrap()
    }

    /// The largest last.
    fn packs(&self) -> Vec<ObjectMeta> {
        let listed = self.runtime.block_on(self.client().list(None).try_collect());
        let mut packs: Vec<ObjectMeta> = listed.unwrap();
        assert!(packs.iter().all(|pack| pack.location.as_ref().starts_with("some prefix/")));
        packs.retain(|pack| pack.location.filename() != Some("TERM"));
        packs.sort_by_key(|pack| pack.size);
        packs
    }
}

/// A sandbox whose commands all have the keys of the server on this port.
fn sandbox_for(port: u16) -> Sandbox {
    Sandbox::new().with_variables([
        ("AWS_ENDPOINT_URL", &*format!("http://127.0.0.1:{port}")),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", KEY),
        ("AWS_SECRET_ACCESS_KEY", SECRET),
    ])
}

#[track_caller]
fn holds_no_setting(text: &str, server: &Server) {
    for setting in [KEY, SECRET, &format!("127.0.0.1:{}", server.port)] {
        assert!(!text.contains(setting), "{setting} is shown");
    }
}

#[test]
fn a_job_runs_is_read_backed_up_and_deleted_and_no_setting_is_kept() {
    let server = Server::start();
    let sandbox = sandbox_for(server.port);
    let [coordinator, first] = under_way(&sandbox, BLOCKS, "");
    let second = sandbox.spawn("worker --threads 1");
    ends_as_if_unbroken(&sandbox);
    assert!(second.log().contains("reading and writing blocks in s3://bucket/some prefix"));
    let scripts = sandbox.ok(&format!("cluster slurm --coordinator-job --print {BLOCKS}"));
    assert!(scripts.contains("'--blocks=s3://bucket/some prefix'"), "{scripts}");
    holds_no_setting(&[coordinator.log(), first.log(), second.log(), scripts].concat(), &server);
    drop((coordinator, first, second));

    assert_eq!(sandbox.rows("solve chomp 16x17")[0]["source"], "store");
    assert!(!sandbox.path("nimgrid-store/blocks").exists());
    let files = sandbox.files().into_values().flatten();
    files.for_each(|content| holds_no_setting(&String::from_utf8_lossy(&content), &server));
    sandbox.ok("backup copy");
    sandbox.ok("delete job");
    assert_eq!(server.packs(), []);
    sandbox.ok("verify job --sample 0 --store copy");
}

#[test]
fn a_missing_cut_or_damaged_pack_is_named_and_redone() {
    let server = Server::start();
    let (sandbox, client) = (sandbox_for(server.port), server.client());
    sandbox.ok(&format!("run {BOARD} --name job {BLOCKS}"));
    let damaged = "cut or damaged pack";
    for (percent, words) in [(None, "lacks the pack"), (Some(1), damaged), (Some(100), damaged)] {
        let ObjectMeta { location, size, .. } = server.packs().pop().unwrap();
        let spoil = async {
            let Some(percent) = percent else { return client.delete(&location).await };
            client.put(&location, vec![7; size as usize * percent / 100].into()).await.map(drop)
        };
        server.runtime.block_on(spoil).unwrap();
        sandbox.spawn("verify job").end().is_failure(words);
        sandbox.ok("verify job --repair --sample 0");
        ends_as_if_unbroken(&sandbox);
        assert!(server.packs().iter().all(|pack| pack.location != location));
    }
}

#[test]
fn a_job_waits_for_a_server_that_is_away_for_a_minute() {
    let mut server = Server::start();
    let sandbox = sandbox_for(server.port);
    let [coordinator, worker] = under_way(&sandbox, &format!("{BLOCKS} --stall-timeout 20s"), "");
    server.process = None;
    let says_why = |note: &String| note.contains("some prefix is out of reach (Connection refused");
    let note = wait_for(|| Some(sandbox.status("job", "note")).filter(says_why));
    // What cannot be read for now must not be taken for lost.
    let seen = sandbox.progress("job");
    sandbox.spawn("verify job --repair").end().is_failure("is out of reach");
    std::thread::sleep(Duration::from_secs(60));
    assert_eq!((sandbox.progress("job"), &*sandbox.status("job", "state")), (seen, "running"));

    server.come_back();
    sandbox.ok("watch job");
    ends_as_if_unbroken(&sandbox);
    holds_no_setting(&[note, coordinator.log(), worker.log()].concat(), &server);
}

#[test]
fn wrong_credentials_stop_a_coordinator_and_only_slow_a_worker() {
    let server = Server::start();
    let sandbox = sandbox_for(server.port);
    let wrong = "AWS_SECRET_ACCESS_KEY=wrong";
    for (flags, words) in [
        (&*format!("{BLOCKS} {wrong}"), "refuses the credentials (403 SignatureDoesNotMatch)"),
        (&format!("{BLOCKS} AWS_ALLOW_HTTP=false"), "set AWS_ALLOW_HTTP=true"),
        ("--blocks s3://no-such-bucket", "(404 NoSuchBucket)"),
    ] {
        let ended = sandbox.spawn(&format!("run {BOARD} {flags}")).end();
        ended.is_failure(words);
        holds_no_setting(&ended.stderr, &server);
    }

    let coordinator = sandbox.coordinator(BLOCKS);
    let worker = sandbox.spawn(&format!("{WORKER} {wrong}"));
    sandbox.ok(&format!("submit {BOARD} --name job --wait"));
    assert!(worker.log().contains("go through the coordinator, since the block store"));
    holds_no_setting(&worker.log(), &server);
    drop(coordinator);
    assert_eq!(sandbox.digest(&format!("job {wrong}")), *UNBROKEN);
    sandbox.spawn(&format!("delete job {wrong}")).end().is_failure("the job is deleted, but");
    assert!(!server.packs().is_empty());
    sandbox.ok("jobs");
    assert_eq!(server.packs(), []);
}

/// Filling MinIO's disk would need root, so a mock gives the reply that it does then.
#[test]
fn a_full_bucket_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let sandbox = sandbox_for(listener.local_addr().unwrap().port());
    let run = sandbox.spawn(&format!("run {BOARD} {BLOCKS}"));
    let body = "<Error><Code>XMinioStorageFull</Code></Error>";
    let head = format!("HTTP/1.1 507 Insufficient Storage\r\ncontent-length: {}", body.len());
    let (mut peer, _) = listener.accept().unwrap();
    let mut request = vec![0; 1 << 16];
    while let Ok(size @ 1..) = peer.read(&mut request) {
        if request[..size].starts_with(b"PUT ") {
            write!(peer, "{head}\r\n\r\n{body}").unwrap();
        }
    }
    run.end().is_failure("is full (507 XMinioStorageFull)");
}
