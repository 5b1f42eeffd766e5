//! What the command line would say on stderr, kept until a call passes it to Python's `logging`.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

static NOTES: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

fn notes() -> MutexGuard<'static, VecDeque<String>> {
    NOTES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        let log =
            tracing_subscriber::fmt().with_writer(|| Keeper).with_max_level(tracing::Level::WARN);
        _ = log.without_time().with_level(false).with_target(false).try_init();
    });
}

pub fn take() -> Option<String> {
    notes().pop_front()
}

/// It is given each note whole.
struct Keeper;

impl Write for Keeper {
    fn write(&mut self, note: &[u8]) -> io::Result<usize> {
        notes().push_back(String::from_utf8_lossy(note).trim().into());
        Ok(note.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
