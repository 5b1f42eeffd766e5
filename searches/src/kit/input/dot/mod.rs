//! The grammar of Graphviz DOT. A [`Builder`] gives vertices, edges and attributes their meaning.

mod tokens;

use std::borrow::Cow;
use std::collections::HashSet;

use self::tokens::{Token, Tokens};
use super::Mistake;

const MAX_NESTING: usize = 64;
const LONGEST_CHAIN: usize = 4_000_000;

pub type SyntaxError = Mistake<Problem>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("the file ends inside {0}; is it cut short?")]
    CutShort(&'static str),
}

/// Takes what a file says, in the file's order.
pub trait Builder<'a> {
    /// What it keeps of the attributes of a vertex or an edge.
    type Attributes: Clone + Default;
    type Error: From<SyntaxError>;

    fn begin(&mut self, is_directed: bool, is_strict: bool) -> Result<(), Self::Error>;

    /// The calls that follow are about this line.
    fn reach(&mut self, line: usize);

    /// The number of the vertex with this name. If it is new, it has the `defaults`.
    fn vertex(&mut self, name: &str, defaults: &Self::Attributes) -> Result<u32, Self::Error>;

    fn edge(&mut self, from: u32, to: u32, with: &Self::Attributes) -> Result<(), Self::Error>;

    /// Adds an attribute, whose name is in lower case.
    fn attribute(&mut self, _into: &mut Self::Attributes, _name: &str, _value: Cow<'a, str>) {}

    /// Gives attributes to a vertex.
    fn describe(&mut self, _vertex: u32, _with: &Self::Attributes) -> Result<(), Self::Error> {
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Defaults<Attributes> {
    node: Attributes,
    edge: Attributes,
}

struct Parser<'a, 'b, B> {
    tokens: Tokens<'a>,
    builder: &'b mut B,
}

pub fn recognises(text: &str) -> bool {
    let Ok(mut tokens) = Tokens::new(text) else { return false };
    let first: Vec<Token> = (0..4).map_while(|_| tokens.advance().ok()).collect();
    let is_graph = |token: &Token| token.is_keyword("digraph") || token.is_keyword("graph");
    let after_strict = &first[usize::from(first.first().is_some_and(|t| t.is_keyword("strict")))..];
    after_strict.first().is_some_and(is_graph) && after_strict.contains(&Token::Sign('{'))
}

/// Reads a text that is [recognised](recognises).
pub fn read<'a, B: Builder<'a>>(text: &'a str, builder: &mut B) -> Result<(), B::Error> {
    let mut tokens = Tokens::new(text)?;
    let is_strict = tokens.next.is_keyword("strict");
    if is_strict {
        tokens.advance()?;
    }
    builder.begin(tokens.advance()?.is_keyword("digraph"), is_strict)?;
    if tokens.next != Token::Sign('{') {
        tokens.advance()?;
    }
    let mut parser = Parser { tokens, builder };
    parser.block(Defaults::default(), 0)?;
    match parser.tokens.next {
        Token::End => Ok(()),
        _ => Err(parser.expected("the end of the file after the graph's `}`")),
    }
}

impl<'a, B: Builder<'a>> Parser<'a, '_, B> {
    fn expected(&self, what: &'static str) -> B::Error {
        let is_cut = self.tokens.next == Token::End;
        let problem = if is_cut { Problem::CutShort("the graph") } else { Problem::Expected(what) };
        Mistake::on(self.tokens.line, problem).into()
    }

    fn id(&mut self) -> Result<Cow<'a, str>, B::Error> {
        let id = match &self.tokens.next {
            Token::Word(word) => Cow::from(*word),
            Token::Quoted(text) => text.clone(),
            _ => return Err(self.expected("a name or a number")),
        };
        self.builder.reach(self.tokens.line);
        self.tokens.advance()?;
        Ok(id)
    }

    /// Reads `{ … }`, and returns the vertices in it.
    fn block(
        &mut self,
        mut defaults: Defaults<B::Attributes>,
        depth: usize,
    ) -> Result<Vec<u32>, B::Error> {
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
                    let attributes = match keyword {
                        "node" => Some(&mut defaults.node),
                        "edge" => Some(&mut defaults.edge),
                        _ => None,
                    };
                    self.attributes(attributes)?;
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
        defaults: &Defaults<B::Attributes>,
        depth: usize,
    ) -> Result<impl Iterator<Item = u32> + use<B>, B::Error> {
        let mut ends = vec![self.end(defaults, depth)?];
        while self.tokens.next == Token::Arrow {
            if ends.len() > LONGEST_CHAIN {
                return Err(self.expected("at most 4,000,000 edges in one statement"));
            }
            self.tokens.advance()?;
            ends.push(self.end(defaults, depth)?);
        }
        let mut attributes =
            if ends.len() > 1 { defaults.edge.clone() } else { Default::default() };
        self.attributes(Some(&mut attributes))?;
        if let [vertices] = &ends[..] {
            vertices.iter().try_for_each(|&vertex| self.builder.describe(vertex, &attributes))?;
        }
        for pair in ends.windows(2) {
            for (&from, &to) in
                pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to)))
            {
                self.builder.edge(from, to, &attributes)?;
            }
        }
        Ok(ends.into_iter().flatten())
    }

    /// One end of an edge: a vertex, or a subgraph's. A graph's `name = value` gives none.
    fn end(
        &mut self,
        defaults: &Defaults<B::Attributes>,
        depth: usize,
    ) -> Result<Vec<u32>, B::Error> {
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
        Ok(vec![self.builder.vertex(&name, &defaults.node)?])
    }

    /// Reads any lists of attributes. Those of a whole graph go nowhere.
    fn attributes(&mut self, mut into: Option<&mut B::Attributes>) -> Result<(), B::Error> {
        while self.tokens.take('[')? {
            while !self.tokens.take(']')? {
                let name = self.id()?.to_lowercase();
                if !self.tokens.take('=')? {
                    return Err(
                        self.expected("`=` and a value; quote one like \"5/4\" or \"1e-3\"")
                    );
                }
                let value = self.id()?;
                if let Some(into) = &mut into {
                    self.builder.attribute(into, &name, value);
                }
                _ = self.tokens.take(',')? || self.tokens.take(';')?;
            }
        }
        Ok(())
    }
}
