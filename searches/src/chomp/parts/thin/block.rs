//! Lines of P-positions, as blocks hold them.
//!
//! A block is the lines of consecutive tails. An empty line is a zero byte, and any other is:
//!
//! | Field | Form |
//! | --- | --- |
//! | 4 × the bytes in the bitmap + the number of planes | varint |
//! | The least `p - q` | varint |
//! | Which `q` it holds, from the third row's length up | bitmap |
//! | How far each `p - q` is above the least | up to 3 planes of one byte each, lowest first |

use nimgrid_shared::SearchError;

use crate::chomp::kernel::thin::Pair;
use crate::kit::Result;
use crate::kit::simd::ones;

/// Appends the line of a tail whose first row is `third` long.
#[inline(always)]
pub fn write(block: &mut Vec<u8>, third: u32, line: &[Pair]) -> Result<()> {
    let Some(last) = line.last() else {
        block.push(0);
        return Ok(());
    };
    let gaps = || line.iter().map(|pair| pair.p - pair.q);
    let (least, most) = gaps().fold((u32::MAX, 0), |(a, b), gap| (a.min(gap), b.max(gap)));
    let planes = (u32::BITS - (most - least).leading_zeros()).div_ceil(8);
    let bitmap_bytes = (last.q - third) / 8 + 1;
    let header = (4 * bitmap_bytes + planes, least);
    *block = postcard::to_extend(&header, std::mem::take(block)).map_err(SearchError::failed)?;

    let start = block.len();
    block.resize(start + bitmap_bytes as usize, 0);
    let bitmap = &mut block[start..];
    for bit in line.iter().map(|pair| (pair.q - third) as usize) {
        bitmap[bit / 8] |= 1 << (bit % 8);
    }
    for plane in 0..planes {
        let start = block.len();
        block.resize(start + line.len(), 0);
        for (byte, gap) in block[start..].iter_mut().zip(gaps()) {
            *byte = ((gap - least) >> (8 * plane)) as u8;
        }
    }
    Ok(())
}

/// Takes the first line off `block`, and checks that its positions lie within `cols`.
pub fn read(block: &mut &[u8], third: u32, cols: u32, line: &mut Vec<Pair>) -> Result<()> {
    let damaged = || SearchError::damaged("a line of P-positions does not fit its board");
    line.clear();
    let sizes = varint(block)?;
    if sizes == 0 {
        return Ok(());
    }
    let least = varint(block)?;
    if least > cols || sizes / 4 > cols {
        return Err(damaged());
    }
    let bitmap = block.split_off(..sizes as usize / 4).ok_or_else(damaged)?;
    for (first, bytes) in (third..).step_by(64).zip(bitmap.chunks(8)) {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        line.extend(ones(bits).map(|i| first + i as u32).map(|q| Pair { p: q + least, q }));
    }
    for plane in 0..sizes % 4 {
        let bytes = block.split_off(..line.len()).ok_or_else(damaged)?;
        for (pair, &byte) in line.iter_mut().zip(bytes) {
            pair.p += u32::from(byte) << (8 * plane);
        }
    }
    let longest = line.iter().fold(0, |longest, pair| pair.p.max(longest));
    if longest <= cols { Ok(()) } else { Err(damaged()) }
}

fn varint(block: &mut &[u8]) -> Result<u32> {
    let value;
    (value, *block) = postcard::take_from_bytes(block).map_err(SearchError::damaged)?;
    Ok(value)
}
