//! Explaining one position.

use anyhow::Result;
use clap::ArgMatches;
use nimgrid_client::StoredResults;
use nimgrid_shared::{Listener, Local, Results, Row, SearchError, Table};
use pyo3::prelude::*;

use crate::REGISTRY;
use crate::call::{Call, Event, Outlet};
use crate::flags::{self, Flags};
use crate::store::{Purpose, Store};

const BATCH_ROWS: usize = 4096;

/// Gives the text, unless the flags ask for a listing, and the rows.
#[pyfunction]
pub fn solve(
    store: Option<Store>,
    game: String,
    arguments: Vec<String>,
    flags: Flags,
) -> PyResult<Call> {
    Call::start(false, move |outlet| {
        let flags = flags::parse(
            flags::command(REGISTRY.game_commands(), "game", &game)?,
            flags,
            arguments,
        )?;
        let Some(store) = store else { return explain(&game, &flags, &Local::default(), outlet) };
        store.visit(Purpose::Look, async |client| {
            tokio::task::block_in_place(|| {
                explain(&game, &flags, &StoredResults::new(client), outlet)
            })
        })
    })
}

fn explain(game: &str, flags: &ArgMatches, results: &dyn Results, outlet: &Outlet) -> Result<()> {
    let mut batches = Batches { outlet, rows: Vec::new() };
    if !REGISTRY.list(game, flags, results, &mut batches)? {
        let explanation = REGISTRY.explain(game, flags, results)?;
        outlet.send(Event::Text(explanation.text))?;
        batches.begin(explanation.table)?;
        batches.rows = explanation.rows;
    }
    Ok(outlet.send(Event::Rows(batches.rows))?)
}

struct Batches<'a> {
    outlet: &'a Outlet,
    rows: Vec<Row>,
}

impl Listener for Batches<'_> {
    fn wants_a_sequence(&self) -> bool {
        false
    }

    fn begin(&mut self, table: Table) -> Result<(), SearchError> {
        self.outlet.send(Event::Columns(table.columns.into_iter().map(Into::into).collect()))
    }

    fn row(&mut self, row: Row) -> Result<(), SearchError> {
        self.rows.push(row);
        if self.rows.len() < BATCH_ROWS {
            Ok(())
        } else {
            self.outlet.send(Event::Rows(std::mem::take(&mut self.rows)))
        }
    }
}
