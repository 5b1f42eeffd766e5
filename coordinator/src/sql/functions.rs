//! The functions that queries have beyond SQLite's own.

use nimgrid_shared::Value;
use nimgrid_shared::engine::{inside_brackets, split_items};
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value as Cell, ValueRef};
use rusqlite::{Connection, Error, Result};

use super::exact::{self, Exact};
use super::order;

/// Turns text such as `5/4` into the number.
pub const NUMBER: &str = "number";
/// Turns a number into such text.
pub const EXACT: &str = "exact";
// Only rewritten queries call these.
pub const KEY: &str = "nimgrid_key";
pub const VALUE_OF_KEY: &str = "nimgrid_value";
pub const NEAREST: &str = "nimgrid_nearest";
pub const NEGATIVE: &str = "nimgrid_negative";
pub const MAGNITUDE: &str = "nimgrid_magnitude";

type Conversion = fn(ValueRef<'_>) -> Option<Cell>;

const CONVERSIONS: [(&str, Conversion); 7] = [
    (NUMBER, |value| Some(Exact::typed(&exact::read(value).to_string())?.cell())),
    (EXACT, |value| {
        Some(exact::read(value)).filter(|v| *v != Value::Null).map(|v| Cell::Text(v.to_string()))
    }),
    (KEY, |value| order::key(value).map(Cell::Text)),
    (VALUE_OF_KEY, |key| order::value_of(key.as_str().ok()?)),
    (NEAREST, |value| match Exact::of_wide(value) {
        Some(number) => Some(Cell::Real(number.nearest())),
        None => Cell::try_from(value).ok(),
    }),
    (NEGATIVE, |value| change_sign(value, |_| true)),
    (MAGNITUDE, |value| change_sign(value, |is_negative| is_negative)),
];

type Formula = fn(f64) -> f64;

const FORMULAS: [(&str, Formula); 7] = [
    ("ceil", f64::ceil),
    ("exp", f64::exp),
    ("floor", f64::floor),
    ("ln", f64::ln),
    ("log10", f64::log10),
    ("log2", f64::log2),
    ("sqrt", f64::sqrt),
];

pub fn add(connection: &Connection) -> Result<()> {
    let pure = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("size", 1, pure, |call| {
        Ok(text(call, 0).map(|list| items(&list).count() as i64))
    })?;
    connection.create_scalar_function("has", 2, pure, |call| {
        let both = text(call, 0).zip(text(call, 1));
        // A lone move such as `{1,2}` looks like a set.
        Ok(both.map(|(list, wanted)| {
            !list.is_empty() && list == wanted || items(&list).any(|item| is_same(item, &wanted))
        }))
    })?;
    connection.create_scalar_function("row_length", 2, pure, |call| {
        text(call, 0).zip(text(call, 1)).map(|(list, row)| row_length(&list, &row)).transpose()
    })?;
    connection.create_scalar_function("item", 2, pure, |call| {
        text(call, 0).zip(text(call, 1)).map_or(Ok(None), |(list, place)| item(&list, &place))
    })?;
    connection.create_scalar_function("gcd", -1, pure, |call| {
        let lists: Option<Vec<_>> = (0..call.len()).map(|index| text(call, index)).collect();
        lists.map(|lists| gcd(lists.iter().flat_map(|list| items(list)))).transpose()
    })?;
    for (name, convert) in CONVERSIONS {
        connection
            .create_scalar_function(name, 1, pure, move |call| Ok(convert(call.get_raw(0))))?;
    }
    for (name, formula) in FORMULAS {
        connection
            .create_scalar_function(name, 1, pure, move |call| Ok(real(call, 0).map(formula)))?;
    }
    connection.create_scalar_function("pow", 2, pure, |call| {
        Ok(real(call, 0).zip(real(call, 1)).map(|(base, power)| base.powf(power)))
    })
}

/// Changes a number's sign if `changes` says so, given whether it is negative.
fn change_sign(value: ValueRef<'_>, changes: fn(bool) -> bool) -> Option<Cell> {
    let number = match value {
        ValueRef::Null => return None,
        ValueRef::Real(x) => return Some(Cell::Real(if changes(x < 0.0) { -x } else { x })),
        // As in SQLite, a word counts as 0.
        _ => Exact::parse(&exact::read(value).to_string()).unwrap_or(Exact::of_float(0.0)),
    };
    let is_negative = number.compare(&Exact::of_float(0.0)).is_lt();
    Some(if changes(is_negative) { number.negated() } else { number }.cell())
}

fn text<'a>(call: &'a Context<'_>, index: usize) -> Option<std::borrow::Cow<'a, str>> {
    match call.get_raw(index) {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into()),
        ValueRef::Real(number) => Some(number.to_string().into()),
        ValueRef::Text(text) | ValueRef::Blob(text) => Some(String::from_utf8_lossy(text)),
    }
}

fn real(call: &Context<'_>, index: usize) -> Option<f64> {
    call.get(index).ok()
}

/// The items of `{2,5,7}`, `5,3,1`, `(4,9) (5,6)` or `a "b c"`. A lone `(4,9)` is one item.
fn items(list: &str) -> impl Iterator<Item = &str> {
    split_items(inside_brackets(list).filter(|_| list.starts_with('{')).unwrap_or(list))
}

/// Brackets, quotes and the spaces after commas do not matter.
fn is_same(item: &str, wanted: &str) -> bool {
    let bare = |text: &str| text.trim().trim_matches(['(', ')', '{', '}', '"']).replace(", ", ",");
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    item == wanted || !(is_plain(item) && is_plain(wanted)) && bare(item) == bare(wanted)
}

/// The item at a place from 1, or from -1 for the last. A whole number is one in SQL too.
fn item(list: &str, place: &str) -> Result<Option<Cell>> {
    let index = match place.parse::<isize>() {
        Ok(place @ 1..) => Some(place.unsigned_abs() - 1),
        Ok(place @ ..=-1) => items(list).count().checked_sub(place.unsigned_abs()),
        _ => return Err(refuse(format!("item counts from 1, or back from -1, and not {place}"))),
    };
    let item = index.and_then(|index| items(list).nth(index));
    let number = |item: &str| item.parse().ok().filter(|number: &i64| number.to_string() == item);
    Ok(item.map(|item| number(item).map_or_else(|| Cell::Text(item.into()), Cell::Integer)))
}

fn gcd<'a>(numbers: impl Iterator<Item = &'a str>) -> Result<i64> {
    let mut numbers = numbers.map(|text| {
        let number = text.parse::<i64>().ok().and_then(i64::checked_abs);
        number.ok_or_else(|| {
            refuse(format!("gcd takes whole numbers below 2^63, or sets of them, and not {text}"))
        })
    });
    numbers.try_fold(0, |gcd, number| Ok(num_integer::gcd(gcd, number?)))
}

fn refuse(message: String) -> Error {
    Error::UserFunctionError(message.into())
}

fn row_length(position: &str, row: &str) -> Result<i64> {
    let index = row.parse::<usize>().ok().and_then(|row| row.checked_sub(1));
    let index = index.ok_or_else(|| refuse(format!("row_length counts rows from 1, not {row}")))?;
    let length = items(position).nth(index).map_or(Ok(0), str::parse);
    length.map_err(|_| refuse("row_length takes a list of numbers, such as '5,3,1'".into()))
}
