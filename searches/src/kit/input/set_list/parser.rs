//! Reading formulas and tests.
//!
//! ```text
//! test    = clause {"or" clause}         sum     = product {("+" | "-") product}
//! clause  = check {"and" check}          product = signed {("*" | "/" | "%") signed | power}
//! check   = "not" check | "(" test ")"   signed  = "-" signed | power
//!         | sum relation sum {...}       power   = atom ["^" signed]
//! atom    = number | parameter | "(" sum ")" | "gcd" "(" sum {"," sum} ")" | ("floor" | "ceil") "(" sum ")"
//! run     = sum [".." sum ["step" sum]]
//! ```

use super::expression::Operator::*;
use super::expression::{Expression, Operator};

/// Words that cannot name a parameter.
pub const KEYWORDS: [&str; 5] = ["and", "or", "not", "mod", "gcd"];

const LENGTH_LIMIT: usize = 2000;
const NESTING_LIMIT: usize = 32;

const EQUALS: Operator = Compare([false, true, false]);

/// Each spelling comes before those that it starts with.
type Spellings = [(&'static [&'static str], Operator)];

const RELATIONS: &Spellings = &[
    (&["<=", "≤"], Compare([true, true, false])),
    (&[">=", "≥"], Compare([false, true, true])),
    (&["!=", "<>", "≠"], Compare([true, false, true])),
    (&["==", "="], EQUALS),
    (&["<"], Compare([true, false, false])),
    (&[">"], Compare([false, false, true])),
];
const MINUS: &[&str] = &["-", "−"];
const SUMS: &Spellings = &[(&["+"], Add), (MINUS, Subtract)];
const PRODUCTS: &Spellings =
    &[(&["*", "×", "·"], Multiply), (&["/"], Divide), (&["%", "mod"], Remainder)];

/// Why some text is no expression.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("position {position}: {problem}")]
pub struct SyntaxError {
    /// In characters, from 1.
    position: usize,
    problem: Problem,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("expected {0}, but found {1}")]
    Expected(&'static str, String),
    #[error("'{0}' is not a parameter; give its range, as in --param {0}=1..10")]
    Unknown(String),
    #[error("this number is too large")]
    TooLarge,
    #[error("formulas nest at most {NESTING_LIMIT} deep")]
    TooDeep,
    #[error("formulas have at most {LENGTH_LIMIT} characters")]
    TooLong,
}

type Parsed<T = Expression> = Result<T, SyntaxError>;

/// One move, or every `step`th from `first` to `last`.
pub struct Run {
    pub first: Expression,
    pub last: Option<Expression>,
    pub step: Option<Expression>,
}

impl Run {
    pub fn formulas(&self) -> impl Iterator<Item = &Expression> {
        [&self.first].into_iter().chain(&self.last).chain(&self.step)
    }
}

/// Reads the formulas of `{s, 4s, 12s+1}`. The braces may be other brackets, or left out.
pub fn parse_set(text: &str, names: &[String]) -> Parsed<Vec<Run>> {
    let read = |open: &str, close: &str, wanted| {
        let mut parser = Parser::new(text, names)?;
        parser.expect(open, "a set such as {s,4s}")?;
        let formulas = parser.list(Parser::run)?;
        parser.expect(close, wanted)?;
        parser.finish(formulas, if close.is_empty() { wanted } else { "the end" })
    };
    let bare = || read("", "", "an operator or ','");
    match text.trim_start().chars().next() {
        Some('{') => read("{", "}", "an operator, ',' or '}'"),
        Some('[') => read("[", "]", "an operator, ',' or ']'"),
        Some('(') => furthest(bare(), || read("(", ")", "an operator, ',' or ')'")),
        _ => bare(),
    }
}

/// Reads a test such as `a < b <= 2a and gcd(a, b) = 1`.
pub fn parse_test(text: &str, names: &[String]) -> Parsed {
    let mut parser = Parser::new(text, names)?;
    let test = parser.test()?;
    parser.finish(test, "an operator, 'and' or 'or'")
}

