//! A cover of any set.
//!
//! Take a unit u such that each number is a whole multiple of u and a rest, one rest is 0, and the rests
//! come to u/2 at most. Dirichlet's theorem gives one. Cover the rests in the same way, which takes less
//! than twice their sum, and add u, 2u, 4u, … until those can make up all the multiples together.

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::lattice::Lattice;
use crate::subset_sums::rules::Surd;

/// A unit and its doubles.
pub struct Run {
    pub unit: Surd,
    /// How many units each of the numbers has.
    pub multiples: Vec<BigInt>,
}

impl Run {
    pub fn length(&self) -> u64 {
        self.multiples.iter().sum::<BigInt>().bits()
    }

    pub fn numbers(&self) -> impl Iterator<Item = Surd> {
        (0..self.length()).map(|doublings| self.unit.times(BigInt::one() << doublings))
    }
}

/// A cover of the numbers times `scale`.
pub struct Construction {
    /// From the least.
    pub runs: Vec<Run>,
    pub scale: BigInt,
}

/// The number whose rest is 0 with these multiples, and the rests times its multiple, if they are small
/// enough. `near` is in proportion to the numbers, and rules out most multiples quickly.
fn rests(numbers: &[Surd], near: &[BigInt], multiples: &[BigInt]) -> Option<(usize, Vec<Surd>)> {
    let positive = (0..numbers.len()).filter(|&i| multiples[i].is_positive());
    let least =
        positive.min_by(|&i, &j| (&near[i] * &multiples[j]).cmp(&(&near[j] * &multiples[i])))?;
    let [near_sum, all] = [near, multiples].map(|terms| terms.iter().sum::<BigInt>());
    let is_likely = (near_sum * &multiples[least] - all * &near[least]) * 2_u8 <= near[least];
    (is_likely && !multiples.iter().any(Signed::is_negative)).then_some(())?;
    let rest = |(number, multiple): (&Surd, &BigInt)| {
        number.times(multiples[least].clone()).plus(-multiple, &numbers[least])
    };
    let rests: Vec<Surd> = numbers.iter().zip(multiples).map(rest).collect();
    let spare = rests.iter().fold(numbers[least].clone(), |spare, rest| spare.plus(-2, rest));
    let fits = rests.iter().chain([&spare]).all(|number| number.sign().is_ge());
    fits.then_some((least, rests))
}

impl Construction {
    /// For positive numbers, unless its runs would have over `longest` numbers in all.
    pub fn new(numbers: &[Surd], mut longest: u64) -> Option<Self> {
        let (mut all, mut cover) =
            (numbers.to_vec(), Self { runs: Vec::new(), scale: BigInt::one() });
        loop {
            let places: Vec<usize> =
                (0..all.len()).filter(|&place| !all[place].is_zero()).collect();
            if places.is_empty() {
                return Some(cover);
            }
            let left: Vec<Surd> = places.iter().map(|&place| all[place].clone()).collect();
            let (multiples, (least, rests)) = Lattice::new(&left)
                .find(longest, |near, multiples| rests(&left, near, multiples))?;
            cover
                .runs
                .iter_mut()
                .for_each(|run| run.unit = run.unit.times(multiples[least].clone()));
            cover.scale *= &multiples[least];
            let mut run =
                Run { unit: left[least].clone(), multiples: vec![BigInt::ZERO; all.len()] };
            for ((place, rest), multiple) in places.into_iter().zip(rests).zip(multiples) {
                (all[place], run.multiples[place]) = (rest, multiple);
            }
            longest = longest.checked_sub(run.length())?;
            cover.runs.insert(0, run);
        }
    }

    /// Checks that it is superincreasing, and that each number is its multiples of the units. Then any
    /// subset needs no more of a unit than its run can make up.
    pub fn covers(&self, numbers: &[Surd]) -> bool {
        let (mut before, mut rests) =
            (Surd::default(), Vec::from_iter(numbers.iter().map(|n| n.times(self.scale.clone()))));
        for run @ Run { unit, multiples } in &self.runs {
            if *unit <= before || multiples.iter().any(Signed::is_negative) {
                return false;
            }
            before = before.plus((BigInt::one() << run.length()) - 1, unit);
            rests
                .iter_mut()
                .zip(multiples)
                .for_each(|(rest, multiple)| *rest = rest.plus(-multiple, unit));
        }
        rests.iter().all(Surd::is_zero)
    }
}
