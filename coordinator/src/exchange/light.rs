//! The blocks of a light export: those that are read when its small tables are.

use std::cell::RefCell;
use std::collections::HashSet;

use nimgrid_shared::engine::AnySearch;
use nimgrid_shared::{BlockId, Bytes, Id, PartSpec, Results, SearchError};

/// The most rows of a small table.
const SMALL_ROWS: u32 = 100_000;

pub fn needed_blocks(
    search: &dyn AnySearch,
    results: &dyn Results,
) -> Result<HashSet<BlockId>, SearchError> {
    let mut needed = HashSet::new();
    for table in search.tables() {
        let (watched, mut rows) = (Watched { results, read: RefCell::default() }, 0..SMALL_ROWS);
        match search
            .rows(&table.name, &watched, &mut |_| rows.next().map(drop).ok_or(SearchError::Stopped))
        {
            Ok(()) => needed.extend(watched.read.take()),
            Err(SearchError::Stopped | SearchError::LeftOut) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(needed)
}

struct Watched<'a> {
    results: &'a dyn Results,
    read: RefCell<HashSet<BlockId>>,
}

impl Results for Watched<'_> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        self.results.finished_specs(kind)
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        self.results.encoded_answer(part)
    }

    fn content(&self, block: BlockId) -> Result<Bytes, SearchError> {
        self.read.borrow_mut().insert(block);
        self.results.content(block)
    }
}
