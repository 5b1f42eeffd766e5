//! A tile, as its block holds it.
//!
//! Nearly every pair is dominated, so a block has one bit for each pair, row by row, set if Right
//! dominates. Then come the draws in order, a byte each: the low two bits are its class, and the
//! rest is how many cells lie between it and the last. The gap [`SKIP`] only passes that many.

use nimgrid_shared::SearchError;

use crate::kit::Result;
use crate::kit::simd::{BITS, Bits512};
use crate::tournament::kernel::{Draw, Place, Tile};

const SKIP: u32 = 63;

#[derive(Debug, thiserror::Error)]
#[error("tile {0} of the tournament does not fit its players")]
struct Misfit(u64);

pub fn pack(tile: &Tile, place: Place) -> Vec<u8> {
    let words = place.grid.side.div_ceil(64);
    let mut bytes = Vec::with_capacity(8 * words * place.rows() + 2 * tile.draws.len());
    for word in tile.right_wins.iter().flat_map(|line| &line.0[..words]) {
        bytes.extend(word.to_le_bytes());
    }
    let mut next = 0;
    for draw in &tile.draws {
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

pub fn unpack(place: Place, bytes: &[u8]) -> Result<Tile> {
    read(place, bytes).ok_or_else(|| SearchError::damaged(Misfit(place.key())))
}

fn read(place: Place, bytes: &[u8]) -> Option<Tile> {
    let row_bytes = 8 * place.grid.side.div_ceil(64);
    let (bits, gaps) = bytes.split_at_checked(row_bytes * place.rows())?;
    let mut right_wins = vec![Bits512::EMPTY; place.rows()];
    for (line, bits) in right_wins.iter_mut().zip(bits.chunks(row_bytes)) {
        for (word, bytes) in line.0.iter_mut().zip(bits.as_chunks().0) {
            *word = u64::from_le_bytes(*bytes);
        }
    }
    if gaps.len() > BITS * place.rows() {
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
    let mut drawn = vec![Bits512::EMPTY; place.rows()];
    for cell in draws.iter().map(|draw| draw.cell()) {
        drawn.get_mut(cell.row())?.insert(cell.column());
    }
    let mut rows = right_wins.iter().zip(&drawn).zip(place.pairs());
    let fits = rows
        .all(|((&wins, &drawn), pairs)| (wins | drawn) & !pairs | wins & drawn == Bits512::EMPTY);
    fits.then_some(Tile { right_wins, drawn, draws })
}
