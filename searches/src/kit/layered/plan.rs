//! The stages and units of a layered table.

use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use nimgrid_shared::{Estimate, Part, Plan, Stage, Unit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::kit::{Cached, Result};

/// How one kind of table is cut and solved. Its pieces are numbered from 0, layer by layer.
pub trait Layered: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// See [`Part::KIND`].
    const KIND: &'static str;

    /// What the pieces show, apart from their blocks.
    type Findings: Serialize + DeserializeOwned + Default + Send + Sync;
    /// The stored form of a [`Progress`]. A new kind stores that itself.
    type State: StoredAs<Progress<Self::Findings>>;
    /// The stored form of a [`Report`]. A new kind stores that itself.
    type Summary: StoredAs<Report<Self::Findings>> + Default;
    /// Where the pieces lie, and all else that a worker's threads share.
    type Layout: Send + Sync;
    /// Memory that one piece after another uses, because fresh pages are slow.
    type Scratch: Default + Send;

    /// See [`Part::estimate`].
    fn estimate(&self) -> Result<Estimate>;

    fn lay_out(&self) -> Result<Self::Layout>;

    /// The layers, none of them empty. The coordinator asks with no `layout`. If that gives none, the
    /// first layer must be one piece, and its unit reports them.
    fn layers(&self, layout: Option<&Self::Layout>) -> Vec<Layer>;

    /// Solves the piece of this number, and publishes its block.
    fn solve(
        &self,
        layout: &Self::Layout,
        piece: u64,
        scratch: &mut Self::Scratch,
        unit: &mut dyn Unit,
    ) -> Result<Self::Findings>;

    /// See [`Part::merge`].
    fn merge(findings: &mut Self::Findings, other: Self::Findings);
}

/// What a `T` is stored as.
pub trait StoredAs<T>:
    From<T> + Into<T> + Clone + Serialize + DeserializeOwned + Send + Sync
{
}

impl<T, S: From<T> + Into<T> + Clone + Serialize + DeserializeOwned + Send + Sync> StoredAs<T>
    for S
{
}

/// The end of a layer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Layer {
    /// How many pieces are solved by then.
    pub pieces: u64,
    /// How much work is done by then, in any measure.
    pub work: u64,
}

/// What some units have found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report<F> {
    pub findings: F,
    pub layers: Vec<Layer>,
}

/// How far a table has been solved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress<F> {
    /// How many pieces the earlier stages solved.
    pub solved: u64,
    pub known: Report<F>,
}

/// The part that solves a [`Layered`] table. It has the same JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LayeredTable<T>(pub T);

impl<T> Deref for LayeredTable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Layered> LayeredTable<T> {
    /// The stage of the layer that follows `before`.
    fn plan(before: Layer, known: Report<T::Findings>) -> Plan<T::State, T::Findings> {
        let next = known.layers.iter().find(|layer| layer.pieces > before.pieces);
        let Some((next, last)) = next.zip(known.layers.last()) else {
            return Plan::Done(known.findings);
        };
        let [from, to] = [before.work, next.work].map(|work| work as f64 / last.work as f64);
        let (units, solved) = (next.pieces - before.pieces, before.pieces);
        Plan::Stage(Stage { units, state: Progress { solved, known }.into(), progress: from..to })
    }

    fn merged(mut report: Report<T::Findings>, other: T::Summary) -> Report<T::Findings> {
        let Report { findings, layers } = other.into();
        T::merge(&mut report.findings, findings);
        report.layers.extend(layers);
        report
    }
}

impl<T: Layered> Part for LayeredTable<T> {
    const KIND: &'static str = T::KIND;
    const VERSION: u32 = 1;

    type State = T::State;
    type Summary = T::Summary;
    type Answer = T::Findings;
    /// The layout, and the scratch of each thread that is between two units.
    type Cache = (Cached<T::Layout>, Mutex<Vec<T::Scratch>>);

    fn estimate(&self) -> Result<Estimate> {
        self.0.estimate()
    }

    fn start(&self) -> Plan<T::State, T::Findings> {
        let known = Report { layers: self.layers(None), ..Report::default() };
        if known.layers.is_empty() {
            let state = Progress::default().into();
            return Plan::Stage(Stage { units: 1, state, progress: 0.0..0.0 });
        }
        Self::plan(Layer { pieces: 0, work: 0 }, known)
    }

    fn next(&self, state: T::State, summary: T::Summary) -> Plan<T::State, T::Findings> {
        let Progress { solved, known } = state.into();
        let known = Self::merged(known, summary);
        match known.layers.iter().find(|layer| layer.pieces > solved) {
            Some(&finished) => Self::plan(finished, known),
            None => Plan::Done(known.findings),
        }
    }

    fn solve(
        &self,
        state: &T::State,
        index: u64,
        (layout, spare): &Self::Cache,
        unit: &mut dyn Unit,
    ) -> Result<T::Summary> {
        let Progress { solved, known } = state.clone().into();
        let layout = layout.get(unit, |_| self.lay_out())?;
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let findings = self.0.solve(layout, solved.saturating_add(index), &mut scratch, unit)?;
        spare().push(scratch);
        let layers = if known.layers.is_empty() { self.layers(Some(layout)) } else { Vec::new() };
        Ok(Report { findings, layers }.into())
    }

    fn merge(&self, summary: &mut T::Summary, other: T::Summary) {
        *summary = Self::merged(std::mem::take(summary).into(), other).into();
    }
}
