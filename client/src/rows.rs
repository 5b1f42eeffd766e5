//! Reading the rows of a table or a query, through any change of the store's owner.

use std::pin::Pin;

use nimgrid_proto::{Connection, v1};
use nimgrid_shared::Row;
use nimgrid_shared::engine::Repeats;
use tokio_stream::{Stream, StreamExt};
use tonic::Status;

use crate::{Client, ClientError, Result};

type Batches = Pin<Box<dyn Stream<Item = Result<v1::QueryResponse, Status>> + Send>>;

enum Source {
    Table(v1::ReadTableRequest),
    Query(v1::QueryRequest),
}

/// Rows on their way from the store.
pub struct Rows<'a> {
    /// Known once the first batch is read.
    pub columns: Vec<v1::Column>,
    /// The unfinished jobs that the rows so far come from.
    pub partial_jobs: Vec<String>,
    client: &'a mut Client,
    source: Source,
    batches: Option<Batches>,
    repeats: Repeats,
}

impl Client {
    /// The rows of one of a job's tables. An empty name means the first.
    pub fn table(&mut self, job: &str, table: &str) -> Rows<'_> {
        self.rows(Source::Table(v1::ReadTableRequest { job: job.into(), table: table.into() }))
    }

    /// The rows of an SQL query.
    pub fn query(&mut self, request: v1::QueryRequest) -> Rows<'_> {
        self.rows(Source::Query(request))
    }

    fn rows(&mut self, source: Source) -> Rows<'_> {
        let (columns, partial_jobs, batches, repeats) = Default::default();
        Rows { columns, partial_jobs, client: self, source, batches, repeats }
    }
}

impl Rows<'_> {
    /// The next batch, which may be empty, unless the rows have ended.
    pub async fn next(&mut self) -> Result<Option<Vec<Row>>> {
        let is_first = self.columns.is_empty();
        let rows = self.read().await?;
        // One batch fits in a pipe. More may wait for a pager, and nobody is to wait for this process.
        if !is_first && rows.is_some() && self.client.is_owner() {
            self.batches = None;
            self.client.only_read().await?;
        }
        Ok(rows)
    }

    async fn read(&mut self) -> Result<Option<Vec<Row>>> {
        let read = async |to| {
            let mut batches = match self.batches.take() {
                Some(batches) => batches,
                None => {
                    self.repeats.start_again();
                    self.source.open(to).await?
                }
            };
            let batch = batches.next().await.transpose()?;
            self.batches = Some(batches);
            Ok(batch)
        };
        let Some(batch) = self.client.call(read).await? else {
            return self.repeats.is_caught_up().then_some(None).ok_or_else(changed);
        };
        if self.columns.is_empty() {
            self.columns = batch.columns;
        }
        if !batch.partial_jobs.is_empty() {
            self.partial_jobs = batch.partial_jobs;
        }
        let rows =
            batch.rows.into_iter().map(|row| row.values.into_iter().map(Into::into).collect());
        self.repeats.drop_from(rows.collect()).map(Some).ok_or_else(changed)
    }
}

impl Source {
    async fn open(&self, to: Connection) -> Result<Batches> {
        Ok(match self {
            Self::Query(request) => {
                Box::pin(to.queries().query(request.clone()).await?.into_inner())
            }
            Self::Table(request) => {
                let job = request.job.clone();
                let batches = to.jobs().read_table(request.clone()).await?.into_inner();
                Box::pin(batches.map(move |batch| {
                    let v1::ReadTableResponse { columns, rows, partial } = batch?;
                    let partial_jobs = Vec::from_iter(partial.then(|| job.clone()));
                    Ok(v1::QueryResponse { columns, rows, partial_jobs })
                }))
            }
        })
    }
}

fn changed() -> ClientError {
    ClientError::Failed(
        "the rows had to be read again, and had changed meanwhile; try again".into(),
    )
}
