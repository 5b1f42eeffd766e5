//! What the page fetches. These paths and their JSON are no public API.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use nimgrid_proto::{Connection, v1};
use serde::Deserialize;
use serde_json::json;
use tonic::{Code, Status};

use super::visit::Visits;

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
    pub job: String,
    pub table: String,
    position: String,
    pub csv: bool,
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
