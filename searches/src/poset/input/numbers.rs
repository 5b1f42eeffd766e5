//! The numbers whose divisor games are asked for.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use machine_factor::{Factorization, factorize};
use serde::{Deserialize, Serialize};

use crate::kit::wording::{quote, spaced};
use crate::kit::{Span, SpanError, stored_as_text};
use crate::poset::rules::{Shape, heights};

const LONGEST_RANGE: u64 = 1_000_000;
/// Larger numbers take longer to factor, so a range of them is shorter.
const LARGE: u64 = 1_000_000_000;
const LONGEST_LARGE_RANGE: u64 = 10_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("{0} is not a whole number; write one as 360 or 2^3*3^2*5, or a range as 1..100")]
    Unreadable(String),
    #[error("every number divides 0; start from 1")]
    Zero,
    #[error("{0} is over 2^64; write it as a product, as in 2^70*3^2")]
    Unfactored(String),
    #[error("{0} is too large; give the lengths of its chains to --chains")]
    TooLarge(String),
    #[error(
        "a range holds at most {LONGEST_RANGE} numbers, or {LONGEST_LARGE_RANGE} if it passes \
         {LARGE}, and ends below 2^64; split it over several jobs"
    )]
    Range,
    #[error(transparent)]
    Span(#[from] SpanError),
}

/// A positive number below 2^127, with the exponent of each of its primes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factored {
    pub value: u128,
    pub powers: BTreeMap<u64, u32>,
}

impl Factored {
    pub fn of(number: u64) -> Self {
        let Factorization { factors, powers, len } = factorize(number);
        let powers = factors.into_iter().zip(powers.map(u32::from)).take(len);
        Self { value: number.into(), powers: powers.filter(|&(_, times)| times > 0).collect() }
    }

    /// The lengths of the chains whose product its divisors are, from the least prime up.
    pub fn chains(&self) -> Vec<u32> {
        self.powers.values().map(|exponent| exponent + 1).collect()
    }

    /// The shape of its divisors, or with `extended` of those of its product with a new prime.
    pub fn shape(&self, extended: bool) -> Shape {
        Shape::of_chains(self.chains().into_iter().chain(extended.then_some(2)))
    }

    /// The divisor that an element of its shape stands for.
    pub fn divisor(&self, element: u32) -> u128 {
        let powers = self.powers.keys().zip(heights(&self.chains(), element));
        powers.map(|(&prime, exponent)| u128::from(prime).pow(exponent)).product()
    }

    /// Its exponents from the greatest down, which decide its game.
    pub fn pattern(&self) -> String {
        let mut exponents: Vec<u32> = self.powers.values().copied().collect();
        exponents.sort_by(|a, b| b.cmp(a));
        spaced(exponents)
    }
}

/// A base and an exponent for each factor of `2^3*5`.
fn factors(text: &str) -> Result<Vec<(u128, u32)>, NumberError> {
    let unreadable = || NumberError::Unreadable(quote(text));
    let whole = |digits: &str| {
        let digits = digits.trim().replace('_', "");
        let is_whole = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_whole.then(|| digits.parse().unwrap_or(u128::MAX)).ok_or_else(unreadable)
    };
    let factor = |factor: &str| {
        let (base, exponent) = factor.split_once('^').unwrap_or((factor, "1"));
        Ok((whole(base)?, u32::try_from(whole(exponent)?).unwrap_or(u32::MAX)))
    };
    text.replace("**", "^").split(['*', 'x', 'X', '×', '·', '⋅']).map(factor).collect()
}

impl FromStr for Factored {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        let mut number = Self::of(1);
        for (base, exponent) in factors(text)? {
            let powers = match u64::try_from(base) {
                Ok(0) => return Err(NumberError::Zero),
                Ok(base) => Self::of(base).powers,
                Err(_) if base == 1 << 64 => BTreeMap::from([(2, 64)]),
                Err(_) => return Err(NumberError::Unfactored(quote(text))),
            };
            let value = base.checked_pow(exponent).and_then(|f| f.checked_mul(number.value));
            let value = value.filter(|&value| value < 1 << 127);
            number.value = value.ok_or_else(|| NumberError::TooLarge(quote(text)))?;
            for (prime, times) in powers.into_iter().filter(|_| exponent > 0) {
                *number.powers.entry(prime).or_default() += times * exponent;
            }
        }
        Ok(number)
    }
}

