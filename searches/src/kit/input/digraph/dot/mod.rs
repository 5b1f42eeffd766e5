//! Graphviz DOT: its grammar, as Graphviz reads it. Beyond that, a name may hold a dot or start with a
//! digit, and a comma may follow a statement.

mod attributes;
#[cfg(test)]
mod tests;
mod tokens;

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use self::attributes::{Attributes, Drawing};
use self::tokens::{Token, Tokens};
use super::{Draft, MAX_EDGES, Mistake, Problem};

const MOST_NESTING: usize = 64;
const LONGEST_STATEMENT: usize = 4_000_000;
const MOST_NAMED_SUBGRAPHS: usize = 1_000_000;

#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
}

/// What a subgraph keeps, in case it is opened again.
#[derive(Default)]
struct Subgraph<'a> {
    /// Those that it sets itself.
    defaults: Defaults<'a>,
    members: IndexSet<u32, FxBuildHasher>,
}

/// A subgraph, or the graph, between its braces.
struct Block<'a> {
    /// Tells it from all others, since each has its own names for subgraphs.
    id: usize,
    depth: usize,
    subgraph: Subgraph<'a>,
    /// Its own and those around it.
    defaults: Defaults<'a>,
}

/// One end of an edge. A named subgraph may still grow before the statement ends.
enum End {
    Nodes(SmallVec<[u32; 4]>),
    Unnamed(Vec<u32>),
    Named(usize),
}

struct Parser<'a, 'd, 'r> {
    tokens: Tokens<'a>,
    drawing: Drawing<'a, 'd, 'r>,
    /// The id of each named subgraph, by its name and its parent's id.
    ids: HashMap<(usize, Cow<'a, str>), usize>,
    named: HashMap<usize, Subgraph<'a>>,
    blocks: usize,
    /// How many times a vertex has been passed on to the subgraph around it.
    memberships: usize,
}

pub fn recognises(text: &str) -> bool {
    let Ok(mut tokens) = Tokens::new(text) else { return false };
    let first: Vec<Token> = (0..4).map_while(|_| tokens.advance().ok()).collect();
    let is_graph = |token: &Token| token.is_keyword("digraph") || token.is_keyword("graph");
    let after_strict = &first[usize::from(first.first().is_some_and(|t| t.is_keyword("strict")))..];
    after_strict.first().is_some_and(is_graph)
        && after_strict.iter().any(|token| matches!(token, Token::Sign('{' | '+')))
}

pub fn read(text: &str, draft: &mut Draft) -> Result<(), Mistake> {
    let mut tokens = Tokens::new(text)?;
    let is_strict = tokens.next.is_keyword("strict");
    if is_strict {
        tokens.advance()?;
    }
    draft.is_undirected = tokens.next.is_keyword("graph");
    if !draft.is_undirected && !tokens.next.is_keyword("digraph") {
        return Err(Mistake::on(tokens.line, Problem::Expected("`digraph {`")));
    }
    tokens.advance()?;
    let (drawing, ids, named) = (Drawing::new(draft, is_strict), HashMap::new(), HashMap::new());
    let mut parser = Parser { tokens, drawing, ids, named, blocks: 0, memberships: 0 };
    if parser.tokens.next != Token::Sign('{') {
        parser.id()?;
    }
    let (subgraph, defaults) = Default::default();
    parser.block(&mut Block { id: 0, depth: 0, subgraph, defaults })?;
    if parser.tokens.next != Token::End {
        return Err(parser.expected("the end of the file after the graph's `}`"));
    }
    parser.drawing.finish();
    // Sage numbers its vertices, and puts their names in labels.
    draft.adopt_titles("node_");
    Ok(())
}

impl<'a> Parser<'a, '_, '_> {
    fn expected(&self, what: &'static str) -> Mistake {
        let is_cut = self.tokens.next == Token::End;
        let problem = if is_cut { Problem::CutShort("the graph") } else { Problem::Expected(what) };
        Mistake::on(self.tokens.line, problem)
    }

