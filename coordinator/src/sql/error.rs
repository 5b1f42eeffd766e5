//! Why a query failed, in words that say what to do.

use std::time::Duration;

use nimgrid_shared::SearchError;
use nimgrid_shared::engine::show_bytes;
use rusqlite::{Error, ErrorCode};

use super::catalog::{Catalog, SqlTable};
use super::connection::{MEMORY_BYTES, VALUE_BYTES};
use super::rewrite::inexact;
use super::tokens::Tokens;

/// How alike two names must be for one to be offered in place of the other.
const LIKENESS: f64 = 0.7;

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("{0}")]
    Mistake(String),
    #[error(
        "the query was stopped at its time limit of {}; narrow it, or raise --timeout",
        humantime::format_duration(*.0)
    )]
    Time(Duration),
    #[error(
        "the query was stopped at the memory limit of {}; sort or group fewer rows, or add a LIMIT",
        show_bytes(MEMORY_BYTES)
    )]
    Memory,
    #[error(
        "the query has a value or row over the limit of {}; leave it out, or use `nimgrid results`",
        show_bytes(VALUE_BYTES as u64)
    )]
    LongValue,
    #[error("nobody is reading the query's result")]
    Abandoned,
    #[error(transparent)]
    Search(#[from] SearchError),
}

pub fn read_only() -> QueryError {
    QueryError::Mistake("queries only read; write a SELECT, or see --schema for the tables".into())
}

/// Why SQLite refused the rewritten form of a query that it took as typed.
pub fn of_rewritten(error: Error) -> QueryError {
    let cause = if let Error::SqlInputError { msg, .. } = error { msg } else { error.to_string() };
    inexact(&format!("give its columns names of their own with AS, and sort it last ({cause})"))
}

pub fn explain(error: Error, tokens: &Tokens, catalog: &Catalog) -> QueryError {
    let (code, message, place) = match error {
        Error::SqlInputError { error, msg, offset, .. } => {
            (Some(error.code), msg, place(tokens.sql, offset))
        }
        other => (other.sqlite_error_code(), other.to_string(), None),
    };
    let remedy = match code {
        Some(ErrorCode::OutOfMemory) => return QueryError::Memory,
        Some(ErrorCode::TooBig) => return QueryError::LongValue,
        Some(ErrorCode::AuthorizationForStatementDenied) => return read_only(),
        _ if message.ends_with("may not be modified") => return read_only(),
        _ => remedy(&message, tokens, catalog),
    };
    let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
    let remedy = remedy.map(|remedy| format!("; {remedy}")).unwrap_or_default();
    QueryError::Mistake(format!("{place}{message}{remedy}"))
}

fn place(sql: &str, offset: i32) -> Option<String> {
    let before = sql.get(..usize::try_from(offset).ok()?)?;
    let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
    Some(format!("query, line {}, column {column}", before.split('\n').count()))
}

fn remedy(message: &str, tokens: &Tokens, catalog: &Catalog) -> Option<String> {
    if let Some(name) = message.strip_prefix("no such table: ") {
        let known: Vec<&str> = catalog.tables.iter().map(|table| &*table.name).collect();
        let known = known.join(", ");
        let guess = guess(name, catalog.tables.iter().map(|table| &*table.name));
        Some(format!("{guess}with this store's jobs, the tables are {known}"))
    } else if let Some(name) = message.strip_prefix("no such column: ") {
        let tables = catalog.named_in(tokens);
        let lists: Vec<String> = (tables.iter())
            .map(|table| {
                format!("{} has {}", table.name, columns(table).collect::<Vec<_>>().join(", "))
            })
            .collect();
        let guess = guess(name, tables.iter().flat_map(|table| columns(table)));
        Some(if lists.is_empty() {
            "text goes in single quotes".into()
        } else {
            guess + &lists.join("; ")
        })
    } else if message.starts_with("no such function") || message.starts_with("wrong number of arg")
    {
        Some(
            "nimgrid adds has(moves, k), item(moves, i), size(moves), gcd(…) and row_length(position, i) \
             to SQLite's"
                .into(),
        )
    } else if message == "integer overflow" {
        Some("sum() stops at 64 bits, and total() gives an approximation".into())
    } else if message.ends_with("syntax error") || message == "incomplete input" {
        Some("write one SELECT as SQLite takes it, such as SELECT * FROM jobs".into())
    } else {
        None
    }
}

fn columns(table: &SqlTable) -> impl Iterator<Item = &str> {
    table.columns.iter().map(|column| &*column.name)
}

/// `did you mean …? `, if a known name is like the given one or ends with it.
fn guess<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> String {
    let given = given.rsplit('.').next().unwrap_or(given).to_lowercase();
    let likeness = |name: &str| match name.ends_with(&format!("_{given}")) {
        true => 1.0,
        false => strsim::normalized_damerau_levenshtein(&given, name),
    };
    let best = known.map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let best = best.filter(|&(likeness, name)| likeness >= LIKENESS && name != given);
    best.map(|(_, name)| format!("did you mean {name}? ")).unwrap_or_default()
}
