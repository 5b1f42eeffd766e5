//! The poset in a file, or the family in a digraph6 stream.

use std::path::Path;

use nimgrid_shared::{Inputs, SearchError};

use super::Source;
use super::relation::Relation;
use crate::kit::Result;
use crate::kit::input::digraph::{self, Digraph, Format, Purpose, Reader};
use crate::kit::input::text_file;
use crate::kit::wording::quote;
use crate::poset::parts::{Listing, Member};
use crate::poset::rules::MOST_ELEMENTS;

const MEGABYTE_LIMIT: u64 = 64;
const LONGEST_NAME: usize = 1000;

pub type Mistake = crate::kit::input::Mistake<Problem>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    File(#[from] digraph::Problem),
    #[error("the relation has the cycle {0}, so it is no order; remove one of these steps")]
    Cycle(String),
    #[error("the name {0} is over {LONGEST_NAME} bytes long; shorten it")]
    LongName(String),
}

pub fn reader(format: Option<Format>) -> Reader {
    Reader { most_vertices: MOST_ELEMENTS, ..Reader::new(Purpose::Order, format) }
}

/// Reads a file, or standard input for `-`. A poset does not depend on the file's format or order.
pub fn read(path: &Path, format: Option<Format>, inputs: &mut Inputs) -> Result<Source> {
    let (name, text) = text_file::read(path, MEGABYTE_LIMIT)?;
    let (mut reader, mut listing, mut last) = (reader(format), Listing::default(), None);
    let read = reader.read(text, |graph, _| {
        if let Some((code, before)) = last.replace((graph.code.clone(), relation(&graph)?)) {
            listing.add(member(code, &before), inputs);
        }
        Ok(())
    });
    read.map_err(|mistake: Mistake| mistake.in_file(&name))?;
    reader.tell(&name);
    let (code, last) = last.ok_or_else(|| SearchError::bad_input(format!("{name} is empty")))?;
    if !listing.is_empty() {
        listing.add(member(code, &last), inputs);
        return Ok(Source::Family(listing.finish(inputs)));
    }
    let (shape, names) = last.into_poset();
    let names = serde_json::to_vec(&names).map_err(SearchError::failed)?;
    Ok(Source::File { shape, names: inputs.add(names) })
}

pub fn relation(graph: &Digraph) -> Result<Relation, Mistake> {
    let names: Vec<String> = (0..graph.vertices.len()).map(|v| graph.names.of(v).into()).collect();
    if let Some(long) = names.iter().position(|name| name.len() > LONGEST_NAME) {
        return Err(Mistake::on(graph.vertices[long].line, Problem::LongName(quote(&names[long]))));
    }
    let line = graph.code.as_ref().map(|_| graph.vertices[0].line);
    Relation::new(names, &graph.edges)
        .map_err(|cycle| Mistake { line, problem: Problem::Cycle(cycle) })
}

fn member(code: Option<String>, relation: &Relation) -> Member {
    let numbers = relation.names.iter().filter_map(|name| name.parse().ok()).collect();
    Member { code: code.unwrap_or_default(), numbers, lower: relation.lower.clone() }
}
