//! What DOT's vertices, edges and attributes mean. An edge's weight is its `weight`, or else its
//! numeric `label`. An empty value is no value.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::kit::input::digraph::labels::{Meaning, is_among};
use crate::kit::input::digraph::weights::Weighed;
use crate::kit::input::digraph::{Draft, MAX_EDGES, Mistake, Problem, number};
use crate::kit::wording::quote;

/// How many edges a file may draw, counting those that repeat an earlier one.
const MOST_ARROWS: usize = 4 * MAX_EDGES;

type Value<'a> = Option<Cow<'a, str>>;

/// Those that matter.
#[derive(Clone, Default)]
pub struct Attributes<'a> {
    weight: Value<'a>,
    label: Value<'a>,
    owner: Value<'a>,
    shape: Value<'a>,
    /// Edges with the same ends and key are one edge.
    key: Value<'a>,
}

impl Attributes<'_> {
    /// Takes those that `later` sets.
    pub fn add(&mut self, later: &Self) {
        let Self { weight, label, owner, shape, key } = self;
        let theirs = [&later.weight, &later.label, &later.owner, &later.shape, &later.key];
        for (ours, theirs) in [weight, label, owner, shape, key].into_iter().zip(theirs) {
            if theirs.is_some() {
                ours.clone_from(theirs);
            }
        }
    }

    pub fn without_key(self) -> Self {
        Self { key: None, ..self }
    }
}

fn filled<'v>(value: &'v Value) -> Option<&'v str> {
    value.as_deref().filter(|value| !value.is_empty())
}

/// An edge that a later statement may name again.
struct Named {
    edge: usize,
    /// Whether it has a `weight`, which no label replaces.
    has_weight: bool,
}

pub struct Drawing<'a, 'd, 'r> {
    pub draft: &'d mut Draft<'r>,
    is_strict: bool,
    /// All edges of a strict graph, and those with a key in any other.
    by_ends: FxHashMap<[u32; 2], Named>,
    by_key: FxHashMap<([u32; 2], Cow<'a, str>), Named>,
    first_shape: Value<'a>,
    shaped: usize,
    arrows: usize,
}

impl<'a, 'd, 'r> Drawing<'a, 'd, 'r> {
    pub fn new(draft: &'d mut Draft<'r>, is_strict: bool) -> Self {
        let (by_ends, by_key) = Default::default();
        Self { draft, is_strict, by_ends, by_key, first_shape: None, shaped: 0, arrows: 0 }
    }

    pub fn attribute(&mut self, into: &mut Attributes<'a>, name: &str, value: Cow<'a, str>) {
        let is = |known: &str| name.eq_ignore_ascii_case(known);
        let (report, line) = (&mut self.draft.reader.report, self.draft.line);
        if is("style") && value.contains("invis") {
            let example = || format!(", as on line {line}");
            report.note_once("what is invisible (style=invis) counts like the rest", example);
        } else if is("dir") && is_among(&value, &["back", "both", "none"]) {
            let example = || format!(", as on line {line} with dir={value}");
            report.note_once("dir is ignored: `a -> b` leads only from a to b", example);
        } else if self.draft.is_weight_attribute(name) {
            into.weight = Some(value);
        } else if is("label") {
            into.label = Some(value);
        } else if is("shape") {
            into.shape = Some(value);
        } else if is("key") {
            into.key = Some(value);
        } else if Meaning::of_name(name) == Some(Meaning::Owner) {
            into.owner = Some(value);
        } else {
            self.draft.ignore_attribute(name, &value);
        }
    }

    /// The vertex with this name. If it is new, it has the `defaults`.
    pub fn vertex(&mut self, name: &str, defaults: &Attributes<'a>) -> Result<u32, Mistake> {
        let known = self.draft.graph.vertices.len();
        let vertex = self.draft.vertex(&self.shown(name))?;
        if vertex as usize == known {
            self.describe(vertex, defaults)?;
        }
        Ok(vertex)
    }

