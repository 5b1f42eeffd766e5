//! From the pairs that a file lists to a poset that is numbered from the bottom up.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexSet;

use super::{LONGEST_NAME, Problem};
use crate::kit::wording::quote;
use crate::poset::input::quoting;
use crate::poset::kernel::trial_nodes;
use crate::poset::rules::{Elements, MOST_ELEMENTS, Order, Shape};

/// The most steps of a cycle that are shown.
const SHOWN_STEPS: usize = 100;

#[derive(Default)]
pub struct Relation {
    names: IndexSet<String>,
    /// What is said to lie below each element.
    below: Vec<Elements>,
}

impl Relation {
    /// The number of the element with this name, which may be new.
    pub fn element(&mut self, name: &str) -> Result<usize, Problem> {
        match self.names.get_index_of(name) {
            Some(element) => Ok(element),
            None if name.len() > LONGEST_NAME => Err(Problem::LongName(quote(name))),
            None if self.names.len() == MOST_ELEMENTS => Err(Problem::TooLarge),
            None => {
                self.below.push(Elements::of(MOST_ELEMENTS, []));
                Ok(self.names.insert_full(name.to_owned()).0)
            }
        }
    }

    pub fn relate(&mut self, lower: usize, upper: usize) {
        self.below[upper].insert(lower);
    }

    /// Numbers the elements by their names, or else region by region if that ranks the down-sets
    /// with fewer nodes.
    pub fn into_poset(self) -> Result<(Shape, Vec<String>), Problem> {
        let Self { names, below } = self;
        if names.is_empty() {
            return Err(Problem::Empty);
        }
        warn_of_twins(&names);
        let mut by_name: Vec<usize> = (0..names.len()).collect();
        by_name.sort_by_cached_key(|&element| quoting::natural_key(&names[element]));
        let listed = Listed {
            lower: below.iter().map(|set| set.iter().map(|x| x as u32).collect()).collect(),
            names: names.into_iter().collect(),
        };
        let named = listed.renumbered(&by_name).bottom_up(0..by_name.len())?;
        let order = Order::new(named.lower);

        let mut sizes = vec![0; order.size()];
        (0..order.size()).flat_map(|x| order.above(x).iter()).for_each(|upper| sizes[upper] += 1);
        let largest_first = |mut elements: Vec<u32>| {
            elements.sort_by_key(|&element| Reverse(sizes[element as usize]));
            elements
        };
        let covers = (0..order.size()).map(|x| order.lower_covers(x).map(|y| y as u32).collect());
        let covers = Listed { lower: covers.map(largest_first).collect(), names: named.names };
        let tops = largest_first((0..order.size() as u32).collect());
        let regional = covers.bottom_up(tops.into_iter().map(|top| top as usize))?;
        let other = Order::new(regional.lower);
        Ok(match (trial_nodes(&order), trial_nodes(&other)) {
            (Some(nodes), rival) if rival.is_none_or(|rival| nodes <= rival) => {
                (order.shape(), covers.names)
            }
            _ => (other.shape(), regional.names),
        })
    }
}

/// A spreadsheet may write one number in two ways.
fn warn_of_twins(names: &IndexSet<String>) {
    let mut numbers = HashMap::new();
    let twins = names.iter().find_map(|name| {
        let number = name.parse::<f64>().ok().filter(|number| number.abs() < 1e15)?;
        numbers.insert(number.to_bits(), name).map(|twin| (quote(twin), quote(name)))
    });
    if let Some((first, second)) = twins {
        tracing::warn!("{first} and {second} are two elements; if they are one, spell them alike");
    }
}

struct Listed {
    names: Vec<String>,
    lower: Vec<Vec<u32>>,
}

impl Listed {
    fn renumbered(&self, sequence: &[usize]) -> Self {
        let mut numbers = vec![0; sequence.len()];
        (0..).zip(sequence).for_each(|(number, &element)| numbers[element] = number);
        let lower = |&element: &usize| {
            let mut lower: Vec<u32> =
                self.lower[element].iter().map(|&x| numbers[x as usize]).collect();
            lower.sort_unstable();
            lower
        };
        let names = sequence.iter().map(|&element| self.names[element].clone()).collect();
        Self { names, lower: sequence.iter().map(lower).collect() }
    }

    /// Numbers each of `starts` in turn, after all that lie below it.
    fn bottom_up(&self, starts: impl Iterator<Item = usize>) -> Result<Self, Problem> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Ahead,
            Begun,
            Done,
        }
        let (mut visits, mut sequence) = (vec![Visit::Ahead; self.names.len()], Vec::new());
        for start in starts {
            let mut path = vec![(start, self.lower[start].iter())];
            while let Some((element, rest)) =
                path.last_mut().filter(|_| visits[start] != Visit::Done)
            {
                visits[*element] = Visit::Begun;
                match rest.next().map(|&lower| (lower as usize, visits[lower as usize])) {
                    Some((_, Visit::Done)) => {}
                    Some((lower, Visit::Ahead)) => path.push((lower, self.lower[lower].iter())),
                    Some((lower, Visit::Begun)) => {
                        let upward = path.iter().rev().map(|(element, _)| *element);
                        return Err(self.cycle(lower, upward.take_while(|&x| x != lower)));
                    }
                    None => {
                        visits[*element] = Visit::Done;
                        sequence.push(*element);
                        path.pop();
                    }
                }
            }
        }
        Ok(self.renumbered(&sequence))
    }

    fn cycle(&self, start: usize, others: impl Iterator<Item = usize>) -> Problem {
        let shown =
            |element: usize| quoting::written(&self.names[element]).replace(char::is_control, " ");
        let mut steps: Vec<String> = [start].into_iter().chain(others).map(shown).collect();
        if steps.len() > SHOWN_STEPS {
            steps.splice(SHOWN_STEPS.., [format!("… ({} more)", steps.len() - SHOWN_STEPS)]);
        }
        Problem::Cycle(format!("{} < {}", steps.join(" < "), shown(start)))
    }
}
