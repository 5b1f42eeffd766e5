//! `solve`.

use anyhow::{Context as _, Result};
use clap::ArgMatches;
use nimgrid_client::{Client, StoredResults};

use super::Context;
use crate::output::{Format, Printer, print_text};

pub fn solve(matches: &ArgMatches, client: &mut Client, context: &Context) -> Result<()> {
    let (game, flags) = matches.subcommand().context("no game was given")?;
    let results = StoredResults::new(client);
    let explanation =
        tokio::task::block_in_place(|| context.registry.explain(game, flags, &results))?;
    if context.format == Format::Table {
        return Ok(print_text(&explanation.text)?);
    }
    let columns = explanation.table.columns.into_iter().map(|column| column.name).collect();
    let mut printer = Printer::new(context.format, columns)?;
    explanation.rows.into_iter().try_for_each(|row| printer.row(row))?;
    printer.finish()
}
