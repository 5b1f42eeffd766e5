//! A search that uses all of the engine: an input, stages, blocks, checkpoints and the memo.

use std::sync::Mutex;
use std::time::Duration;

use nimgrid_shared::{
    Estimate, Find, Id, Inputs, Part, PartSpec, Plan, Registry, Results, RowSink, Search,
    SearchError, Stage, Table, Unit, row,
};
use serde::{Deserialize, Serialize};

/// The steps taken by slow units, as (seed, step).
pub static STEPS: Mutex<Vec<(u64, u8)>> = Mutex::new(Vec::new());
/// The seed of each part that was estimated.
pub static ESTIMATED: Mutex<Vec<u64>> = Mutex::new(Vec::new());

/// Each unit fills a block with noise, seeded by all the blocks of the stage before.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Toy {
    pub seed: u64,
    pub input: Option<Id>,
    pub stages: u64,
    pub units: u64,
    pub block_words: usize,
    /// Each unit first takes this many steps of 10 ms, between which it can checkpoint.
    pub steps: u8,
    /// The method that panics, if any.
    pub panics_in: String,
}

fn fold(seed: u64, bytes: &[u8]) -> u64 {
    let words = bytes.as_chunks().0.iter().step_by(97).map(|word| u64::from_le_bytes(*word));
    words.fold(seed ^ bytes.len() as u64, mix)
}

fn mix(seed: u64, word: u64) -> u64 {
    (seed ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

impl Toy {
    fn enter(&self, method: &str) {
        assert!(self.panics_in != method, "as asked");
    }

    fn plan(&self, stage: u64, sum: u64) -> Plan<u64, u64> {
        let at = |stage: u64| stage as f64 / self.stages as f64;
        let progress = at(stage)..at(stage + 1);
        match stage < self.stages {
            true => Plan::Stage(Stage { units: self.units, state: stage, progress }),
            false => Plan::Done(sum),
        }
    }
}

impl Part for Toy {
    const KIND: &str = "toy";
    const VERSION: u32 = 1;
    type State = u64;
    type Summary = u64;
    type Answer = u64;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate, SearchError> {
        ESTIMATED.lock().unwrap().push(self.seed);
        Ok(Estimate { size: 1, ..Estimate::default() })
    }

    fn start(&self) -> Plan<u64, u64> {
        self.enter("start");
        self.plan(0, 0)
    }

    fn next(&self, stage: u64, sum: u64) -> Plan<u64, u64> {
        self.enter("next");
        self.plan(stage + 1, sum)
    }

    fn solve(
        &self,
        stage: &u64,
        index: u64,
        _: &(),
        unit: &mut dyn Unit,
    ) -> Result<u64, SearchError> {
        self.enter("solve");
        for step in unit.resumed().map_or(0, |saved| saved[0])..self.steps {
            std::thread::sleep(Duration::from_millis(10));
            STEPS.lock().unwrap().push((self.seed, step));
            if unit.checkpoint_due()? {
                unit.checkpoint(vec![step + 1], f64::from(step + 1) / f64::from(self.steps))?;
            }
        }
        let key = stage * self.units + index;
        let mut word = mix(self.seed, key);
        if let Some(input) = self.input {
            word = fold(word, &unit.input(input)?);
        }
        let earlier: Vec<u64> =
            (stage.saturating_sub(1) * self.units..stage * self.units).collect();
        // Asking for a block twice must not fetch it twice.
        word = unit.blocks(&earlier.repeat(2))?.iter().fold(word, |word, block| fold(word, block));
        if unit.recall(&word.to_le_bytes()).is_some_and(|known| known != key.to_le_bytes()) {
            return Err(SearchError::failed("the memo is wrong"));
        }
        unit.remember(&word.to_le_bytes(), &key.to_le_bytes());
        let mut block = Vec::with_capacity(8 * self.block_words);
        for _ in 0..self.block_words {
            word = mix(word, 0);
            block.extend_from_slice(&word.to_le_bytes());
        }
        unit.publish(key, block)?;
        Ok(word)
    }

    fn merge(&self, sum: &mut u64, other: u64) {
        let is_first = *sum == 0;
        *sum = sum.wrapping_add(other);
        if !is_first
            && std::thread::current().name().is_some_and(|name| name.starts_with("compute"))
        {
            self.enter("a worker's second merge");
        }
    }

    fn find(&self, _: &u64, _: &u64) -> Option<Find> {
        self.enter("find");
        None
    }
}

#[derive(clap::Args)]
pub struct NoOptions;

impl Search for Toy {
    const NAME: &str = "toy";
    const ITEMS: &str = "toys";
    type Options = NoOptions;

    fn register(registry: &mut Registry) {
        registry.part::<Self>();
    }

    fn from_options(_: NoOptions, _: &mut Inputs) -> Result<Self, SearchError> {
        Ok(Self::default())
    }

    fn describe(&self) -> String {
        self.enter("describe");
        String::new()
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        Ok(vec![PartSpec::of(self)?])
    }

    fn tables(&self) -> Vec<Table> {
        vec![Table::new("hashes", &[("hash", "of the answer, then of each block")])]
    }

    fn rows(
        &self,
        _: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        sink(row![results.answer(self)?])?;
        (0..self.stages * self.units)
            .try_for_each(|key| sink(row![fold(0, &results.block(self, key)?)]))
    }
}
