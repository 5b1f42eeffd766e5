//! The orders that nimgrid adds to SQLite's.
//!
//! SQLite lets only text have an order of one's own. So where wide numbers are compared, every value
//! becomes a **key**: text that says what the value is. That of a number starts with its nearest
//! floating-point number, which settles all but the closest comparisons.

use std::cmp::Ordering;

use rusqlite::types::{Value as Cell, ValueRef};

use super::exact::{self, Exact};

/// The collation of every column.
pub const NUMERALS: &str = "numerals";
/// The collation of keys that are sorted.
pub const EXACTLY: &str = "nimgrid_exactly";
/// That of keys that are compared. A result of floating-point arithmetic equals every wide number that
/// rounds to it, so `value = 1.0 / 3` finds a third.
pub const LOOSELY: &str = "nimgrid_loosely";

/// What keys start with, in SQLite's order of the types.
const NUMBER: char = '\u{1}';
const TEXT: char = '\u{2}';
const BLOB: char = '\u{3}';
/// What follows the nearest floating-point number, before the number's own spelling.
const NARROW: char = 'n';
const WIDE: char = 'w';
const FLOAT: char = 'f';
const NEAREST_DIGITS: usize = 16;

/// The key of any value but NULL.
pub fn key(value: ValueRef<'_>) -> Option<String> {
    let number = |nearest: f64, kind: char, spelling: &dyn std::fmt::Display| {
        // Adding zero turns -0 into 0. These bits then sort as the numbers do.
        let bits = (nearest + 0.0).to_bits();
        let bits = if bits >> 63 == 0 { bits | 1 << 63 } else { !bits };
        format!("{NUMBER}{bits:0NEAREST_DIGITS$x}{kind}{spelling}")
    };
    Some(match value {
        ValueRef::Null => return None,
        ValueRef::Integer(whole) => number(whole as f64, NARROW, &whole),
        ValueRef::Real(float) if float.is_infinite() => number(float, NARROW, &float),
        ValueRef::Real(float) => number(float, FLOAT, &format_args!("{float:e}")),
        ValueRef::Text(text) => format!("{TEXT}{}", String::from_utf8_lossy(text)),
        ValueRef::Blob(bytes) => match Exact::of_wide(value).zip(exact::spelling(value)) {
            Some((wide, spelling)) => number(wide.nearest(), WIDE, &spelling),
            None => {
                let letters = bytes.iter().map(|&byte| char::from_u32(0x100 + u32::from(byte)));
                [BLOB].into_iter().chain(letters.flatten()).collect()
            }
        },
    })
}

/// The value that has this key.
pub fn value_of(key: &str) -> Option<Cell> {
    if let Some(text) = key.strip_prefix(TEXT) {
        return Some(Cell::Text(text.into()));
    } else if let Some(letters) = key.strip_prefix(BLOB) {
        return Some(Cell::Blob(letters.chars().map(|letter| letter as u8).collect()));
    }
    let (_, number) = split(key)?;
    match number.strip_prefix(FLOAT) {
        Some(float) => float.parse().ok().map(Cell::Real),
        None => Some(exact_of(number)?.cell()),
    }
}

pub fn exactly(a: &str, b: &str) -> Ordering {
    let Some(((nearest_a, x), (nearest_b, y))) = split(a).zip(split(b)) else {
        return by_numerals(a, b);
    };
    let closely = || Some(exact_of(x)?.compare(&exact_of(y)?));
    if a == b {
        Ordering::Equal
    } else {
        nearest_a.cmp(nearest_b).then_with(|| closely().unwrap_or(x.cmp(y)))
    }
}

pub fn loosely(a: &str, b: &str) -> Ordering {
    let is_mixed = |x: &str, y: &str| x.starts_with(FLOAT) && y.starts_with(WIDE);
    match split(a).zip(split(b)) {
        Some(((nearest_a, x), (nearest_b, y))) if is_mixed(x, y) || is_mixed(y, x) => {
            nearest_a.cmp(nearest_b)
        }
        _ => exactly(a, b),
    }
}

/// Orders text with the numbers in it by size: `{2,9}` before `{2,10}`. Only equal texts tie.
pub fn by_numerals(a: &str, b: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|x, y| x.is_ascii_digit() && y.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run))
    }
    if a == b { Ordering::Equal } else { pieces(a).cmp(pieces(b)) }
}

/// The two halves of a number's key.
fn split(key: &str) -> Option<(&str, &str)> {
    key.strip_prefix(NUMBER)?.split_at_checked(NEAREST_DIGITS)
}

fn exact_of(number: &str) -> Option<Exact> {
    match number.strip_prefix(FLOAT) {
        Some(float) => float.parse().ok().map(Exact::of_float),
        None => Exact::parse(number.get(1..)?),
    }
}
