//! Calls that hold a thread for as long as their caller takes.
//!
//! Each kind has its own number of places, so readers never take the threads that workers need. A caller
//! who stops reading loses its place: soon if others want it, and otherwise after `--stall-timeout`.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;
use tracing::info;

use super::Stream;

/// How long a caller may read nothing while others wait for its place.
const CROWDED_STALL: Duration = Duration::from_secs(5);
/// How long a reader waits for a place, which is enough for a stalled one to lose it.
const READERS_WAIT: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// The messages that are made ahead of the caller.
const AHEAD: usize = 4;

/// Together they stay below the 512 threads that Tokio has for blocking work.
pub struct Places {
    /// Tables, plots, backups and verifications.
    pub readers: Arc<Room>,
    /// These have threads of their own, and share SQLite's limit on memory.
    pub queries: Arc<Room>,
    /// Blocks on their way out.
    pub fetches: Arc<Room>,
    /// Short reads, which never wait for their caller.
    pub glances: Arc<Room>,
}

impl Places {
    pub fn new(stall: Duration) -> Self {
        let room = |what, size, wait| {
            let door = Door { free: size, waiting: VecDeque::new() }.into();
            Arc::new(Room { what, size, door, wait, stall })
        };
        Self {
            readers: room("readers", 128, Some(READERS_WAIT)),
            queries: room("queries", 16, Some(READERS_WAIT)),
            fetches: room("fetches", 256, None),
            glances: room("reads", 32, None),
        }
    }
}

pub struct Room {
    what: &'static str,
    size: usize,
    door: Mutex<Door>,
    /// Where waiting has a limit, the latest caller goes first, so that a flood does not shut out those
    /// who come after it.
    wait: Option<Duration>,
    stall: Duration,
}

struct Door {
    free: usize,
    /// Oldest first. Some may have gone.
    waiting: VecDeque<oneshot::Sender<Place>>,
}

/// A place in a room, until it is dropped.
pub struct Place(Option<Arc<Room>>);

impl Drop for Place {
    fn drop(&mut self) {
        let Some(room) = self.0.take() else { return };
        loop {
            let mut door = room.door();
            let next = if room.wait.is_some() {
                door.waiting.pop_back()
            } else {
                door.waiting.pop_front()
            };
            let Some(next) = next else { return door.free += 1 };
            drop(door);
            match next.send(Self(Some(room.clone()))) {
                Ok(()) => return,
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
    }
}

impl Room {
    pub async fn enter(self: &Arc<Self>) -> Result<Place, Status> {
        let (call, called) = oneshot::channel();
        {
            let mut door = self.door();
            if let Some(free) = door.free.checked_sub(1) {
                door.free = free;
                return Ok(Place(Some(self.clone())));
            }
            door.waiting.push_back(call);
        }
        let place = timeout(self.wait.unwrap_or(Duration::MAX), called).await;
        let full = || format!("{} {} are running; try again", self.size, self.what);
        place.ok().and_then(Result::ok).ok_or_else(|| Status::resource_exhausted(full()))
    }

    fn door(&self) -> MutexGuard<'_, Door> {
        let mut door = self.door.lock().unwrap_or_else(PoisonError::into_inner);
        while door.waiting.front().is_some_and(oneshot::Sender::is_closed) {
            door.waiting.pop_front();
        }
        door
    }

    /// Streams what `produce` sends, once it has a place. It keeps that while it has the [`Outlet`].
    pub fn stream<T: Send + 'static, Done: Future<Output = Result<(), Status>> + Send>(
        self: &Arc<Self>,
        produce: impl FnOnce(Outlet<T>) -> Done + Send + 'static,
    ) -> Stream<T> {
        let (room, (sender, receiver)) = (self.clone(), mpsc::channel(AHEAD));
        tokio::spawn(async move {
            let place = tokio::select! {
                place = room.enter() => place,
                () = sender.closed() => return,
            };
            let outlet = |_place| Outlet {
                sender: sender.clone(),
                room,
                _place,
                runtime: Handle::current(),
                has_stalled: Cell::new(false),
            };
            let outcome = match place.map(outlet) {
                Ok(outlet) => produce(outlet).await,
                Err(full) => Err(full),
            };
            // Without this, a stream that failed would look complete.
            if let Err(status) = outcome {
                _ = sender.send(Err(status)).await;
            }
        });
        ReceiverStream::new(receiver)
    }
}

/// The way from a thread to its caller.
pub struct Outlet<T> {
    sender: mpsc::Sender<Result<T, Status>>,
    room: Arc<Room>,
    _place: Place,
    runtime: Handle,
    has_stalled: Cell<bool>,
}

impl<T: Send + 'static> Outlet<T> {
    /// Blocks, and says whether the caller is still reading.
    pub fn send(&self, message: T) -> bool {
        if let Ok(slot) = self.sender.try_reserve() {
            slot.send(Ok(message));
            return true;
        }
        let began = Instant::now();
        while !self.has_stalled.get() {
            let slot =
                self.runtime.block_on(async { timeout(LOOK_EVERY, self.sender.reserve()).await });
            if let Ok(slot) = slot {
                return slot.map(|slot| slot.send(Ok(message))).is_ok();
            }
            let is_crowded = !self.room.door().waiting.is_empty();
            let waited = began.elapsed();
            self.has_stalled.set(waited > self.room.stall || is_crowded && waited > CROWDED_STALL);
        }
        false
    }

    /// Something that says whether the caller has gone.
    pub fn watcher(&self) -> impl Fn() -> bool + Send + Sync + use<T> {
        let sender = self.sender.clone();
        move || sender.is_closed()
    }

    /// Gives up the place, and says how the stream ends.
    pub fn finish(self, outcome: Result<(), Status>) -> Result<(), Status> {
        if self.has_stalled.get() {
            info!("one of the {} has stopped reading, and lost its place", self.room.what);
            return Err(Status::unavailable("the stream was not being read; call again"));
        }
        outcome
    }
}
