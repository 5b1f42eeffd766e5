//! Reading graphs, in a format that is recognised by content.

mod digraph6;
mod dimacs;
mod dot;
mod draft;
mod edge_list;
mod number;
mod pgsolver;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::draft::Draft;
use crate::cycle::rules::{Graph, MAX_EDGES, MAX_VERTICES};
use crate::kit::input::LongLine;
use crate::kit::wording::quote;

const DEAD_END: &str = "a player who has no move loses";

type Mistake = crate::kit::input::Mistake<Problem>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("there is no graph here; write one edge to a line, as `a b 3`")]
    Empty,
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("{0} is not a weight; write one as -3, 0.25, 1e6 or 5/4")]
    Weight(String),
    #[error(
        "{0} is not a weight; if this line is a title, start it with #, and if a header, call its columns from, to and weight"
    )]
    TitleOrWeight(String),
    #[error("this edge stands above the header; move it down, or start it with # if it is a title")]
    AboveHeader,
    #[error(
        "{0} may have a decimal mark or a thousands separator; use no separators, and decimal points throughout"
    )]
    Separator(String),
    #[error(
        "this weight has too many digits, alone or beside the others, to be summed exactly in 128 bits"
    )]
    Precision,
    #[error("this edge has no weight, though others do")]
    NoWeight,
    #[error("the vertex {0} has no weight, though others do")]
    NoVertexWeight(String),
    #[error("the edges have no weights; give each one, or try every weighting with --weights A..B")]
    NoWeights,
    #[error(
        "the graph has its own weights, which --weights would replace; leave out one or the other"
    )]
    HasWeights,
    #[error("{0} is not an owner; write 0 or max, 1 or min")]
    Owner(String),
    #[error("the vertex {0} has no owner, though others do")]
    NoOwner(String),
    #[error("the vertex {0} is defined twice, or with two owners")]
    Twice(String),
    #[error("there is no vertex {0}; is the file cut short?")]
    NoVertex(String),
    #[error(
        "the header announces {announced} {what}, and there are {found}; is the file cut short?"
    )]
    Count { what: &'static str, announced: usize, found: usize },
    #[error("the file ends inside {0}; is it cut short?")]
    CutShort(&'static str),
    #[error("--start names {0}, which is no vertex; the first is {1}")]
    Start(String, String),
    #[error("the vertex {0} has no move; give it one, or use --dead-ends lose or loop")]
    DeadEnd(String),
    #[error("a graph has at most {MAX_VERTICES} vertices and {MAX_EDGES} edges")]
    TooLarge,
    #[error(transparent)]
    LongLine(#[from] LongLine),
    #[error(transparent)]
    Dot(crate::kit::input::dot::Problem),
}

/// What to do about a vertex with no move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeadEnds {
    /// The player who is to move there loses
    #[default]
    Lose,
    /// Add a loop, of the vertex's weight or 0
    Loop,
    /// Refuse the graph
    Error,
}

/// What becomes of the weights in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weights {
    #[default]
    Needed,
    Unused,
    /// They come from elsewhere.
    Supplied,
}

/// How to turn files into graphs, and what the user should be told about it.
#[derive(Default)]
pub struct Reader {
    pub start: Option<String>,
    pub dead_ends: DeadEnds,
    pub weights: Weights,
    pub ignores_owners: bool,
    pub notes: BTreeSet<String>,
}

impl Reader {
    /// Passes on each graph in `text`. Only digraph6 holds several, which are labelled by their code.
    pub fn read(
        &mut self,
        label: &str,
        text: &str,
        each: &mut dyn FnMut(Graph),
    ) -> Result<(), Mistake> {
        let mut draft = Draft::default();
        if digraph6::recognises(text) {
            return lines(text).try_for_each(|(line, code)| {
                let (draft, code) = digraph6::read(line, code)?;
                self.finish(draft, code).map(&mut *each)
            });
        } else if dot::recognises(text) {
            dot::read(text, &mut draft)?;
        } else if dimacs::recognises(text) {
            dimacs::read(text, &mut draft)?;
        } else if pgsolver::recognises(text) {
            pgsolver::read(text, &mut draft)?;
        } else {
            LongLine::check::<Problem>(text)?;
            edge_list::read(text, &mut draft)?;
        }
        self.finish(draft, label).map(each)
    }

    fn finish(&mut self, mut draft: Draft, label: &str) -> Result<Graph, Mistake> {
        draft.check()?;
        let whole_file = |problem| Err(Mistake { line: None, problem });
        match (self.weights, draft.has_weights()) {
            (Weights::Needed, false) => return Err(draft.no_weights()),
            (Weights::Supplied, true) => return whole_file(Problem::HasWeights),
            (Weights::Unused, true) => draft.note("weights play no part in the repetition game"),
            _ => {}
        }
        if let Some(start) = &self.start {
            let Some(vertex) = (0..draft.vertices.len()).find(|&v| draft.names.of(v) == *start)
            else {
                return whole_file(Problem::Start(quote(start), quote(&draft.names.of(0))));
            };
            draft.start = Some(vertex as u32);
        }
        if self.ignores_owners && draft.vertices[0].owner.is_some() {
            draft.note("owners are ignored: in the first-cycle game, turns alternate");
            draft.vertices.iter_mut().for_each(|vertex| vertex.owner = None);
        }
        let mut dead_ends = draft.dead_ends();
        match (dead_ends.first().map(|&vertex| vertex as usize), self.dead_ends) {
            (Some(vertex), DeadEnds::Error) => {
                let problem = Problem::DeadEnd(quote(&draft.names.of(vertex)));
                return Err(Mistake::on(draft.vertices[vertex].line, problem));
            }
            (Some(vertex), DeadEnds::Lose) => {
                // One example is enough for a whole family.
                if !self.notes.iter().any(|note| note.starts_with(DEAD_END)) {
                    let (name, label) = (quote(&draft.names.of(vertex)), quote(label));
                    draft.note(format!("{DEAD_END}, as at {name} in {label}; see --dead-ends"));
                }
                dead_ends.clear();
            }
            _ => {}
        }
        self.notes.append(&mut draft.notes);
        Ok(Graph { label: label.to_owned(), ..draft.into_graph(&dead_ends) })
    }
}

/// The lines that are neither blank nor comments, trimmed, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let numbered = (1..).zip(text.lines().map(str::trim));
    numbered.filter(|(_, line)| !is_remark(line))
}

fn is_remark(line: &str) -> bool {
    line.is_empty()
        || line.starts_with(['#', '%'])
        || line.starts_with("//")
        || line.starts_with("```")
}