/// What `--divisors` names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Numbers {
    One(Factored),
    Range(Span),
}

impl Numbers {
    pub fn each(&self) -> Box<dyn Iterator<Item = Factored> + '_> {
        match self {
            Self::One(number) => Box::new(std::iter::once(number.clone())),
            Self::Range(span) => Box::new(span.numbers().map(Factored::of)),
        }
    }

    /// Each, or in a range only the one that `key` names.
    pub fn those(&self, key: Option<&str>) -> Box<dyn Iterator<Item = Factored> + '_> {
        let (Self::Range(span), Some(Ok(n))) = (self, key.map(str::parse)) else {
            return self.each();
        };
        Box::new(span.numbers().contains(&n).then(|| Factored::of(n)).into_iter())
    }
}

impl FromStr for Numbers {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        let Some((first, last)) = Span::ends(text) else { return text.parse().map(Self::One) };
        if first.trim().is_empty() || last.trim().is_empty() {
            return Err(SpanError::MissingEnd.into());
        }
        let (first, last): (Factored, Factored) = (first.parse()?, last.parse()?);
        if first == last {
            return Ok(Self::One(first));
        }
        let end = |end: Factored| u64::try_from(end.value).map_err(|_| NumberError::Range);
        let span = Span::new(end(first)?, end(last)?)?;
        let longest = if span.last() > LARGE { LONGEST_LARGE_RANGE } else { LONGEST_RANGE };
        (span.last() - span.first() < longest)
            .then_some(Self::Range(span))
            .ok_or(NumberError::Range)
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(span) => span.fmt(f),
            Self::One(number) if number.value <= 1 << 64 => number.value.fmt(f),
            Self::One(number) => {
                let powers = number.powers.iter().map(|(prime, k)| format!("{prime}^{k}"));
                f.write_str(&powers.collect::<Vec<_>>().join("*"))
            }
        }
    }
}

stored_as_text!(Numbers, NumberError);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_are_prime_and_multiply_back() {
        let is_prime = |p: u64| p > 1 && (2..=p.isqrt()).all(|d| !p.is_multiple_of(d));
        for number in (1..3000).chain(1_045_000..1_070_000).chain(1 << 36..(1 << 36) + 300) {
            let powers = Factored::of(number).powers;
            assert!(powers.keys().all(|&p| is_prime(p)), "{number}");
            assert_eq!(powers.iter().map(|(p, &k)| p.pow(k)).product::<u64>(), number);
        }
    }

    #[test]
    fn powers_of_small_primes_are_factored() {
        for prime in (2..1000_u64).filter(|&p| (2..p).all(|d| p % d != 0)) {
            for times in 1..=u64::MAX.ilog(prime) {
                assert_eq!(Factored::of(prime.pow(times)).powers, [(prime, times)].into());
            }
        }
    }

    #[test]
    fn hard_numbers_are_factored() {
        let powers = |number| Vec::from_iter(Factored::of(number).powers);
        assert_eq!(powers(1), []);
        assert_eq!(powers(18446744073709551557), [(18446744073709551557, 1)]);
        assert_eq!(powers(18446743979220271189), [(4294967279, 1), (4294967291, 1)]);
        assert_eq!(powers(18446744030759878681), [(4294967291, 2)]);
        // A strong pseudoprime to every prime base up to 31.
        assert_eq!(powers(3825123056546413051), [(149491, 1), (747451, 1), (34233211, 1)]);
    }

    #[test]
    fn spellings_of_one_number_are_one_job() {
        for (text, printed) in [
            ("2^4*3^4*5^4", "810000"),
            (" 30**4 ", "810000"),
            ("4 × 9 · 7^0", "36"),
            ("18446744073709551616", "18446744073709551616"),
            ("6^2 * 2^70", "2^72*3^2"),
            ("1..10^4", "1..10000"),
            ("12..12", "12"),
        ] {
            let numbers: Numbers = text.parse().unwrap();
            assert_eq!(numbers.to_string(), printed);
            assert_eq!(printed.parse(), Ok(numbers));
        }
    }
}
