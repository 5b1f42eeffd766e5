//! Rewriting expressions.

use sqlite3_parser::ast::{
    Expr, FrameBound, FrameMode, FunctionCallOrder, FunctionTail, Literal, Operator, Over,
    UnaryOperator, Window,
};

use super::syntax::{
    column_name, make_exact, make_key, numbered, numeral, parse_select, plain, select_from, take,
    wrap,
};
use super::{Result, Rewriter, Widths};
use crate::sql::exact::Exact;
use crate::sql::functions::{EXACT, MAGNITUDE, NEAREST, NEGATIVE, NUMBER, VALUE_OF_KEY};
use crate::sql::order::{EXACTLY, LOOSELY};

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Equality,
    Order,
}

impl Rewriter<'_> {
    /// Rewrites an expression whose value is passed on as it is, and says whether that is wide.
    pub(super) fn passed(&mut self, expression: &mut Expr) -> Result<bool> {
        Ok(self.row(expression)?.contains(&true))
    }

    /// Rewrites one that SQLite computes with.
    pub(super) fn computed(&mut self, expression: &mut Expr) -> Result<()> {
        if self.passed(expression)? {
            wrap(expression, NEAREST);
        }
        Ok(())
    }

    pub(super) fn all_computed<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e mut Expr>,
    ) -> Result<()> {
        expressions.into_iter().try_for_each(|expression| self.computed(expression))
    }

    /// Rewrites one that is sorted by, and says whether it is wide.
    pub(super) fn sorted(&mut self, expression: &mut Expr) -> Result<bool> {
        let is_wide = self.operand(expression)?.contains(&true);
        if is_wide {
            make_key(expression, EXACTLY);
        }
        Ok(is_wide)
    }

    fn row(&mut self, expression: &mut Expr) -> Result<Widths> {
        if let Some(digits) = numeral(expression) {
            let is_wide = digits.parse::<i64>().is_err() && Exact::parse(&digits).is_some();
            if is_wide {
                make_exact(expression);
            }
            return Ok(vec![is_wide]);
        } else if let Some(name) = column_name(expression) {
            return Ok(vec![self.wide_names.contains(&name)]);
        }
        match expression {
            Expr::Parenthesized(items) => return self.items(items, Self::row),
            Expr::Collate(inner, _) | Expr::Unary(UnaryOperator::Positive, inner) => {
                return self.row(inner);
            }
            Expr::Subquery(select) => return self.widths(select),
            Expr::Case { base, when_then_pairs, else_expr } => {
                let (tests, results): (Vec<_>, Vec<_>) =
                    when_then_pairs.iter_mut().map(|(test, result)| (test, result)).unzip();
                match base {
                    Some(base) => {
                        self.compare([&mut **base].into_iter().chain(tests), Question::Equality)?
                    }
                    None => self.all_computed(tests)?,
                }
                let mut results = results.into_iter().chain(else_expr.as_deref_mut());
                return results
                    .try_fold(false, |any, r| Ok(any | self.passed(r)?))
                    .map(|any| vec![any]);
            }
            Expr::FunctionCall { .. } => return Ok(vec![self.call(expression)?]),
            _ => self.operation(expression)?,
        }
        Ok(vec![false])
    }

    fn items(
        &mut self,
        items: &mut [Expr],
        rewrite: fn(&mut Self, &mut Expr) -> Result<Widths>,
    ) -> Result<Widths> {
        let widths = items.iter_mut().map(|item| rewrite(self, item));
        Ok(widths.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Rewrites an expression whose own value is never wide.
    fn operation(&mut self, expression: &mut Expr) -> Result<()> {
        use Operator::*;
        let is_truth =
            |e: &Expr| column_name(e).is_some_and(|name| name == "true" || name == "false");
        match expression {
            Expr::Binary(a, Equals | NotEquals | Is | IsNot, b) if !is_truth(b) => {
                self.compare([&mut **a, b], Question::Equality)
            }
            Expr::Binary(a, Less | LessEquals | Greater | GreaterEquals, b) => {
                self.compare([&mut **a, b], Question::Order)
            }
            Expr::Between { lhs, start, end, .. } => {
                self.compare([&mut **lhs, start, end], Question::Order)
            }
            Expr::InList { lhs, rhs, .. } => self.compare(
                [&mut **lhs].into_iter().chain(rhs.iter_mut().flatten()),
                Question::Equality,
            ),
            Expr::InTable { lhs, not, rhs, args: None } => {
                let rhs = parse_select(&format!("SELECT * FROM {rhs}"))?.into();
                *expression = Expr::InSelect { lhs: take(lhs).into(), not: *not, rhs };
                self.operation(expression)
            }
            Expr::InSelect { lhs, rhs, .. } => {
                let widths = either([self.operand(lhs)?, self.widths(rhs)?]);
                if widths.contains(&true) {
                    make_keys(lhs, &widths)?;
                    **rhs = select_from(rhs, &keyed_columns(&widths))?;
                }
                Ok(())
            }
            Expr::InTable { lhs, args, .. } => {
                self.row(lhs)?;
                self.all_computed(args.iter_mut().flatten())
            }
            Expr::Binary(a, _, b) => self.all_computed([&mut **a, b]),
            Expr::Like { lhs, rhs, escape, .. } => {
                self.all_computed([&mut **lhs, rhs].into_iter().chain(escape.as_deref_mut()))
            }
            Expr::Unary(_, inner) | Expr::Cast { expr: inner, .. } => self.computed(inner),
            Expr::IsNull(inner) | Expr::NotNull(inner) => self.passed(inner).map(drop),
            Expr::Exists(select) => self.select(select).map(drop),
            Expr::FunctionCallStar { filter_over, .. } => self.tail(filter_over),
            _ => Ok(()),
        }
    }

    /// Rewrites one side of a comparison. There a change of sign, which rounds nothing, stays exact.
    fn operand(&mut self, expression: &mut Expr) -> Result<Widths> {
        let is_numeral = numeral(expression).is_some();
        let (function, inner) = match expression {
            Expr::Parenthesized(items) => return self.items(items, Self::operand),
            Expr::Unary(UnaryOperator::Negative, inner) if !is_numeral => (NEGATIVE, &mut **inner),
            Expr::FunctionCall { name, args: Some(args), .. }
                if plain(&name.0) == "abs" && args.len() == 1 =>
            {
                (MAGNITUDE, &mut args[0])
            }
            _ => return self.row(expression),
        };
        let widths = self.operand(inner)?;
        if widths.contains(&true) {
            *expression = take(inner);
            wrap(expression, function);
        }
        Ok(widths)
    }

    fn compare<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e mut Expr>,
        question: Question,
    ) -> Result<()> {
        let mut operands: Vec<_> = operands.into_iter().collect();
        // Left as it is, an equality can use an index, or a collation that the query names.
        let stays = question == Question::Equality
            && (operands.iter().all(|operand| self.has_one_spelling(operand))
                || operands.iter().any(|operand| matches!(operand, Expr::Collate(..))));
        let widths = operands.iter_mut().map(|operand| self.operand(operand));
        let widths = either(widths.collect::<Result<Vec<_>>>()?);
        if stays || !widths.contains(&true) {
            return Ok(());
        }
        operands.into_iter().try_for_each(|operand| make_keys(operand, &widths))
    }

    /// Whether an expression is surely not a decimal or a quoted fraction.
    fn has_one_spelling(&self, expression: &Expr) -> bool {
        let is_known = |name: String| {
            self.wide_names.contains(&name) || self.session.catalog.has_column(&name)
        };
        matches!(expression, Expr::Literal(Literal::Null))
            || numeral(expression).is_some_and(|digits| Exact::parse(&digits).is_some())
            || column_name(expression).is_some_and(is_known)
    }

    /// Rewrites the call of a function, and says whether its value is wide.
    fn call(&mut self, call: &mut Expr) -> Result<bool> {
        let Expr::FunctionCall { name, args, order_by, filter_over, .. } = call else {
            return Ok(false);
        };
        let (name, args) = (plain(&name.0), args.as_deref_mut().unwrap_or_default());
        self.tail(filter_over)?;
        if let Some(FunctionCallOrder::SortList(terms)) = order_by {
            terms.iter_mut().try_for_each(|term| self.sorted(&mut term.expr).map(drop))?;
        }
        let (count, mut is_wide) = (args.len(), false);
        for (index, argument) in args.iter_mut().enumerate() {
            let is_passed = match &*name {
                "min" | "max" | "nullif" | "coalesce" | "ifnull" | "count" | EXACT | NUMBER => true,
                "first_value" | "last_value" | "nth_value" | "lag" | "lead" => index != 1,
                "likely" | "unlikely" | "likelihood" => index == 0,
                "iif" | "if" => index % 2 == 1 || index + 1 == count,
                _ => false,
            };
            if is_passed { is_wide |= self.passed(argument)? } else { self.computed(argument)? }
        }
        if is_wide && matches!(&*name, "min" | "max" | "nullif") {
            args.iter_mut().for_each(make_exact);
            args.iter_mut().for_each(|argument| make_key(argument, EXACTLY));
            wrap(call, VALUE_OF_KEY);
        }
        Ok(name == NUMBER || is_wide && name != "count" && name != EXACT)
    }

    fn tail(&mut self, tail: &mut Option<FunctionTail>) -> Result<()> {
        let Some(FunctionTail { filter_clause, over_clause }) = tail else { return Ok(()) };
        self.all_computed(filter_clause.as_deref_mut())?;
        match over_clause.as_deref_mut() {
            Some(Over::Window(window)) => self.window(window),
            _ => Ok(()),
        }
    }

    pub(super) fn window(&mut self, window: &mut Window) -> Result<()> {
        let is_offset =
            |b: &FrameBound| matches!(b, FrameBound::Preceding(_) | FrameBound::Following(_));
        let measures = window.frame_clause.as_ref().is_some_and(|frame| {
            frame.mode == FrameMode::Range
                && [&frame.start].into_iter().chain(&frame.end).any(is_offset)
        });
        self.has_borrowed_range |= measures && window.order_by.is_none();
        window
            .partition_by
            .iter_mut()
            .flatten()
            .try_for_each(|term| self.passed(term).map(drop))?;
        for term in window.order_by.iter_mut().flatten() {
            if measures {
                self.computed(&mut term.expr)?;
            } else {
                self.has_keyed_window |= self.sorted(&mut term.expr)?;
            }
        }
        Ok(())
    }
}

