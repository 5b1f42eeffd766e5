//! Cells as Python values: exact integers, `Fraction`s, and tuples for sets and positions.

use std::collections::HashMap;

use nimgrid_proto::v1::{self, Notation};
use nimgrid_shared::engine::{inside_brackets, is_number, split_items, unquoted};
use nimgrid_shared::{Row, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyTuple};

type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// Deeper brackets can only be in a name that a user chose.
const MOST_DEPTH: u32 = 8;

/// Converts one column, a batch of rows at a time.
pub struct Column {
    notation: Notation,
    /// What each text became, which its repeats share. A column that fills this stops using it.
    made: HashMap<String, Py<PyAny>>,
}

impl Column {
    const MOST_KEPT: usize = 1 << 16;

    pub fn new(column: &v1::Column) -> Self {
        Self { notation: column.notation(), made: HashMap::new() }
    }

    /// A list, or the bytes of an array if there are only integers of 64 bits.
    pub fn convert<'py>(&mut self, python: Python<'py>, rows: &[Row], index: usize) -> Object<'py> {
        let values = || rows.iter().map(|row| row.get(index).unwrap_or(&Value::Null));
        let as_bytes = |value: &Value| match value {
            Value::Integer(number) => i64::try_from(*number).ok().map(i64::to_ne_bytes),
            _ => None,
        };
        if let Some(integers) = values().map(as_bytes).collect::<Option<Vec<_>>>() {
            return Ok(PyBytes::new(python, integers.as_flattened()).into_any());
        }
        let cells = values().map(|value| self.cell(python, value)).collect::<PyResult<Vec<_>>>()?;
        Ok(PyList::new(python, cells)?.into_any())
    }

    fn cell<'py>(&mut self, python: Python<'py>, value: &Value) -> Object<'py> {
        let text = match value {
            Value::Null => return Ok(python.None().into_bound(python)),
            Value::Integer(number) => return integer(python, *number),
            Value::Real(number) => return number.into_bound_py_any(python),
            Value::Text(text) => &**text,
        };
        let is_kept = self.made.len() < Self::MOST_KEPT;
        if let Some(known) = is_kept.then(|| self.made.get(text)).flatten() {
            return Ok(known.bind(python).clone());
        }
        let object = self.read(python, text, is_number(value))?;
        self.made.extend(is_kept.then(|| (text.into(), object.clone().unbind())));
        Ok(object)
    }

    fn read<'py>(&self, python: Python<'py>, text: &str, is_fraction: bool) -> Object<'py> {
        let is_huge =
            || text.trim_start_matches('-').bytes().all(|b| b.is_ascii_digit()) && text.len() > 38;
        let is_set = || {
            text.starts_with('{')
                && text.bytes().all(|b| b.is_ascii_digit() || b"{},()".contains(&b))
        };
        let make = |module: &str, class: &str| python.import(module)?.call_method1(class, (text,));
        match self.notation {
            Notation::Fraction | Notation::Computed if is_fraction && text.ends_with("inf") => {
                make("builtins", "float")
            }
            Notation::Fraction | Notation::Computed if is_fraction && !text.ends_with("/0") => {
                make("fractions", "Fraction")
            }
            Notation::Fraction | Notation::Computed if is_huge() => make("builtins", "int"),
            Notation::Computed if is_set() => item(python, text, 0),
            Notation::Tuple if text.starts_with('{') => item(python, text, 0),
            Notation::Tuple | Notation::List => tuple(python, text, 0),
            Notation::Item => item(python, text, 0),
            _ => text.into_bound_py_any(python),
        }
    }
}

fn integer(python: Python<'_>, number: i128) -> Object<'_> {
    i64::try_from(number)
        .map_or_else(|_| number.into_bound_py_any(python), |small| small.into_bound_py_any(python))
}

fn tuple<'py>(python: Python<'py>, list: &str, depth: u32) -> Object<'py> {
    let items = split_items(list).map(|word| item(python, word, depth));
    Ok(PyTuple::new(python, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
}

/// A whole number, a tuple if it is in brackets, or else a name.
fn item<'py>(python: Python<'py>, word: &str, depth: u32) -> Object<'py> {
    let is_canonical = || word == "0" || !word.trim_start_matches('-').starts_with(['0', '+']);
    if let Some(number) = word.parse::<i64>().ok().filter(|_| is_canonical()) {
        return number.into_bound_py_any(python);
    }
    match inside_brackets(word).filter(|_| depth < MOST_DEPTH) {
        Some(inside) => tuple(python, inside, depth + 1),
        None => unquoted(word).into_bound_py_any(python),
    }
}
