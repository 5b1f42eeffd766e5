//! What must hold of every layered table.

use std::collections::{BTreeMap, BTreeSet};

use nimgrid_shared::{Bytes, Id, Part, Plan, Unit};

use crate::kit::Result;
use crate::kit::layered::{Layered, LayeredPart};
use crate::kit::stored::encode;

/// Both kinds of part give the same findings and blocks, and their units announce most of what
/// they read and nothing else. This returns the keys that each unit of the newer kind publishes.
pub fn check_layered<L: Layered>(layered: &L) -> Vec<Vec<u64>> {
    let (findings, by_number) = solve(&LayeredPart::<L, false>(layered.clone()));
    let (other_findings, lined_up) = solve(&LayeredPart::<L>(layered.clone()));
    assert!(findings == other_findings && by_number.blocks == lined_up.blocks);
    lined_up.published
}

fn solve<P: Part>(part: &P) -> (Vec<u8>, Recorder) {
    let (mut plan, cache, mut unit) = (part.start(), P::Cache::default(), Recorder::default());
    loop {
        let stage = match plan {
            Plan::Stage(stage) => stage,
            Plan::Done(answer) => return (encode(&answer).unwrap(), unit),
        };
        let mut summary = P::Summary::default();
        for index in 0..stage.units {
            unit.published.push(Vec::new());
            let announced = BTreeSet::from_iter(part.reads(&stage.state, index, &cache));
            part.merge(&mut summary, part.solve(&stage.state, index, &cache, &mut unit).unwrap());
            let read = std::mem::take(&mut unit.read);
            assert!(read.is_superset(&announced) && 2 * announced.len() >= read.len());
        }
        plan = part.next(stage.state, summary);
    }
}

/// A unit with no memo, which never stops.
#[derive(Default)]
pub struct Recorder {
    blocks: BTreeMap<u64, Bytes>,
    read: BTreeSet<u64>,
    published: Vec<Vec<u64>>,
}

impl Unit for Recorder {
    fn blocks(&mut self, keys: &[u64]) -> Result<Vec<Bytes>> {
        self.read.extend(keys);
        Ok(keys.iter().map(|key| self.blocks[key].clone()).collect())
    }

    fn input(&mut self, _: Id) -> Result<Bytes> {
        unreachable!()
    }

    fn publish(&mut self, key: u64, content: Vec<u8>) -> Result<()> {
        assert!(self.blocks.insert(key, content.into()).is_none());
        self.published.last_mut().unwrap().push(key);
        Ok(())
    }

    fn recall(&mut self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn remember(&mut self, _: &[u8], _: &[u8]) {}

    fn memory(&self) -> u64 {
        1 << 30
    }

    fn resumed(&self) -> Option<Bytes> {
        None
    }

    fn checkpoint_due(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn checkpoint(&mut self, _: Vec<u8>, _: f64) -> Result<()> {
        unreachable!()
    }
}
