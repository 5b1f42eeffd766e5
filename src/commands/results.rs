//! Printing a job's table.

use anyhow::Result;
use nimgrid_proto::{Connection, v1};

use super::export::Export;
use crate::client::Client;
use crate::exit::note;
use crate::output::Format;

pub async fn print(client: &mut Client, job: &str, table: &str, format: Format) -> Result<()> {
    export(client, job, table, Export::to_stdout(format)).await
}

pub async fn export(client: &mut Client, job: &str, table: &str, mut export: Export) -> Result<()> {
    let request = v1::ReadTableRequest { job: job.to_owned(), table: table.to_owned() };
    let read = async |connection: Connection| {
        let mut batches = connection.jobs().read_table(request.clone()).await?.into_inner();
        let mut partial = false;
        export.start_again();
        while let Some(batch) = batches.message().await? {
            partial |= batch.partial;
            if !export.take(batch.columns, batch.rows)? {
                break;
            }
        }
        Ok(partial)
    };
    let partial = client.call(read).await?;
    export.finish()?;
    if partial {
        note!("note: {job} is unfinished, so these rows cover only its finished parts");
    }
    Ok(())
}
