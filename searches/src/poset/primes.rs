//! Factoring 64-bit numbers.

use std::collections::BTreeMap;

use num_integer::gcd;

/// Miller and Rabin's test with these bases is exact below 2^64.
const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
const TRIAL_DIVISORS: u64 = 1024;

/// The exponent of each prime in a positive number.
pub(super) fn powers(mut number: u64) -> BTreeMap<u64, u32> {
    let mut powers = BTreeMap::new();
    for divisor in [2].into_iter().chain((3..TRIAL_DIVISORS).step_by(2)) {
        if divisor * divisor > number {
            break;
        }
        while number.is_multiple_of(divisor) {
            *powers.entry(divisor).or_default() += 1;
            number /= divisor;
        }
    }
    let mut factors = Vec::from_iter((number > 1).then_some(number));
    while let Some(factor) = factors.pop() {
        if factor < TRIAL_DIVISORS.pow(2) || is_prime(factor) {
            *powers.entry(factor).or_default() += 1;
        } else {
            let divisor = proper_divisor(factor);
            factors.extend([divisor, factor / divisor]);
        }
    }
    powers
}

/// `a * b + c` modulo `modulus`.
fn multiply_add(a: u64, b: u64, c: u64, modulus: u64) -> u64 {
    ((u128::from(a) * u128::from(b) + u128::from(c)) % u128::from(modulus)) as u64
}

/// For an odd number above every base.
fn is_prime(number: u64) -> bool {
    let twos = (number - 1).trailing_zeros();
    let (odd, times) = ((number - 1) >> twos, |a, b| multiply_add(a, b, 0, number));
    BASES.iter().all(|&base| {
        let step =
            |power, bit: u32| times(times(power, power), [1, base][(odd >> bit & 1) as usize]);
        let power = (0..=odd.ilog2()).rev().fold(1, step);
        let squares = std::iter::successors(Some(power), |&power| Some(times(power, power)));
        power == 1 || squares.take(twos as usize).any(|square| square == number - 1)
    })
}

/// Pollard's rho, for a composite number.
fn proper_divisor(number: u64) -> u64 {
    let mut shift = 0;
    loop {
        shift += 1;
        let step = |x| multiply_add(x, x, shift, number);
        let (mut slow, mut fast, mut divisor, mut batch) = (2, 2, 1, 0);
        while divisor == 1 {
            // One gcd serves a batch of steps. Short batches seldom hide a small prime.
            batch += 1;
            let mut product = 1;
            for _ in 0..batch {
                (slow, fast) = (step(slow), step(step(fast)));
                product = multiply_add(product, slow.abs_diff(fast), 0, number);
            }
            divisor = gcd(product, number);
        }
        if divisor < number {
            return divisor;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_are_prime_and_multiply_back() {
        let is_prime = |p: u64| p > 1 && (2..=p.isqrt()).all(|d| !p.is_multiple_of(d));
        for number in (1..3000).chain(1_045_000..1_070_000).chain(1 << 36..(1 << 36) + 300) {
            let powers = powers(number);
            assert!(powers.keys().all(|&p| is_prime(p)), "{number}");
            assert_eq!(powers.iter().map(|(p, &k)| p.pow(k)).product::<u64>(), number);
        }
    }

    #[test]
    fn hard_numbers_are_factored() {
        let powers = |number| Vec::from_iter(powers(number));
        assert_eq!(powers(18446744073709551557), [(18446744073709551557, 1)]);
        assert_eq!(powers(18446743979220271189), [(4294967279, 1), (4294967291, 1)]);
        assert_eq!(powers(18446744030759878681), [(4294967291, 2)]);
        // A strong pseudoprime to every prime base up to 31.
        assert_eq!(powers(3825123056546413051), [(149491, 1), (747451, 1), (34233211, 1)]);
    }
}
