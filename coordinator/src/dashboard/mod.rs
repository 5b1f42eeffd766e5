//! A read-only web page, and Prometheus metrics.
//!
//! The dashboard is a client of the gRPC API, so it shows a store whoever has it open. Its pages
//! are files in `assets/`, which hold no data; all that they fetch needs the credential.

mod api;
mod metrics;
mod visit;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use nimgrid_proto::Access;
use subtle::ConstantTimeEq;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_stream::{Stream, StreamExt};

pub use self::visit::Source;
use self::visit::Visits;

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// Each file's path, type and content.
const ASSETS: [(&str, &str, &str); 9] = [
    ("/", "text/html; charset=utf-8", include_str!("assets/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("assets/style.css")),
    ("/icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
    ("/app.js", SCRIPT, include_str!("assets/app.js")),
    ("/board.js", SCRIPT, include_str!("assets/board.js")),
    ("/common.js", SCRIPT, include_str!("assets/common.js")),
    ("/job.js", SCRIPT, include_str!("assets/job.js")),
    ("/overview.js", SCRIPT, include_str!("assets/overview.js")),
    ("/sql.js", SCRIPT, include_str!("assets/sql.js")),
];
const POLICY: &str =
    "default-src 'self'; img-src 'self' blob:; form-action 'none'; frame-ancestors 'none'";

/// Answers HTTP on each of `connections`, until it is dropped.
pub async fn serve<Io>(
    connections: impl Stream<Item = io::Result<Io>> + Send + Unpin + 'static,
    source: impl Source,
) -> io::Result<()>
where
    Io: AsyncRead + AsyncWrite + Send + Unpin + 'static,
{
    let visits = Arc::new(Visits::new(source));
    let mut router = Router::new()
        .route("/api/overview", get(api::overview))
        .route("/api/table", get(api::table))
        .route("/api/plot", get(api::plot))
        .route("/api/board", get(api::board))
        .route("/api/query", post(api::query))
        .route("/metrics", get(metrics::metrics))
        .route_layer(middleware::from_fn_with_state(visits.clone(), guard));
    for (path, kind, content) in ASSETS {
        router = router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], content)));
    }
    let router = router.layer(middleware::map_response(add_policies)).with_state(visits);
    axum::serve(Accepted(connections), router).await
}

/// Whether a request carries a credential that may read.
fn may_read(headers: &HeaderMap, access: &Access) -> bool {
    let given = headers.get(header::AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
    given.ct_eq(format!("Bearer {}", access.token).as_bytes()).into()
}

async fn guard(State(visits): State<Arc<Visits>>, request: Request, next: Next) -> Response {
    match visits.source.access() {
        Ok(access) if may_read(request.headers(), &access) => next.run(request).await,
        Ok(_) => {
            let message = "the credential is wrong; use the token in this store's access.json";
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], message)
                .into_response()
        }
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "cannot read the access file").into_response(),
    }
}

async fn add_policies(mut response: Response) -> Response {
    let policies = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in policies {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A stream of connections, as axum takes them.
struct Accepted<S>(S);

impl<S, Io> axum::serve::Listener for Accepted<S>
where
    S: Stream<Item = io::Result<Io>> + Send + Unpin + 'static,
    Io: AsyncRead + AsyncWrite + Send + Unpin + 'static,
{
    type Io = Io;
    type Addr = ();

    async fn accept(&mut self) -> (Io, ()) {
        loop {
            if let Some(Ok(connection)) = self.0.next().await {
                return (connection, ());
            }
            // The process may be out of file descriptors for a while.
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}
