//! Rewriting the clauses of a `SELECT`.

use sqlite3_parser::ast::{
    As, Expr, FromClause, Id, JoinConstraint, Name, OneSelect, ResultColumn, Select, SelectTable,
    With,
};

use super::expression::either;
use super::syntax::{
    bare, column, column_name, make_key, numbered, numeral, plain, quoted, select_from, show,
};
use super::{MOST_REPEATED_BYTES, Result, Rewriter, Widths, inexact};
use crate::sql::order::EXACTLY;

/// A column of a result.
pub struct Output {
    name: String,
    is_named: bool,
    /// As typed.
    expression: Expr,
    is_wide: bool,
}

/// Unknown where a `*` stands for the columns of something that depends on an outer query.
type Outputs = Option<Vec<Output>>;

impl Rewriter<'_> {
    /// Rewrites a subquery that stands for a value, or a row of them.
    pub(super) fn widths(&mut self, select: &mut Select) -> Result<Widths> {
        Ok(self.select(select)?.map_or(vec![true], |outputs| widths(&outputs)))
    }

    pub(super) fn select(&mut self, select: &mut Select) -> Result<Outputs> {
        let depth = self.scopes.len();
        if let Some(with) = &mut select.with {
            self.scopes.push(with.clone());
            self.with(with)?;
        }
        if let Some(limit) = &mut select.limit {
            self.all_computed([&mut limit.expr].into_iter().chain(&mut limit.offset))?;
        }
        let mut outputs = self.branch(&mut select.body.select)?;
        if select.body.compounds.is_some() {
            outputs = Some(self.compound(select, outputs)?);
        } else {
            for term in select.order_by.iter_mut().flatten() {
                let is_meant = |output: &&Output| output.is_named && output.is_called(&term.expr);
                let named = outputs.iter().flatten().find(is_meant);
                self.sort_by(&mut term.expr, named, &outputs)?;
            }
        }
        self.scopes.truncate(depth);
        Ok(outputs)
    }

    fn with(&mut self, with: &mut With) -> Result<()> {
        for table in &mut with.ctes {
            let outputs = self.select(&mut table.select)?;
            for (index, column) in table.columns.iter().flatten().enumerate() {
                if outputs.as_ref().and_then(|all| all.get(index)).is_none_or(|o| o.is_wide) {
                    self.wide_names.insert(plain(&column.col_name.0));
                }
            }
        }
        Ok(())
    }

    /// Rewrites a term of `ORDER BY` or `GROUP BY`, which may be a column's name or number.
    fn sort_by(
        &mut self,
        term: &mut Expr,
        named: Option<&Output>,
        outputs: &Outputs,
    ) -> Result<()> {
        let output = match ordinal(term) {
            Some(index) => known(outputs.as_ref())?.get(index),
            None => named,
        };
        let Some(Output { expression, .. }) = output else { return self.sorted(term).map(drop) };
        self.repeated_bytes += show(expression).len();
        if self.repeated_bytes > MOST_REPEATED_BYTES {
            return Err(inexact("nest fewer sorted subqueries"));
        }
        let mut expression = expression.clone();
        if self.sorted(&mut expression)? {
            *term = expression;
        }
        Ok(())
    }

    /// Rewrites the later branches of a `UNION` or the like. SQLite sorts one only by its own columns,
    /// so to sort it by keys, another `SELECT` goes around it.
    fn compound(&mut self, select: &mut Select, first: Outputs) -> Result<Vec<Output>> {
        let mut branches = vec![known(first)?];
        for later in select.body.compounds.iter_mut().flatten() {
            branches.push(known(self.branch(&mut later.select)?)?);
        }
        let place = |term: &Expr| {
            let is_meant = |o: &Output| o.is_called(term) || o.expression == *bare(term);
            ordinal(term).or_else(|| branches.iter().find_map(|b| b.iter().position(is_meant)))
        };
        let places: Vec<_> = select.order_by.iter().flatten().map(|t| place(&t.expr)).collect();
        let widths = either(branches.iter().map(|branch| widths(branch)));
        let mut outputs = branches.swap_remove(0);
        for (output, &is_wide) in outputs.iter_mut().zip(&widths) {
            output.is_wide = is_wide;
            self.wide_names.extend(is_wide.then(|| output.name.clone()));
        }
        let is_wide = |place: Option<usize>| match place {
            Some(place) => widths.get(place) == Some(&true),
            None => widths.contains(&true),
        };
        if places.iter().any(|&place| is_wide(place)) {
            let (mut order_by, limit) = (select.order_by.take(), select.limit.take());
            for (term, place) in order_by.iter_mut().flatten().zip(places) {
                let sorted = numbered(place.ok_or_else(|| inexact("sort by a column's number"))?);
                match &mut term.expr {
                    Expr::Collate(inner, _) => **inner = sorted,
                    other => *other = sorted,
                }
                if is_wide(place) {
                    make_key(&mut term.expr, EXACTLY);
                }
            }
            let item = |(i, o): (_, &Output)| format!("{} AS {}", numbered(i), quoted(&o.name));
            let items: Vec<_> = outputs.iter().enumerate().map(item).collect();
            *select = Select { order_by, limit, ..select_from(select, &items)? };
        }
        Ok(outputs)
    }

    fn branch(&mut self, branch: &mut OneSelect) -> Result<Outputs> {
        match branch {
            OneSelect::Values(rows) => self.values(rows).map(Some),
            OneSelect::Select {
                columns,
                from,
                where_clause,
                group_by,
                having,
                window_clause,
                ..
            } => {
                let is_star = |column: &ResultColumn| !matches!(column, ResultColumn::Expr(..));
                let tables = from.as_ref().filter(|_| columns.iter().any(is_star)).map(show);
                from.iter_mut().try_for_each(|from| self.from(from))?;
                let tables = tables.unwrap_or_default();
                let outputs = columns.iter_mut().map(|column| self.outputs(column, &tables));
                let outputs =
                    outputs.collect::<Result<Vec<_>>>()?.into_iter().collect::<Option<Vec<_>>>();
                let outputs = outputs.map(|outputs| outputs.into_iter().flatten().collect());
                self.all_computed(where_clause.iter_mut().chain(having).map(|test| &mut **test))?;
                // The groups are right without keys, and these put them in order.
                group_by
                    .iter_mut()
                    .flatten()
                    .try_for_each(|term| self.sort_by(term, None, &outputs))?;
                window_clause.iter_mut().flatten().try_for_each(|w| self.window(&mut w.window))?;
                Ok(outputs)
            }
        }
    }

    fn values(&mut self, rows: &mut [Vec<Expr>]) -> Result<Vec<Output>> {
        let row = |row: &mut Vec<Expr>| row.iter_mut().map(|item| self.passed(item)).collect();
        let widths = either(rows.iter_mut().map(row).collect::<Result<Vec<Widths>>>()?);
        let output = |(number, is_wide): (usize, bool)| {
            let name = format!("column{number}");
            self.output(column(&name), name, false, is_wide)
        };
        Ok((1..).zip(widths).map(output).collect())
    }

    /// Rewrites one item of a `SELECT` from these tables.
    fn outputs(&mut self, item: &mut ResultColumn, tables: &str) -> Result<Outputs> {
        let ResultColumn::Expr(expression, alias) = item else { return self.expand(item, tables) };
        let (typed, is_named) = (expression.clone(), alias.is_some());
        let is_wide = self.passed(expression)?;
        let name = match alias {
            Some(As::As(name) | As::Elided(name)) => plain(&name.0),
            None => column_name(&typed).unwrap_or_else(|| default_name(&show(&typed))),
        };
        if !is_named && column_name(&typed).is_none() {
            *alias = Some(As::As(quoted(&name)));
        }
        Ok(Some(vec![self.output(typed, name, is_named, is_wide)]))
    }

    /// Asks SQLite what a `*` stands for.
    fn expand(&mut self, star: &ResultColumn, tables: &str) -> Result<Outputs> {
        self.session.patience.check()?;
        let within = |inner: String, with: &With| format!("{} SELECT * FROM ({inner})", show(with));
        let sql = self.scopes.iter().rfold(format!("SELECT {} FROM {tables}", show(star)), within);
        let Ok(statement) = self.connection.prepare(&sql) else { return Ok(None) };
        let output = |name: &str| {
            let default = default_name(name);
            let name = if self.wide_names.contains(&default) { &default } else { name };
            // A subquery calls its second `value` `value:1`.
            let is_count = |(_, count): &(&str, &str)| count.parse::<u32>().is_ok();
            let first = name.rsplit_once(':').filter(is_count).map_or(name, |(first, _)| first);
            let is_wide = self.wide_names.contains(&first.to_ascii_lowercase());
            let expression = match star {
                ResultColumn::TableStar(table) => Expr::Qualified(table.clone(), quoted(name)),
                _ => column(name),
            };
            self.output(expression, name.to_ascii_lowercase(), true, is_wide)
        };
        Ok(Some(statement.column_names().map(output).collect()))
    }

    fn output(&mut self, expression: Expr, name: String, is_named: bool, is_wide: bool) -> Output {
        self.wide_names.extend(is_wide.then(|| name.clone()));
        Output { name, is_named, expression, is_wide }
    }

    fn from(&mut self, from: &mut FromClause) -> Result<()> {
        from.select.iter_mut().try_for_each(|table| self.table(table))?;
        for join in from.joins.iter_mut().flatten() {
            self.table(&mut join.table)?;
            if let Some(JoinConstraint::On(test)) = &mut join.constraint {
                self.computed(test)?;
            }
        }
        Ok(())
    }

    fn table(&mut self, table: &mut SelectTable) -> Result<()> {
        match table {
            SelectTable::Table(..) => Ok(()),
            SelectTable::TableCall(_, arguments, _) => {
                self.all_computed(arguments.iter_mut().flatten())
            }
            SelectTable::Select(select, _) => self.select(select).map(drop),
            SelectTable::Sub(from, _) => self.from(from),
        }
    }
}

impl Output {
    fn is_called(&self, term: &Expr) -> bool {
        matches!(bare(term), Expr::Id(Id(name)) | Expr::Name(Name(name)) if plain(name) == self.name)
    }
}

/// SQLite calls a column by its expression, and people type that as `max(x)`, not `max (x)`.
fn default_name(printed: &str) -> String {
    printed.replace(" (", "(").to_ascii_lowercase()
}

fn widths(outputs: &[Output]) -> Widths {
    outputs.iter().map(|output| output.is_wide).collect()
}

/// The index of the column that a term such as `2` means.
fn ordinal(term: &Expr) -> Option<usize> {
    usize::try_from(numeral(term)?.parse::<i32>().ok()?).ok()?.checked_sub(1)
}

fn known<T>(outputs: Option<T>) -> Result<T> {
    outputs.ok_or_else(|| inexact("name the columns of its subqueries in place of *"))
}
