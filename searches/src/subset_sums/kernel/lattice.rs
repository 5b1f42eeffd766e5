//! Whole numbers that are nearly in proportion to some real ones, by the LLL algorithm.
//!
//! A row of multiples has a vector: its multiple of the largest number, with a weight, and by how much each
//! other misses its share. The weight falls a little each round, so floating point is enough to keep the rows
//! short. They are only suggestions, which the caller checks exactly.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{FromPrimitive, One, Signed, ToPrimitive};

use crate::subset_sums::rules::{Surd, approximations};

/// A round ends after so many steps, in case rounding makes it go in circles.
const MOST_STEPS: usize = 20_000;

pub struct Lattice<'a> {
    numbers: &'a [Surd],
    rows: Vec<Vec<BigInt>>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn subtract(from: &mut [f64], factor: f64, vector: &[f64]) {
    from.iter_mut().zip(vector).for_each(|(from, entry)| *from -= factor * entry);
}

impl<'a> Lattice<'a> {
    pub fn new(numbers: &'a [Surd]) -> Self {
        let row = |one| (0..numbers.len()).map(|place| u8::from(place == one).into()).collect();
        Self { numbers, rows: (0..numbers.len()).map(row).collect() }
    }

    /// The first multiples, of up to about `bits`, that `judge` accepts, with what it says. It is given
    /// close approximations of the numbers too.
    pub fn find<T>(
        mut self,
        bits: u64,
        judge: impl Fn(&[BigInt], &[BigInt]) -> Option<T>,
    ) -> Option<(Vec<BigInt>, T)> {
        let (mut near, mut precision) = (Vec::new(), 0);
        for weight in (0..bits).step_by(1 + self.numbers.len() / 3) {
            if precision < 2 * weight + 64 {
                precision = 4 * weight + 256;
                near = approximations(self.numbers, precision).0;
            }
            let largest = (0..near.len()).max_by_key(|&place| &near[place])?;
            let entry = |row: &[BigInt], place: usize| match place == largest {
                true => BigRational::new_raw(row[largest].clone(), BigInt::one() << weight),
                false => BigRational::new_raw(
                    &row[largest] * &near[place] - &row[place] * &near[largest],
                    near[largest].clone(),
                ),
            };
            let vector = |row: &Vec<BigInt>| {
                (0..row.len()).map(|place| entry(row, place).to_f64()).collect()
            };
            self.reduce(self.rows.iter().map(vector).collect::<Option<_>>()?)?;
            for row in
                self.rows.iter().map(|row| row.iter().map(|entry| entry * row[largest].signum()))
            {
                let row: Vec<BigInt> = row.collect();
                if let Some(verdict) = judge(&near, &row) {
                    return Some((row, verdict));
                }
            }
        }
        None
    }

    fn reduce(&mut self, mut vectors: Vec<Vec<f64>>) -> Option<()> {
        // What is left of each earlier vector at right angles to those before it, with its length squared.
        let mut upright: Vec<(Vec<f64>, f64)> = Vec::new();
        for _ in 0..MOST_STEPS {
            let this = upright.len();
            let Some(mut rest) = vectors.get(this).cloned() else { break };
            let mut lean = 0.0;
            for (earlier, (axis, length)) in upright.iter().enumerate().rev() {
                let whole = (dot(&vectors[this], axis) / length).round();
                if whole != 0.0 {
                    let ([vector, other], [row, other_row]) = (
                        vectors.get_disjoint_mut([this, earlier]).ok()?,
                        self.rows.get_disjoint_mut([this, earlier]).ok()?,
                    );
                    let factor = BigInt::from_f64(whole)?;
                    row.iter_mut()
                        .zip(other_row)
                        .for_each(|(entry, other)| *entry -= &factor * &*other);
                    subtract(vector, whole, other);
                }
                let share = dot(&rest, axis) / length;
                subtract(&mut rest, share, axis);
                if earlier + 1 == this {
                    lean = share - whole;
                }
            }
            let length = dot(&rest, &rest);
            if upright.last().is_some_and(|last| length < (0.99 - lean * lean) * last.1) {
                vectors.swap(this - 1, this);
                self.rows.swap(this - 1, this);
                upright.pop();
            } else {
                upright.push((rest, length));
            }
        }
        Some(())
    }
}
