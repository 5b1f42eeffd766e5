//! Printing a job's table.

use anyhow::Result;
use nimgrid_client::Client;

use super::rows::Export;
use crate::exit::note;
use crate::output::Format;

pub async fn print(client: &mut Client, job: &str, table: &str, format: Format) -> Result<()> {
    export(client, job, table, Export::to_stdout(format)).await
}

pub async fn export(client: &mut Client, job: &str, table: &str, export: Export) -> Result<()> {
    for job in export.write(client.table(job, table)).await? {
        note!("note: {job} is unfinished, so these rows cover only its finished parts");
    }
    Ok(())
}
