//! The part that finds the value of every position of a poset, a piece to a unit.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use nimgrid_shared::{Estimate, Part, Plan, Replay, Results, SearchError, Stage, Unit};
use serde::{Deserialize, Serialize};

use super::census::{MOST_POSITIONS, census};
use super::error::PosetError;
use super::index::{Index, Target};
use super::kernel::{Kernel, TABLE_BYTES};
use super::layout::Place;
use super::order::Shape;
use super::rules::Play;
use crate::VectorPath;
use crate::value_block::{Draft, Run};

const LARGEST_SLAB: u32 = 1 << 19;
const LARGEST_PIECE: u32 = 1 << 23;
const MOST_SLABS: u64 = 1 << 18;
/// The most moves whose places a unit holds at once.
const MOST_TARGETS: usize = 1 << 18;

/// What is kept of each position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scoring {
    /// Its Grundy value in normal play.
    Normal,
    /// Its Grundy value where taking the least element is no move.
    Poisoned,
    /// 0 if it is lost in misère play, and otherwise 1.
    Outcomes,
}

impl Scoring {
    pub fn play(self) -> Play {
        if self == Self::Normal { Play::Normal } else { Play::Misere }
    }
}

/// The values of a poset's positions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Values {
    pub shape: Shape,
    pub scoring: Scoring,
    /// The most positions in a slab and in a piece.
    pub slab: u32,
    pub piece: u32,
}

/// What is known of some of the positions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Findings {
    pub p_positions: u64,
    /// The value of the whole poset.
    pub value: Option<u16>,
    /// The winning first moves, in ascending order.
    pub openings: Vec<u32>,
}

impl Findings {
    fn merge(&mut self, other: Self) {
        self.p_positions = self.p_positions.saturating_add(other.p_positions);
        self.value = self.value.or(other.value);
        self.openings.extend(other.openings);
        self.openings.sort_unstable();
    }
}

/// The coordinator never lays a poset out. The one unit of the first stage tells it the rest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The piece of the stage's first unit.
    first: u64,
    report: Report,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Report {
    findings: Findings,
    /// For each stage, where its pieces end and how many down-sets are solved by then.
    stages: Vec<(u64, u64)>,
}

#[derive(Default)]
pub(super) struct Cache {
    index: OnceLock<Result<Index, PosetError>>,
    openings: OnceLock<Vec<(Option<u32>, Place)>>,
    kernels: Mutex<Vec<Kernel>>,
}

/// How many times longer than usual a position takes: it has more moves, and needs more passes.
fn effort(shape: &Shape) -> f64 {
    let elements = shape.elements() as f64;
    (elements * elements / 20_000.0).max(1.0)
}

impl Values {
    pub fn new(shape: Shape, scoring: Scoring, positions: u64) -> Self {
        let slab = (positions / MOST_SLABS).clamp(1 << 13, LARGEST_SLAB.into()) as u32;
        let piece = (positions >> 10).clamp(1 << 20, LARGEST_PIECE.into());
        // A unit should not last much longer where positions do.
        let piece = ((piece as f64 / effort(&shape)) as u32).max(slab);
        Self { shape, scoring, slab, piece }
    }

    pub fn index(&self) -> Result<Index, PosetError> {
        Index::new(&self.shape, self.slab, self.piece)
    }

    /// Solves a piece a batch of slabs at a time, holding only the blocks that the batch reads.
    fn solve_piece(
        &self,
        index: &Index,
        number: u32,
        (kernel, path): (&mut Kernel, VectorPath),
        unit: &mut dyn Unit,
    ) -> Result<Draft, SearchError> {
        let Index { ranks, layout, .. } = index;
        let play = self.scoring.play();
        let mut draft = Draft::new(index.size_of(number));
        let mut slabs = layout.pieces[number as usize].slabs.iter().peekable();
        while slabs.peek().is_some() {
            let (mut batch, mut wanted) = (Vec::new(), BTreeMap::new());
            let (mut held, mut moves) = (0, 0);
            while (batch.is_empty() || held < unit.memory() / 4 && moves < MOST_TARGETS)
                && let Some(&slab) = slabs.next()
            {
                let slab = layout.slabs[slab as usize];
                let targets = index.targets(slab);
                for &Target { piece, .. } in targets.iter().filter(|t| t.piece != number) {
                    if wanted.insert(piece, index.size_of(piece)).is_none() {
                        held += index.size_of(piece) as u64;
                    }
                }
                moves += targets.len();
                batch.push((slab, targets));
            }
            let blocks = unit.blocks(&wanted.keys().map(|&key| key.into()).collect::<Vec<_>>())?;
            let mut runs = BTreeMap::new();
            for ((piece, size), block) in wanted.into_iter().zip(&blocks) {
                runs.insert(piece, Run::of_block(block, size)?);
            }
            for (slab, targets) in batch {
                unit.checkpoint_due()?;
                let values_of = |piece| runs.get(&piece).copied().unwrap_or(draft.run());
                let mut sources = index.sources(&targets, play, values_of);
                let skips_first = play == Play::Misere && slab.rank == 0;
                let values = kernel.solve(path, ranks, slab.node, &mut sources, skips_first);
                if self.scoring == Scoring::Outcomes {
                    values.iter_mut().for_each(|value| *value = u16::from(*value > 0));
                }
                draft.extend(values);
            }
        }
        Ok(draft)
    }
}

