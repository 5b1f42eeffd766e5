//! The classes of the pairs of one tile, and how they are stored.
//!
//! Nearly every pair is dominated, so a block has one bit for each pair, row by row, set if Right
//! dominates. Then come the draws in order, a byte each: the low two bits are its class, and the
//! rest is how many cells lie between it and the last. The gap [`SKIP`] only passes that many.

use nimgrid_shared::SearchError;

use super::grid::Place;
use super::line::Line;
use super::rules::Class;

const SKIP: u32 = 63;
const DRAW_CLASSES: [Option<Class>; 4] =
    [None, Some(Class::Weak), Some(Class::Fair), Some(Class::Impartial)];

/// A pair's place in its tile. Cells are numbered as if every row had [`Line::BITS`] columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell(u32);

impl Cell {
    #[inline(always)]
    pub fn new(row: usize, column: usize) -> Self {
        Self((row * Line::BITS + column) as u32)
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as usize / Line::BITS
    }

    #[inline(always)]
    pub fn column(self) -> usize {
        self.0 as usize % Line::BITS
    }
}

/// A pair without a winner: its cell, and in the low two bits its place in [`DRAW_CLASSES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Draw(u32);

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
    pub right_wins: Vec<Line>,
    /// For each row, the columns with which it has no winner.
    pub drawn: Vec<Line>,
    /// The same pairs, in order.
    pub draws: Vec<Draw>,
}

#[derive(Debug, thiserror::Error)]
#[error("tile {0} of the tournament does not fit its players")]
struct Misfit(u64);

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

    pub fn pack(&self, place: Place) -> Vec<u8> {
        let words = place.grid.side.div_ceil(64);
        let mut bytes = Vec::with_capacity(8 * words * place.rows() + 2 * self.draws.len());
        for word in self.right_wins.iter().flat_map(|line| &line.0[..words]) {
            bytes.extend(word.to_le_bytes());
        }
        let mut next = 0;
        for draw in &self.draws {
            let mut gap = draw.cell().0 - next;
            while gap >= SKIP {
                bytes.push((SKIP << 2) as u8);
                gap -= SKIP;
            }
            bytes.push((gap << 2 | draw.0 & 3) as u8);
            next = draw.cell().0 + 1;
        }
        bytes
    }

    pub fn unpack(place: Place, bytes: &[u8]) -> Result<Self, SearchError> {
        Self::read(place, bytes).ok_or_else(|| SearchError::damaged(Misfit(place.key())))
    }

    fn read(place: Place, bytes: &[u8]) -> Option<Self> {
        let row_bytes = 8 * place.grid.side.div_ceil(64);
        let (bits, gaps) = bytes.split_at_checked(row_bytes * place.rows())?;
        let mut right_wins = vec![Line::EMPTY; place.rows()];
        for (line, bits) in right_wins.iter_mut().zip(bits.chunks(row_bytes)) {
            for (word, bytes) in line.0.iter_mut().zip(bits.as_chunks().0) {
                *word = u64::from_le_bytes(*bytes);
            }
        }
        if gaps.len() > Line::BITS * place.rows() {
            return None;
        }
        // Skips come unpredictably, so each is written as a draw and then overwritten.
        let mut draws = vec![Draw::default(); gaps.len()];
        let (mut count, mut next) = (0, 0);
        for &byte in gaps {
            let gap = u32::from(byte >> 2);
            draws[count] = Draw((next << 2) + u32::from(byte));
            count += usize::from(gap != SKIP);
            next += gap + u32::from(gap != SKIP);
        }
        draws.truncate(count);
        let mut drawn = vec![Line::EMPTY; place.rows()];
        for cell in draws.iter().map(|draw| draw.cell()) {
            drawn.get_mut(cell.row())?.insert(cell.column());
        }
        let mut rows = right_wins.iter().zip(&drawn).zip(place.pairs());
        let fits = rows
            .all(|((&wins, &drawn), pairs)| (wins | drawn) & !pairs | wins & drawn == Line::EMPTY);
        fits.then_some(Self { right_wins, drawn, draws })
    }
}

/// The cells that are set in `rows`, in order.
#[inline(always)]
pub fn cells(rows: &[Line]) -> Vec<Cell> {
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
