//! The blocks of a census, and the table that a worker makes of them.

use std::sync::{PoisonError, RwLock};

use nimgrid_shared::{SearchError, Unit};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::domineering::kernel::{Bits, Shape};
use crate::kit::stored::{decode, encode};
use crate::kit::{Cached, Result};
use crate::short_games::catalogue::{Catalogue, Page};
use crate::short_games::{Game, Games};

const MOST_STAGES: usize = 18;
/// How many blocks are fetched side by side.
const BATCH: u64 = 32;

/// A stage whose blocks are published.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Finished {
    /// The size of its larger shapes.
    pub cells: usize,
    pub blocks: u64,
}

/// Some shapes, and their values in the same order.
#[derive(Serialize, Deserialize)]
struct Block {
    shapes: Vec<u128>,
    values: Page,
}

pub fn block_key(stage: usize, unit: u64) -> u64 {
    (stage as u64) << 32 | unit
}

/// What one stage solved.
struct Table<B> {
    values: FxHashMap<Shape<B>, Game>,
    /// Its larger shapes, in the order of its blocks.
    largest: Vec<Shape<B>>,
    /// The size of the catalogue after it.
    forms: usize,
}

/// The table of each stage, read when it is first needed.
pub struct Tables<B> {
    stages: [Cached<Table<B>>; MOST_STAGES],
    catalogue: RwLock<Catalogue>,
}

impl<B> Default for Tables<B> {
    fn default() -> Self {
        Self { stages: Default::default(), catalogue: RwLock::default() }
    }
}

/// The tables of the stages before one.
pub struct Known<'a, B> {
    tables: Vec<&'a Table<B>>,
    /// How many sizes short of two the first stage is.
    shortfall: usize,
    catalogue: &'a RwLock<Catalogue>,
}

impl<B: Bits> Tables<B> {
    /// The tables of these stages, whose shapes lie within `limits`.
    pub fn read(
        &self,
        finished: &[Finished],
        limits: (usize, usize),
        games: &Games,
        unit: &mut dyn Unit,
    ) -> Result<Known<'_, B>> {
        let mut tables = Vec::new();
        for (stage, (&finished, table)) in finished.iter().zip(&self.stages).enumerate() {
            tables.push(table.get(unit, |unit| self.load(stage, finished, limits, games, unit))?);
        }
        let shortfall = finished.first().map_or(0, |first| first.cells % 2);
        Ok(Known { tables, shortfall, catalogue: &self.catalogue })
    }

    fn load(
        &self,
        stage: usize,
        Finished { cells, blocks }: Finished,
        (rows, cols): (usize, usize),
        games: &Games,
        unit: &mut dyn Unit,
    ) -> Result<Table<B>> {
        let (mut solved, mut forms) = (Vec::new(), Vec::new());
        for first in (0..blocks).step_by(BATCH as usize) {
            let keys = (first..blocks.min(first + BATCH)).map(|index| block_key(stage, index));
            for block in unit.blocks(&keys.collect::<Vec<_>>())? {
                let block: Block = decode(&block)?;
                let catalogue = self.catalogue.read().unwrap_or_else(PoisonError::into_inner);
                let (values, new) = catalogue.read(games, &block.values)?;
                forms.extend(new);
                let shapes = block.shapes.iter().map(|word| Shape(word.cast::<B>()));
                solved.extend(shapes.zip(values));
                unit.checkpoint_due()?;
            }
        }
        let largest: Vec<Shape<B>> =
            solved.iter().map(|&(shape, _)| shape).filter(|s| s.cells() == cells).collect();
        if !largest.iter().all(|shape| shape.is_in(rows, cols)) {
            return Err(SearchError::damaged("a block holds what is no polyomino"));
        }
        let mut catalogue = self.catalogue.write().unwrap_or_else(PoisonError::into_inner);
        catalogue.extend(forms);
        Ok(Table { values: solved.into_iter().collect(), largest, forms: catalogue.size() })
    }
}

impl<B: Bits> Known<'_, B> {
    pub fn largest(&self) -> &[Shape<B>] {
        self.tables.last().map_or(&[], |table| &table.largest)
    }

    #[inline]
    pub fn value(&self, shape: Shape<B>) -> Result<Game> {
        let table = self.tables.get((shape.cells() + self.shortfall - 1) / 2);
        let value = table.and_then(|table| table.values.get(&shape));
        value.copied().ok_or_else(|| SearchError::damaged("the blocks lack a polyomino"))
    }

    /// The block of a unit of the next stage.
    pub fn block(&self, shapes: &[Shape<B>], values: &[Game], games: &Games) -> Result<Vec<u8>> {
        let catalogue = self.catalogue.read().unwrap_or_else(PoisonError::into_inner);
        let forms = self.tables.last().map_or(Catalogue::default().size(), |table| table.forms);
        let shapes = shapes.iter().map(|shape| shape.0.cast()).collect();
        encode(&Block { shapes, values: catalogue.write(forms, games, values) })
    }
}
