//! A [`Search`] of any type.

use crate::figure::{Figure, Playboard};
use crate::{Keys, PartSpec, Results, RowSink, Search, SearchError, Table};

/// A valid [`Search`] of any type.
pub trait AnySearch: Send + Sync {
    /// Its parameters as canonical JSON.
    fn parameters(&self) -> Result<String, SearchError>;
    /// See [`Search::ITEMS`].
    fn items(&self) -> &'static str;
    /// See [`Search::describe`].
    fn describe(&self) -> String;
    /// See [`Search::parts`].
    fn parts(&self) -> Result<Vec<PartSpec>, SearchError>;
    /// See [`Search::tables`].
    fn tables(&self) -> Vec<Table>;
    /// See [`Search::rows`].
    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError>;
    /// See [`Search::rows_with`].
    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError>;
    /// See [`Search::figure`].
    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>, SearchError>;
    /// See [`Search::playboard`].
    fn playboard(
        &self,
        position: Option<&str>,
        results: &dyn Results,
    ) -> Result<Option<Playboard>, SearchError>;
}

pub(crate) struct ErasedSearch<S>(pub S);

impl<S: Search> AnySearch for ErasedSearch<S> {
    fn parameters(&self) -> Result<String, SearchError> {
        serde_json::to_string(&self.0).map_err(SearchError::failed)
    }

    fn items(&self) -> &'static str {
        S::ITEMS
    }

    fn describe(&self) -> String {
        self.0.describe()
    }

    fn parts(&self) -> Result<Vec<PartSpec>, SearchError> {
        self.0.parts()
    }

    fn tables(&self) -> Vec<Table> {
        self.0.tables()
    }

    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        self.0.rows(table, results, sink)
    }

    fn rows_with(
        &self,
        table: &str,
        keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        self.0.rows_with(table, keys, results, sink)
    }

    fn figure(&self, results: &dyn Results) -> Result<Option<Figure>, SearchError> {
        self.0.figure(results)
    }

    fn playboard(
        &self,
        position: Option<&str>,
        results: &dyn Results,
    ) -> Result<Option<Playboard>, SearchError> {
        self.0.playboard(position, results)
    }
}

/// The table that a user asked for; an empty name means the first.
pub fn choose_table(search: &dyn AnySearch, name: &str) -> Result<Table, SearchError> {
    let tables = search.tables();
    let found =
        tables.iter().find(|table| name.is_empty() || table.name.eq_ignore_ascii_case(name));
    found.cloned().ok_or_else(|| {
        let names: Vec<&str> = tables.iter().map(|table| &table.name[..]).collect();
        SearchError::bad_input(format!("this job has no table '{name}'; try {}", names.join(", ")))
    })
}
