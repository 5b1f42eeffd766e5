//! Printing a job's table.

use anyhow::{Result, ensure};
use nimgrid_proto::{Connection, v1};

use crate::client::Client;
use crate::exit::note;
use crate::output::{Format, Printer};

/// Streams a table to stdout. If the store changes hands meanwhile, it goes on from the same row.
pub async fn print(client: &mut Client, job: &str, table: &str, format: Format) -> Result<()> {
    let request = v1::ReadTableRequest { job: job.to_owned(), table: table.to_owned() };
    let mut printer = None;
    let (mut printed, mut partial) = (0_u64, false);
    let read = async |connection: Connection| {
        ensure!(!partial, "the coordinator went away while the table was being read; try again");
        let mut batches = connection.jobs().read_table(request.clone()).await?.into_inner();
        let mut seen = 0;
        while let Some(batch) = batches.message().await? {
            let printer = match &mut printer {
                Some(printer) => printer,
                None => {
                    partial = batch.partial;
                    let columns = batch.columns.into_iter().map(|column| column.name).collect();
                    printer.insert(Printer::new(format, columns)?)
                }
            };
            for row in batch.rows {
                seen += 1;
                if seen > printed {
                    printer.row(row.values.into_iter().map(Into::into).collect())?;
                    printed = seen;
                }
            }
            if printer.is_full() {
                break;
            }
        }
        Ok(())
    };
    client.call(read).await?;
    printer.map(Printer::finish).transpose()?;
    if partial {
        note!("note: {job} is unfinished, so these rows cover only its finished parts");
    }
    Ok(())
}