impl Part for Values {
    const KIND: &'static str = "poset/values";
    const VERSION: u32 = 1;

    type State = Progress;
    type Summary = Report;
    type Answer = Findings;
    type Cache = Cache;

    fn estimate(&self) -> Result<Estimate, SearchError> {
        let census = census(&self.shape, MOST_POSITIONS)?;
        let (positions, elements) = (census.positions, self.shape.elements() as u64);
        let (slab, piece) = (u64::from(self.slab), u64::from(self.piece));
        if !(1..=LARGEST_SLAB).contains(&self.slab)
            || !(self.slab..=LARGEST_PIECE).contains(&self.piece)
            || positions / slab > 2 * MOST_SLABS
        {
            return Err(PosetError::BadSplit.into());
        }
        let disk = if elements > 400 { 2 * positions } else { positions };
        let scratch = (TABLE_BYTES as u64 + 256 * slab).min(64 * positions);
        let sources = disk.min(piece * elements.min(64));
        let layout = 256 * (positions / slab);
        let least_memory = census.ranks_bytes + layout + scratch + sources + (4 << 20);
        Ok(Estimate {
            size: positions.into(),
            seconds: positions as f64 * effort(&self.shape) * 30e-9,
            memory: least_memory + disk,
            least_memory,
            disk,
        })
    }

    fn start(&self) -> Plan<Progress, Findings> {
        Plan::Stage(Stage { units: 1, state: Progress::default(), progress: 0.0..0.0 })
    }

    fn next(&self, progress: Progress, found: Report) -> Plan<Progress, Findings> {
        let Progress { first, mut report } = progress;
        self.merge(&mut report, found);
        let ahead = report.stages.partition_point(|&(end, _)| end <= first);
        let [(first, before), (end, after), ..] = report.stages[ahead..] else {
            return Plan::Done(report.findings);
        };
        let all = report.stages[report.stages.len() - 1].1 as f64;
        let progress = before as f64 / all..after as f64 / all;
        Plan::Stage(Stage {
            units: end.saturating_sub(first),
            state: Progress { first, report },
            progress,
        })
    }

    fn solve(
        &self,
        progress: &Progress,
        unit_index: u64,
        cache: &Cache,
        unit: &mut dyn Unit,
    ) -> Result<Report, SearchError> {
        let index = cache.index.get_or_init(|| self.index()).as_ref().map_err(Clone::clone)?;
        let number = progress.first.saturating_add(unit_index);
        if number >= index.layout.pieces.len() as u64 {
            return Err(SearchError::damaged("the poset has no such piece"));
        }
        let number = number as u32;
        let path = VectorPath::chosen().map_err(SearchError::bad_input)?;
        let kernels = || cache.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let mut kernel = kernels().pop().unwrap_or_default();
        let draft = self.solve_piece(index, number, (&mut kernel, path), unit)?;
        kernels().push(kernel);

        let (values, mut report) = (draft.run(), Report::default());
        // The empty set is no position.
        report.findings.p_positions = values.zeros() - u64::from(number == 0);
        let openings = cache.openings.get_or_init(|| index.openings(self.scoring.play()));
        for &(opening, (_, offset)) in openings.iter().filter(|(_, place)| place.0 == number) {
            match (opening, values.get(offset)) {
                (None, value) => report.findings.value = Some(value),
                (Some(element), 0) => report.findings.openings.push(element),
                _ => {}
            }
        }
        if number == 0 {
            let mut solved = 0;
            for stage in &index.layout.stages {
                solved += index.layout.pieces[stage.clone()].iter().map(|p| p.size).sum::<usize>();
                report.stages.push((stage.end as u64, solved as u64));
            }
        }
        unit.publish(number.into(), draft.finish())?;
        Ok(report)
    }

    fn replay(
        &self,
        findings: &Findings,
        results: &dyn Results,
        replay: &mut Replay,
    ) -> Result<(), SearchError> {
        super::replay::values(self, findings, results, replay)
    }

    fn merge(&self, report: &mut Report, other: Report) {
        report.findings.merge(other.findings);
        report.stages.extend(other.stages);
    }
}
