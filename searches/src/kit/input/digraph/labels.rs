//! What the names of columns and attributes mean.

use std::borrow::Cow;

use super::weights::Weighed;
use super::{Draft, Mistake, Problem, number};
use crate::kit::wording::quote;

const FROM: [&str; 14] = [
    "from", "source", "src", "tail", "start", "origin", "u", "node1", "lower", "below", "smaller",
    "less", "lesser", "element",
];
const TO: [&str; 14] = [
    "to",
    "target",
    "dst",
    "dest",
    "head",
    "end",
    "destination",
    "v",
    "node2",
    "upper",
    "above",
    "larger",
    "greater",
    "higher",
];
const WEIGHT: [&str; 8] = ["weight", "w", "cost", "payoff", "reward", "value", "length", "weights"];
const OWNER: [&str; 2] = ["owner", "player"];

/// Attributes that hold numbers which nobody means as weights. Most are Graphviz's own.
const LAYOUT: [&str; 19] = [
    "arrowsize",
    "fontsize",
    "height",
    "labelangle",
    "labeldistance",
    "labelfontsize",
    "margin",
    "minlen",
    "penwidth",
    "peripheries",
    "sides",
    "width",
    "id",
    "key",
    "name",
    "color",
    "x",
    "y",
    "z",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    From,
    To,
    Weight,
    Owner,
}

impl Meaning {
    /// What a column's heading means. Its first word decides, as in `cost (EUR)`.
    pub fn of_heading(heading: &str) -> Option<Self> {
        let word = heading.split([' ', '_', '(', '[']).next().unwrap_or(heading);
        let word = word.trim_end_matches([':', '*', '.']);
        let without = |suffix: &str| {
            let (stem, end) = word.split_at_checked(word.len().checked_sub(suffix.len())?)?;
            end.eq_ignore_ascii_case(suffix).then_some(stem)
        };
        // SNAP's files have `FromNodeId`.
        let stems = ["nodeid", "node", "id"].into_iter().filter_map(without);
        [word].into_iter().chain(stems).find_map(Self::of_name)
    }

    pub fn of_name(name: &str) -> Option<Self> {
        let lists = [
            (Self::From, &FROM[..]),
            (Self::To, &TO),
            (Self::Weight, &WEIGHT),
            (Self::Owner, &OWNER),
        ];
        lists.into_iter().find(|(_, names)| is_among(name, names)).map(|(meaning, _)| meaning)
    }
}

pub fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// The attributes of a vertex or an edge that matter.
#[derive(Clone, Debug, Default)]
pub struct Labels<'a> {
    pub weight: Option<Cow<'a, str>>,
    /// An attribute such as `cost`, and its number.
    likely_weight: Option<(String, Cow<'a, str>)>,
    pub owner: Option<Cow<'a, str>>,
    /// A name for people.
    pub title: Option<Cow<'a, str>>,
}

impl Draft<'_> {
    pub fn is_weight_attribute(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.reader.weight_column.as_deref().unwrap_or("weight"))
    }

    /// Adds an attribute to those of a vertex or an edge.
    pub fn label<'a>(&mut self, labels: &mut Labels<'a>, name: &str, value: Cow<'a, str>) {
        if self.is_weight_attribute(name) {
            labels.weight = Some(value);
        } else if is_among(name, &OWNER) {
            labels.owner = Some(value);
        } else if is_among(name, &["label", "name"]) {
            if labels.title.is_none() || name.eq_ignore_ascii_case("label") {
                labels.title = Some(value);
            }
        } else if is_among(name, &WEIGHT)
            && labels.likely_weight.is_none()
            && self.reader.weight_column.is_none()
            && number::is_number(&value)
        {
            labels.likely_weight = Some((name.to_owned(), value));
        } else {
            self.ignore_attribute(name, &value);
        }
    }

    pub fn ignore_attribute(&mut self, name: &str, value: &str) {
        if !is_among(name, &LAYOUT) && number::is_number(value) {
            self.ignore("attribute", name, true);
        }
    }

    pub fn label_vertex(&mut self, vertex: u32, labels: &Labels) -> Result<(), Mistake> {
        if let Some(weight) = &labels.weight {
            self.weigh(Weighed::Vertex(vertex), weight)?;
        }
        if let Some((name, value)) = &labels.likely_weight {
            self.ignore_attribute(name, value);
        }
        if let Some(title) = &labels.title {
            self.entitle(vertex, title);
        }
        labels.owner.iter().try_for_each(|owner| self.own(vertex, owner).map(drop))
    }

    /// The weight of an edge with these labels.
    pub fn weight_in<'l>(&mut self, labels: &'l Labels) -> Option<&'l str> {
        if let Some(title) = &labels.title {
            self.ignore_attribute("label", title);
        }
        match (&labels.weight, &labels.likely_weight) {
            (Some(_), Some((name, value))) => self.ignore_attribute(name, value),
            (None, Some((name, value))) if !self.is_order() => {
                let example = || format!(" {}", quote(name));
                self.reader.report.note_once("the weight is read from the attribute", example);
                return Some(value);
            }
            _ => {}
        }
        labels.weight.as_deref()
    }

    /// Adds an edge between two names. An owner among its labels is its source's.
    pub fn labelled_edge(&mut self, ends: [&str; 2], labels: &Labels) -> Result<(), Mistake> {
        let (from, to) = (self.vertex(ends[0])?, self.vertex(ends[1])?);
        let weight = self.weight_in(labels);
        self.edge(from, to, weight)?;
        labels.owner.iter().try_for_each(|owner| self.own_once(from, owner))
    }

    /// Gives a vertex an owner that may be repeated, but not changed.
    pub fn own_once(&mut self, vertex: u32, owner: &str) -> Result<(), Mistake> {
        match self.own(vertex, owner)? {
            true => Err(self.mistake(Problem::Twice(quote(self.index.name(vertex))))),
            false => Ok(()),
        }
    }
}