    /// An element's name is what Graphviz would show.
    fn shown<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if !self.draft.is_order() || !name.contains('\\') {
            return name.into();
        }
        let parts: Vec<String> = name.split("\\\\").map(|part| part.replace("\\n", "\n")).collect();
        parts.join("\\").into()
    }

    pub fn describe(&mut self, vertex: u32, attributes: &Attributes<'a>) -> Result<(), Mistake> {
        if let Some(weight) = filled(&attributes.weight) {
            self.draft.weigh(Weighed::Vertex(vertex), weight)?;
        }
        if let Some(label) = filled(&attributes.label).filter(|&label| label != "\\N") {
            self.draft.entitle(vertex, &self.shown(label));
        }
        if let Some(shape) = &attributes.shape {
            self.shaped += 1;
            self.draft.graph.has_shapes |=
                self.first_shape.get_or_insert_with(|| shape.clone()) != shape;
        }
        filled(&attributes.owner).map_or(Ok(()), |owner| self.draft.own(vertex, owner).map(drop))
    }

    /// Adds an edge with the `defaults`, unless it is there, and then gives it its `own` attributes.
    pub fn edge(
        &mut self,
        ends: [u32; 2],
        defaults: &Attributes<'a>,
        own: &Attributes<'a>,
    ) -> Result<(), Mistake> {
        self.arrows += 1;
        if self.arrows > MOST_ARROWS {
            return Err(self.draft.mistake(Problem::TooMany(MOST_ARROWS, "arrows")));
        }
        let is_reversed = self.draft.is_undirected && ends[0] > ends[1];
        let place = if is_reversed { [ends[1], ends[0]] } else { ends };
        let weight = own.weight.as_ref().or(defaults.weight.as_ref());
        let new = Named {
            edge: self.draft.graph.edges.len(),
            has_weight: weight.is_some_and(|w| !w.is_empty()),
        };
        let earlier = match &own.key {
            _ if self.is_strict => earlier(self.by_ends.entry(place), new),
            Some(key) => earlier(self.by_key.entry((place, key.clone())), new),
            None => None,
        };
        let Some(earlier) = earlier else {
            let label = own.label.as_ref().or(defaults.label.as_ref());
            let weight = weight_of(self.draft, weight, label);
            return self.draft.edge(ends[0], ends[1], weight).map(drop);
        };
        let label = own.label.as_ref().filter(|_| !earlier.has_weight);
        earlier.has_weight |= filled(&own.weight).is_some();
        match weight_of(self.draft, own.weight.as_ref(), label) {
            Some(weight) => self.draft.weigh(Weighed::Edge(earlier.edge), weight),
            None => Ok(()),
        }
    }

    pub fn finish(self) {
        let graph = &mut self.draft.graph;
        graph.has_shapes |= (1..graph.vertices.len()).contains(&self.shaped);
    }
}

/// The edge in this place, or else `new` goes there.
fn earlier<K>(place: Entry<'_, K, Named>, new: Named) -> Option<&mut Named> {
    match place {
        Entry::Occupied(earlier) => Some(earlier.into_mut()),
        Entry::Vacant(place) => {
            place.insert(new);
            None
        }
    }
}

fn weight_of<'v>(
    draft: &mut Draft,
    weight: Option<&'v Cow<str>>,
    label: Option<&'v Cow<str>>,
) -> Option<&'v str> {
    let weight = weight.map(|weight| &**weight).filter(|weight| !weight.is_empty());
    let is_wanted = !draft.is_order() && draft.reader.weight_column.is_none();
    let label = label.map(|label| &**label).filter(|l| is_wanted && number::weight(l).is_ok());
    if let Some((weight, label)) = weight.zip(label)
        && number::weight(weight) != number::weight(label)
    {
        let example = || format!(", such as {}", quote(label));
        let topic = "some edges' labels differ from their weights, and are ignored";
        draft.reader.report.note_once(topic, example);
    }
    weight.or(label)
}
