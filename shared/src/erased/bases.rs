//! The finished parts that new ones may build on.

use std::any::Any;
use std::collections::HashMap;

use super::Result;
use crate::{Part, Results};

type ByLineage<P> = HashMap<String, Vec<P>>;

/// Reads each kind once, however many new parts ask.
pub struct Bases<'a> {
    pub(super) results: &'a dyn Results,
    kinds: HashMap<&'static str, Box<dyn Any>>,
}

impl<'a> Bases<'a> {
    /// Those that `results` has.
    pub fn new(results: &'a dyn Results) -> Self {
        Self { results, kinds: HashMap::new() }
    }

    /// Those that have the [lineage](Part::lineage) of `part`.
    pub(super) fn kin_of<P: Part>(&mut self, part: &P) -> Result<&[P]> {
        if !self.kinds.contains_key(P::KIND) {
            let mut parts = ByLineage::<P>::new();
            for other in self.results.finished::<P>()? {
                parts.entry(other.lineage()).or_default().push(other);
            }
            self.kinds.insert(P::KIND, Box::new(parts));
        }
        let parts = self.kinds[P::KIND].downcast_ref::<ByLineage<P>>();
        Ok(parts.and_then(|parts| parts.get(&part.lineage())).map_or(&[], Vec::as_slice))
    }
}
