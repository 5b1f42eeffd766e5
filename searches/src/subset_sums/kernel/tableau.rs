//! Whether linear equations have a solution in positive unknowns, exactly, as equations are added.
//!
//! Each unknown is an infinitesimal ε plus one that may be 0. The equations are kept solved for some of
//! those, in whole numbers over one denominator, and the dual simplex method keeps them from being negative.
//! It always takes the first candidate, which is Bland's rule against going in circles.

use std::cmp::Ordering;

pub const UNKNOWNS: usize = 8;
pub const CONSTANTS: usize = 7;
const EPSILON: usize = UNKNOWNS + CONSTANTS;

/// The coefficients of the unknowns, on the left, and those of some constants and of ε, on the right.
/// Each is a minor of the equations. Those of a cover stay below 2^50.
pub type Equation = [i64; EPSILON + 1];

/// How a sum of multiples of the constants compares with zero.
pub trait Signs {
    fn sign(&mut self, multiples: &[i64]) -> Ordering;
}

fn sign(equation: &Equation, signs: &mut impl Signs) -> Ordering {
    signs.sign(&equation[UNKNOWNS..EPSILON]).then(equation[EPSILON].cmp(&0))
}

#[derive(Clone)]
pub struct Tableau {
    /// Each with the unknown that it is solved for.
    pub rows: [(usize, Equation); UNKNOWNS],
    pub count: usize,
    pub denominator: i64,
}

impl Tableau {
    pub fn new() -> Self {
        Self { rows: [(0, [0; _]); UNKNOWNS], count: 0, denominator: 1 }
    }

    /// These equations and one more, or else how its left side always compares with its right.
    pub fn with(&self, equation: &Equation, signs: &mut impl Signs) -> Result<Self, Ordering> {
        let mut new = equation.map(|entry| entry * self.denominator);
        new[EPSILON] = -new[..UNKNOWNS].iter().sum::<i64>();
        for (unknown, row) in &self.rows[..self.count] {
            new.iter_mut().zip(row).for_each(|(new, entry)| *new -= equation[*unknown] * entry);
        }
        // In the present solution, the new left side is 0.
        let right = sign(&new, signs);
        let can_help = |&unknown: &usize| new[unknown] != 0 && right != 0.cmp(&new[unknown]);
        let Some(mut unknown) = (0..UNKNOWNS).find(can_help) else {
            return if right.is_eq() { Ok(self.clone()) } else { Err(right.reverse()) };
        };
        let (mut next, mut row) = (self.clone(), self.count);
        (next.rows[row].1, next.count) = (new, row + 1);
        loop {
            next.pivot(row, unknown);
            let negative = (0..next.count).filter(|&row| sign(&next.rows[row].1, signs).is_lt());
            let Some(first) = negative.min_by_key(|&row| next.rows[row].0) else { return Ok(next) };
            (row, unknown) = (
                first,
                (0..UNKNOWNS).find(|&at| next.rows[first].1[at] < 0).ok_or(right.reverse())?,
            );
        }
    }

    /// Solves a row for an unknown. The divisions are exact, as in Bareiss's elimination.
    fn pivot(&mut self, at: usize, unknown: usize) {
        let solved = self.rows[at].1.map(|entry| entry * self.rows[at].1[unknown].signum());
        // So they can be done modulo 2^64, by a shift and the inverse of the odd part.
        let (shift, pivot) = (self.denominator.trailing_zeros(), solved[unknown]);
        let odd = self.denominator >> shift;
        let inverse = (0..5).fold(odd, |inverse, _| {
            inverse.wrapping_mul(2_i64.wrapping_sub(odd.wrapping_mul(inverse)))
        });
        for (_, row) in &mut self.rows[..self.count] {
            let factor = row[unknown];
            for (entry, other) in row.iter_mut().zip(solved) {
                let product =
                    i128::from(*entry) * i128::from(pivot) - i128::from(factor) * i128::from(other);
                *entry = ((product >> shift) as i64).wrapping_mul(inverse);
            }
        }
        (self.rows[at], self.denominator) = ((unknown, solved), pivot);
    }
}
