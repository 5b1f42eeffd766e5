//! The flags of a job as its user typed them.

use serde::{Deserialize, Serialize};

/// The `$typed` field of a [`Search`](nimgrid_shared::Search). It is no part of a job's identity, so any
/// two are equal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Typed(pub Option<String>);

impl Typed {
    pub fn is_unknown(&self) -> bool {
        self.0.is_none()
    }
}

impl PartialEq for Typed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Typed {}
