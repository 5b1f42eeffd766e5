//! `query`.

use std::io::Read;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ArgMatches;
use nimgrid_client::Client;
use nimgrid_proto::v1;
use nimgrid_shared::decode_text;

use super::Context;
use super::rows::{Export, OutputArgs};
use crate::exit::{BadInput, note};

/// Far above the longest query, even in UTF-16.
const MOST_READ: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = "\
A search's tables are called SEARCH_TABLE, and their column `job` holds the job's name. Beside
SQLite's functions there are has(moves, k), item(moves, i), size(moves), gcd(…) and
row_length(position, i).

Examples:
  nimgrid query --schema
  nimgrid query 'SELECT moves, period FROM periods_top WHERE size(moves) = 5 AND has(moves, 1)'
  nimgrid query 'SELECT max_move, period FROM periods_records' --format bfile
  nimgrid query 'SELECT * FROM chomp_positions' --output positions.sqlite")]
pub struct QueryArgs {
    /// One SELECT, as SQLite takes it, or - to read it from stdin
    #[arg(required_unless_present = "schema")]
    sql: Option<String>,
    /// Describe each column of every table, or of one
    #[arg(long, value_name = "TABLE", conflicts_with = "sql")]
    schema: Option<Option<String>>,
    /// Stop the query after this long [default: 30s, and more while it exports a table]
    #[arg(long, value_name = "TIME", value_parser = timeout)]
    timeout: Option<Duration>,
    #[command(flatten)]
    output: OutputArgs,
}

pub async fn query(
    args: QueryArgs,
    matches: &ArgMatches,
    client: &mut Client,
    context: &Context,
) -> Result<()> {
    let sql = match (args.sql, args.schema.flatten()) {
        (Some(sql), _) if sql == "-" => read_stdin()?,
        (Some(sql), _) => sql,
        (None, None) => "SELECT * FROM columns".to_owned(),
        // The subquery is there to fail, with the usual message, if there is no such table.
        (None, Some(table)) => format!(
            "SELECT * FROM columns WHERE table_name = lower('{}') \
             AND NOT EXISTS (SELECT 1 FROM \"{}\" LIMIT 0)",
            table.replace('\'', "''"),
            table.replace('"', "\"\"")
        ),
    };
    let timeout_seconds = args.timeout.unwrap_or_default().as_secs_f64();
    let request = v1::QueryRequest { sql, timeout_seconds };
    args.output.export(matches, context, async |export| run(client, request, export).await).await
}

async fn run(client: &mut Client, request: v1::QueryRequest, export: Export) -> Result<()> {
    for job in export.write(client.query(request)).await? {
        note!("note: {job} is unfinished, so its rows are partial: they cover its finished parts");
    }
    Ok(())
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    if std::io::stdin().take(MOST_READ).read_to_end(&mut bytes)? as u64 == MOST_READ {
        bail!(BadInput("stdin holds over 1 MB, which is too long for a query".into()));
    }
    Ok(decode_text(&bytes))
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a time above 0, such as 90s or 2h")
}
