//! An empty database in memory that can only read the catalog's tables.

use std::cmp::Ordering;
use std::sync::Arc;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

use super::{Session, functions, vtab};

/// What SQLite may allocate, for all the queries of this process together.
pub const MEMORY_BYTES: u64 = 512_000_000;
/// The longest value or sorted row. Nothing interrupts SQLite inside a function of one.
pub const VALUE_BYTES: i32 = 4_000_000;
/// The collation of every column.
pub const COLLATION: &str = "numerals";
const STEPS_BETWEEN_CHECKS: i32 = 1000;

pub fn open(session: &Arc<Session>) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    connection.pragma_update(None, "hard_heap_limit", MEMORY_BYTES as i64)?;
    connection.pragma_update(None, "temp_store", "memory")?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, VALUE_BYTES)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    // Otherwise a misspelt name in double quotes is taken for text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.create_collation(COLLATION, by_numerals)?;
    functions::add(&connection, session)?;
    vtab::add(&connection, session)?;
    connection.authorizer(Some(only_reading))?;
    let session = session.clone();
    let must_stop = move || session.patience.check().map_err(|why| session.fail(why)).is_err();
    connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(must_stop))?;
    Ok(connection)
}

fn only_reading(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

/// Orders text with the numbers in it by size: `{2,9}` before `{2,10}`. Only equal texts tie.
fn by_numerals(a: &str, b: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|x, y| x.is_ascii_digit() && y.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run))
    }
    if a == b { Ordering::Equal } else { pieces(a).cmp(pieces(b)) }
}
