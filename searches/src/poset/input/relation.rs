//! From the pairs that a file lists to a poset that is numbered from the bottom up.

use std::cmp::Reverse;

use crate::kit::input::quoting;
use crate::poset::kernel::trial_nodes;
use crate::poset::rules::{Elements, Order, Shape};

/// The most steps of a cycle that are shown.
const SHOWN_STEPS: usize = 100;

/// Elements, each with some that lie below it.
pub struct Relation {
    pub names: Vec<String>,
    pub lower: Vec<Vec<u32>>,
}

impl Relation {
    /// Numbers the elements from the bottom up and by their names, or else shows a cycle. A pair of
    /// equal elements says nothing.
    pub fn new(names: Vec<String>, pairs: &[(u32, u32)]) -> Result<Self, String> {
        let mut below = vec![Elements::of(names.len(), []); names.len()];
        for &(lower, upper) in pairs.iter().filter(|pair| pair.0 != pair.1) {
            below[upper as usize].insert(lower as usize);
        }
        let mut by_name: Vec<usize> = (0..names.len()).collect();
        by_name.sort_by_cached_key(|&element| quoting::natural_key(&names[element]));
        let lower = below.iter().map(|set| set.iter().map(|x| x as u32).collect()).collect();
        Self { names, lower }.renumbered(&by_name).bottom_up(0..by_name.len())
    }

    /// Keeps the numbering, or numbers region by region if that ranks the down-sets with fewer nodes.
    pub fn into_poset(self) -> (Shape, Vec<String>) {
        let order = Order::new(self.lower);

        let mut sizes = vec![0; order.size()];
        (0..order.size()).flat_map(|x| order.above(x).iter()).for_each(|upper| sizes[upper] += 1);
        let largest_first = |mut elements: Vec<u32>| {
            elements.sort_by_key(|&element| Reverse(sizes[element as usize]));
            elements
        };
        let covers = (0..order.size()).map(|x| order.lower_covers(x).map(|y| y as u32).collect());
        let covers = Self { lower: covers.map(largest_first).collect(), names: self.names };
        let tops = largest_first((0..order.size() as u32).collect());
        let regional = covers.bottom_up(tops.into_iter().map(|top| top as usize));
        let regional = regional.map(|regional| (Order::new(regional.lower), regional.names));
        let is_better = |(other, _): &(Order, _)| match (trial_nodes(&order), trial_nodes(other)) {
            (Some(nodes), rival) => rival.is_some_and(|rival| rival < nodes),
            (None, _) => true,
        };
        match regional.ok().filter(is_better) {
            Some((other, names)) => (other.shape(), names),
            None => (order.shape(), covers.names),
        }
    }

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
    fn bottom_up(&self, starts: impl Iterator<Item = usize>) -> Result<Self, String> {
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

    fn cycle(&self, start: usize, others: impl Iterator<Item = usize>) -> String {
        let shown =
            |element: usize| quoting::written(&self.names[element]).replace(char::is_control, " ");
        let mut steps: Vec<String> = [start].into_iter().chain(others).map(shown).collect();
        if steps.len() > SHOWN_STEPS {
            steps.splice(SHOWN_STEPS.., [format!("… ({} more)", steps.len() - SHOWN_STEPS)]);
        }
        format!("{} < {}", steps.join(" < "), shown(start))
    }
}
