//! A poset with names for its elements, and how positions and moves are written.

use std::collections::HashMap;

use super::Factored;
use crate::kit::input::quoting;
use crate::kit::wording::{joined, quote};
use crate::poset::rules::{Elements, Order, PosetError, Shape, heights};

pub struct Board {
    pub shape: Shape,
    pub order: Order,
    pub names: Vec<String>,
    /// Each name as a list shows it.
    shown: Vec<String>,
    /// Each element's place when elements are listed.
    places: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum NotationError {
    #[error("the poset has no element {name}; its names are like {example}")]
    Unknown { name: String, example: String },
    #[error("a quote is not closed in {0}")]
    Quote(String),
    #[error("no element is named; a position has at least one")]
    Empty,
    #[error("{lower} lies below {upper}, so this is no antichain; name only the maximal elements")]
    Related { lower: String, upper: String },
}

impl Board {
    pub fn new(shape: Shape, names: Vec<String>) -> Result<Self, PosetError> {
        let mut listed: Vec<usize> = (0..names.len()).collect();
        listed.sort_by_cached_key(|&element| quoting::natural_key(&names[element]));
        let mut places = vec![0; names.len()];
        listed.into_iter().enumerate().for_each(|(place, element)| places[element] = place);
        let shown = names.iter().map(|name| quoting::written(name)).collect();
        Ok(Self { order: shape.order()?, shape, names, shown, places })
    }

    fn of_product(lengths: &[u32], name: impl Fn(u32) -> String) -> Result<Self, PosetError> {
        let shape = Shape::of_chains(lengths.iter().copied());
        let names = (0..shape.size()?).map(name).collect();
        Self::new(shape, names)
    }

    pub fn of_chains(lengths: &[u32]) -> Result<Self, PosetError> {
        Self::of_product(lengths, |element| {
            let places = heights(lengths, element).into_iter().map(|height| height + 1);
            format!("({})", joined(places, ","))
        })
    }

    pub fn of_subsets(atoms: u8) -> Result<Self, PosetError> {
        let lengths = vec![2; atoms.into()];
        Self::of_product(&lengths, |element| {
            let members = (1..).zip(heights(&lengths, element)).filter(|&(_, height)| height == 1);
            format!("{{{}}}", joined(members.map(|(atom, _)| atom), ","))
        })
    }

    pub fn of_divisors(number: &Factored) -> Result<Self, PosetError> {
        Self::of_product(&number.chains(), |element| number.divisor(element).to_string())
    }

    pub fn shown(&self, element: usize) -> &str {
        &self.shown[element]
    }

    /// Some elements in the order in which they are listed.
    pub fn listed(&self, elements: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut elements: Vec<usize> = elements.into_iter().collect();
        elements.sort_by_key(|&element| self.places[element]);
        elements
    }

    fn list(&self, elements: impl IntoIterator<Item = usize>, separator: &str) -> String {
        joined(self.listed(elements).into_iter().map(|x| self.shown(x)), separator)
    }

    pub fn write_moves(&self, moves: &[usize]) -> String {
        self.list(moves.iter().copied(), " ")
    }

    /// A position as its antichain: `{4,6}`.
    pub fn write_position(&self, position: &Elements) -> String {
        format!("{{{}}}", self.list(self.order.antichain(position).iter(), ","))
    }

    /// The elements in one name, or in a list of them with or without brackets around it.
    pub fn read_elements(&self, text: &str) -> Result<Vec<usize>, NotationError> {
        let known: HashMap<&str, usize> = self.names.iter().map(String::as_str).zip(0..).collect();
        let find = |name: &str| {
            let packed: String = name.split_whitespace().collect();
            known.get(name).or(known.get(&*packed)).copied().ok_or_else(|| {
                let last = self.names.len() - 1;
                NotationError::Unknown { name: quote(name), example: quote(self.shown(last)) }
            })
        };
        let read_list = |list: &str| -> Result<Vec<usize>, NotationError> {
            let names = quoting::listed(list).ok_or_else(|| NotationError::Quote(quote(list)))?;
            names.iter().map(|name| find(name)).collect()
        };
        let text = text.trim();
        let inside =
            quoting::BRACKETS.iter().find_map(|&(a, b)| text.strip_prefix(a)?.strip_suffix(b));
        let as_name = || known.get(text).map(|&element| vec![element]);
        match (read_list(text), inside.map(read_list)) {
            (Ok(elements), _) | (_, Some(Ok(elements))) => Ok(elements),
            // `(1,9)` is one unknown name, but `{4,9}` may hold one.
            (Err(_), Some(Err(error))) if !self.names[0].starts_with(&text[..1]) => {
                as_name().ok_or(error)
            }
            (Err(error), _) => as_name().ok_or(error),
        }
    }

    /// The position whose antichain this is.
    pub fn position_under(&self, antichain: Vec<usize>) -> Result<Elements, NotationError> {
        let tops = self.order.set(antichain);
        for lower in tops.iter() {
            let is_above =
                |&upper: &usize| upper != lower && self.order.above(lower).contains(upper);
            if let Some(upper) = tops.iter().find(is_above) {
                let [lower, upper] = [lower, upper].map(|element| quote(&self.names[element]));
                return Err(NotationError::Related { lower, upper });
            }
        }
        if tops.is_empty() { Err(NotationError::Empty) } else { Ok(self.order.down_set(tops)) }
    }
}
