//! Formulas in whole numbers, and tests on them.

use num_integer::Integer;

use self::Operator::*;

type Fraction = (i128, i128);

/// A formula, or a test whose value is 1 or 0.
#[derive(Clone, Debug)]
pub enum Expression {
    Number(i128),
    /// By its place among the parameters.
    Parameter(usize),
    /// A first operand, and operations applied to it from left to right.
    Chain(Box<Self>, Vec<(Operator, Self)>),
    /// The greatest whole number at or below a formula whose divisions may leave remainders.
    Floor(Box<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Gcd,
    /// True for less, equal and greater, as marked.
    Compare([bool; 3]),
    And,
    Or,
}

/// Why an expression has no value.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    #[error("a value does not fit in 128 bits; narrow the ranges")]
    Overflow,
    #[error("it divides by zero; leave those values out with --where")]
    DivisionByZero,
    #[error(
        "{0}{1}{2} is not a whole number; leave those values out with --where, or round with floor(…)"
    )]
    Fraction(i128, char, i128),
    #[error("a run cannot have the step {0}; a step is at least 1")]
    Step(i128),
}

impl Expression {
    /// Its exact value, given those of the parameters.
    pub fn value(&self, parameters: &[i32]) -> Result<i128, Undefined> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Parameter(index) => Ok(parameters[*index].into()),
            Self::Chain(first, rest) => {
                rest.iter().try_fold(first.value(parameters)?, |left, (operator, right)| {
                    match (operator, left) {
                        (And, 0) | (Or, 1) => Ok(left),
                        _ => operator.apply(left, right.value(parameters)?),
                    }
                })
            }
            Self::Floor(inside) => {
                inside.fraction(parameters).map(|(above, below)| above.div_euclid(below))
            }
        }
    }

    /// Its value as a numerator and a positive denominator.
    fn fraction(&self, parameters: &[i32]) -> Result<Fraction, Undefined> {
        let Self::Chain(first, rest) = self else { return Ok((self.value(parameters)?, 1)) };
        rest.iter().try_fold(first.fraction(parameters)?, |left, (operator, right)| {
            operator.apply_to_fractions(left, right.fraction(parameters)?)
        })
    }

    pub fn mentions(&self, parameter: usize) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Parameter(index) => *index == parameter,
            Self::Floor(inside) => inside.mentions(parameter),
            Self::Chain(first, rest) => {
                first.mentions(parameter) || rest.iter().any(|(_, next)| next.mentions(parameter))
            }
        }
    }

    /// `self`, with one more operation.
    pub fn then(self, operator: Operator, right: Self) -> Self {
        match self {
            Self::Chain(first, mut rest) => {
                rest.push((operator, right));
                Self::Chain(first, rest)
            }
            left => Self::Chain(Box::new(left), vec![(operator, right)]),
        }
    }
}

impl Operator {
    fn apply_to_fractions(self, (a, b): Fraction, (c, d): Fraction) -> Result<Fraction, Undefined> {
        let times = |x, y| Multiply.apply(x, y);
        match self {
            Add | Subtract => Ok((self.apply(times(a, d)?, times(c, b)?)?, times(b, d)?)),
            Multiply => Ok((times(a, c)?, times(b, d)?)),
            Divide if c == 0 => Err(Undefined::DivisionByZero),
            Divide => Ok((times(times(a, d)?, c.signum())?, times(times(b, c)?, c.signum())?)),
            Power => {
                let power = Divide.apply(c, d)?;
                Ok((Power.apply(a, power)?, Power.apply(b, power)?))
            }
            _ => Ok((self.apply(Divide.apply(a, b)?, Divide.apply(c, d)?)?, 1)),
        }
    }

    fn apply(self, a: i128, b: i128) -> Result<i128, Undefined> {
        let value = match self {
            Divide | Remainder if b == 0 => return Err(Undefined::DivisionByZero),
            Divide if a.wrapping_rem(b) != 0 => return Err(Undefined::Fraction(a, '/', b)),
            Power if b < 0 => return Err(Undefined::Fraction(a, '^', b)),
            Add => a.checked_add(b),
            Subtract => a.checked_sub(b),
            Multiply => a.checked_mul(b),
            Divide => a.checked_div(b),
            Remainder => a.checked_rem_euclid(b),
            Power => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
            Gcd => a.unsigned_abs().gcd(&b.unsigned_abs()).try_into().ok(),
            Compare(truths) => Some(truths[(a.cmp(&b) as i8 + 1) as usize].into()),
            And | Or => Some(b),
        };
        value.ok_or(Undefined::Overflow)
    }
}
