//! Fractions, infinities and whole numbers of any size.
//!
//! SQLite holds the whole numbers of 64 bits and the infinities itself. Any other is **wide**, and passes
//! through it as a blob that spells it. A number has one spelling, so `DISTINCT`, `UNION` and joins are
//! exact as they stand; `rewrite` sees to the rest.

use std::cmp::Ordering;
use std::fmt;

use nimgrid_shared::{ColumnKind, Value};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive};
use rusqlite::types::{Value as Cell, ValueRef};

/// What the blob of a wide number starts with.
const MARK: &[u8] = b"\0nimgrid number\0";
/// A table's longer fractions are taken to be in lowest terms, since checking that is slow.
const REDUCED_LETTERS: usize = 200;
const MOST_EXPONENT: u32 = 100_000;

#[derive(Clone, Debug)]
pub enum Exact {
    MinusInfinity,
    Finite(BigRational),
    Infinity,
}

impl Exact {
    /// Reads `-3`, `5/4` or `inf`, and leaves a fraction's terms as they are.
    pub fn parse(text: &str) -> Option<Self> {
        let (above, below) = match text {
            "inf" => return Some(Self::Infinity),
            "-inf" => return Some(Self::MinusInfinity),
            _ => text.split_once('/').unwrap_or((text, "1")),
        };
        let below = whole(below).filter(BigInt::is_positive)?;
        Some(Self::Finite(BigRational::new_raw(whole(above)?, below)))
    }

    /// Reads those too that people type: `10/8`, `1.25` or `1e30`.
    pub fn typed(text: &str) -> Option<Self> {
        if let Some(number) = Self::parse(text) {
            return Some(number.reduced());
        }
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (before, after) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(after.len().try_into().ok()?)?;
        let digits = whole(&[before, after].concat())?;
        let ten = BigRational::from_integer(10.into());
        (exponent.unsigned_abs() <= MOST_EXPONENT).then(|| Self::Finite(ten.pow(exponent) * digits))
    }

    /// Just what a floating-point number holds.
    pub fn of_float(number: f64) -> Self {
        let infinity = if number < 0.0 { Self::MinusInfinity } else { Self::Infinity };
        BigRational::from_float(number).map_or(infinity, Self::Finite)
    }

    /// The number in a blob, if it is one.
    pub fn of_wide(value: ValueRef<'_>) -> Option<Self> {
        Self::parse(spelling(value)?)
    }

    fn reduced(self) -> Self {
        if let Self::Finite(ratio) = self { Self::Finite(ratio.reduced()) } else { self }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::MinusInfinity => Self::Infinity,
            Self::Finite(ratio) => Self::Finite(-ratio),
            Self::Infinity => Self::MinusInfinity,
        }
    }

    /// It is rounded correctly, so a lesser number never has a greater one.
    pub fn nearest(&self) -> f64 {
        match self {
            Self::MinusInfinity => f64::NEG_INFINITY,
            Self::Finite(ratio) => ratio.to_f64().unwrap_or(f64::NAN),
            Self::Infinity => f64::INFINITY,
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let side = |number: &Self| match number {
            Self::MinusInfinity => -1,
            Self::Finite(_) => 0,
            Self::Infinity => 1,
        };
        match (self, other) {
            // `Ratio::cmp` would recurse once for each term that their continued fractions share.
            (Self::Finite(a), Self::Finite(b)) => {
                (a.numer() * b.denom()).cmp(&(b.numer() * a.denom()))
            }
            _ => side(self).cmp(&side(other)),
        }
    }

    /// As SQLite takes it.
    pub fn cell(&self) -> Cell {
        let Self::Finite(ratio) = self else { return Cell::Real(self.nearest()) };
        match ratio.numer().to_i64().filter(|_| ratio.denom().is_one()) {
            Some(whole) => Cell::Integer(whole),
            None => Cell::Blob([MARK, ratio.to_string().as_bytes()].concat()),
        }
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MinusInfinity => out.write_str("-inf"),
            Self::Finite(ratio) => ratio.fmt(out),
            Self::Infinity => out.write_str("inf"),
        }
    }
}

fn whole(text: &str) -> Option<BigInt> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// How a value is spelt, if it is a wide number.
pub fn spelling(value: ValueRef<'_>) -> Option<&str> {
    str::from_utf8(value.as_blob().ok()?.strip_prefix(MARK)?).ok()
}

/// A table's cell as SQLite takes it, unless it is a number that needs [`Exact::cell`].
pub fn write(value: &Value, kind: ColumnKind) -> Result<ValueRef<'_>, Exact> {
    match value {
        Value::Null => Ok(ValueRef::Null),
        Value::Real(number) => Ok(ValueRef::Real(*number)),
        Value::Integer(number) => {
            let wide = |_| Exact::Finite(BigInt::from(*number).into());
            i64::try_from(*number).map(ValueRef::Integer).map_err(wide)
        }
        Value::Text(text) => {
            // That is how a `Value` holds the greatest `u128`s.
            let is_whole = || text.len() > 38 && text.parse::<u128>().is_ok();
            let is_number = kind == ColumnKind::Fraction || kind == ColumnKind::Plain && is_whole();
            match is_number.then(|| Exact::parse(text)).flatten() {
                Some(number) if text.len() <= REDUCED_LETTERS => Err(number.reduced()),
                Some(number) => Err(number),
                None => Ok(ValueRef::Text(text.as_bytes())),
            }
        }
    }
}

/// A value from SQLite.
pub fn read(value: ValueRef<'_>) -> Value {
    if let Some(number) = spelling(value) {
        return number.parse().map_or_else(|_| number.into(), Value::Integer);
    }
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.is_infinite() => number.to_string().into(),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned().into(),
        ValueRef::Blob(bytes) => {
            bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>().into()
        }
    }
}
