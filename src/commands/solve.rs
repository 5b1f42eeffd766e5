//! `solve`.

use anyhow::{Context as _, Result};
use clap::ArgMatches;
use nimgrid_client::{Client, StoredResults};
use nimgrid_shared::{Listener, Row, SearchError, Table};

use super::Context;
use crate::output::{Format, Printer, print_text};

pub fn solve(matches: &ArgMatches, client: &mut Client, context: &Context) -> Result<()> {
    let (game, flags) = matches.subcommand().context("no game was given")?;
    let results = StoredResults::new(client);
    let mut stream = Stream { format: context.format, printer: None, failure: None };
    let listed =
        tokio::task::block_in_place(|| context.registry.list(game, flags, &results, &mut stream));
    if !matches!(listed, Ok(false)) {
        return stream.finish(listed);
    }
    let explanation =
        tokio::task::block_in_place(|| context.registry.explain(game, flags, &results))?;
    if context.format == Format::Table {
        return Ok(print_text(&explanation.text)?);
    }
    let mut rows = explanation.rows.into_iter();
    let printed =
        stream.begin(explanation.table).and_then(|()| rows.try_for_each(|row| stream.row(row)));
    stream.finish(printed.map(|()| true))
}

/// Prints rows as they come. It stops the game when it fails, or would show no more.
struct Stream {
    format: Format,
    printer: Option<Printer>,
    failure: Option<anyhow::Error>,
}

impl Stream {
    fn unless_failed<T>(&mut self, outcome: Result<T>) -> Result<T, SearchError> {
        outcome.map_err(|failure| {
            self.failure = Some(failure);
            SearchError::Stopped
        })
    }

    fn finish(self, listed: Result<bool, SearchError>) -> Result<()> {
        match (self.failure, listed) {
            (Some(failure), _) => Err(failure),
            (None, Ok(_) | Err(SearchError::Stopped)) => {
                self.printer.map_or(Ok(()), Printer::finish)
            }
            (None, Err(error)) => Err(error.into()),
        }
    }
}

impl Listener for Stream {
    fn wants_a_sequence(&self) -> bool {
        self.format == Format::Bfile
    }

    fn begin(&mut self, table: Table) -> Result<(), SearchError> {
        let columns = table.columns.into_iter().map(|column| column.name).collect();
        self.printer = Some(self.unless_failed(Printer::new(self.format, columns))?);
        Ok(())
    }

    fn row(&mut self, row: Row) -> Result<(), SearchError> {
        let printer = self.printer.as_mut().filter(|printer| !printer.is_full());
        let printed = printer.ok_or(SearchError::Stopped)?.row(row);
        self.unless_failed(printed)
    }
}
