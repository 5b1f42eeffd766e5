//! What a board that is too large for this machine would take on a cluster: its real plan, walked
//! without solving it, at the rates of a smaller board that was solved.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use nimgrid_shared::engine::AnyPart;
use nimgrid_shared::{Bytes, Estimate, Id, Inputs, Local, Plan, SearchError, Unit};

use crate::blocks::WORKERS;
use crate::cluster::ClusterRun;
use crate::report::{Target, report};

const SIDE: u32 = 24;
const CORES: u64 = 32;
const NODES: u64 = WORKERS as u64;

/// A plan whose every stage is shared evenly among the nodes.
struct Walk {
    estimate: Estimate,
    /// The units of each stage.
    stages: Vec<u64>,
    /// The blocks that the nodes read, each counted once for each node.
    lookups: u64,
    /// The mean share of the table that a node reads and did not make.
    fetched_share: f64,
}

pub fn from_run(side: u32, run: &ClusterRun) -> Result<()> {
    let (small, large) = (Walk::of_board(side)?, Walk::of_board(SIDE)?);
    let show = |what: &str, value: f64, unit: &str| report(what, value, unit, Target::None);
    show("that share by the plan, with no stealing", small.fetched_share, "");
    println!("  forecast for {SIDE}×{SIDE} on {NODES} nodes of {CORES} cores");
    show("stages", large.stages.len() as f64, "");
    show("units", large.units() as f64, "");
    let table_mb = run.table_mb * large.estimate.disk as f64 / small.estimate.disk as f64;
    let share = large.fetched_share * run.fetched_share / small.fetched_share;
    show("the table", table_mb / 1e3, " GB");
    show("the share that a node fetches, with as much stealing", share, "");

    let cores = NODES * CORES;
    let cpu = run.workers_cpu * large.estimate.seconds / small.estimate.seconds;
    show("computing", cpu / cores as f64, " s");
    // A stage takes whole rounds of units, and a round more for the spread of their sizes.
    let rounds: u64 = large.stages.iter().map(|units| units.div_ceil(cores) + 1).sum();
    show("the same with the ends of stages", rounds as f64 * cpu / large.units() as f64, " s");
    let records = |walk: &Walk| (walk.units() + walk.lookups) as f64;
    show("the coordinator's CPU", run.coordinator_cpu * records(&large) / records(&small), " s");
    let traffic_mb = table_mb * (1.0 + NODES as f64 * share);
    show("all packs, in and out of a block store at 10 Gbit/s", traffic_mb / 1250.0, " s");
    show("reads of blocks, in millions", large.lookups as f64 / 1e6, "");
    Ok(())
}

impl Walk {
    fn of_board(side: u32) -> Result<Self> {
        let registry = nimgrid_searches::registry();
        let command = registry.search_commands().find(|command| command.get_name() == "chomp");
        let line = format!("chomp --rows {side} --cols {side}");
        let flags = command.context("no chomp")?.try_get_matches_from(line.split(' '))?;
        let job = registry.job_from_flags("chomp", &flags, &mut Inputs::default())?;
        Self::of(&*registry.open_part(&registry.open_search(&job)?.parts()[0])?)
    }

    fn of(part: &dyn AnyPart) -> Result<Self> {
        let (mut plan, _) = part.start(&Local::default())?;
        let (mut stages, mut read) = (Vec::new(), vec![HashSet::new(); WORKERS]);
        while let Plan::Stage(stage) = plan {
            // A part knows what its units read once one of them has begun.
            _ = part.solver(&stage.state)?.solve(0, &mut Halt);
            for unit in 0..stage.units {
                let node = (2 * unit + 1) * NODES / (2 * stage.units);
                read[node as usize].extend(part.reads(&stage.state, unit)?);
            }
            stages.push(stage.units);
            plan = part.next(&stage.state, &[])?;
        }
        let mut readers = BTreeMap::new();
        read.into_iter().flatten().for_each(|key| *readers.entry(key).or_insert(0) += 1);
        // A key is the rank of a piece's first position.
        let sizes = readers.keys().zip(readers.keys().skip(1)).map(|(key, next)| next - key);
        let positions: u64 = sizes.zip(readers.values()).map(|(size, nodes)| size * nodes).sum();
        let copies = positions as f64 / part.estimate().size as f64;
        let (estimate, lookups) = (part.estimate(), readers.values().sum());
        Ok(Self { estimate, stages, lookups, fetched_share: (copies - 1.0) / NODES as f64 })
    }

    fn units(&self) -> u64 {
        self.stages.iter().sum()
    }
}

/// Stops a unit at the first thing that it asks for.
struct Halt;

impl Unit for Halt {
    fn blocks(&mut self, _: &[u64]) -> Result<Vec<Bytes>, SearchError> {
        Err(SearchError::Stopped)
    }

    fn input(&mut self, _: Id) -> Result<Bytes, SearchError> {
        Err(SearchError::Stopped)
    }

    fn publish(&mut self, _: u64, _: Vec<u8>) -> Result<(), SearchError> {
        Err(SearchError::Stopped)
    }

    fn recall(&mut self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn remember(&mut self, _: &[u8], _: &[u8]) {}

    fn memory(&self) -> u64 {
        0
    }

    fn resumed(&self) -> Option<Bytes> {
        None
    }

    fn checkpoint_due(&mut self) -> Result<bool, SearchError> {
        Err(SearchError::Stopped)
    }

    fn checkpoint(&mut self, _: Vec<u8>, _: f64) -> Result<(), SearchError> {
        Err(SearchError::Stopped)
    }
}
