//! Counting 3-cycles from the degrees, with corrections that look only at the draws.
//!
//! Give a player with w wins, l losses and d draws the weight w·l − C(l,2) − w·d + C(d,2). Each
//! term counts triples of players, so the sum of all weights is a sum over triples, and going
//! through the seven kinds of triple shows that it counts
//!
//! - 3 for a 3-cycle,
//! - −3 for two players who draw and both beat the third,
//! - 3 for three players who all draw,
//!
//! and 0 for the rest. The second and third kinds are counted at each draw, by intersecting two
//! rows of bits. With one pair in twenty-five drawn, that is far less than a row for each arc.

use nimgrid_shared::Unit;

use super::Graph;
use crate::kit::Result;
use crate::kit::simd::{BITS, Bits512, VectorPath};
use crate::tournament::kernel::tile::cells;
use crate::tournament::kernel::{Cell, Grid};

/// How many 3-cycles are listed.
const WITNESSES: usize = 100;
/// The most tiles in one correction. They have the same Lefts, whose rows so stay in the cache.
const TILES: usize = 16;
/// The bands of third players that are looked at together.
const BANDS: usize = 4;

/// The draws of one tile, and its band of Rights.
struct Draws {
    right: usize,
    cells: Vec<Cell>,
}

impl Graph {
    /// With all the [corrections](Graph::correction), this sums to the 3-cycles.
    pub fn cycles_by_degrees(&self) -> i128 {
        let weights = self.tallies.iter().map(|tally| {
            let [w, l, d] =
                [tally.wins, tally.losses, tally.draws + tally.unresolved].map(i128::from);
            w * l - l * (l - 1) / 2 - w * d + d * (d - 1) / 2
        });
        weights.sum::<i128>() / 3
    }

    /// How many corrections a grid has.
    pub fn corrections(grid: Grid) -> u64 {
        (grid.bands() * grid.bands().div_ceil(TILES)) as u64
    }

    /// What the draws of some tiles add to the count of 3-cycles.
    pub fn correction(&self, path: VectorPath, index: u64) -> i128 {
        let bands = self.grid.bands();
        let (left, first) = (index as usize % bands, index as usize / bands * TILES);
        path.counting(
            #[inline(always)]
            || {
                let mut tiles = Vec::new();
                for right in first.max(left)..bands.min(first + TILES) {
                    tiles.push(Draws { right, cells: cells(&self.draws[right][left]) });
                }
                if tiles.is_empty() {
                    return 0;
                }
                let both_beat = shared(&self.beats, left, &tiles);
                // These rows hold only earlier players, so a triple counts at its two last.
                let all_draw = shared(&self.draws, left, &tiles);
                i128::from(both_beat) - i128::from(all_draw)
            },
        )
    }

    /// The first 3-cycles by their last player, then their middle one, then their first. `roots`
    /// names the component of each player.
    pub(super) fn smallest_cycles(
        &self,
        roots: &[usize],
        unit: &mut dyn Unit,
    ) -> Result<Vec<[usize; 3]>> {
        let mut cycles = Vec::new();
        for last in 0..self.grid.players {
            unit.checkpoint_due()?;
            for middle in (0..last).filter(|&middle| roots[middle] == roots[last]) {
                let (winner, loser) = match (self.beats(middle, last), self.beats(last, middle)) {
                    (true, _) => (middle, last),
                    (_, true) => (last, middle),
                    _ => continue,
                };
                let lines = self.beaten_by(loser).zip(self.beating(winner)).enumerate();
                let closing = lines.flat_map(|(band, (&beaten, beating))| {
                    (beaten & beating).bits().map(move |bit| band * self.grid.side + bit)
                });
                let firsts = closing.take_while(|&first| first < middle);
                cycles.extend(firsts.map(|first| [first, winner, loser]));
                if cycles.len() >= WITNESSES {
                    cycles.truncate(WITNESSES);
                    return Ok(cycles);
                }
            }
        }
        Ok(cycles)
    }
}

/// How many bits the rows of the two players have in common, summed over the draws of some tiles.
#[inline(always)]
fn shared(squares: &[Vec<Vec<Bits512>>], left: usize, tiles: &[Draws]) -> u64 {
    // Bits are added up in place, and only each carry into the fours is counted.
    let (mut ones, mut twos, mut fours) = (Bits512::EMPTY, Bits512::EMPTY, [0; 8]);
    let mut lefts = [[Bits512::EMPTY; BANDS]; BITS];
    for (group, left_squares) in squares[left].chunks(BANDS).enumerate() {
        for (band, square) in left_squares.iter().enumerate() {
            lefts.iter_mut().zip(square).for_each(|(lines, line)| lines[band] = *line);
        }
        for tile in tiles {
            let right_squares = &squares[tile.right][group * BANDS..][..left_squares.len()];
            let mut cells = tile.cells.iter().peekable();
            while let Some(row) = cells.peek().map(|cell| cell.row()) {
                let mut right = [Bits512::EMPTY; BANDS];
                for (band, line) in right.iter_mut().enumerate() {
                    *line = right_squares.get(band).map_or(Bits512::EMPTY, |square| square[row]);
                }
                while let Some(cell) = cells.next_if(|cell| cell.row() == row) {
                    let [a, b, c, d] = &lefts[cell.column()];
                    let first = add(&mut ones, right[0] & *a, right[1] & *b);
                    let second = add(&mut ones, right[2] & *c, right[3] & *d);
                    for (sum, word) in fours.iter_mut().zip(add(&mut twos, first, second).0) {
                        *sum += u64::from(word.count_ones());
                    }
                }
            }
        }
    }
    ones.count() + 2 * twos.count() + 4 * fours.iter().sum::<u64>()
}

/// Adds two sets to `sum`, bit by bit, and returns the carries.
#[inline(always)]
fn add(sum: &mut Bits512, a: Bits512, b: Bits512) -> Bits512 {
    let carries = a & b | *sum & (a ^ b);
    *sum = *sum ^ a ^ b;
    carries
}
