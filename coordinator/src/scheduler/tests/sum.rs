//! A toy search.

use nimgrid_shared::{
    Estimate, Inputs, Part, PartSpec, Plan, Registry, Results, RowSink, Search, SearchError, Stage,
    Table, Unit,
};
use serde::{Deserialize, Serialize};

/// Adds up a number for each unit of each stage, so a unit counted twice or never shows.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sum {
    pub stages: u64,
    pub units: u64,
    /// A stage is settled once its sum reaches this.
    pub enough: Option<u64>,
    pub memory: u64,
    /// Whether it is planned as a [`LocalSum`].
    pub has_locality: bool,
}

impl Sum {
    pub fn of(stages: u64, units: u64) -> Self {
        Self { stages, units, ..Self::default() }
    }

    pub fn term(stage: u64, unit: u64) -> u64 {
        (stage + 1) * (unit % 1000 + 1).pow(2)
    }

    fn plan(&self, stage: u64, total: u64) -> Plan<(u64, u64), u64> {
        let at = |stage: u64| stage as f64 / self.stages as f64;
        match stage < self.stages {
            true => Plan::Stage(Stage {
                units: self.units,
                state: (stage, total),
                progress: at(stage)..at(stage + 1),
            }),
            false => Plan::Done(total),
        }
    }
}

impl Part for Sum {
    const KIND: &str = "sum";
    const VERSION: u32 = 1;
    type State = (u64, u64);
    type Summary = u64;
    type Answer = u64;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate, SearchError> {
        let size = u128::from(self.stages * self.units);
        Ok(Estimate { size, seconds: size as f64, least_memory: self.memory, disk: 10, memory: 0 })
    }

    fn start(&self) -> Plan<(u64, u64), u64> {
        self.plan(0, 0)
    }

    fn next(&self, (stage, total): (u64, u64), sum: u64) -> Plan<(u64, u64), u64> {
        self.plan(stage + 1, total + sum.min(self.enough.unwrap_or(sum)))
    }

    fn solve(
        &self,
        at: &(u64, u64),
        unit: u64,
        _: &(),
        _: &mut dyn Unit,
    ) -> Result<u64, SearchError> {
        Ok(Self::term(at.0, unit))
    }

    fn merge(&self, sum: &mut u64, other: u64) {
        *sum += other;
    }

    fn is_settled(&self, _: &(u64, u64), sum: &u64) -> bool {
        self.enough.is_some_and(|enough| *sum >= enough)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct LocalSum(Sum);

impl Part for LocalSum {
    const KIND: &str = "local-sum";
    const VERSION: u32 = 1;
    const HAS_LOCALITY: bool = true;
    type State = (u64, u64);
    type Summary = u64;
    type Answer = u64;
    type Cache = ();

    fn estimate(&self) -> Result<Estimate, SearchError> {
        self.0.estimate()
    }

    fn start(&self) -> Plan<(u64, u64), u64> {
        self.0.start()
    }

    fn next(&self, at: (u64, u64), sum: u64) -> Plan<(u64, u64), u64> {
        self.0.next(at, sum)
    }

    fn solve(
        &self,
        at: &(u64, u64),
        index: u64,
        _: &(),
        unit: &mut dyn Unit,
    ) -> Result<u64, SearchError> {
        self.0.solve(at, index, &(), unit)
    }

    fn merge(&self, sum: &mut u64, other: u64) {
        self.0.merge(sum, other);
    }
}

#[derive(Serialize, Deserialize)]
pub struct Sums(Vec<Sum>);

#[derive(clap::Args)]
pub struct NoOptions;

impl Search for Sums {
    const NAME: &str = "sums";
    const ITEMS: &str = "terms";
    type Options = NoOptions;

    fn register(registry: &mut Registry) {
        registry.part::<Sum>().part::<LocalSum>();
    }

    fn from_options(_: NoOptions, _: &mut Inputs) -> Result<Self, SearchError> {
        Ok(Self(vec![]))
    }

    fn describe(&self) -> String {
        format!("of {}", self.0.len())
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        let spec = |sum: &Sum| match sum.has_locality {
            true => PartSpec::of(&LocalSum(*sum)),
            false => PartSpec::of(sum),
        };
        self.0.iter().map(spec).collect()
    }

    fn tables(&self) -> Vec<Table> {
        vec![]
    }

    fn rows(&self, _: &str, _: &dyn Results, _: &mut RowSink<'_>) -> Result<(), SearchError> {
        Ok(())
    }
}
