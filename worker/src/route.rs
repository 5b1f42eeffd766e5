//! The way to the block store: straight there if this machine sees it, and otherwise through the
//! coordinator. Whatever fails on the straight way is tried on the other.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use nimgrid_packs::{Address, BlockStore, PackError, PackName, Place, Trouble};
use nimgrid_proto::{Connection, FetchError, MAX_LOCATED, v1};
use nimgrid_shared::engine::{PackedBlock, show_error};
use nimgrid_shared::{BlockId, Id, SearchError};
use tokio::sync::{Mutex, Semaphore};
use tonic::{Code, Status};
use tracing::info;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const LOOK_PATIENCE: Duration = Duration::from_secs(10);
/// How many blocks one call asks of the coordinator, and how many calls may be under way.
const KEYS_PER_CALL: usize = 64;
const PARALLEL_CALLS: usize = 4;

/// Why a transfer did not happen.
#[derive(Clone)]
pub enum Setback {
    /// The coordinator is out of reach.
    CutOff,
    /// The block store is, and this says how.
    Outage(String),
    /// The lease or the session has ended.
    Unwanted,
    Missing(BlockId),
    Failed(String),
}

pub struct Route {
    connection: Connection,
    store: Option<BlockStore>,
    term: u64,
    sight: Mutex<Sight>,
    calls: Semaphore,
    serials: AtomicU64,
    /// The packed bytes that have come by either way.
    pub bytes_fetched: AtomicU64,
}

/// Whether the block store is seen. While it is not, the worker looks less and less often.
struct Sight {
    is_seen: bool,
    may_write: bool,
    next_look: Instant,
    pause: Duration,
    last_trouble: Option<Trouble>,
}

impl Route {
    pub fn new(connection: Connection, welcome: &v1::Welcome) -> Self {
        let store = welcome.blocks.parse().ok().map(|place| BlockStore::new(place, welcome.store));
        let sight = Mutex::new(Sight {
            is_seen: false,
            may_write: false,
            next_look: Instant::now(),
            pause: FIRST_PAUSE,
            last_trouble: None,
        });
        let (calls, (serials, bytes_fetched)) = (Semaphore::new(PARALLEL_CALLS), <_>::default());
        Self { connection, store, term: welcome.term, sight, calls, serials, bytes_fetched }
    }

    pub fn is_directory(&self) -> bool {
        self.store.as_ref().is_some_and(|store| matches!(store.place(), Place::Directory(_)))
    }

    /// Makes a pack durable for a lease.
    pub async fn write(
        &self,
        part: Id,
        epoch: u64,
        blocks: &[(u64, PackedBlock)],
    ) -> Result<v1::Pack, Setback> {
        if let Some(store) = self.look(|sight| sight.may_write).await {
            let serial = self.serials.fetch_add(1, Ordering::Relaxed);
            match store.write(part, PackName { term: self.term, epoch, serial }, blocks).await {
                Ok(pack) => return Ok(pack),
                Err(error) => self.sight.lock().await.lose(error),
            }
        }
        let _turn = self.calls.acquire().await;
        Ok(self.connection.store_pack(epoch, blocks).await?)
    }

    /// Hands over each block as it comes, with its place in `keys`.
    pub async fn read(
        &self,
        owner: Id,
        keys: &[u64],
        deliver: impl Fn(usize, PackedBlock),
    ) -> Result<(), Setback> {
        let deliver = &|place: usize, block: PackedBlock| {
            self.bytes_fetched.fetch_add(block.bytes().len() as u64, Ordering::Relaxed);
            deliver(place, block);
        };
        let mut left = Vec::new();
        for (batch, keys) in keys.chunks(MAX_LOCATED).enumerate() {
            let first = batch * MAX_LOCATED;
            let unread = self.read_straight(owner, keys, |n, block| deliver(first + n, block));
            left.extend(unread.await?.into_iter().map(|n| first + n));
        }
        let relay = async |places: Vec<usize>| {
            let _turn = self.calls.acquire().await;
            let keys: Vec<u64> = places.iter().map(|&place| keys[place]).collect();
            let blocks = self.connection.fetch_blocks(owner, &keys).await?;
            places.into_iter().zip(blocks).for_each(|(place, block)| deliver(place, block));
            Ok(())
        };
        let calls: Vec<_> = left.chunks(KEYS_PER_CALL).map(|some| relay(some.to_vec())).collect();
        stream::iter(calls).buffer_unordered(PARALLEL_CALLS).try_collect().await
    }

