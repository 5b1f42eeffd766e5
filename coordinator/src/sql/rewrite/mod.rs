//! Rewriting a query so that SQLite treats [wide](super::exact) numbers rightly.
//!
//! A column is wide if it may hold one, and so is an expression that may pass one on unchanged, and
//! the name that such an expression is given. Where one is compared or sorted, the rewritten query uses
//! [keys](super::order); in arithmetic, it uses the nearest floating-point number. All else stays as typed.
//!
//! Names are not told apart by their tables. One that is taken for wide in vain only costs time.

mod expression;
mod select;
mod syntax;

use std::collections::BTreeSet;

use nimgrid_shared::engine::catching;
use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use sqlite3_parser::ast::{Cmd, Stmt, With};

use super::tokens::Tokens;
use super::{QueryError, Session, lock};

/// Sorting by a result column repeats its expression, and nesting that doubles the query each time.
const MOST_REPEATED_BYTES: usize = 4_000_000;

type Result<T> = std::result::Result<T, QueryError>;

/// Whether a value is wide; or for a row of values, whether each is.
type Widths = Vec<bool>;

struct Rewriter<'a> {
    connection: &'a Connection,
    session: &'a Session,
    /// In lower case.
    wide_names: BTreeSet<String>,
    /// The `WITH` clauses around the place that is being rewritten, as typed, outermost first.
    scopes: Vec<With>,
    repeated_bytes: usize,
    has_keyed_window: bool,
    /// Whether a window measures distances in an order that another window gives.
    has_borrowed_range: bool,
}

/// The query to run in place of one that SQLite accepts, if that will not do.
pub fn rewrite(
    tokens: &Tokens,
    connection: &Connection,
    session: &Session,
) -> Result<Option<String>> {
    let wide_names = lock(&session.wide_columns).clone();
    if wide_names.is_empty() && !tokens.may_spell_wide_numbers() {
        return Ok(None);
    }
    let mut rewriter = Rewriter {
        connection,
        session,
        wide_names,
        scopes: Vec::new(),
        repeated_bytes: 0,
        has_keyed_window: false,
        has_borrowed_range: false,
    };
    catching("reading the query", || Ok(rewriter.statement(tokens)))?
}

impl Rewriter<'_> {
    fn statement(&mut self, tokens: &Tokens) -> Result<Option<String>> {
        // The parser takes `LIMIT a, b` the wrong way round.
        let parsed = syntax::parse(&tokens.with_offsets())?;
        let Cmd::Stmt(Stmt::Select(typed)) = parsed else { return Ok(None) };
        // Should it misread anything else, SQLite would make another program of what it has read.
        let [own, read] = [tokens.sql, &syntax::show(&*typed)].map(|sql| self.program(sql).ok());
        if read.is_some() && read != own {
            return Err(inexact("write it in a simpler way"));
        }
        // A name may be used before the place that makes it wide.
        loop {
            let (mut select, known) = (typed.clone(), self.wide_names.len());
            self.repeated_bytes = 0;
            self.select(&mut select)?;
            self.session.patience.check()?;
            if self.has_keyed_window && self.has_borrowed_range {
                return Err(inexact("write a window's ORDER BY beside its RANGE"));
            } else if self.wide_names.len() == known {
                return Ok((select != typed).then(|| syntax::show(&*select)));
            }
        }
    }

    fn program(&self, sql: &str) -> rusqlite::Result<Vec<Vec<Cell>>> {
        let mut listing = self.connection.prepare(&format!("EXPLAIN {sql}"))?;
        let columns = listing.column_count();
        listing.query_map((), |step| (0..columns).map(|index| step.get(index)).collect())?.collect()
    }
}

pub fn inexact(remedy: &str) -> QueryError {
    let problem = "this query cannot treat fractions and large numbers exactly as it stands";
    QueryError::Mistake(format!("{problem}; {remedy}"))
}
