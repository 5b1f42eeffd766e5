//! Running a job, and keeping all the bytes that pass between its parts and the engine.

use std::collections::BTreeMap;

use nimgrid_searches::registry;
use nimgrid_shared::engine::JobSpec;
use nimgrid_shared::{BlockId, Bytes, Id, Inputs, PartSpec, Plan, Results, SearchError, Unit};

/// The job of a command line after `nimgrid run`, if it is valid.
pub fn job(words: &[&str], inputs: &mut Inputs) -> Option<JobSpec> {
    let registry = registry();
    let command = registry.search_commands().find(|command| command.get_name() == words[0])?;
    registry.job_from_flags(words[0], &command.try_get_matches_from(words).ok()?, inputs).ok()
}

#[derive(Clone, Default)]
pub struct Store {
    pub answers: BTreeMap<Id, (PartSpec, Bytes)>,
    pub blocks: BTreeMap<(Id, u64), Bytes>,
}

/// One unit, as it ran.
#[derive(Clone)]
pub struct Step {
    pub part: PartSpec,
    pub state: Bytes,
    pub index: u64,
    pub checkpoint: Option<Bytes>,
    pub summary: Bytes,
}

impl Store {
    pub fn new(inputs: &Inputs) -> Self {
        let blocks = inputs.iter().map(|(id, content)| (BlockId::of_input(id), content.clone()));
        let blocks = blocks.map(|(id, content)| ((id.owner, id.key), content)).collect();
        Self { blocks, answers: BTreeMap::new() }
    }

    /// Solves a part, and returns the last unit of each stage.
    pub fn solve(&mut self, spec: &PartSpec) -> Vec<Step> {
        let (part, mut steps) = (registry().open_part(spec).unwrap(), Vec::new());
        let mut plan = part.start(self).unwrap().0;
        while let Plan::Stage(stage) = plan {
            let (solver, mut total) = (part.solver(&stage.state).unwrap(), Bytes::new());
            for index in 0..stage.units {
                let mut unit = Runner::new(self, spec, None, u32::MAX);
                solver.solve(index, &mut unit).unwrap();
                let Runner { published, mut saved, .. } = unit;
                for (key, content) in published {
                    let earlier = self.blocks.insert((spec.id(), key), content.into());
                    assert!(earlier.is_none(), "{spec:?} publishes {key} twice");
                }
                let summary = solver.take_summary().unwrap();
                total = part.merge(&total, &summary).unwrap();
                if index + 1 == stage.units {
                    let checkpoint =
                        (!saved.is_empty()).then(|| saved.swap_remove(saved.len() / 2));
                    let (part, state) = (spec.clone(), stage.state.clone());
                    steps.push(Step { part, state, index, checkpoint, summary });
                }
            }
            plan = part.next(&stage.state, &total).unwrap();
        }
        let Plan::Done(answer) = plan else { unreachable!() };
        self.answers.insert(spec.id(), (spec.clone(), answer));
        steps
    }
}

impl Results for Store {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        Ok(self.answers.values().map(|(spec, _)| spec.clone()).filter(|s| s.kind == kind).collect())
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        Ok(self.answers.get(&part).map(|(_, answer)| answer.clone()))
    }

    fn content(&self, block: BlockId) -> Result<Bytes, SearchError> {
        self.blocks.get(&(block.owner, block.key)).cloned().ok_or(SearchError::MissingBlock(block))
    }
}

/// Asks for a checkpoint at each chance, and stops the unit after some.
pub struct Runner<'a> {
    store: &'a Store,
    owner: Id,
    resumed: Option<Bytes>,
    polls_left: u32,
    published: Vec<(u64, Vec<u8>)>,
    saved: Vec<Bytes>,
}

impl<'a> Runner<'a> {
    pub fn new(store: &'a Store, part: &PartSpec, resumed: Option<Bytes>, polls: u32) -> Self {
        let (published, saved) = Default::default();
        Self { store, owner: part.id(), resumed, polls_left: polls, published, saved }
    }
}

impl Unit for Runner<'_> {
    fn blocks(&mut self, keys: &[u64]) -> Result<Vec<Bytes>, SearchError> {
        keys.iter().map(|&key| self.store.content(BlockId { owner: self.owner, key })).collect()
    }

    fn input(&mut self, id: Id) -> Result<Bytes, SearchError> {
        self.store.content(BlockId::of_input(id))
    }

    fn publish(&mut self, key: u64, content: Vec<u8>) -> Result<(), SearchError> {
        self.published.push((key, content));
        Ok(())
    }

    fn recall(&mut self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn remember(&mut self, _: &[u8], _: &[u8]) {}

    fn memory(&self) -> u64 {
        1 << 26
    }

    fn resumed(&self) -> Option<Bytes> {
        self.resumed.clone()
    }

    fn checkpoint_due(&mut self) -> Result<bool, SearchError> {
        self.polls_left = self.polls_left.checked_sub(1).ok_or(SearchError::Stopped)?;
        Ok(true)
    }

    fn checkpoint(&mut self, state: Vec<u8>, _: f64) -> Result<(), SearchError> {
        self.saved.push(state.into());
        Ok(())
    }
}
