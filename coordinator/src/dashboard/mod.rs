//! A read-only web page, and Prometheus metrics.
//!
//! The dashboard is a client of the gRPC API, so it shows a store whoever has it open. Its pages
//! are files in `assets/`, which hold no data; all that they fetch needs the credential.

mod api;
mod metrics;
mod rows;
mod visit;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::IncomingStream;
use nimgrid_proto::Access;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

pub use self::visit::Source;
use self::visit::Visits;
use crate::security::{self, Identity, Peer, Trust};
use crate::{CoordinatorError, Tls};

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

/// Serves for as long as the process lasts, and returns its URL. Where it needs TLS it shows the
/// certificate of `store`, or with no store one made for the occasion.
pub fn start(
    listener: TcpListener,
    tls: &Tls,
    store: Option<&Path>,
    source: impl Source,
) -> Result<String, CoordinatorError> {
    let address = listener.local_addr()?;
    let identity = match (tls, store) {
        (Tls::Site { certificate, key }, _) => Some(Identity::read(certificate, key)?),
        (Tls::BeyondLoopback, _) if address.ip().is_loopback() => None,
        (_, Some(store)) => Some(Identity::of_store(store)?),
        (_, None) => Some(Identity::of_store(tempfile::tempdir()?.path())?),
    };
    let scheme = if identity.is_some() { "https" } else { "http" };
    let peers = Peers(security::accept(listener, identity.map(|own| own.acceptor)));
    let pages =
        router(Arc::new(Visits::new(source))).into_make_service_with_connect_info::<Trust>();
    tokio::spawn(axum::serve(peers, pages).into_future());
    Ok(format!("{scheme}://{}/", crate::listener::dialable(address, None)))
}

fn router(visits: Arc<Visits>) -> Router {
    let mut router = Router::new()
        .route("/api/overview", get(api::overview))
        .route("/api/table", get(rows::table))
        .route("/api/plot", get(api::plot))
        .route("/api/board", get(api::board))
        .route("/api/query", post(rows::query))
        .route("/metrics", get(metrics::metrics))
        .route_layer(middleware::from_fn_with_state(visits.clone(), guard));
    for (path, kind, content) in ASSETS {
        router = router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], content)));
    }
    router.layer(middleware::map_response(add_policies)).with_state(visits)
}

/// Whether a request carries the credential of one of some access files.
fn may_read(headers: &HeaderMap, access_files: &[PathBuf]) -> bool {
    let given = headers.get(header::AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
    let mut known = access_files.iter().filter_map(|file| Access::read(file).ok());
    known.any(|access| given.ct_eq(format!("Bearer {}", access.token).as_bytes()).into())
}

async fn guard(
    State(visits): State<Arc<Visits>>,
    ConnectInfo(trust): ConnectInfo<Trust>,
    request: Request,
    next: Next,
) -> Response {
    if !may_read(request.headers(), &visits.source.access_files()) {
        let message = "the credential is wrong; use the access file that the dashboard named";
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        return (StatusCode::UNAUTHORIZED, challenge, message).into_response();
    }
    trust.grant();
    next.run(request).await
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

/// Accepted connections, as axum takes them.
struct Peers(ReceiverStream<io::Result<Peer>>);

impl axum::serve::Listener for Peers {
    type Io = Peer;
    type Addr = ();

    async fn accept(&mut self) -> (Peer, ()) {
        while let Some(accepted) = self.0.next().await {
            if let Ok(peer) = accepted {
                return (peer, ());
            }
        }
        std::future::pending().await
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}

impl Connected<IncomingStream<'_, Peers>> for Trust {
    fn connect_info(stream: IncomingStream<'_, Peers>) -> Self {
        tonic::transport::server::Connected::connect_info(stream.io())
    }
}
