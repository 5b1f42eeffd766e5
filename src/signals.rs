//! Ctrl-C and SIGTERM.

use std::io;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::exit;

/// How long a command may take to wind down.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    Terminate,
}

/// A signal ends the process at once, unless a command is waiting for one; then a second does.
#[derive(Clone)]
pub struct Signals(watch::Sender<Option<Signal>>);

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let mut interrupts = signal(SignalKind::interrupt())?;
        let mut terminations = signal(SignalKind::terminate())?;
        let mut next = async move || {
            tokio::select! {
                _ = interrupts.recv() => Signal::Interrupt,
                _ = terminations.recv() => Signal::Terminate,
            }
        };
        let signals = Self(watch::Sender::new(None));
        let sender = signals.0.clone();
        tokio::spawn(async move {
            if sender.send(Some(next().await)).is_ok() {
                _ = tokio::time::timeout(PATIENCE, next()).await;
            }
            exit::now(exit::INTERRUPTED)
        });
        Ok(signals)
    }

    /// Waits for a signal, which the caller then answers by winding down.
    pub fn next(&self) -> impl Future<Output = Signal> + use<> {
        let mut receiver = self.0.subscribe();
        async move {
            let signal = receiver.wait_for(Option::is_some).await.ok().and_then(|signal| *signal);
            signal.unwrap_or(Signal::Terminate)
        }
    }
}
