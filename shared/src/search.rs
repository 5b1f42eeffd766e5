//! The user's side of a search: options in, tables out.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::figure::{Figure, Playboard};
use crate::{Id, Keys, Part, Registry, Results, Row, RowSink, SearchError, Table};

/// A search with its parameters: what `nimgrid run` runs.
///
/// A value's JSON is the job's identity and the `parameters` of the gRPC API, so two spellings of
/// one job must give equal values. The exception is a last field called `$typed`: it may keep the
/// user's own spelling, for [`describe`](Search::describe), and is no part of the identity.
pub trait Search: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The word after `nimgrid run`.
    const NAME: &'static str;
    /// What its size is counted in, in the plural: `sets`, `positions`.
    const ITEMS: &'static str;

    /// Its flags, which are also the keys of a job file. The doc comment is its `--help`, and
    /// `after_help` gives an example.
    type Options: clap::Args;

    /// Registers each type of [`Part`] that it uses, and its [`Game`]s.
    fn register(registry: &mut Registry);

    /// Reads the user's options and files, on the user's machine.
    fn from_options(options: Self::Options, inputs: &mut Inputs) -> Result<Self, SearchError>;

    /// The parameters in short, much as they would be typed: `--max-move 1..30`.
    fn describe(&self) -> String;

    /// Its parts, in the order in which to run them, or why the parameters are invalid. They may
    /// come straight from the gRPC API; the engine calls no other method if this fails.
    fn parts(&self) -> Result<Vec<PartSpec>, SearchError>;

    /// Its CPU time for `--dry-run`, where the parts' estimates would mislead. This may sample for a
    /// few seconds. `inputs` holds the job's [`Inputs`].
    fn forecast(&self, _inputs: &dyn Results) -> Result<Forecast, SearchError> {
        Ok(Forecast::AsEstimated)
    }

    /// Its tables. `run` prints the first.
    fn tables(&self) -> Vec<Table>;

    /// Streams the rows of one of its [`tables`](Search::tables), leaving out unfinished parts. A
    /// search whose plan may change reads `results.parts_of(self)`.
    fn rows(
        &self,
        table: &str,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError>;

    /// Streams at least those [`rows`](Search::rows) that have the values in `keys`, which come from
    /// a user and may be nonsense.
    fn rows_with(
        &self,
        table: &str,
        _keys: &Keys,
        results: &dyn Results,
        sink: &mut RowSink<'_>,
    ) -> Result<(), SearchError> {
        self.rows(table, results, sink)
    }

    /// What `nimgrid plot` draws, if enough is finished.
    fn figure(&self, _results: &dyn Results) -> Result<Option<Figure>, SearchError> {
        Ok(None)
    }

    /// A position to click through in the dashboard, by default the first, if the game is played
    /// on squares and is solved.
    fn playboard(
        &self,
        _position: Option<&str>,
        _results: &dyn Results,
    ) -> Result<Option<Playboard>, SearchError> {
        Ok(None)
    }
}

/// How long a job will take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Forecast {
    /// The sum of its parts' [estimates](Part::estimate).
    AsEstimated,
    /// So much CPU time on one recent core.
    Seconds(f64),
    /// Nobody can say.
    Unknown,
}

/// One position, explained: what `nimgrid solve` runs. The type is the command's arguments.
pub trait Game: clap::Args + 'static {
    /// The word after `nimgrid solve`.
    const NAME: &'static str;

    /// Says who wins, how and why. `results` holds the store's finished parts, if there is a store;
    /// it is opened only when asked.
    fn explain(self, results: &dyn Results) -> Result<Explanation, SearchError>;

    /// Streams rows in place of an explanation, and says so, if the arguments ask for more than
    /// should be held in memory.
    fn list(&self, _results: &dyn Results, _to: &mut dyn Listener) -> Result<bool, SearchError> {
        Ok(false)
    }
}

/// Takes what a [`Game`] lists. It may end that early, with an error.
pub trait Listener {
    /// Whether the rows are to be one sequence of whole numbers: a(n) alone, or n and a(n).
    fn wants_a_sequence(&self) -> bool;

    /// Takes the columns, before any row.
    fn begin(&mut self, table: Table) -> Result<(), SearchError>;

    /// Takes a row.
    fn row(&mut self, row: Row) -> Result<(), SearchError>;
}

/// What `nimgrid solve` prints.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// For people; it ends with a newline.
    pub text: String,
    /// The same facts for `--format csv` and `json`.
    pub table: Table,
    /// The rows of `table`.
    pub rows: Vec<Row>,
}

/// The contents of a job's files, which travel with it.
#[derive(Clone, Debug, Default)]
pub struct Inputs(BTreeMap<Id, Bytes>);

impl Inputs {
    /// Adds up to 64 MB of content, in the canonical form that the search has chosen for it. The
    /// search keeps the returned name among its parameters.
    pub fn add(&mut self, content: Vec<u8>) -> Id {
        let id = Id::of_input(&content);
        self.0.insert(id, content.into());
        id
    }

    /// Each input with its name.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Bytes)> {
        self.0.iter().map(|(id, content)| (*id, content))
    }
}

/// A [`Part`] of any type, written out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartSpec {
    /// Its [`Part::KIND`].
    pub kind: String,
    /// Its fields as JSON.
    pub parameters: String,
}

impl PartSpec {
    /// Writes out `part`.
    pub fn of<P: Part>(part: &P) -> Result<Self, SearchError> {
        let parameters = serde_json::to_string(part).map_err(SearchError::failed)?;
        Ok(Self { kind: P::KIND.to_owned(), parameters })
    }

    /// The name under which its answer and blocks are kept.
    pub fn id(&self) -> Id {
        Id::of(&[b"part", self.kind.as_bytes(), self.parameters.as_bytes()])
    }

    /// Reads back the part, which must be of this type's kind.
    pub fn read<P: Part>(&self) -> Result<P, SearchError> {
        if self.kind != P::KIND {
            return Err(SearchError::failed(format!("the search cannot read {}", self.kind)));
        }
        serde_json::from_str(&self.parameters).map_err(SearchError::damaged)
    }
}
