//! Reading the rows of a table or a query, through any change of the store's owner.

use std::pin::Pin;

use nimgrid_proto::{Connection, v1};
use nimgrid_shared::{Row, Value};
use tokio_stream::{Stream, StreamExt};
use tonic::Status;
use xxhash_rust::xxh3::xxh3_64_with_seed;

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
        let read = async |to| {
            let mut batches = match self.batches.take() {
                Some(batches) => batches,
                None => {
                    self.repeats.seen = (0, 0);
                    self.source.open(to).await?
                }
            };
            let batch = batches.next().await.transpose()?;
            self.batches = Some(batches);
            Ok(batch)
        };
        let Some(batch) = self.client.call(read).await? else {
            return self.repeats.check().map(|()| None);
        };
        if self.columns.is_empty() {
            self.columns = batch.columns;
        }
        if !batch.partial_jobs.is_empty() {
            self.partial_jobs = batch.partial_jobs;
        }
        let rows =
            batch.rows.into_iter().map(|row| row.values.into_iter().map(Into::into).collect());
        self.repeats.drop_from(rows).map(Some)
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

/// If the store changes hands the rows come again from the first. Those that were passed on are
/// skipped, provided that they are the same.
#[derive(Default)]
struct Repeats {
    /// A count and a hash of the rows that were passed on, and of those seen since the last start.
    passed_on: (u64, u64),
    seen: (u64, u64),
}

impl Repeats {
    fn drop_from(&mut self, rows: impl Iterator<Item = Row>) -> Result<Vec<Row>> {
        let mut new = Vec::new();
        for row in rows {
            let after = (self.seen.0 + 1, row.iter().fold(self.seen.1, hash));
            if self.seen.0 >= self.passed_on.0 {
                self.check()?;
                self.passed_on = after;
                new.push(row);
            }
            self.seen = after;
        }
        Ok(new)
    }

    fn check(&self) -> Result<()> {
        let changed =
            "the store changed hands while the rows were read, and they changed; try again";
        (self.seen == self.passed_on)
            .then_some(())
            .ok_or_else(|| ClientError::Failed(changed.into()))
    }
}

fn hash(seed: u64, value: &Value) -> u64 {
    match value {
        Value::Null => xxh3_64_with_seed(&[], seed),
        Value::Integer(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        Value::Real(number) => xxh3_64_with_seed(&number.to_le_bytes(), seed),
        Value::Text(text) => xxh3_64_with_seed(text.as_bytes(), seed),
    }
}

#[cfg(test)]
mod tests {
    use nimgrid_shared::row;

    use super::*;

    #[test]
    fn rows_that_come_again_must_be_the_same() {
        let read_again = |numbers: &[i32]| {
            let mut repeats = Repeats::default();
            repeats.drop_from([row![1], row![2]].into_iter())?;
            repeats.seen = (0, 0);
            let new = repeats.drop_from(numbers.iter().map(|&n| row![n]))?;
            repeats.check().map(|()| new)
        };
        assert_eq!(read_again(&[1, 2, 3]).unwrap(), [row![3]]);
        for again in [&[0, 1, 2][..], &[2, 1], &[1]] {
            assert!(read_again(again).unwrap_err().to_string().contains("changed hands"));
        }
    }
}
