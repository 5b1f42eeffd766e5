//! Reading a poset from a file, whose format is recognised by its content.

mod dot;
mod json;
mod lines;
mod relation;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::relation::Relation;
use crate::kit::Result;
use crate::kit::input::{LongLine, text_file};
use crate::poset::rules::{MOST_ELEMENTS, Shape};

const MEGABYTE_LIMIT: u64 = 64;
const MOST_LINES: usize = 8_000_000;
const LONGEST_NAME: usize = 1000;

type Mistake = crate::kit::input::Mistake<Problem>;

#[derive(Debug, PartialEq, thiserror::Error)]
enum Problem {
    #[error("there is no poset here; write one relation to a line, as `a < b`")]
    Empty,
    #[error("the relation has the cycle {0}, so it is no order; remove one of these steps")]
    Cycle(String),
    #[error(
        "there are more than {MOST_ELEMENTS} elements, and at least as many positions; choose a \
         smaller poset"
    )]
    TooLarge,
    #[error("the name {0} is over {LONGEST_NAME} bytes long; shorten it")]
    LongName(String),
    #[error("a quote is not closed")]
    Quote,
    #[error(
        "a sign such as < needs a name on each side; put a name that holds one in double quotes"
    )]
    Sign,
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
    #[error("{0}; a JSON poset maps each element to those above it, as {{\"a\": [\"b\", \"c\"]}}")]
    Json(String),
    #[error("an undirected graph does not say which end is lower; write `digraph` and `a -> b`")]
    Undirected,
    #[error("there are more than {MOST_LINES} lines; list only the covers")]
    ManyLines,
    #[error(transparent)]
    LongLine(#[from] LongLine),
    #[error(transparent)]
    Dot(crate::kit::input::dot::Problem),
}

impl Problem {
    fn on(self, line: usize) -> Mistake {
        Mistake::on(line, self)
    }
}

/// The poset in a file, or in standard input for `-`, and the names of its elements. Neither
/// depends on the file's format or order.
pub fn file(path: &Path) -> Result<(Shape, Vec<String>)> {
    let (name, text) = text_file::read(path, MEGABYTE_LIMIT)?;
    parse(&text).map_err(|mistake| mistake.in_file(&name))
}

fn parse(text: &str) -> Result<(Shape, Vec<String>), Mistake> {
    let mut relation = Relation::default();
    let without = |starts: &[&str]| -> String {
        let is_remark =
            |line: &str| starts.iter().any(|start| line.trim_start().starts_with(start));
        // Lines are emptied, which keeps the numbering.
        text.lines().flat_map(|line| [if is_remark(line) { "" } else { line }, "\n"]).collect()
    };
    let (unfenced, bare) = (without(&["```"]), without(&["```", "#", "%", "//"]));
    if dot::recognises(&unfenced) {
        dot::read(&unfenced, &mut relation)?;
    } else if json::recognises(&bare) {
        LongLine::check_lists::<Problem>(&bare)?;
        json::read(bare.trim_end(), &mut relation)?;
    } else if bare.lines().filter(|line| !line.is_empty()).nth(MOST_LINES).is_some() {
        return Err(Mistake { line: None, problem: Problem::ManyLines });
    } else {
        LongLine::check::<Problem>(&bare)?;
        lines::read(&bare, &mut relation)?;
    }
    relation.into_poset().map_err(|problem| Mistake { line: None, problem })
}
