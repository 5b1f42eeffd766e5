//! Blocks that are on their way. One is fetched only while some lease holds its [`Arrival`].

use std::sync::{Arc, Weak};
use std::time::Duration;

use nimgrid_shared::Id;
use nimgrid_shared::engine::PackedBlock;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::link::Link;
use crate::route::Setback;

#[derive(Default)]
pub struct Arrival {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub enum State {
    #[default]
    Coming,
    Fetched(PackedBlock),
    /// Found in the memo.
    Recalled(PackedBlock),
    Failed(Setback),
    /// A thread has unpacked it into RAM, or has seen it fail.
    Taken,
}

impl Arrival {
    pub fn settle(&self, state: State) {
        *self.state.lock() = state;
        self.changed.notify_all();
    }

    /// Its state once it has come, or after `patience`.
    pub fn wait(&self, patience: Duration) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| matches!(state, State::Coming), patience);
        state
    }
}

/// Settles each of `wanted` that is still held.
pub async fn fetch(link: Arc<Link>, owner: Id, wanted: Vec<(u64, Weak<Arrival>)>) {
    // Each is forgotten once it is settled.
    let wanted: Vec<_> = wanted.into_iter().map(|(key, to)| (key, Mutex::new(to))).collect();
    let waiting = || wanted.iter().filter(|(_, to)| to.lock().strong_count() > 0);
    let settle = |to: &Mutex<Weak<Arrival>>, state| {
        std::mem::take(&mut *to.lock()).upgrade().map(|arrival| arrival.settle(state))
    };
    let attempt = || async {
        let (keys, arrivals): (Vec<u64>, Vec<_>) = waiting().map(|(key, to)| (*key, to)).unzip();
        let deliver = |place: usize, block| _ = settle(arrivals[place], State::Fetched(block));
        link.route.read(owner, &keys, deliver).await
    };
    if let Err(setback) = link.persist(|| waiting().next().is_some(), attempt).await {
        waiting().for_each(|(_, to)| _ = settle(to, State::Failed(setback.clone())));
    }
}
