//! An empty database in memory that can only read the catalog's tables.

use std::sync::Arc;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

use super::{Session, functions, order, vtab};

/// What SQLite may allocate, for all the queries of this process together.
pub const MEMORY_BYTES: u64 = 512_000_000;
/// The longest value or sorted row. Nothing interrupts SQLite inside a function of one.
pub const VALUE_BYTES: i32 = 4_000_000;
const STEPS_BETWEEN_CHECKS: i32 = 1000;

pub fn open(session: &Arc<Session>) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    connection.pragma_update(None, "hard_heap_limit", MEMORY_BYTES as i64)?;
    connection.pragma_update(None, "temp_store", "memory")?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, VALUE_BYTES)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    // Otherwise a misspelt name in double quotes is taken for text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.create_collation(order::NUMERALS, order::by_numerals)?;
    connection.create_collation(order::EXACTLY, order::exactly)?;
    connection.create_collation(order::LOOSELY, order::loosely)?;
    functions::add(&connection)?;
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
