//! What a worker's threads make once for a part, and share.

use std::sync::{Mutex, OnceLock, TryLockError};
use std::time::Duration;

use super::Result;
use nimgrid_shared::Unit;

/// A value for a [`Part::Cache`](nimgrid_shared::Part::Cache).
pub struct Cached<T> {
    value: OnceLock<T>,
    making: Mutex<()>,
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), making: Mutex::new(()) }
    }
}

impl<T> Cached<T> {
    pub fn if_made(&self) -> Option<&T> {
        self.value.get()
    }

    /// The value, once the first thread to come has made it. That can take minutes, so the others
    /// show that they are not stuck.
    pub fn get(
        &self,
        unit: &mut dyn Unit,
        make: impl FnOnce(&mut dyn Unit) -> Result<T>,
    ) -> Result<&T> {
        loop {
            let turn = self.making.try_lock();
            if let Some(value) = self.value.get() {
                return Ok(value);
            } else if !matches!(turn, Err(TryLockError::WouldBlock)) {
                return make(unit).map(|value| self.value.get_or_init(|| value));
            }
            std::thread::sleep(Duration::from_micros(200));
            unit.checkpoint_due()?;
        }
    }
}
