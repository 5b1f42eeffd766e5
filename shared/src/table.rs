//! The tables in which results are read.

use std::fmt;

use crate::SearchError;

/// The name and columns of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// What `--table` calls it.
    pub name: String,
    /// Its columns, in order.
    pub columns: Vec<Column>,
}

impl Table {
    /// A table from the name and meaning of each column.
    pub fn new(name: &str, columns: &[(&str, &str)]) -> Self {
        let columns = columns.iter().map(|(name, meaning)| Column::new(name, meaning)).collect();
        Self { name: name.to_owned(), columns }
    }

    /// Declares the columns by which [`rows_with`](crate::Search::rows_with) finds rows without
    /// reading them all. No two rows of such a table are equal.
    pub fn with_keys(self, names: &[&str]) -> Self {
        self.change(names, |column| column.is_key = true)
    }

    /// Declares what some columns hold, where their values do not show it.
    pub fn with_kind(self, kind: ColumnKind, names: &[&str]) -> Self {
        self.change(names, |column| column.kind = kind)
    }

    /// Declares what the text of some columns stands for, so that Python can give it a type.
    pub fn with_notation(self, notation: Notation, names: &[&str]) -> Self {
        self.change(names, |column| column.notation = Some(notation))
    }

    fn change(mut self, names: &[&str], change: impl Fn(&mut Column)) -> Self {
        self.columns.iter_mut().filter(|column| names.contains(&&*column.name)).for_each(change);
        self
    }
}

/// One column of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// A name that works unquoted in SQL.
    pub name: String,
    /// What it holds, in a few words.
    pub meaning: String,
    /// How SQL compares its values.
    pub kind: ColumnKind,
    /// See [`Table::with_keys`].
    pub is_key: bool,
    /// See [`Table::with_notation`].
    pub notation: Option<Notation>,
}

/// How a cell writes its items. Each is a whole number, a name, or several more in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// As one set or position: `{2,5,7}`, `5,3,1` or `{(1,2),(2,1)}`.
    Tuple,
    /// With spaces between, and no brackets around them all: `(4,9) (5,6)` or `4 6`.
    List,
    /// As one item of such a list: `(4,9)` or `4`.
    Item,
}

/// How SQL compares the values of a [`Column`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnKind {
    /// Numbers as numbers, and text as text.
    #[default]
    Plain,
    /// Text that may look like a number, such as a vertex's name: `3` finds `'3'`.
    Name,
    /// Numbers, of which some are written as text: `5/4`, `inf` or `-inf`. They may have any
    /// size, and long fractions must be in lowest terms.
    Fraction,
}

impl Column {
    /// A column with this name and meaning.
    pub fn new(name: &str, meaning: &str) -> Self {
        let (name, meaning) = (name.to_owned(), meaning.to_owned());
        Self { name, meaning, kind: ColumnKind::Plain, is_key: false, notation: None }
    }
}

/// One value for each column.
pub type Row = Vec<Value>;

/// Takes rows one at a time, and fails when its reader has gone.
pub type RowSink<'a> = dyn FnMut(Row) -> Result<(), SearchError> + 'a;

/// Values that wanted rows have in some of their table's [keys](Table::with_keys).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keys(Vec<(String, String)>);

impl Keys {
    /// The value wanted in a column, as it prints.
    pub fn get(&self, column: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == column).map(|(_, value)| &**value)
    }
}

impl<Name: ToString, Wanted: ToString> FromIterator<(Name, Wanted)> for Keys {
    fn from_iter<I: IntoIterator<Item = (Name, Wanted)>>(keys: I) -> Self {
        Self(keys.into_iter().map(|(name, value)| (name.to_string(), value.to_string())).collect())
    }
}

/// One cell of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Unknown, or not applicable.
    Null,
    /// An exact whole number.
    Integer(i128),
    /// An approximation, such as an exponent.
    Real(f64),
    /// Anything else: a set, a position, a fraction.
    Text(String),
}

impl Value {
    /// An approximation rounded to `decimals` places, so that it prints alike on every machine.
    pub fn rounded(value: f64, decimals: i32) -> Self {
        let scale = 10_f64.powi(decimals);
        // Adding zero turns -0 into 0.
        if value.is_finite() {
            Self::Real((value * scale).round() / scale + 0.0)
        } else {
            Self::Null
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Integer(value) => value.fmt(f),
            // Written out, it would pass for an exact whole number.
            Self::Real(value) if value.abs() >= 1e15 => write!(f, "{value:e}"),
            Self::Real(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

macro_rules! integer_values {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            fn from(value: $integer) -> Self {
                Self::Integer(value as i128)
            }
        }
    )*};
}

integer_values!(u8, u16, u32, u64, usize, i32, i64, i128);

impl From<u128> for Value {
    fn from(value: u128) -> Self {
        i128::try_from(value).map_or_else(|_| Self::Text(value.to_string()), Self::Integer)
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::Text(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::Text(value.to_owned())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Builds a [`Row`] from anything that converts to a [`Value`].
#[macro_export]
macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$($crate::Value::from($value)),*] };
}
