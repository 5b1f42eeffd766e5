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
        Self {
            registry,
            blocks: Blocks::new(Memo::new(config.memo.clone(), config.memo_bytes)),
            memory: Budget::new(config.memory, config.threads),
            parts: Mutex::default(),
            draining: AtomicBool::new(false),
        }
    }

    /// `id` names the edition of the part.
    pub fn open_part(&self, id: Id, spec: &PartSpec) -> Result<Arc<dyn AnyPart>, SearchError> {
        let mut parts = self.parts.lock();
        let part = match parts.get(&id) {
            Some((part, _)) => part.clone(),
            None => self.registry.open_part(spec)?,
        };
        parts.insert(id, (part.clone(), Instant::now()));
        Ok(part)
    }

    pub fn close_idle_parts(&self) {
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
