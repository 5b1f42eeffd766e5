//! Mutation tests: no changed input may cause a panic, a hang or a huge allocation.
//!
//! `FUZZ_CASES=1000 cargo test --workspace --test fuzz -- --nocapture` runs for longer, and prints the counts.

mod decoders;
#[allow(unsafe_code)]
mod memory;
mod mutation;
mod parsers;
mod recording;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use self::mutation::{Dice, cases};

/// The slowest case takes some seconds on an idle machine.
const HANG: Duration = Duration::from_secs(600);
const MOST_BYTES: usize = 1 << 30;

/// Reads some bytes, and says whether it accepts them.
type Read = Box<dyn Fn(&[u8]) -> bool + Send>;

/// Some valid bytes, and what reads them.
struct Target {
    name: String,
    sample: Vec<u8>,
    read: Read,
}

impl Target {
    fn new(
        name: impl Into<String>,
        sample: impl AsRef<[u8]>,
        read: impl Fn(&[u8]) -> bool + Send + 'static,
    ) -> Self {
        Self { name: name.into(), sample: sample.as_ref().to_vec(), read: Box::new(read) }
    }
}

thread_local! {
    /// On a fuzzing thread, the last panic's place and message.
    static PANIC: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
}

/// Tries changes of each sample, and fails with the first case of each distinct fault.
fn fuzz(what: &'static str, targets: Vec<Target>) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match std::thread::current().name() {
            Some("fuzz") => PANIC.set(info.location().map(|at| (at.to_string(), info.to_string()))),
            _ => usual(info),
        }));
    });
    let (begin, begun) = mpsc::channel();
    let thread = std::thread::Builder::new().name("fuzz".into()).spawn(move || {
        let (mut faults, mut accepted) = (BTreeMap::new(), 0);
        for Target { name, sample, read } in &targets {
            for seed in 0..=cases() {
                let bytes = if seed == 0 { sample.clone() } else { Dice(seed).mutate(sample) };
                let case =
                    format!("{name}, seed {seed}: {:.200}", bytes.escape_ascii().to_string());
                _ = begin.send(case.clone());
                let (outcome, held) =
                    memory::peak(|| panic::catch_unwind(AssertUnwindSafe(|| read(&bytes))));
                let fault = match outcome {
                    Err(_) => PANIC.take(),
                    _ if held > MOST_BYTES => Some((name.clone(), format!("held {held} bytes"))),
                    Ok(false) if seed == 0 => Some((name.clone(), "refused its sample".into())),
                    Ok(is_accepted) => {
                        accepted += u64::from(is_accepted && seed > 0);
                        None
                    }
                };
                if let Some((place, fault)) = fault {
                    faults.entry(place).or_insert(format!("{fault}\n  in {case}\n"));
                }
            }
        }
        let samples = targets.len() as u64;
        println!("{what}: {} cases of {samples} samples, {accepted} accepted", samples * cases());
        faults.into_values().collect::<String>()
    });
    let mut case = String::new();
    loop {
        match begun.recv_timeout(HANG) {
            Ok(next) => case = next,
            Err(RecvTimeoutError::Timeout) => panic!("a hang in {case}"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let faults = thread.unwrap().join().unwrap();
    assert!(faults.is_empty(), "{faults}");
}
