//! Graphviz DOT. An edge's weight is its `weight`, or else its `label`; a vertex's is its `weight`,
//! and its owner is its `player` or `owner`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Draft, Mistake, Problem, number};
pub use crate::kit::input::dot::recognises;
use crate::kit::input::dot::{self, Builder, SyntaxError};
use crate::kit::wording::quote;

/// Graphviz's own attributes that hold numbers, which nobody means as weights.
const LAYOUT: [&str; 16] = [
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
];

/// The attributes that matter to a game.
#[derive(Clone, Default)]
struct Attributes<'a> {
    weight: Option<Cow<'a, str>>,
    label: Option<Cow<'a, str>>,
    owner: Option<Cow<'a, str>>,
}

struct Weigher<'d> {
    draft: &'d mut Draft,
    is_directed: bool,
    /// The edges so far, in a `strict` graph.
    strict: Option<HashSet<(u32, u32)>>,
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    dot::read(text, &mut Weigher { draft, is_directed: true, strict: None })
}

impl From<SyntaxError> for Mistake {
    fn from(SyntaxError { line, problem }: SyntaxError) -> Self {
        Self { line, problem: Problem::Dot(problem) }
    }
}

impl<'a> Builder<'a> for Weigher<'_> {
    type Attributes = Attributes<'a>;
    type Error = Mistake;

    fn begin(&mut self, is_directed: bool, is_strict: bool) -> Result<(), Mistake> {
        if !is_directed {
            self.draft.note("the graph is undirected, so each edge can be played both ways");
        }
        (self.is_directed, self.strict) = (is_directed, is_strict.then(HashSet::new));
        Ok(())
    }

    fn reach(&mut self, line: usize) {
        self.draft.line = line;
    }

    fn vertex(&mut self, name: &str, defaults: &Attributes) -> Result<u32, Mistake> {
        let known = self.draft.vertices.len();
        let vertex = self.draft.vertex(name)?;
        if vertex as usize == known {
            self.describe(vertex, defaults)?;
        }
        Ok(vertex)
    }

    fn edge(&mut self, from: u32, to: u32, attributes: &Attributes) -> Result<(), Mistake> {
        self.arc(from, to, attributes)?;
        if self.is_directed || from == to { Ok(()) } else { self.arc(to, from, attributes) }
    }

    fn attribute(&mut self, into: &mut Attributes<'a>, name: &str, value: Cow<'a, str>) {
        match name {
            "weight" => into.weight = Some(value),
            "label" => into.label = Some(value),
            "player" | "owner" => into.owner = Some(value),
            _ if !LAYOUT.contains(&name) && number::weight(&value).is_ok() => {
                self.draft.note(format!("the attribute {} is ignored", quote(name)));
            }
            _ => {}
        }
    }

    fn describe(&mut self, vertex: u32, attributes: &Attributes) -> Result<(), Mistake> {
        if let Some(weight) = &attributes.weight {
            self.draft.weigh_vertex(vertex, weight)?;
        }
        attributes.owner.iter().try_for_each(|owner| self.draft.own(vertex, owner).map(drop))
    }
}

impl Weigher<'_> {
    fn arc(&mut self, from: u32, to: u32, attributes: &Attributes) -> Result<(), Mistake> {
        if self.strict.as_mut().is_some_and(|edges| !edges.insert((from, to))) {
            return Err(self.draft.mistake(Problem::Expected("each edge once in a strict graph")));
        }
        let label = attributes.label.as_deref().filter(|label| number::weight(label).is_ok());
        let weight = attributes.weight.as_deref();
        if weight.zip(label).is_some_and(|(a, b)| number::weight(a) != number::weight(b)) {
            self.draft.note("some edges' labels differ from their weights, and are ignored");
        }
        self.draft.edge(from, to, weight.or(label))
    }
}