/// For each place, whether any of the rows is wide there.
pub fn either(rows: impl IntoIterator<Item = Widths>) -> Widths {
    rows.into_iter().fold(Vec::new(), |mut any, row| {
        any.resize(any.len().max(row.len()), false);
        any.iter_mut().zip(row).for_each(|(any, is_wide)| *any |= is_wide);
        any
    })
}

/// Turns the wide places of one side of a comparison into keys.
fn make_keys(operand: &mut Expr, widths: &[bool]) -> Result<()> {
    match operand {
        Expr::Parenthesized(items) if items.len() == 1 => make_keys(&mut items[0], widths)?,
        Expr::Parenthesized(items) => {
            let mut places = items.iter_mut().zip(widths.chunks(1));
            places.try_for_each(|(item, width)| make_keys(item, width))?;
        }
        Expr::Subquery(select) if widths.len() > 1 => {
            **select = select_from(select, &keyed_columns(widths))?;
        }
        _ if widths.contains(&true) => {
            make_exact(operand);
            make_key(operand, LOOSELY);
        }
        _ => {}
    }
    Ok(())
}

fn keyed_columns(widths: &[bool]) -> Vec<String> {
    let item = |(index, &is_wide): (usize, &bool)| {
        let mut item = numbered(index);
        if is_wide {
            make_key(&mut item, LOOSELY);
        }
        item.to_string()
    };
    widths.iter().enumerate().map(item).collect()
}
