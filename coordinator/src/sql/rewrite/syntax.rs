//! Reading, printing and building pieces of SQL.

use std::fmt;

use fallible_iterator::FallibleIterator;
use rusqlite::vtab::escape_double_quote;
use sqlite3_parser::ast::fmt::ToTokens;
use sqlite3_parser::ast::{Cmd, Expr, Id, Literal, Name, Select, Stmt, UnaryOperator};
use sqlite3_parser::lexer::sql::Parser;

use super::{Result, inexact};
use crate::sql::exact::Exact;
use crate::sql::functions::{KEY, NUMBER};

pub fn parse(sql: &str) -> Result<Cmd> {
    let parsed = Parser::new(sql.as_bytes()).next();
    parsed.map_err(|error| inexact(&error.to_string()))?.ok_or_else(|| inexact("it is empty"))
}

pub fn parse_select(sql: &str) -> Result<Select> {
    match parse(sql)? {
        Cmd::Stmt(Stmt::Select(select)) => Ok(*select),
        _ => Err(inexact("write a SELECT")),
    }
}

pub fn show(piece: &impl ToTokens) -> String {
    struct Shown<'a, T>(&'a T);
    impl<T: ToTokens> fmt::Display for Shown<'_, T> {
        fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.to_fmt(out)
        }
    }
    Shown(piece).to_string()
}

/// A name or a text without its quotes, in lower case.
pub fn plain(name: &str) -> String {
    let inside = || &name[1..name.len() - 1];
    match name.get(..1) {
        Some("[") => inside().to_owned(),
        Some(quote @ ("\"" | "'" | "`")) => inside().replace(&quote.repeat(2), quote),
        _ => name.to_owned(),
    }
    .to_ascii_lowercase()
}

pub fn quoted(name: &str) -> Name {
    Name(format!("\"{}\"", escape_double_quote(name)).into())
}

pub fn column(name: &str) -> Expr {
    Expr::Id(Id(quoted(name).0))
}

/// An expression without the brackets and collations around it.
pub fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Parenthesized(items) if items.len() == 1 => bare(&items[0]),
        Expr::Collate(inner, _) => bare(inner),
        _ => expression,
    }
}

pub fn column_name(expression: &Expr) -> Option<String> {
    match bare(expression) {
        Expr::Id(Id(name))
        | Expr::Name(Name(name))
        | Expr::Qualified(_, Name(name))
        | Expr::DoublyQualified(_, _, Name(name)) => Some(plain(name)),
        _ => None,
    }
}

/// The digits of a number that is typed, with its sign.
pub fn numeral(expression: &Expr) -> Option<String> {
    match bare(expression) {
        Expr::Literal(Literal::Numeric(digits)) => Some(digits.replace('_', "")),
        Expr::Unary(UnaryOperator::Positive, inner) => numeral(inner),
        Expr::Unary(UnaryOperator::Negative, inner) => numeral(inner)
            .map(|digits| digits.strip_prefix('-').map_or(format!("-{digits}"), Into::into)),
        _ => None,
    }
}

/// Turns `1.25` or `'5/4'` into the exact number, and leaves all else.
pub fn make_exact(expression: &mut Expr) {
    let number = match bare(expression) {
        Expr::Literal(Literal::String(text)) => Exact::parse(text.trim_matches('\'')),
        other => numeral(other).and_then(|digits| Exact::typed(&digits)),
    };
    if let Some(number) = number {
        *expression = Expr::Literal(Literal::String(format!("'{number}'").into()));
        wrap(expression, NUMBER);
    }
}

/// Makes an expression the argument of a function.
pub fn wrap(expression: &mut Expr, function: &str) {
    let args = Some(vec![take(expression)]);
    let (name, distinctness, order_by, filter_over) = (Id(function.into()), None, None, None);
    *expression = Expr::FunctionCall { name, distinctness, args, order_by, filter_over };
}

/// Turns an expression into its key.
pub fn make_key(expression: &mut Expr, collation: &str) {
    wrap(expression, KEY);
    *expression = Expr::Collate(take(expression).into(), collation.into());
}

pub fn take(expression: &mut Expr) -> Expr {
    std::mem::replace(expression, Expr::Literal(Literal::Null))
}

/// What [`select_from`] calls a column.
pub fn numbered(index: usize) -> Expr {
    column(&format!("nimgrid_{index}"))
}

/// Selects these items from the rows of a query, whose columns they name by [`numbered`].
pub fn select_from(rows: &Select, items: &[String]) -> Result<Select> {
    let columns: Vec<_> = (0..items.len()).map(|index| numbered(index).to_string()).collect();
    let (columns, rows, items) = (columns.join(", "), show(rows), items.join(", "));
    parse_select(&format!(
        "WITH nimgrid_rows({columns}) AS ({rows}) SELECT {items} FROM nimgrid_rows"
    ))
}
