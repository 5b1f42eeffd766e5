//! The size of a board.

use std::str::FromStr;

/// The rows and columns of `4x5`.
pub fn sides<T: FromStr>(text: &str) -> Option<(T, T)> {
    let (rows, cols) = text.split_once(['x', 'X', '×'])?;
    Some((rows.trim().parse().ok()?, cols.trim().parse().ok()?))
}
