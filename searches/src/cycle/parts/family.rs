//! The graphs of a job, each found by its number.

use std::fmt;
use std::str::FromStr;

use nimgrid_shared::{Bytes, Id, Inputs, SearchError};
use serde::{Deserialize, Serialize};

use crate::cycle::rules::Graph;
use crate::kit::input::digraph::{MAX_EDGES, MAX_VERTICES, Names};
use crate::kit::{Result, Span, stored_as_text};

pub const MAX_INSTANCES: u64 = 1_000_000_000_000;
/// Listed graphs travel in inputs of at most this size.
const INPUT_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Family {
    /// Graphs from files, each as it is or with every weighting.
    Listed {
        /// Together these hold a list of [`Entry`].
        inputs: Vec<Id>,
        instances: u64,
        weights: Option<WeightRange>,
        /// The most in any graph.
        vertices: u64,
        edges: u64,
        /// Whether each graph is played from each of its vertices in turn.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        every_start: bool,
    },
    /// Each vertex has edges to `degree` others.
    Random { instances: u64, vertices: Span, degree: u64, weights: WeightRange, seed: u64 },
}

/// A listed graph, encoded, and the number of its first instance.
type Entry<'a> = (u64, &'a [u8]);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FamilyError {
    #[error(
        "a family has from 1 to {MAX_INSTANCES} instances; narrow --weights, or give fewer graphs"
    )]
    Instances,
    #[error("a graph has at most {MAX_VERTICES} vertices and {MAX_EDGES} edges")]
    TooLarge,
    #[error("--degree must be at least 1, and less than the least of --vertices")]
    Degree,
    #[error("write a range of whole weights with the least first, such as -2..2")]
    Range,
}

/// Whole weights from one to another, written `-2..2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct WeightRange(i64, i64);

impl WeightRange {
    pub const USUAL: Self = Self(-100, 100);

    fn count(self) -> u128 {
        u128::from(self.1.abs_diff(self.0)) + 1
    }

    fn nth(self, index: u128) -> i128 {
        i128::from(self.0) + index as i128
    }
}

impl FromStr for WeightRange {
    type Err = FamilyError;

    fn from_str(text: &str) -> Result<Self, FamilyError> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        match (least.trim().parse(), most.trim_start_matches('=').trim().parse()) {
            (Ok(least), Ok(most)) if least <= most => Ok(Self(least, most)),
            _ => Err(FamilyError::Range),
        }
    }
}

impl fmt::Display for WeightRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.0, self.1)
    }
}

stored_as_text!(WeightRange, FamilyError);

/// Gathers graphs into a listed family.
#[derive(Default)]
pub struct Listing {
    pub weights: Option<WeightRange>,
    pub every_start: bool,
    encoded: Vec<u8>,
    instances: u64,
    vertices: usize,
    edges: usize,
}

impl Listing {
    pub fn add(&mut self, graph: &Graph) {
        // Writing to a vector cannot fail.
        let entry = (self.instances, postcard::to_stdvec(graph).unwrap_or_default());
        self.encoded.extend(postcard::to_stdvec::<Entry>(&(entry.0, &entry.1)).unwrap_or_default());
        let free_edges = (graph.targets.len() - graph.added_loops.len()) as u32;
        let weightings = self.weights.map_or(1, |range| range.count().saturating_pow(free_edges));
        let starts = if self.every_start { graph.vertices() } else { 1 };
        let instances = weightings.saturating_mul(starts as u128);
        self.instances = self.instances.saturating_add(instances.try_into().unwrap_or(u64::MAX));
        self.vertices = self.vertices.max(graph.vertices());
        self.edges = self.edges.max(graph.targets.len());
    }

    pub fn into_family(self, inputs: &mut Inputs) -> Family {
        let Self { weights, every_start, encoded, instances, vertices, edges } = self;
        let inputs = encoded.chunks(INPUT_BYTES).map(|piece| inputs.add(piece.to_vec())).collect();
        Family::Listed {
            inputs,
            instances,
            weights,
            vertices: vertices as u64,
            edges: edges as u64,
            every_start,
        }
    }
}

impl Family {
    pub fn instances(&self) -> u64 {
        let (Self::Listed { instances, .. } | Self::Random { instances, .. }) = self;
        *instances
    }

    pub fn has_every_start(&self) -> bool {
        matches!(self, Self::Listed { every_start: true, .. })
    }

    /// The most vertices and edges of any graph.
    pub fn largest(&self) -> (u64, u64) {
        match *self {
            Self::Listed { vertices, edges, .. } => (vertices, edges),
            Self::Random { vertices, degree, .. } => {
                (vertices.last(), vertices.last().saturating_mul(degree))
            }
        }
    }

