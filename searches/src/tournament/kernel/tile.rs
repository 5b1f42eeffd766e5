//! The classes of the pairs of one tile.

use crate::kit::simd::{BITS, Bits512};
use crate::tournament::rules::Class;

const DRAW_CLASSES: [Option<Class>; 4] =
    [None, Some(Class::Weak), Some(Class::Fair), Some(Class::Impartial)];

/// A pair's place in its tile. Cells are numbered as if every row had [`BITS`] columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell(pub u32);

impl Cell {
    #[inline(always)]
    pub fn new(row: usize, column: usize) -> Self {
        Self((row * BITS + column) as u32)
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as usize / BITS
    }

    #[inline(always)]
    pub fn column(self) -> usize {
        self.0 as usize % BITS
    }
}

/// A pair without a winner: its cell, and in the low two bits its place in [`DRAW_CLASSES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Draw(pub u32);

impl Draw {
    #[inline(always)]
    pub fn new(cell: Cell, class: Option<Class>) -> Self {
        let code = match class {
            Some(Class::Weak) => 1,
            Some(Class::Fair) => 2,
            Some(Class::Impartial) => 3,
            None | Some(Class::LeftDominates | Class::RightDominates) => 0,
        };
        Self(cell.0 << 2 | code)
    }

    #[inline(always)]
    pub fn cell(self) -> Cell {
        Cell(self.0 >> 2)
    }

    /// Its class, unless it is unresolved.
    #[inline(always)]
    pub fn class(self) -> Option<Class> {
        DRAW_CLASSES[self.0 as usize & 3]
    }
}

/// The pairs of one tile. Left dominates in those that are neither in `right_wins` nor in `draws`.
#[derive(Debug, PartialEq, Eq)]
pub struct Tile {
    /// For each row, the columns that it dominates.
    pub right_wins: Vec<Bits512>,
    /// For each row, the columns with which it has no winner.
    pub drawn: Vec<Bits512>,
    /// The same pairs, in order.
    pub draws: Vec<Draw>,
}

impl Tile {
    /// The class of one pair, unless it is unresolved.
    pub fn class(&self, cell: Cell) -> Option<Class> {
        if self.right_wins[cell.row()].has(cell.column()) {
            return Some(Class::RightDominates);
        }
        if !self.drawn[cell.row()].has(cell.column()) {
            return Some(Class::LeftDominates);
        }
        let draw = self.draws.binary_search_by_key(&cell, |draw| draw.cell());
        self.draws[draw.ok()?].class()
    }

    /// How many draws have this class, or are unresolved.
    pub fn count(&self, class: Option<Class>) -> u64 {
        let wanted = Draw::new(Cell(0), class).0;
        self.draws.iter().map(|draw| u32::from(draw.0 & 3 == wanted)).sum::<u32>().into()
    }

    /// The pairs that are unresolved.
    pub fn unresolved(&self) -> impl Iterator<Item = Cell> {
        let unresolved = self.draws.iter().filter(|draw| draw.class().is_none());
        unresolved.take(self.count(None) as usize).map(|draw| draw.cell())
    }
}

/// The cells that are set in `rows`, in order.
#[inline(always)]
pub fn cells(rows: &[Bits512]) -> Vec<Cell> {
    // A word has few bits, but how many is unpredictable. So they are written eight at a time, and
    // the surplus is overwritten.
    const GROUP: usize = 8;
    let total: u64 = rows.iter().map(|line| line.count()).sum();
    let mut cells = vec![Cell::new(0, 0); total as usize + GROUP];
    let mut next = 0;
    for (row, line) in rows.iter().enumerate() {
        for (index, mut word) in line.0.into_iter().enumerate() {
            let end = next + word.count_ones() as usize;
            loop {
                for cell in &mut cells[next..next + GROUP] {
                    *cell = Cell::new(row, 64 * index + word.trailing_zeros() as usize);
                    word &= word.wrapping_sub(1);
                }
                next = end.min(next + GROUP);
                if word == 0 {
                    break;
                }
            }
        }
    }
    cells.truncate(next);
    cells
}
