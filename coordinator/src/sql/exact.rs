//! Fractions, infinities and whole numbers beyond 64 bits, which SQLite cannot hold.
//!
//! Each enters SQLite as a *stand-in*: the nearest floating-point number that stands for no other.
//! So they sort, compare and add as numbers, and one that comes out untouched is turned back.

use std::collections::{BTreeMap, HashMap};

use nimgrid_shared::{ColumnKind, Value};
use num_rational::Ratio;
use rusqlite::types::ValueRef;

use super::QueryError;

/// About 200 MB of them.
const MOST_STAND_INS: usize = 1_500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exact {
    MinusInfinity,
    Finite(Ratio<i128>),
    Infinity,
}

impl Exact {
    /// Reads `-3`, `5/4` or `inf`.
    pub fn parse(text: &str) -> Option<Self> {
        let (above, below) = match text {
            "inf" => return Some(Self::Infinity),
            "-inf" => return Some(Self::MinusInfinity),
            _ => text.split_once('/').unwrap_or((text, "1")),
        };
        let above = above.parse().ok().filter(|&above| above > i128::MIN)?;
        Some(Self::Finite(Ratio::new(above, below.parse().ok().filter(|&below| below > 0)?)))
    }

    pub fn nearest(self) -> f64 {
        match self {
            Self::MinusInfinity => f64::NEG_INFINITY,
            Self::Finite(ratio) => *ratio.numer() as f64 / *ratio.denom() as f64,
            Self::Infinity => f64::INFINITY,
        }
    }

    fn value(self) -> Value {
        match self {
            Self::MinusInfinity => "-inf".into(),
            Self::Finite(ratio) if ratio.is_integer() => ratio.to_integer().into(),
            Self::Finite(ratio) => ratio.to_string().into(),
            Self::Infinity => "inf".into(),
        }
    }
}

#[derive(Default)]
pub struct StandIns {
    of: BTreeMap<Exact, f64>,
    /// By the bits of their stand-ins.
    numbers: HashMap<u64, Exact>,
    /// Where several numbers have one nearest: the last stand-in given to any of them.
    crowds: HashMap<u64, f64>,
}

impl StandIns {
    /// A cell as SQLite takes it.
    pub fn write<'a>(
        &mut self,
        value: &'a Value,
        kind: ColumnKind,
    ) -> Result<ValueRef<'a>, QueryError> {
        match value {
            Value::Null => Ok(ValueRef::Null),
            Value::Integer(number) => self.number(Exact::Finite((*number).into())),
            Value::Real(number) => Ok(ValueRef::Real(*number)),
            Value::Text(text) => {
                let number = (kind == ColumnKind::Fraction).then(|| Exact::parse(text)).flatten();
                number.map_or(Ok(ValueRef::Text(text.as_bytes())), |number| self.number(number))
            }
        }
    }

    /// A number as SQLite takes it.
    pub fn number(&mut self, number: Exact) -> Result<ValueRef<'static>, QueryError> {
        if let Exact::Finite(ratio) = number
            && let (true, Ok(whole)) = (ratio.is_integer(), i64::try_from(*ratio.numer()))
        {
            return Ok(ValueRef::Integer(whole));
        }
        if let Some(&known) = self.of.get(&number) {
            return Ok(ValueRef::Real(known));
        }
        if self.of.len() >= MOST_STAND_INS {
            return Err(QueryError::Memory);
        }
        let nearest = number.nearest();
        let mut free = self.crowds.get(&nearest.to_bits()).copied().unwrap_or(nearest);
        while self.numbers.contains_key(&free.to_bits()) {
            free = free.next_up();
            self.crowds.insert(nearest.to_bits(), free);
        }
        self.of.insert(number, free);
        self.numbers.insert(free.to_bits(), number);
        Ok(ValueRef::Real(free))
    }

    /// A value from SQLite. Only if it `is_stored` can it be a stand-in: a computed number that
    /// equals one may have been rounded to it.
    pub fn read(&self, value: ValueRef<'_>, is_stored: bool) -> Value {
        match value {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(f64::INFINITY) => Exact::Infinity.value(),
            ValueRef::Real(f64::NEG_INFINITY) => Exact::MinusInfinity.value(),
            ValueRef::Real(number) => match self.numbers.get(&number.to_bits()) {
                Some(exact) if is_stored => exact.value(),
                _ => Value::Real(number),
            },
            ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned().into(),
            ValueRef::Blob(bytes) => {
                bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>().into()
            }
        }
    }

    /// Numbers that agree to 16 digits get their stand-ins in the order in which they come. This
    /// deals them out again in order of size, and says whether any moved.
    pub fn put_in_order(&mut self) -> bool {
        if self.of.values().is_sorted() {
            return false;
        }
        let mut stand_ins: Vec<f64> = self.of.values().copied().collect();
        stand_ins.sort_by(f64::total_cmp);
        for ((number, own), stand_in) in self.of.iter_mut().zip(stand_ins) {
            *own = stand_in;
            self.numbers.insert(stand_in.to_bits(), *number);
        }
        true
    }
}