    pub fn check(&self) -> Result<(), FamilyError> {
        let (vertices, edges) = self.largest();
        match *self {
            _ if !(1..=MAX_INSTANCES).contains(&self.instances()) => Err(FamilyError::Instances),
            Self::Random { vertices, degree, .. } if !(1..vertices.first()).contains(&degree) => {
                Err(FamilyError::Degree)
            }
            _ if vertices > MAX_VERTICES as u64 || edges > (MAX_EDGES + MAX_VERTICES) as u64 => {
                Err(FamilyError::TooLarge)
            }
            _ => Ok(()),
        }
    }

    /// Fetches the family's inputs through `input`.
    pub fn open(&self, mut input: impl FnMut(Id) -> Result<Bytes>) -> Result<Graphs> {
        let (mut encoded, mut entries) = (Vec::new(), Vec::new());
        if let Self::Listed { inputs, .. } = self {
            for id in inputs {
                encoded.extend_from_slice(&input(*id)?);
            }
        }
        let mut rest = &encoded[..];
        while !rest.is_empty() {
            let ((first, graph), after): (Entry, _) =
                postcard::take_from_bytes(rest).map_err(SearchError::damaged)?;
            let end = encoded.len() - after.len();
            entries.push((first, end - graph.len()..end));
            rest = after;
        }
        Ok(Graphs { family: self.clone(), encoded, entries })
    }
}

/// A family with its inputs at hand.
pub struct Graphs {
    family: Family,
    encoded: Vec<u8>,
    entries: Vec<(u64, std::ops::Range<usize>)>,
}

impl Graphs {
    pub fn get(&self, instance: u64) -> Result<Graph> {
        let weights = match self.family {
            Family::Listed { weights, .. } => weights,
            Family::Random { vertices, degree, weights, seed, .. } => {
                return Ok(random_graph(instance, vertices, degree as usize, weights, seed));
            }
        };
        let unsound = || SearchError::damaged("a job's graph makes no sense");
        let before = &self.entries[..self.entries.partition_point(|(first, _)| *first <= instance)];
        let (first, bytes) = before.last().ok_or_else(unsound)?;
        let graph = postcard::from_bytes(&self.encoded[bytes.clone()]).ok();
        let mut graph: Graph = graph.filter(Graph::is_sound).ok_or_else(unsound)?;
        let mut number = instance - first;
        if self.family.has_every_start() {
            let starts = graph.vertices() as u64;
            (number, graph.start) = (number / starts, (number % starts) as u32);
        }
        if let Some(range) = weights {
            weigh(&mut graph, range, number);
        }
        Ok(graph)
    }

    /// What tells one of its graphs from the others.
    pub fn title(&self, graph: &Graph) -> String {
        match self.family.has_every_start() {
            true => format!("{} from {}", graph.label, graph.name(graph.start as usize)),
            false => graph.label.clone(),
        }
    }
}

/// Gives a graph its weighting of this number, counting with the last edge fastest.
fn weigh(graph: &mut Graph, range: WeightRange, number: u64) {
    let (mut number, mut shown) = (u128::from(number), Vec::new());
    let is_free = |&(edge, _): &(usize, _)| !graph.added_loops.contains(&(edge as u32));
    for (_, weight) in graph.weights.iter_mut().enumerate().rev().filter(is_free) {
        *weight = range.nth(number % range.count());
        number /= range.count();
        shown.push(weight.to_string());
    }
    shown.reverse();
    graph.label += &format!(" [{}]", shown.join(" "));
}

fn random_graph(
    instance: u64,
    sizes: Span,
    degree: usize,
    weights: WeightRange,
    seed: u64,
) -> Graph {
    let mut random = oorandom::Rand64::new(u128::from(seed) << 64 | u128::from(instance));
    let vertices = (sizes.first() + instance % (sizes.last() - sizes.first() + 1)) as u32;
    let (mut edges, mut last_source) = (Vec::new(), vec![None; vertices as usize]);
    for from in 0..vertices {
        last_source[from as usize] = Some(from);
        while edges.len() < (from as usize + 1) * degree {
            let to = random.rand_range(0..vertices.into()) as u32;
            if last_source[to as usize].replace(from) != Some(from) {
                let weight = weights.nth((u128::from(random.rand_u64()) * weights.count()) >> 64);
                edges.push((from, to, weight));
            }
        }
    }
    let label = format!("random {}", instance.saturating_add(1));
    Graph { label, names: Names::CountedFrom(1), ..Graph::new(vertices as usize, &edges) }
}
