//! What the page fetches. These paths and their JSON are no public API.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use nimgrid_proto::{Connection, v1};
use nimgrid_shared::Value;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tonic::{Code, Status};

use super::visit::Visits;

/// The most rows of a result that a page shows, and the most letters of a cell.
const MOST_ROWS: usize = 500;
const MOST_LETTERS: usize = 2000;

type Reply<T = serde_json::Value> = Result<Json<T>, Refusal>;

pub struct Refusal(Status);

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self.0.code() {
            // There is no plot or board, which is no error.
            Code::FailedPrecondition => return Json(()).into_response(),
            Code::InvalidArgument => StatusCode::BAD_REQUEST,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::ResourceExhausted => StatusCode::UNPROCESSABLE_ENTITY,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (code, self.0.message().to_owned()).into_response()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    job: String,
    table: String,
    position: String,
}

/// The first rows of a result. Cells are text, as JavaScript would round large numbers.
#[derive(Default, Serialize)]
pub struct Grid {
    columns: Vec<GridColumn>,
    rows: Vec<Vec<String>>,
    is_cut: bool,
    partial_jobs: Vec<String>,
}

#[derive(Serialize)]
struct GridColumn {
    name: String,
    meaning: String,
    has_numbers: bool,
}

impl Grid {
    fn add(&mut self, columns: Vec<v1::Column>, rows: Vec<v1::Row>) {
        let column =
            |v1::Column { name, meaning }| GridColumn { name, meaning, has_numbers: false };
        self.columns.extend(columns.into_iter().map(column));
        self.is_cut = self.rows.len() + rows.len() > MOST_ROWS;
        for row in rows.into_iter().take(MOST_ROWS - self.rows.len()) {
            let cell = |(value, column): (v1::Value, &mut GridColumn)| {
                let value = Value::from(value);
                column.has_numbers |= matches!(value, Value::Integer(_) | Value::Real(_));
                let mut text = value.to_string();
                if let Some((end, _)) = text.char_indices().nth(MOST_LETTERS) {
                    text.replace_range(end.., "…");
                }
                text
            };
            self.rows.push(row.values.into_iter().zip(&mut self.columns).map(cell).collect());
        }
    }
}

pub async fn jobs_and_workers(to: Connection) -> Result<(Vec<v1::Job>, Vec<v1::Worker>), Status> {
    Ok((to.list_jobs().await?, to.list_workers().await?))
}

pub async fn overview(State(visits): State<Arc<Visits>>) -> Reply {
    let (jobs, workers) = visits.call(jobs_and_workers).await?;
    let job = |job: &v1::Job| {
        json!({
            "name": job.name, "id": job.id, "search": job.search, "description": job.description,
            "state": job.state().word(), "note": job.note, "progress": job.progress,
            "size": job.size, "items": job.items, "rate": job.rate, "best": job.best,
            "seconds_left": job.seconds_left, "cpu_seconds": job.cpu_seconds, "parts": job.parts,
            "parts_done": job.parts_done, "submitted": job.submitted, "tables": job.tables,
            "digest": job.digest,
        })
    };
    let worker = |worker: &v1::Worker| {
        json!({
            "name": worker.name, "threads": worker.threads, "memory": worker.memory,
            "leases": worker.leases, "units": worker.units, "cpu_seconds": worker.cpu_seconds,
            "bytes_fetched": worker.bytes_fetched, "silent_seconds": worker.silent_seconds,
        })
    };
    let (jobs, workers): (Vec<_>, Vec<_>) =
        (jobs.iter().map(job).collect(), workers.iter().map(worker).collect());
    Ok(Json(json!({ "jobs": jobs, "workers": workers })))
}

pub async fn table(State(visits): State<Arc<Visits>>, Query(wanted): Query<Wanted>) -> Reply<Grid> {
    let request = &v1::ReadTableRequest { job: wanted.job, table: wanted.table };
    let read = |to: Connection| async move {
        let mut batches = to.jobs().read_table(request.clone()).await?.into_inner();
        let mut grid = Grid::default();
        while !grid.is_cut
            && let Some(batch) = batches.message().await?
        {
            grid.partial_jobs.extend(batch.partial.then(|| request.job.clone()));
            grid.add(batch.columns, batch.rows);
        }
        Ok(grid)
    };
    Ok(Json(visits.call(read).await?))
}

pub async fn query(State(visits): State<Arc<Visits>>, sql: String) -> Reply<Grid> {
    let request = &v1::QueryRequest { sql, timeout_seconds: 0.0 };
    let read = |to: Connection| async move {
        let mut batches = to.queries().query(request.clone()).await?.into_inner();
        let mut grid = Grid::default();
        while !grid.is_cut
            && let Some(batch) = batches.message().await?
        {
            grid.partial_jobs = batch.partial_jobs;
            grid.add(batch.columns, batch.rows);
        }
        Ok(grid)
    };
    Ok(Json(visits.call(read).await?))
}

pub async fn plot(State(visits): State<Arc<Visits>>, Query(wanted): Query<Wanted>) -> Reply {
    let request = &v1::JobRequest { job: wanted.job };
    let plot = visits.call(|to| async move { to.queries().plot(request.clone()).await }).await?;
    Ok(Json(plot.into_inner().svg.into()))
}

pub async fn board(State(visits): State<Arc<Visits>>, Query(wanted): Query<Wanted>) -> Reply {
    let request = &v1::GetBoardRequest { job: wanted.job, position: wanted.position };
    let board = visits.call(|to| async move { to.queries().get_board(request.clone()).await });
    let v1::Board { position, verdict, squares } = board.await?.into_inner();
    let square = |v1::Square { row, column, text, leads_to, wins }| json!({ "row": row, "column": column, "text": text, "leads_to": leads_to, "wins": wins });
    let squares: Vec<_> = squares.into_iter().map(square).collect();
    Ok(Json(json!({ "position": position, "verdict": verdict, "squares": squares })))
}
