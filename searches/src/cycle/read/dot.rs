//! Graphviz DOT. An edge's weight is its `weight`, or else its `label`; a vertex's is its `weight`,
//! and its owner is its `player` or `owner`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::dot_tokens::{Token, Tokens};
use super::{Draft, Mistake, Problem, number, quote};

const MAX_NESTING: usize = 64;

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

#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
}

struct Parser<'a, 'd> {
    tokens: Tokens<'a>,
    draft: &'d mut Draft,
    is_directed: bool,
    /// The edges so far, in a `strict` graph.
    strict: Option<HashSet<(u32, u32)>>,
}

pub fn recognises(text: &str) -> bool {
    let Ok(mut tokens) = Tokens::new(text) else { return false };
    let first: Vec<Token> = (0..4).map_while(|_| tokens.advance().ok()).collect();
    let is_graph = |token: &Token| token.is_keyword("digraph") || token.is_keyword("graph");
    let after_strict = &first[usize::from(first.first().is_some_and(|t| t.is_keyword("strict")))..];
    after_strict.first().is_some_and(is_graph) && after_strict.contains(&Token::Sign('{'))
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let mut tokens = Tokens::new(text)?;
    let strict = tokens.next.is_keyword("strict").then(HashSet::new);
    if strict.is_some() {
        tokens.advance()?;
    }
    let is_directed = tokens.advance()?.is_keyword("digraph");
    if !is_directed {
        draft.note("the graph is undirected, so each edge can be played both ways");
    }
    if tokens.next != Token::Sign('{') {
        tokens.advance()?;
    }
    let mut parser = Parser { tokens, draft, is_directed, strict };
    parser.block(Defaults::default(), 0)?;
    match parser.tokens.next {
        Token::End => Ok(()),
        _ => Err(parser.expected("the end of the file after the graph's `}`")),
    }
}

impl<'a> Parser<'a, '_> {
    fn expected(&self, what: &'static str) -> Mistake {
        let is_cut = self.tokens.next == Token::End;
        let problem = if is_cut { Problem::CutShort("the graph") } else { Problem::Expected(what) };
        Mistake { line: Some(self.tokens.line), problem }
    }

    fn id(&mut self) -> Result<Cow<'a, str>, Mistake> {
        let id = match &self.tokens.next {
            Token::Word(word) => Cow::from(*word),
            Token::Quoted(text) => text.clone(),
            _ => return Err(self.expected("a name or a number")),
        };
        self.draft.line = self.tokens.line;
        self.tokens.advance()?;
        Ok(id)
    }

    /// Reads `{ … }`, and returns the vertices in it.
    fn block(&mut self, mut defaults: Defaults<'a>, depth: usize) -> Result<Vec<u32>, Mistake> {
        if depth > MAX_NESTING {
            return Err(self.expected("subgraphs nested at most 64 deep"));
        } else if !self.tokens.take('{')? {
            return Err(self.expected("`{`"));
        }
        let mut members = Vec::new();
        while !self.tokens.take('}')? {
            let keyword =
                ["node", "edge", "graph"].into_iter().find(|k| self.tokens.next.is_keyword(k));
            match keyword {
                Some(keyword) => {
                    self.tokens.advance()?;
                    let mut unused = Attributes::default();
                    let attributes = match keyword {
                        "node" => &mut defaults.node,
                        "edge" => &mut defaults.edge,
                        _ => &mut unused,
                    };
                    self.attributes(attributes, keyword != "graph")?;
                }
                None if self.tokens.take(';')? || self.tokens.take(',')? => {}
                None => members.extend(self.statement(&defaults, depth)?.filter(|_| depth > 0)),
            }
        }
        let mut seen = HashSet::new();
        members.retain(|&vertex| seen.insert(vertex));
        Ok(members)
    }

    /// Reads a vertex or a chain of edges, and returns the vertices in it.
    fn statement(
        &mut self,
        defaults: &Defaults<'a>,
        depth: usize,
    ) -> Result<impl Iterator<Item = u32> + use<>, Mistake> {
        let mut ends = vec![self.end(defaults, depth)?];
        while self.tokens.next == Token::Arrow {
            self.tokens.advance()?;
            ends.push(self.end(defaults, depth)?);
        }
        let mut attributes =
            if ends.len() > 1 { defaults.edge.clone() } else { Attributes::default() };
        self.attributes(&mut attributes, true)?;
        if let [vertices] = &ends[..] {
            vertices.iter().try_for_each(|&vertex| self.describe(vertex, &attributes))?;
        }
        for pair in ends.windows(2) {
            for (&from, &to) in
                pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to)))
            {
                self.edge(from, to, &attributes)?;
                if !self.is_directed && from != to {
                    self.edge(to, from, &attributes)?;
                }
            }
        }
        Ok(ends.into_iter().flatten())
    }

    /// One end of an edge: a vertex, or a subgraph's. A graph's `name = value` gives none.
    fn end(&mut self, defaults: &Defaults<'a>, depth: usize) -> Result<Vec<u32>, Mistake> {
        if self.tokens.next.is_keyword("subgraph") {
            self.tokens.advance()?;
            if self.tokens.next != Token::Sign('{') {
                self.id()?;
            }
            return self.block(defaults.clone(), depth + 1);
        } else if self.tokens.next == Token::Sign('{') {
            return self.block(defaults.clone(), depth + 1);
        }
        let name = self.id()?;
        if self.tokens.take('=')? {
            return self.id().map(|_| Vec::new());
        }
        while self.tokens.take(':')? {
            self.id()?;
        }
        let known = self.draft.vertices.len();
        let vertex = self.draft.vertex(&name)?;
        if vertex as usize == known {
            self.describe(vertex, &defaults.node)?;
        }
        Ok(vec![vertex])
    }

    fn attributes(&mut self, into: &mut Attributes<'a>, may_weigh: bool) -> Result<(), Mistake> {
        while self.tokens.take('[')? {
            while !self.tokens.take(']')? {
                let name = self.id()?.to_lowercase();
                if !self.tokens.take('=')? {
                    return Err(
                        self.expected("`=` and a value; quote one like \"5/4\" or \"1e-3\"")
                    );
                }
                let value = self.id()?;
                match &*name {
                    "weight" => into.weight = Some(value),
                    "label" => into.label = Some(value),
                    "player" | "owner" => into.owner = Some(value),
                    _ if may_weigh
                        && !LAYOUT.contains(&&*name)
                        && number::weight(&value).is_ok() =>
                    {
                        self.draft.note(format!("the attribute {} is ignored", quote(&name)));
                    }
                    _ => {}
                }
                _ = self.tokens.take(',')? || self.tokens.take(';')?;
            }
        }
        Ok(())
    }

    fn describe(&mut self, vertex: u32, attributes: &Attributes) -> Result<(), Mistake> {
        if let Some(weight) = &attributes.weight {
            self.draft.weigh_vertex(vertex, weight)?;
        }
        attributes.owner.iter().try_for_each(|owner| self.draft.own(vertex, owner).map(drop))
    }

    fn edge(&mut self, from: u32, to: u32, attributes: &Attributes) -> Result<(), Mistake> {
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
