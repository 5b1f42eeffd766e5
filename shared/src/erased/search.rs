//! A [`Search`] of any type.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::Result;
use crate::figure::{Figure, Playboard};
use crate::{
    BlockId, Bytes, Forecast, Id, Keys, PartSpec, Results, RowSink, Search, SearchError, Table,
};

/// A valid [`Search`] of any type, with the parts that its tables are read from.
pub trait AnySearch: Send + Sync {
    /// Its parameters as canonical JSON.
    fn parameters(&self) -> Result<String>;
    /// See [`Search::ITEMS`].
    fn items(&self) -> &'static str;
    /// See [`Search::describe`].
    fn describe(&self) -> String;
    /// The parts that a stored job recorded, or the [`Search::parts`] of a new one.
    fn parts(&self) -> &[PartSpec];
    /// See [`Search::forecast`].
    fn forecast(&self, inputs: &dyn Results) -> Result<Forecast>;
    /// See [`Search::tables`].
    fn tables(&self) -> Vec<Table>;
    /// See [`Search::rows`].
    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink<'_>) -> Result<()>;
    /// See [`Search::rows_with`].
    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<()>;
    /// See [`Search::figure`].
    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>>;
    /// See [`Search::playboard`].
    fn playboard(&self, position: Option<&str>, results: &dyn Results)
    -> Result<Option<Playboard>>;
}

pub(crate) struct ErasedSearch<S> {
    search: S,
    parts: Vec<PartSpec>,
    recorded: OnceLock<HashSet<Id>>,
    planned: OnceLock<HashSet<Id>>,
}

impl<S: Search> ErasedSearch<S> {
    pub fn new(search: S, parts: Vec<PartSpec>) -> Self {
        Self { search, parts, recorded: OnceLock::new(), planned: OnceLock::new() }
    }

    /// Whether the search plans this part today, though the job did not record it.
    fn is_replanned(&self, part: Id) -> bool {
        let ids = |parts: &[PartSpec]| parts.iter().map(PartSpec::id).collect();
        let planned = || ids(&self.search.parts().unwrap_or_default());
        !self.recorded.get_or_init(|| ids(&self.parts)).contains(&part)
            && self.planned.get_or_init(planned).contains(&part)
    }
}

impl<S: Search> AnySearch for ErasedSearch<S> {
    fn parameters(&self) -> Result<String> {
        serde_json::to_string(&self.search).map_err(SearchError::failed)
    }

    fn items(&self) -> &'static str {
        S::ITEMS
    }

    fn describe(&self) -> String {
        self.search.describe()
    }

    fn parts(&self) -> &[PartSpec] {
        &self.parts
    }

    fn forecast(&self, inputs: &dyn Results) -> Result<Forecast> {
        self.search.forecast(inputs)
    }

    fn tables(&self) -> Vec<Table> {
        self.search.tables()
    }

    fn rows(&self, table: &str, results: &dyn Results, sink: &mut RowSink<'_>) -> Result<()> {
        self.search.rows(table, &OfJob(self, results), sink)
    }

    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<()> {
        self.search.rows_with(table, keys, &OfJob(self, results), sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>> {
        self.search.figure(&OfJob(self, results))
    }

    fn playboard(
        &self,
        position: Option<&str>,
        results: &dyn Results,
    ) -> Result<Option<Playboard>> {
        self.search.playboard(position, &OfJob(self, results))
    }
}

/// Results as one job sees them.
struct OfJob<'a, S>(&'a ErasedSearch<S>, &'a dyn Results);

impl<S: Search> Results for OfJob<'_, S> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>> {
        self.1.finished_specs(kind)
    }

    /// A search that reads by a plan that has changed would show a finished job with empty tables.
    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>> {
        match self.1.encoded_answer(part)? {
            None if self.0.is_replanned(part) => Err(SearchError::failed(
                "this program looks for other parts than the job recorded; use the one that ran it",
            )),
            answer => Ok(answer),
        }
    }

    fn content(&self, block: BlockId) -> Result<Bytes> {
        self.1.content(block)
    }

    fn encoded_stage(&self, part: Id) -> Result<Option<(Bytes, Bytes)>> {
        self.1.encoded_stage(part)
    }

    fn recorded_parts(&self) -> Option<&[PartSpec]> {
        Some(&self.0.parts)
    }
}

/// The table that a user asked for; an empty name means the first.
pub fn choose_table(search: &dyn AnySearch, name: &str) -> Result<Table> {
    let tables = search.tables();
    let found =
        tables.iter().find(|table| name.is_empty() || table.name.eq_ignore_ascii_case(name));
    found.cloned().ok_or_else(|| {
        let names: Vec<&str> = tables.iter().map(|table| &table.name[..]).collect();
        SearchError::bad_input(format!("this job has no table '{name}'; try {}", names.join(", ")))
    })
}