    fn is_at_id(&self) -> bool {
        let is_keyword = |word| self.tokens.next.is_keyword(word);
        matches!(self.tokens.next, Token::Word(_) | Token::Quoted(_))
            && !["node", "edge", "graph", "subgraph"].into_iter().any(is_keyword)
    }

    /// Reads a word, or quoted texts with `+` between them.
    fn id(&mut self) -> Result<Cow<'a, str>, Mistake> {
        if !matches!(self.tokens.next, Token::Word(_) | Token::Quoted(_)) {
            return Err(self.expected("a name or a number"));
        }
        self.drawing.draft.line = self.tokens.line;
        match self.tokens.advance()? {
            Token::Quoted(mut text) => {
                while self.tokens.take('+')? {
                    let Token::Quoted(more) = &self.tokens.next else {
                        return Err(self.expected("a quoted text after `+`"));
                    };
                    text.to_mut().push_str(more);
                    self.tokens.advance()?;
                }
                Ok(text)
            }
            Token::Word(word) => Ok(word.into()),
            _ => Err(self.expected("a name or a number")),
        }
    }

    /// Reads `{ … }`.
    fn block(&mut self, block: &mut Block<'a>) -> Result<(), Mistake> {
        if block.depth > MOST_NESTING {
            return Err(self.expected("subgraphs nested at most 64 deep"));
        } else if !self.tokens.take('{')? {
            return Err(self.expected("`{`"));
        }
        while !self.tokens.take('}')? {
            match ["node", "edge", "graph"].into_iter().find(|k| self.tokens.next.is_keyword(k)) {
                Some(keyword) => self.set_defaults(keyword, block)?,
                None if self.tokens.take(';')? || self.tokens.take(',')? => {}
                None => self.statement(block)?,
            }
        }
        Ok(())
    }

    fn set_defaults(&mut self, keyword: &str, block: &mut Block<'a>) -> Result<(), Mistake> {
        self.tokens.advance()?;
        if self.is_at_id() {
            // The name of a macro, which Graphviz ignores too.
            self.id()?;
            if !self.tokens.take('=')? {
                return Err(self.expected("`[` after `node`, `edge` or `graph`; quote such a name"));
            }
        }
        if self.tokens.next != Token::Sign('[') {
            return Err(self.expected("`[` after `node`, `edge` or `graph`; quote such a name"));
        }
        let attributes = self.attributes(keyword != "graph")?.without_key();
        for defaults in [&mut block.defaults, &mut block.subgraph.defaults] {
            match keyword {
                "node" => defaults.node.add(&attributes),
                "edge" => defaults.edge.add(&attributes),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads vertices, a chain of edges, or a graph's `name = value`.
    fn statement(&mut self, block: &mut Block<'a>) -> Result<(), Mistake> {
        let mut ends: SmallVec<[End; 2]> = smallvec![self.end(block)?];
        while let Token::Arrow { is_directed } = self.tokens.next {
            if is_directed == self.drawing.draft.is_undirected {
                return Err(self.expected("`->` in a digraph, and `--` in a graph"));
            } else if ends.len() > LONGEST_STATEMENT {
                return Err(self.expected("at most 4,000,000 edges in one statement"));
            }
            self.tokens.advance()?;
            ends.push(self.end(block)?);
        }
        let has_list = self.tokens.next == Token::Sign('[');
        let attributes = self.attributes(true)?;
        let Self { drawing, named, .. } = self;
        match &ends[..] {
            [End::Nodes(nodes)] => {
                nodes.iter().try_for_each(|&v| drawing.describe(v, &attributes))?
            }
            [_] if has_list => drawing.draft.note(
                "attributes after a subgraph's `}` are ignored, as in Graphviz; set them inside it",
            ),
            _ => {}
        }
        for pair in ends.windows(2).filter(|pair| pair[1].vertices(named).next().is_some()) {
            for from in pair[0].vertices(named) {
                for to in pair[1].vertices(named) {
                    drawing.edge([from, to], &block.defaults.edge, &attributes)?;
                }
            }
        }
        Ok(())
    }

    fn end(&mut self, block: &mut Block<'a>) -> Result<End, Mistake> {
        if self.tokens.next.is_keyword("subgraph") || self.tokens.next == Token::Sign('{') {
            return self.subgraph(block);
        }
        let mut nodes = SmallVec::new();
        loop {
            let name = self.id()?;
            if nodes.is_empty() && self.tokens.take('=')? {
                return self.id().map(|_| End::Nodes(nodes));
            } else if nodes.len() == LONGEST_STATEMENT {
                return Err(self.expected("at most 4,000,000 names in one list"));
            }
            while self.tokens.take(':')? {
                self.id()?;
            }
            let vertex = self.drawing.vertex(&name, &block.defaults.node)?;
            nodes.push(vertex);
            if block.depth > 0 {
                block.subgraph.members.insert(vertex);
            }
            if !(self.tokens.take(',')? && self.is_at_id()) {
                return Ok(End::Nodes(nodes));
            }
        }
    }

    fn subgraph(&mut self, parent: &mut Block<'a>) -> Result<End, Mistake> {
        self.blocks += 1;
        let (mut id, mut is_named) = (self.blocks, false);
        if self.tokens.next != Token::Sign('{') {
            self.tokens.advance()?;
            if self.tokens.next != Token::Sign('{') {
                let name = self.id()?;
                (id, is_named) = (*self.ids.entry((parent.id, name)).or_insert(id), true);
            }
        }
        let subgraph = self.named.remove(&id).unwrap_or_default();
        let (known, mut defaults) = (subgraph.members.len(), parent.defaults.clone());
        defaults.node.add(&subgraph.defaults.node);
        defaults.edge.add(&subgraph.defaults.edge);
        let mut block = Block { id, depth: parent.depth + 1, subgraph, defaults };
        self.block(&mut block)?;

        let added = &block.subgraph.members.as_slice()[known..];
        if parent.depth > 0 {
            parent.subgraph.members.extend(added);
        }
        self.memberships += if is_named { added.len() } else { 0 };
        if self.ids.len() > MOST_NAMED_SUBGRAPHS || self.memberships > MAX_EDGES {
            return Err(self.expected("at most 1,000,000 named subgraphs, with 16,000,000 members"));
        } else if !is_named {
            return Ok(End::Unnamed(block.subgraph.members.into_iter().collect()));
        }
        self.named.insert(id, block.subgraph);
        Ok(End::Named(id))
    }

    /// Reads any lists of attributes.
    fn attributes(&mut self, are_wanted: bool) -> Result<Attributes<'a>, Mistake> {
        let mut attributes = Attributes::default();
        while self.tokens.take('[')? {
            while !self.tokens.take(']')? {
                let name = self.id()?;
                if !self.tokens.take('=')? {
                    return Err(
                        self.expected("`=` and a value; quote one like \"5/4\" or \"1e-3\"")
                    );
                }
                let value = self.id()?;
                if are_wanted {
                    self.drawing.attribute(&mut attributes, &name, value);
                }
                _ = self.tokens.take(',')? || self.tokens.take(';')?;
            }
        }
        Ok(attributes)
    }
}

impl End {
    fn vertices<'e>(
        &'e self,
        named: &'e HashMap<usize, Subgraph<'e>>,
    ) -> impl Iterator<Item = u32> {
        let (listed, subgraph) = match self {
            Self::Nodes(nodes) => (&nodes[..], None),
            Self::Unnamed(members) => (&members[..], None),
            Self::Named(id) => (&[][..], named.get(id)),
        };
        listed.iter().chain(subgraph.into_iter().flat_map(|subgraph| &subgraph.members)).copied()
    }
}
