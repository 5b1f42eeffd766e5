//! Why a file is no digraph.

use super::MAX_EDGES;
use crate::kit::input::LongLine;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("there is no graph here; write one edge to a line, as `a b 3`")]
    NoGraph,
    #[error("there is no poset here; write one relation to a line, as `a < b`")]
    NoPoset,
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("the file ends inside {0}; is it cut short?")]
    CutShort(&'static str),
    #[error("this is not valid {0}: {1}")]
    Malformed(&'static str, String),
    #[error(
        "this looks like {0}, which nimgrid does not read; save it as an edge list or GraphML, or \
         if it is an edge list already, add --input-format edges"
    )]
    Foreign(&'static str),
    #[error("this is {0}, which nimgrid does not read; {1}")]
    Unsupported(&'static str, &'static str),
    #[error("there are more than {0} {1}, which is the limit")]
    TooMany(usize, &'static str),
    #[error(transparent)]
    LongLine(#[from] LongLine),

    #[error(
        "the header announces {announced} {what}, and there are {found}; is the file cut short?"
    )]
    TooFew { what: &'static str, announced: usize, found: usize },
    #[error("the header is too small: it announces {announced} {what}, and there are {found}")]
    SmallHeader { what: &'static str, announced: usize, found: usize },
    #[error("the header is too small: it allows ids up to {announced}, and {highest} is used")]
    SmallIdBound { announced: usize, highest: usize },
    #[error("there is no vertex {0}; is the file cut short?")]
    NoVertex(String),
    #[error("the vertex {0} is defined twice, or with two owners")]
    Twice(String),
    #[error("{0} is not an owner; write 0 or max, 1 or min")]
    Owner(String),
    #[error("an undirected graph does not say which end is lower; save it as a directed one")]
    Undirected,

    #[error("{0} is not a weight; write one as -3, 0.25, 1e6 or 5/4")]
    Weight(String),
    #[error(
        "{0} is not a weight; if this line is a title, start it with #, and if a header, call its \
         columns from, to and weight"
    )]
    TitleOrWeight(String),
    #[error(
        "{0} may have a decimal mark or a thousands separator; use no separators, and decimal \
         points throughout"
    )]
    Separator(String),
    #[error(
        "this weight has too many digits, alone or beside the others, to be summed exactly in 128 bits"
    )]
    Precision,
    #[error("--weight-column names {0}, and no such column or attribute holds a weight{1}")]
    NoColumn(String, String),

    #[error("this edge stands above the header; move it down, or start it with # if it is a title")]
    AboveHeader,
    #[error(
        "this line has {found} cells, and line {line} has {expected}; put a name with spaces or a \
         decimal comma in double quotes, and start a title with #"
    )]
    Ragged { found: usize, line: usize, expected: usize },
    #[error(
        "a sign such as < needs a name on each side; put a name that holds one in double quotes"
    )]
    Sign,
    #[error("{0} cannot lie below itself; write <= or remove this line")]
    BelowItself(String),
    #[error(
        "expected a name, or two as `a b` or `a < b`, but found {0}; put a name with spaces or \
         commas in double quotes, and start a title or comment with #"
    )]
    Names(usize),
    #[error(
        "{0} may be a title, a name or a relation; start a title with #, put a name in double \
         quotes, and write a relation as `a < b`"
    )]
    Unclear(String),
    #[error(
        "{0} is not a pair; a bracket or brace list holds pairs such as (1, 2), and an adjacency \
         matrix or a list of each vertex's neighbours is not read"
    )]
    NotAPair(String),
    #[error("{0} is neither text nor a number, so it names nothing")]
    NotAName(String),
}

impl Problem {
    pub(super) const TOO_MANY_EDGES: Self = Self::TooMany(MAX_EDGES, "edges");
    pub(super) const MATRIX: Self = Self::Foreign("an adjacency matrix");
    pub(super) const ADJACENCY_LIST: Self = Self::Foreign("an adjacency list");

    /// What is wrong with a header's count, if anything.
    pub(super) fn of_count(what: &'static str, announced: usize, found: usize) -> Option<Self> {
        match found.cmp(&announced) {
            std::cmp::Ordering::Less => Some(Self::TooFew { what, announced, found }),
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Greater => Some(Self::SmallHeader { what, announced, found }),
        }
    }
}
