//! The least cover, by trying each size in turn.
//!
//! The subsets of a superincreasing list are in the order of their binary codes. So the search gives
//! the sums increasing codes, and each is a linear equation. Its unknowns are the *excesses*: by how much
//! each number of the list is above those before it. They need only be positive.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::tableau::{CONSTANTS, Equation, Signs, Tableau, UNKNOWNS};
use crate::kit::replay::Budget;
use crate::subset_sums::rules::{Surd, approximations, is_superincreasing, subset_sums};

/// The sums that are counted, for a lower bound on the size.
const MOST_COUNTED: usize = 4096;

pub enum Least {
    /// A least cover of the numbers times a scale.
    Found(Vec<Surd>, BigInt),
    /// No cover has fewer numbers, and the search could go no further.
    AtLeast(usize),
}

/// What all sums are whole combinations of.
struct Constants {
    exact: Vec<Surd>,
    near: Vec<f64>,
    known: FxHashMap<Vec<i64>, Ordering>,
}

impl Constants {
    fn new(exact: Vec<Surd>) -> Self {
        let near = approximations(&exact, 64).0;
        let largest = near.iter().max().cloned().unwrap_or_default();
        let share = |near| BigRational::new_raw(near, largest.clone()).to_f64().unwrap_or(f64::NAN);
        Self { near: near.into_iter().map(share).collect(), exact, known: FxHashMap::default() }
    }

    fn value(&self, multiples: &[i64]) -> Surd {
        self.exact
            .iter()
            .zip(multiples)
            .fold(Surd::default(), |sum, (constant, &multiple)| sum.plus(multiple, constant))
    }
}

impl Signs for Constants {
    #[inline]
    fn sign(&mut self, multiples: &[i64]) -> Ordering {
        let terms = self.near.iter().zip(multiples);
        let (sum, size) =
            terms.fold((0.0, 0), |(sum, size), (near, &n)| (sum + near * n as f64, size + n.abs()));
        // The constants are at most 1, so rounding stays far below this.
        if size == 0 || f64::abs(sum) > 1e-14 * size as f64 {
            return if size == 0 { Ordering::Equal } else { sum.total_cmp(&0.0) };
        } else if let Some(&sign) = self.known.get(multiples) {
            return sign;
        }
        let sign = self.value(multiples).sign();
        self.known.insert(multiples.into(), sign);
        sign
    }
}

struct Search<'a> {
    constants: Constants,
    size: usize,
    budget: &'a Budget,
}

impl Search<'_> {
    /// The equations once the sums have codes above `last`, if there are such. It fails when out of budget.
    fn assign(
        &mut self,
        tableau: &Tableau,
        sums: &[Equation],
        last: usize,
    ) -> Option<Option<Tableau>> {
        let Some((&(mut equation), later)) = sums.split_first() else {
            return Some(Some(tableau.clone()));
        };
        for code in last + 1..(1 << self.size) - later.len() {
            self.budget.spend(1).then_some(())?;
            // Counting up to the code, each step whose lowest one is at some place adds that excess.
            (0..UNKNOWNS).for_each(|place| {
                equation[place] = ((code >> place) - (code >> place >> 1)) as i64
            });
            match tableau.with(&equation, &mut self.constants) {
                Ok(next) => {
                    if let Some(done) = self.assign(&next, later, code)? {
                        return Some(Some(done));
                    }
                }
                Err(Ordering::Less) => {}
                Err(_) => break,
            }
        }
        Some(None)
    }

    /// The list of a solution, with the first of 1, 1/2, 1/4, … that will do for ε.
    fn list(&self, tableau: &Tableau) -> Least {
        let mut parts = BigInt::from(1);
        loop {
            let one = Surd::term(1.into(), 1);
            let mut excesses = vec![one.times(tableau.denominator); self.size];
            for (unknown, row) in &tableau.rows[..tableau.count] {
                let value = self.constants.value(&row[UNKNOWNS..]).times(parts.clone());
                excesses[*unknown] = value.plus(tableau.denominator + row[row.len() - 1], &one);
            }
            let mut list = Vec::new();
            excesses.into_iter().for_each(|excess| {
                list.push(list.iter().fold(excess, |sum, before| sum.plus(1, before)))
            });
            if is_superincreasing(&list) {
                return Least::Found(list, parts * tableau.denominator);
            }
            parts *= 2;
        }
    }
}

/// For positive numbers in order. The budget has a step for each code that is tried.
pub fn least(numbers: &[Surd], budget: &Budget) -> Least {
    if is_superincreasing(numbers) {
        return Least::Found(numbers.into(), 1.into());
    }
    // A list of n numbers has 2^n sums.
    let sums = subset_sums(numbers, MOST_COUNTED).map_or(MOST_COUNTED + 1, |sums| sums.len());
    let fewest = sums.next_power_of_two().ilog2() as usize;
    if fewest > UNKNOWNS {
        return Least::AtLeast(fewest);
    }
    let (mut equations, mut constants) = (BTreeMap::from([(Surd::default(), [0; _])]), Vec::new());
    for number in numbers {
        // A number that is a difference of earlier sums needs no constant.
        let difference = |(sum, low): (&Surd, &Equation)| {
            equations
                .get(&sum.plus(1, number))
                .map(|high: &Equation| std::array::from_fn(|i| high[i] - low[i]))
        };
        let own: Equation = equations.iter().find_map(difference).unwrap_or_else(|| {
            constants.push(number.clone());
            std::array::from_fn(|place| (place + 1 == UNKNOWNS + constants.len()).into())
        });
        for (sum, equation) in equations.clone() {
            equations
                .entry(sum.plus(1, number))
                .or_insert(std::array::from_fn(|i| equation[i] + own[i]));
        }
    }
    let is_small = equations.values().flatten().all(|multiple| multiple.abs() < 1 << UNKNOWNS);
    if constants.len() > CONSTANTS || !is_small {
        return Least::AtLeast(fewest);
    }
    let sums = Vec::from_iter(equations.into_values().skip(1));
    let mut search = Search { constants: Constants::new(constants), size: fewest, budget };
    while search.size <= UNKNOWNS {
        match search.assign(&Tableau::new(), &sums, 0) {
            Some(Some(tableau)) => return search.list(&tableau),
            Some(None) => search.size += 1,
            None => break,
        }
    }
    Least::AtLeast(search.size)
}
