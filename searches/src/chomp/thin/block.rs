//! Lines of P-positions, as blocks hold them.
//!
//! A block is the lines of consecutive tails. A line is a code for each `q`, and then [`END`]. Most
//! codes are one byte, the step from the line's previous `p`, which at first is the third row.

use nimgrid_shared::SearchError;

const END: u8 = 0;
/// The board holds no losing `p` for this `q`.
const NONE: u8 = 1;
/// The next three bytes are `p` itself, little-endian.
const FAR: u8 = 2;
/// The code of a step of zero.
const LEVEL: u32 = 128;

/// Appends the line of a tail whose first row is `third` long.
pub(super) fn write(block: &mut Vec<u8>, third: u32, line: &[u32]) {
    let mut previous = third;
    for &p in line {
        match u8::try_from((p + LEVEL).wrapping_sub(previous)) {
            _ if p == 0 => {
                block.push(NONE);
                continue;
            }
            Ok(step) if step > FAR => block.push(step),
            _ => block.extend((p << 8 | u32::from(FAR)).to_le_bytes()),
        }
        previous = p;
    }
    block.push(END);
}

/// Takes the first line off `block`, and checks that its positions lie within `cols`.
pub(super) fn read(
    block: &mut &[u8],
    third: u32,
    cols: u32,
    line: &mut Vec<u32>,
) -> Result<(), SearchError> {
    let damaged = || SearchError::damaged("a line of P-positions does not fit its board");
    line.clear();
    let (mut bytes, mut p) = (block.iter(), third);
    let mut next = || bytes.next().copied().ok_or_else(damaged);
    for q in third..=cols + 1 {
        p = match next()? {
            END => {
                *block = bytes.as_slice();
                return Ok(());
            }
            NONE => {
                line.push(0);
                continue;
            }
            FAR => u32::from_le_bytes([next()?, next()?, next()?, 0]),
            step => (p + u32::from(step)).wrapping_sub(LEVEL),
        };
        if p < q || p > cols {
            break;
        }
        line.push(p);
    }
    Err(damaged())
}