/// The first reading that works, or else the error of the one that got further.
fn furthest<T>(first: Parsed<T>, second: impl FnOnce() -> Parsed<T>) -> Parsed<T> {
    first.or_else(|a| second().map_err(|b| if a.position >= b.position { a } else { b }))
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    text: &'a str,
    /// What is still to be read. It never starts with a space.
    rest: &'a str,
    names: &'a [String],
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, names: &'a [String]) -> Parsed<Self> {
        if text.chars().count() > LENGTH_LIMIT {
            return Err(SyntaxError { position: LENGTH_LIMIT + 1, problem: Problem::TooLong });
        }
        Ok(Self { text, rest: text.trim_start(), names, depth: 0 })
    }

    fn test(&mut self) -> Parsed {
        self.chain(&[(&["or", "OR", "||"], Or)], |parser| {
            parser.chain(&[(&["and", "AND", "&&", ","], And)], Self::check)
        })
    }

    fn check(&mut self) -> Parsed {
        if self.eat(&["not", "NOT", "!"]) {
            return Ok(self.nested(Self::check)?.then(EQUALS, Expression::Number(0)));
        }
        let start = *self;
        furthest(self.comparisons(), || {
            *self = start;
            self.parenthesised(Self::test)
        })
    }

    /// `a < b < c` is `a < b and b < c`.
    fn comparisons(&mut self) -> Parsed {
        let (mut left, mut all) = (self.sum()?, None::<Expression>);
        while let Some(relation) = self.operator(RELATIONS) {
            let right = self.sum()?;
            let link = std::mem::replace(&mut left, right.clone()).then(relation, right);
            all = Some(match all {
                Some(earlier) => earlier.then(And, link),
                None => link,
            });
        }
        all.ok_or_else(|| self.expected("a comparison such as < or ="))
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(&[",", ";"]) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn run(&mut self) -> Parsed<Run> {
        let first = self.sum()?;
        let last = self.eat(&["..=", "...", "..", "…"]).then(|| self.sum()).transpose()?;
        let step = (last.is_some() && self.eat(&["step"])).then(|| self.sum()).transpose()?;
        Ok(Run { first, last, step })
    }

    fn sum(&mut self) -> Parsed {
        self.chain(SUMS, Self::product)
    }

    fn product(&mut self) -> Parsed {
        let (mut product, mut may_abut) = (self.signed()?, true);
        loop {
            if let Some(operator) = self.operator(PRODUCTS) {
                product = product.then(operator, self.signed()?);
                may_abut = operator == Multiply;
            } else if !self.abuts_factor() {
                return Ok(product);
            } else if may_abut {
                product = product.then(Multiply, self.power()?);
            } else {
                return Err(self.expected("* or parentheses, as a/2b can be read in two ways"));
            }
        }
    }

    /// Whether a factor follows with no sign or space: `{s 4s}` must not pass for one move.
    fn abuts_factor(&self) -> bool {
        !self.read().ends_with(char::is_whitespace)
            && self.rest.starts_with(|c: char| c == '(' || c.is_ascii_alphabetic())
            && !["and", "or"].contains(&self.word())
    }

    fn signed(&mut self) -> Parsed {
        if self.eat(MINUS) {
            return Ok(Expression::Number(0).then(Subtract, self.nested(Self::signed)?));
        }
        self.power()
    }

    fn power(&mut self) -> Parsed {
        let base = self.atom()?;
        let exponent = match () {
            () if self.eat(&["^", "**"]) => self.nested(Self::signed)?,
            () if self.eat(&["²"]) => Expression::Number(2),
            () if self.eat(&["³"]) => Expression::Number(3),
            () => return Ok(base),
        };
        Ok(base.then(Power, exponent))
    }

    fn atom(&mut self) -> Parsed {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        if digits > 0 {
            let number = self.rest[..digits].parse().map_err(|_| self.error(Problem::TooLarge))?;
            self.skip(digits);
            return Ok(Expression::Number(number));
        }
        if self.eat(&["gcd"]) {
            let numbers = self.parenthesised(|parser| parser.list(Self::sum))?.into_iter();
            return Ok(numbers.fold(Expression::Number(0), |gcd, next| gcd.then(Gcd, next)));
        }
        // These words may also name parameters.
        let (word, minus) = (self.word(), |formula| Expression::Number(0).then(Subtract, formula));
        if self.names.iter().all(|name| name != word) && self.eat(&["floor", "ceil"]) {
            let floor = |formula| Expression::Floor(Box::new(formula));
            let inside = self.parenthesised(Self::sum)?;
            return Ok(if word == "floor" { floor(inside) } else { minus(floor(minus(inside))) });
        }
        let known = self.names.iter().enumerate().filter(|(_, name)| self.rest.starts_with(*name));
        match (known.max_by_key(|(_, name)| name.len()), self.word()) {
            (Some((index, name)), _) => {
                self.skip(name.len());
                Ok(Expression::Parameter(index))
            }
            _ if self.rest.starts_with('(') => self.parenthesised(Self::sum),
            (None, word) if word.is_empty() || KEYWORDS.contains(&word) => {
                Err(self.expected("a number, a parameter or '('"))
            }
            (None, word) => Err(self.error(Problem::Unknown(word.to_owned()))),
        }
    }

    fn chain(&mut self, operators: &Spellings, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.operator(operators) {
            left = left.then(operator, operand(self)?);
        }
        Ok(left)
    }

    fn parenthesised<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(", "'('")?;
        let inside = self.nested(read)?;
        self.expect(")", "an operator or ')'")?;
        Ok(inside)
    }

    fn nested<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == NESTING_LIMIT {
            return Err(self.error(Problem::TooDeep));
        }
        self.depth += 1;
        let inside = read(self);
        self.depth -= 1;
        inside
    }

    fn operator(&mut self, operators: &Spellings) -> Option<Operator> {
        operators.iter().find(|(spellings, _)| self.eat(spellings)).map(|&(_, operator)| operator)
    }

    /// Passes over one of `spellings`, if it comes next. A keyword must be a whole word.
    fn eat(&mut self, spellings: &[&str]) -> bool {
        let found = spellings.iter().find(|&&spelling| {
            self.rest.starts_with(spelling)
                && (!spelling.starts_with(char::is_alphabetic) || spelling == self.word())
        });
        found.inspect(|spelling| self.skip(spelling.len())).is_some()
    }

    fn expect(&mut self, symbol: &str, wanted: &'static str) -> Parsed<()> {
        if self.eat(&[symbol]) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    fn finish<T>(self, value: T, wanted: &'static str) -> Parsed<T> {
        if self.rest.is_empty() { Ok(value) } else { Err(self.expected(wanted)) }
    }

    fn word(&self) -> &'a str {
        let mut words = self.rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.next().unwrap_or_default()
    }

    fn read(&self) -> &'a str {
        &self.text[..self.text.len() - self.rest.len()]
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn expected(&self, wanted: &'static str) -> SyntaxError {
        let found = self.rest.chars().next().map_or("the end".to_owned(), |c| format!("'{c}'"));
        self.error(Problem::Expected(wanted, found))
    }

    fn error(&self, problem: Problem) -> SyntaxError {
        SyntaxError { position: self.read().chars().count() + 1, problem }
    }
}
