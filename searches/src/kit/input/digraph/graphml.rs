//! GraphML. A `<key>` names an attribute and gives its default, and `<data>` sets it. The vertices of
//! nested graphs are vertices like any other.

use std::borrow::Cow;

use indexmap::IndexMap;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::labels::Labels;
use super::{Draft, LineFinder, Mistake, Problem, below_remarks, offset_in};

const MOST_NESTING: usize = 64;
const MOST_KEYS: usize = 1000;

#[derive(Default)]
struct Key {
    /// yEd's keys for drawing have none.
    name: Option<String>,
    /// `node`, `edge` or `all`.
    domain: String,
}

/// An element whose end is still to come.
enum Open<'a> {
    Key(usize),
    Graph { is_directed: bool },
    Node(u32, Labels<'a>),
    Edge { ends: [u32; 2], is_directed: bool, labels: Labels<'a> },
    Other,
}

struct Parser<'a, 'd, 'r> {
    xml: quick_xml::Reader<&'a [u8]>,
    draft: &'d mut Draft<'r>,
    keys: IndexMap<String, Key>,
    node_defaults: Labels<'a>,
    edge_defaults: Labels<'a>,
    /// Each with its line.
    open: Vec<(Open<'a>, usize)>,
    has_graph: bool,
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let (top, mut lines) = (below_remarks(text), LineFinder::new(text));
    let start = if top.is_empty() { 0 } else { offset_in(text, top) };
    let mut xml = quick_xml::Reader::from_str(top);
    xml.config_mut().expand_empty_elements = true;
    let (keys, open, has_graph) = (IndexMap::new(), Vec::new(), false);
    let (node_defaults, edge_defaults) = Default::default();
    let mut parser = Parser { xml, draft, keys, node_defaults, edge_defaults, open, has_graph };
    loop {
        parser.draft.line = lines.line_at(start + parser.xml.buffer_position() as usize);
        match parser.xml.read_event().map_err(|error| parser.malformed(error))? {
            Event::Start(element) => parser.begin(&element)?,
            Event::End(_) => parser.end()?,
            Event::Eof if parser.open.is_empty() => break,
            Event::Eof => return Err(draft.mistake(Problem::CutShort("the graph"))),
            _ => {}
        }
    }
    draft.check_declared()?;
    draft.adopt_titles("n");
    Ok(())
}

impl<'a> Parser<'a, '_, '_> {
    fn malformed(&self, error: impl ToString) -> Mistake {
        self.draft.mistake(Problem::Malformed("XML", error.to_string()))
    }

    fn attributes<'e, const N: usize>(
        &self,
        element: &'e BytesStart,
        names: [&str; N],
    ) -> Result<[Option<Cow<'e, str>>; N], Mistake> {
        let mut values = [const { None }; N];
        for attribute in element.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(error))?;
            if let Some(index) = names.iter().position(|name| name.as_bytes() == attribute.key.0) {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                values[index] = Some(value.map_err(|error| self.malformed(error))?);
            }
        }
        Ok(values)
    }

    fn begin(&mut self, element: &BytesStart) -> Result<(), Mistake> {
        let unsupported = |what| Problem::Unsupported(what, "save it as a plain graph in GraphML");
        let open = match (element.local_name().into_inner(), self.open.len()) {
            (_, MOST_NESTING..) => {
                return Err(self.draft.expected("elements nested at most 64 deep"));
            }
            (b"graphml", 0) => Open::Other,
            (b"gexf", 0) => return Err(self.draft.mistake(unsupported("GEXF"))),
            (_, 0) => return Err(self.draft.mistake(unsupported("XML of another kind"))),
            (b"hyperedge", _) => return Err(self.draft.mistake(unsupported("a hypergraph"))),
            (b"data" | b"default", _) => return self.value(element),
            (b"key", _) => self.key(element)?,
            (b"graph", 1) if self.has_graph => {
                return Err(self.draft.expected("one graph in a file"));
            }
            (b"graph", _) => {
                let [direction] = self.attributes(element, ["edgedefault"])?;
                self.has_graph = true;
                Open::Graph { is_directed: direction.as_deref() != Some("undirected") }
            }
            (b"node", _) => {
                let [id] = self.attributes(element, ["id"])?;
                let id = id.ok_or_else(|| self.draft.expected("an `id` in this node"))?;
                Open::Node(self.draft.declare(&id)?, self.node_defaults.clone())
            }
            (b"edge", _) => self.edge(element)?,
            _ => Open::Other,
        };
        self.open.push((open, self.draft.line));
        Ok(())
    }

    fn key(&mut self, element: &BytesStart) -> Result<Open<'a>, Mistake> {
        let [id, name, domain, yed] =
            self.attributes(element, ["id", "attr.name", "for", "yfiles.type"])?;
        let id = id.ok_or_else(|| self.draft.expected("an `id` in this key"))?.into_owned();
        if self.keys.len() == MOST_KEYS {
            return Err(self.draft.mistake(Problem::TooMany(MOST_KEYS, "keys")));
        }
        let name = name.map(String::from).or_else(|| yed.is_none().then(|| id.clone()));
        let key = Key { name, domain: domain.map_or("all".into(), String::from) };
        Ok(Open::Key(self.keys.insert_full(id, key).0))
    }

    fn edge(&mut self, element: &BytesStart) -> Result<Open<'a>, Mistake> {
        let [Some(from), Some(to), directed] =
            self.attributes(element, ["source", "target", "directed"])?
        else {
            return Err(self.draft.expected("a `source` and a `target` in this edge"));
        };
        let is_directed = match (directed.as_deref(), self.open.last()) {
            (Some(directed), _) => !["false", "0"].contains(&directed),
            (None, Some((Open::Graph { is_directed }, _))) => *is_directed,
            _ => return Err(self.draft.expected("each edge directly inside a graph")),
        };
        let ends = [self.draft.vertex(&from)?, self.draft.vertex(&to)?];
        Ok(Open::Edge { ends, is_directed, labels: self.edge_defaults.clone() })
    }

    /// Reads a `<data>` or a `<default>` to its end.
    fn value(&mut self, element: &BytesStart) -> Result<(), Mistake> {
        let [id] = self.attributes(element, ["key"])?;
        let raw = self.xml.read_text(element.name()).map_err(|error| self.malformed(error))?;
        let raw = raw.decode().map_err(|error| self.malformed(error))?;
        let (name, lists) = match (self.open.last_mut(), id.as_deref()) {
            (Some((Open::Key(key), _)), None) => {
                let Key { name, domain } = &self.keys[*key];
                let is_for = |kind: &str| domain == kind || domain == "all";
                let nodes = is_for("node").then_some(&mut self.node_defaults);
                (name.as_deref(), [nodes, is_for("edge").then_some(&mut self.edge_defaults)])
            }
            (Some((Open::Node(_, labels) | Open::Edge { labels, .. }, _)), Some(id)) => (
                self.keys.get(id).map_or(Some(id), |key| key.name.as_deref()),
                [Some(labels), None],
            ),
            _ => return Ok(()),
        };
        let Some(name) = name else { return Ok(()) };
        let raw = raw.trim();
        let value = match raw.strip_prefix("<![CDATA[").and_then(|text| text.strip_suffix("]]>")) {
            Some(text) => text.into(),
            None => quick_xml::escape::unescape(raw).unwrap_or(raw.into()),
        };
        for labels in lists.into_iter().flatten().filter(|_| !value.is_empty()) {
            self.draft.label(labels, name, value.to_string().into());
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), Mistake> {
        let Some((open, line)) = self.open.pop() else { return Ok(()) };
        self.draft.line = line;
        match open {
            Open::Node(vertex, labels) => self.draft.label_vertex(vertex, &labels),
            Open::Edge { ends, is_directed, labels } => {
                let weight = self.draft.weight_in(&labels);
                match is_directed {
                    true => _ = self.draft.edge(ends[0], ends[1], weight)?,
                    false => self.draft.both_ways(ends, weight)?,
                }
                labels.owner.iter().try_for_each(|owner| self.draft.own_once(ends[0], owner))
            }
            _ => Ok(()),
        }
    }
}