    /// Returns the places of the blocks that it could not read. An input is in no pack, an old pack
    /// may be in another place, and a new one may not show here yet.
    async fn read_straight(
        &self,
        owner: Id,
        keys: &[u64],
        deliver: impl Fn(usize, PackedBlock),
    ) -> Result<Vec<usize>, Setback> {
        let Some(store) = self.look(|_| true).await else { return Ok((0..keys.len()).collect()) };
        let located = self.connection.locate_blocks(owner, keys).await?;
        let mut located = located.iter().peekable();
        let (mut places, mut addresses, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for (place, &key) in keys.iter().enumerate() {
            match located.next_if(|address| address.key == key) {
                Some(address) => {
                    places.push(place);
                    addresses.push(Address::from(address));
                }
                None => unread.push(place),
            }
        }
        let mut blocks = std::pin::pin!(store.read(owner, &addresses));
        let mut is_read = vec![false; places.len()];
        while let Some((number, block)) = blocks.next().await {
            match block {
                Ok(block) => {
                    is_read[number] = true;
                    deliver(places[number], block);
                }
                Err(error) if error.is_loss() => {}
                Err(error) => {
                    self.sight.lock().await.lose(error);
                    break;
                }
            }
        }
        unread.extend(places.iter().zip(is_read).filter(|(_, is_read)| !is_read).map(|(n, _)| n));
        Ok(unread)
    }

    /// The block store, if it is seen well enough.
    async fn look(&self, is_enough: impl Fn(&Sight) -> bool) -> Option<&BlockStore> {
        let (store, mut sight) = (self.store.as_ref()?, self.sight.lock().await);
        if !sight.is_seen && Instant::now() >= sight.next_look {
            let trouble = Trouble::Away("it does not answer".into());
            let silent = |_| Err(PackError { place: store.place().clone(), trouble });
            let look = tokio::time::timeout(LOOK_PATIENCE, store.check_mark(Some(self.term)));
            sight.is_seen = true;
            match look.await.unwrap_or_else(silent) {
                Ok(()) => sight.gain(store),
                Err(error) => sight.lose(error),
            }
        }
        (sight.is_seen && is_enough(&sight)).then_some(store)
    }
}

impl Sight {
    fn gain(&mut self, store: &BlockStore) {
        let place = store.place();
        self.may_write = store.is_ours();
        match self.may_write {
            true => info!("reading and writing blocks in {place}"),
            false => info!("{place} is another user's, so new blocks go through the coordinator"),
        }
    }

    fn lose(&mut self, error: PackError) {
        if std::mem::take(&mut self.is_seen) {
            self.next_look = Instant::now() + self.pause;
            self.pause = LONGEST_PAUSE.min(2 * self.pause);
            if self.last_trouble.replace(error.trouble.clone()).as_ref() != Some(&error.trouble) {
                info!("blocks go through the coordinator, since {error}");
            }
        }
    }
}

impl From<Status> for Setback {
    fn from(status: Status) -> Self {
        match status.code() {
            Code::Aborted => Self::Outage(status.message().into()),
            Code::NotFound => Self::Unwanted,
            Code::DataLoss | Code::InvalidArgument => Self::Failed(status.message().into()),
            _ => Self::CutOff,
        }
    }
}

impl From<FetchError> for Setback {
    fn from(error: FetchError) -> Self {
        match error {
            FetchError::Unreachable(status) => status.into(),
            FetchError::Block(SearchError::MissingBlock(id)) => Self::Missing(id),
            FetchError::Block(error) => Self::Failed(show_error(&error)),
        }
    }
}

impl From<Setback> for SearchError {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Missing(id) => Self::MissingBlock(id),
            Setback::Failed(why) => Self::failed(why),
            Setback::CutOff | Setback::Outage(_) | Setback::Unwanted => Self::Stopped,
        }
    }
}
