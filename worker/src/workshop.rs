//! What the compute threads share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nimgrid_shared::engine::AnyPart;
use nimgrid_shared::{Id, PartSpec, Registry, SearchError};
use parking_lot::Mutex;

use crate::Config;
use crate::blocks::Blocks;
use crate::memo::Memo;
use crate::memory::Budget;

/// A part's cache is dropped once no lease has needed it for this long.
const KEEP_PARTS: Duration = Duration::from_secs(10);

/// A part with its cache, and when it was last in use.
type OpenPart = (Arc<dyn AnyPart>, Instant);

pub struct Workshop {
    pub registry: Arc<Registry>,
    pub blocks: Blocks,
    pub memory: Budget,
    parts: Mutex<HashMap<Id, OpenPart>>,
    draining: AtomicBool,
}

impl Workshop {
    pub fn new(config: &Config, registry: Arc<Registry>) -> Self {
        let memory = Budget::new(config.memory, config.threads);
        let memo = Memo::new(config.memo.clone(), config.memo_bytes, memory.for_memo());
        Self {
            registry,
            blocks: Blocks::new(memo, config.is_beside_store),
            memory,
            parts: Mutex::default(),
            draining: AtomicBool::new(false),
        }
    }

    /// `id` names the edition of the part.
    pub fn open_part(&self, id: Id, spec: &PartSpec) -> Result<Arc<dyn AnyPart>, SearchError> {
        let mut parts = self.parts.lock();
        let part = match parts.get(&id) {
            Some((part, _)) => part.clone(),
            None => {
                self.make_room(&mut parts);
                self.registry.open_part(spec)?
            }
        };
        parts.insert(id, (part.clone(), Instant::now()));
        Ok(part)
    }

    /// Closes the parts that have no lease, if their caches may be large.
    fn make_room(&self, parts: &mut HashMap<Id, OpenPart>) {
        let is_idle = |(part, _): &OpenPart| Arc::strong_count(part) == 1;
        let needs = parts.values().filter(|p| is_idle(p)).map(|p| p.0.estimate().least_memory);
        if needs.fold(0, u64::saturating_add) > self.memory.for_idle_parts() {
            parts.retain(|_, part| !is_idle(part));
        }
    }

    /// Lets go of what has not been used for a while.
    pub fn tidy(&self) {
        self.blocks.tidy();
        self.parts.lock().retain(|_, (part, used)| {
            if Arc::strong_count(part) > 1 {
                *used = Instant::now();
            }
            used.elapsed() < KEEP_PARTS
        });
    }

    /// Asks every unit to checkpoint and stop.
    pub fn drain(&self) {
        self.draining.store(true, Ordering::Relaxed);
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::Relaxed)
    }
}
