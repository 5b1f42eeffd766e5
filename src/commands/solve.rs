//! `solve`.

use std::cell::RefCell;

use anyhow::{Context as _, Result};
use clap::ArgMatches;
use nimgrid_proto::{Connection, FetchError, v1};
use nimgrid_shared::{BlockId, Bytes, Id, PartSpec, Results, SearchError};
use tokio::runtime::Handle;

use super::Context;
use crate::client::{Client, Target};
use crate::output::{Format, Printer, print_text};

pub fn solve(matches: &ArgMatches, client: &mut Client, context: &Context) -> Result<()> {
    let (game, flags) = matches.subcommand().context("no game was given")?;
    let results = StoredResults(RefCell::new(client));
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

/// The store's finished parts. Where there is no store there are none, and none is made.
struct StoredResults<'a>(RefCell<&'a mut Client>);

impl StoredResults<'_> {
    fn call<T: Default>(
        &self,
        calls: impl AsyncFnMut(Connection) -> Result<T>,
    ) -> Result<T, SearchError> {
        let mut client = self.0.borrow_mut();
        if let Target::Store(store) = client.target()
            && !nimgrid_coordinator::store_exists(store).map_err(SearchError::bad_input)?
        {
            return Ok(T::default());
        }
        Handle::current().block_on(client.call(calls)).map_err(SearchError::failed)
    }
}

impl Results for StoredResults<'_> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        self.call(async |to| {
            let listed = to.parts().list_parts(v1::ListPartsRequest { kind: kind.into() }).await?;
            Ok(listed.into_inner().parts.into_iter().map(Into::into).collect())
        })
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        self.call(async |to| {
            let request = v1::GetAnswerRequest { part: part.as_bytes().to_vec().into() };
            Ok(to.parts().get_answer(request).await?.into_inner().answer)
        })
    }

    fn content(&self, id: BlockId) -> Result<Bytes, SearchError> {
        let block = self.call(async |to| match to.fetch_blocks(id.owner, &[id.key]).await {
            Ok(mut blocks) => Ok(blocks.pop()),
            Err(FetchError::Unreachable(status)) => Err(status.into()),
            Err(FetchError::Block(error)) => Err(error.into()),
        })?;
        block.ok_or(SearchError::MissingBlock(id))?.unpack().map_err(SearchError::damaged)
    }
}
