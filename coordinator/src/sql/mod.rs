//! SQL over every table of every job.
//!
//! Each query gets an empty SQLite database in memory, with a virtual table (`vtab`) for each entry
//! of the `catalog`. A `scan` pulls rows from the searches as SQLite asks for them. Numbers that
//! SQLite cannot hold pass through it as `exact` stand-ins.

mod catalog;
mod connection;
mod error;
mod exact;
mod feed;
mod functions;
mod patience;
mod scan;
mod status;
#[cfg(test)]
mod tests;
mod tokens;
#[allow(unsafe_code)]
mod vtab;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nimgrid_shared::{Row, Value};
use rusqlite::Statement;

pub use self::catalog::{Catalog, StoredJob};
pub use self::error::QueryError;
use self::exact::StandIns;
pub use self::patience::Patience;
use self::tokens::Tokens;

/// The stack that [`run`] needs: SQLite recurses as deep as a query nests.
pub const STACK: usize = 128 << 20;
/// Rows are passed on once they take about this much.
pub const BATCH_BYTES: usize = 64 << 10;
const SQL_BYTES: usize = 256_000;

/// Some rows of a result.
#[derive(Debug, Default)]
pub struct Batch {
    /// In the first batch only.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The unfinished jobs read so far.
    pub partial_jobs: Vec<String>,
}

/// What one query's tables and functions share.
struct Session {
    catalog: Catalog,
    patience: Patience,
    stand_ins: Mutex<StandIns>,
    partial_jobs: Mutex<BTreeSet<String>>,
    /// The size of the rows kept for joins.
    kept_bytes: AtomicUsize,
    /// Why a callback failed, which SQLite would flatten to a string.
    failure: Mutex<Option<QueryError>>,
}

impl Session {
    fn fail(&self, error: QueryError) -> rusqlite::Error {
        lock(&self.failure).get_or_insert(error);
        rusqlite::Error::ModuleError(String::new())
    }
}

/// Runs one `SELECT`. `send` says whether its reader is still there.
pub fn run(
    sql: &str,
    catalog: Catalog,
    patience: Patience,
    send: impl FnMut(Batch) -> bool,
) -> Result<(), QueryError> {
    if sql.len() > SQL_BYTES {
        let limit = SQL_BYTES / 1000;
        return Err(QueryError::Mistake(format!("the query is over {limit} kB long; shorten it")));
    }
    let tokens = Tokens::read(sql)?;
    let session = Arc::new(Session {
        catalog,
        patience,
        stand_ins: Mutex::default(),
        partial_jobs: Mutex::default(),
        kept_bytes: AtomicUsize::new(0),
        failure: Mutex::default(),
    });
    select(&tokens, &session, send).map_err(|error| {
        let failure = lock(&session.failure).take();
        failure.unwrap_or_else(|| error::explain(error, &tokens, &session.catalog))
    })
}

fn select(
    tokens: &Tokens,
    session: &Arc<Session>,
    mut send: impl FnMut(Batch) -> bool,
) -> rusqlite::Result<()> {
    let connection = connection::open(session)?;
    let typed = connection.prepare(tokens.sql)?;
    if !typed.readonly() {
        return Err(session.fail(error::read_only()));
    }
    if typed.parameter_count() > 0 {
        let remedy = "the query has a placeholder; write its value in its place";
        return Err(session.fail(QueryError::Mistake(remedy.into())));
    }
    let mut batch = Batch { columns: distinct_names(&typed), ..Batch::default() };
    let is_stored = stored_columns(&typed, tokens);
    let rewritten = tokens.with_exact_literals(|name| session.catalog.has_fractions(name));
    let mut statement = rewritten.map_or(Ok(typed), |sql| connection.prepare(&sql))?;
    let mut flush = |batch: &mut Batch| {
        batch.partial_jobs = lock(&session.partial_jobs).iter().cloned().collect();
        let is_read = session.patience.deliver(batch.rows.len(), || send(std::mem::take(batch)));
        if is_read { Ok(()) } else { Err(session.fail(QueryError::Abandoned)) }
    };
    let mut bytes = 0;
    loop {
        let mut rows = statement.raw_query();
        let mut next = rows.next()?;
        // A sort has seen all its numbers by its first row, and starts again if any were misplaced.
        if lock(&session.stand_ins).put_in_order() {
            continue;
        }
        while let Some(found) = next {
            let (stand_ins, mut row) =
                (lock(&session.stand_ins), Row::with_capacity(is_stored.len()));
            for (index, &is_stored) in is_stored.iter().enumerate() {
                row.push(stand_ins.read(found.get_ref(index)?, is_stored));
            }
            drop(stand_ins);
            bytes += size_of_row(&row);
            batch.rows.push(row);
            if bytes >= BATCH_BYTES {
                bytes = 0;
                flush(&mut batch)?;
            }
            next = rows.next()?;
        }
        return flush(&mut batch);
    }
}

/// For each column of a result, whether its values are those of a table, untouched by arithmetic.
fn stored_columns(statement: &Statement, tokens: &Tokens) -> Vec<bool> {
    // SQLite judges a union's column by only one of its branches.
    if tokens.has_union_and_arithmetic() {
        return vec![false; statement.column_count()];
    }
    let extremes = tokens.extremes();
    let is_stored = |column: rusqlite::Column| {
        column.decl_type().is_some() || extremes.iter().any(|name| name == column.name())
    };
    statement.columns().map(is_stored).collect()
}

/// A join may name two columns alike, and then JSON would lose one.
fn distinct_names(statement: &Statement) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in statement.column_names() {
        let choices = (1..).map(|n| if n == 1 { name.to_owned() } else { format!("{name}_{n}") });
        let is_free = |choice: &String| !names.iter().any(|name| name.eq_ignore_ascii_case(choice));
        let free = choices.into_iter().find(is_free);
        names.extend(free);
    }
    names
}

/// Roughly the bytes that a row takes.
pub fn size_of_row(row: &Row) -> usize {
    let text = |value: &Value| if let Value::Text(text) = value { text.len() } else { 0 };
    size_of::<Row>() + row.iter().map(|value| size_of::<Value>() + text(value)).sum::<usize>()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
