//! Graphviz DOT, with each arrow from an element to one above it.

use super::{Mistake, Problem, Relation};
pub use crate::kit::input::dot::recognises;
use crate::kit::input::dot::{self, Builder, SyntaxError};

/// An arrow between two subgraphs stands for many, so the size of a file does not bound them.
const MOST_ARROWS: usize = 100_000_000;

struct Arrows<'r> {
    relation: &'r mut Relation,
    line: usize,
    count: usize,
}

pub fn read(text: &str, relation: &mut Relation) -> Result<(), Mistake> {
    dot::read(text, &mut Arrows { relation, line: 1, count: 0 })
}

impl From<SyntaxError> for Mistake {
    fn from(SyntaxError { line, problem }: SyntaxError) -> Self {
        Self { line, problem: Problem::Dot(problem) }
    }
}

impl Builder<'_> for Arrows<'_> {
    type Attributes = ();
    type Error = Mistake;

    fn begin(&mut self, is_directed: bool, _is_strict: bool) -> Result<(), Mistake> {
        if is_directed { Ok(()) } else { Err(Mistake { line: None, problem: Problem::Undirected }) }
    }

    fn reach(&mut self, line: usize) {
        self.line = line;
    }

    fn vertex(&mut self, name: &str, (): &()) -> Result<u32, Mistake> {
        // The name is what Graphviz would show.
        let parts: Vec<String> = name.split("\\\\").map(|part| part.replace("\\n", "\n")).collect();
        let element = self.relation.element(&parts.join("\\"));
        element.map(|element| element as u32).map_err(|problem| problem.on(self.line))
    }

    fn edge(&mut self, from: u32, to: u32, (): &()) -> Result<(), Mistake> {
        self.count += 1;
        if self.count > MOST_ARROWS {
            return Err(
                Problem::Dot(dot::Problem::Expected("at most 100 million arrows")).on(self.line)
            );
        }
        self.relation.relate(from as usize, to as usize);
        Ok(())
    }
}
