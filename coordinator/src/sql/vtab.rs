//! The catalog's tables as SQLite's virtual tables.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use nimgrid_shared::{Column, ColumnKind};
use rusqlite::vtab::{
    Context, CreateVTab, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection,
    VTabCursor, VTabKind, escape_double_quote,
};
use rusqlite::{Connection, Error, Result, ffi};

use super::catalog::SqlTable;
use super::order::NUMERALS;
use super::scan::Scan;
use super::{Session, exact, lock};

/// The planner's idea of the rows in a table with keys, and in any other.
const HUGE_ROWS: f64 = 1e9;
const USUAL_ROWS: f64 = 1e3;

pub fn add(connection: &Connection, session: &Arc<Session>) -> Result<()> {
    const MODULE: Module<VirtualTable> = Module::read_only_module();
    connection.create_module("catalog", &MODULE, Some(AssertUnwindSafe(session.clone())))?;
    session.catalog.tables.iter().try_for_each(|table| {
        let name = escape_double_quote(&table.name);
        connection.execute_batch(&format!(r#"CREATE VIRTUAL TABLE "{name}" USING catalog"#))
    })
}

#[repr(C)]
struct VirtualTable {
    base: ffi::sqlite3_vtab,
    session: Arc<Session>,
    index: usize,
}

// SAFETY: only SQLite touches the pointers in `base`, under its connection's own exclusion.
unsafe impl Send for VirtualTable {}

impl VirtualTable {
    fn table(&self) -> &SqlTable {
        &self.session.catalog.tables[self.index]
    }
}

/// `BLOB` is SQLite's name for a column whose values are never converted.
fn declaration(column: &Column) -> String {
    let affinity = if column.kind == ColumnKind::Name { "TEXT" } else { "BLOB" };
    format!(r#""{}" {affinity} COLLATE {NUMERALS}"#, escape_double_quote(&column.name))
}

// SAFETY: the type is `repr(C)`, and starts with `sqlite3_vtab`.
unsafe impl VTab for VirtualTable {
    type Aux = AssertUnwindSafe<Arc<Session>>;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        session: Option<&Self::Aux>,
        _module: &str,
        _database: &str,
        name: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let session = Arc::clone(session.ok_or(Error::InvalidQuery)?);
        let index = session.catalog.tables.iter().position(|table| table.name == name);
        let index = index.ok_or(Error::InvalidQuery)?;
        let table = Self { base: ffi::sqlite3_vtab::default(), session, index };
        let columns: Vec<String> = table.table().columns.iter().map(declaration).collect();
        Ok((CString::new(format!("CREATE TABLE x({})", columns.join(", ")))?.into(), table))
    }

    /// Passes each `column = value` to the scan as a hint. SQLite still checks them all.
    fn best_index(&self, plan: &mut IndexInfo) -> Result<bool> {
        let table = self.table();
        let hints = plan.constraints().enumerate().filter_map(|(index, constraint)| {
            let is_equality = constraint.is_usable()
                && constraint.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ
                && [NUMERALS, "BINARY"].contains(&plan.collation(index).ok()?);
            Some((index, usize::try_from(constraint.column()).ok().filter(|_| is_equality)?))
        });
        let hints: Vec<(usize, usize)> = hints.collect();
        for (argument, &(index, _)) in (1..).zip(&hints) {
            plan.constraint_usage(index).set_argv_index(argument);
        }
        let columns: Vec<String> = hints.iter().map(|(_, column)| column.to_string()).collect();
        plan.set_idx_str(&columns.join(" "))?;

        let keys = hints.iter().filter(|&&(_, column)| table.columns[column].is_key).count() as i32;
        let all = if table.has_keys() { HUGE_ROWS } else { USUAL_ROWS };
        let read = (all / HUGE_ROWS.powf(0.75).powi(keys)).max(1.0);
        let rows = (read / 10_f64.powi(hints.len() as i32 - keys)).max(1.0);
        plan.set_estimated_cost(if table.has_keys() { read + rows } else { rows });
        plan.set_estimated_rows(rows as i64);
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        let scan = Scan::idle(&self.session, self.table());
        Ok(Cursor { base: ffi::sqlite3_vtab_cursor::default(), of: self, scan })
    }
}

impl CreateVTab for VirtualTable {
    const KIND: VTabKind = VTabKind::Default;
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    of: &'a VirtualTable,
    scan: Scan<'a>,
}

// SAFETY: the type is `repr(C)`, and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, _: c_int, columns: Option<&CStr>, values: &Filters<'_>) -> Result<()> {
        let columns = columns.unwrap_or_default().to_string_lossy();
        let columns = columns.split(' ').filter_map(|column| column.parse().ok());
        let values = values.iter().map(exact::read);
        self.scan.restart(columns.zip(values).collect());
        self.next()
    }

    fn next(&mut self) -> Result<()> {
        self.scan.advance().map_err(|error| self.of.session.fail(error))
    }

    fn eof(&self) -> bool {
        self.scan.is_done()
    }

    fn column(&self, context: &mut Context, index: c_int) -> Result<()> {
        let column = &self.of.table().columns[index as usize];
        let is_news = || {
            column.kind != ColumnKind::Fraction
                && lock(&self.of.session.wide_columns).insert(column.name.to_ascii_lowercase())
        };
        match exact::write(self.scan.cell(index as usize), column.kind) {
            Ok(cell) => context.set_result(cell),
            Err(_) if is_news() => Err(Error::ModuleError("the query starts again".into())),
            Err(number) => context.set_result(number.cell()),
        }
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.scan.identity() as i64)
    }
}
