//! `dashboard`, and the flag `--dashboard`.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use nimgrid_coordinator::dashboard::{self, Source};
use nimgrid_coordinator::{Config, Coordinator};
use nimgrid_proto::{Access, AccessError, Connection, Owner};
use nimgrid_shared::Registry;
use tokio::net::TcpListener;
use tonic::Status;
use tonic::transport::server::TcpIncoming;

use super::Context;
use super::services::stopped_by;
use crate::client::{Client, Reached, Target};
use crate::exit::{BadInput, note};

const USUAL_PORT: u16 = 7071;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid dashboard --store hunt
  nimgrid dashboard --access hunt/access.json --listen 8080")]
pub struct DashboardArgs {
    /// Where to listen [default: on loopback, at 7071 or else a free port]
    #[arg(long, value_name = "[HOST:]PORT", value_parser = address)]
    listen: Option<String>,
}

#[derive(clap::Args)]
pub struct DashboardFlag {
    /// Also serve the dashboard and /metrics [default: on loopback, at 7071 or else a free port]
    #[arg(long, global = true, value_name = "[HOST:]PORT", value_parser = address)]
    dashboard: Option<Option<String>>,
}

impl DashboardFlag {
    /// Takes the port, so that a bad one is refused before anything else is done.
    pub async fn bind(&self) -> Result<Option<Dashboard>> {
        let Some(address) = &self.dashboard else { return Ok(None) };
        Dashboard::bind(address.as_deref(), "--dashboard").await.map(Some)
    }
}

/// A port that will serve the dashboard.
pub struct Dashboard {
    listener: TcpListener,
    address: SocketAddr,
}

impl Dashboard {
    async fn bind(address: Option<&str>, flag: &str) -> Result<Self> {
        let listener = match address {
            Some(address) => TcpListener::bind(address).await.map_err(|error| {
                BadInput(format!(
                    "cannot listen on {address}: {error}; give {flag} another address"
                ))
            })?,
            None => {
                let choices =
                    [USUAL_PORT, 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
                TcpListener::bind(&choices[..]).await?
            }
        };
        Ok(Self { address: listener.local_addr()?, listener })
    }

    /// Serves beside a process that has the store open, until that ends.
    pub fn serve_beside(self, context: &Context) {
        self.serve(Target::Access(context.target.access_file()), context);
    }

    fn serve(self, target: Target, context: &Context) {
        let file = target.access_file();
        note!("the dashboard is at http://{}/; sign in with {}", self.address, file.display());
        let connections = TcpIncoming::from(self.listener).with_nodelay(Some(true));
        tokio::spawn(dashboard::serve(
            connections,
            Shown { target, registry: context.registry.clone() },
        ));
    }
}

pub async fn dashboard(args: DashboardArgs, client: &mut Client, context: &Context) -> Result<()> {
    let dashboard = Dashboard::bind(args.listen.as_deref(), "--listen").await?;
    client.reach().await?;
    client.close().await?;
    let signal = context.signals.next();
    dashboard.serve(context.target.clone(), context);
    stopped_by(signal.await)
}

struct Shown {
    target: Target,
    registry: Arc<Registry>,
}

#[tonic::async_trait]
impl Source for Shown {
    fn access(&self) -> Result<Access, AccessError> {
        Access::read(&self.target.access_file())
    }

    async fn reach(&self) -> Result<(Connection, Option<Coordinator>), Status> {
        let reached = async {
            self.target.must_exist()?;
            match &self.target {
                Target::Access(file) => Reached::dial(file).await,
                Target::Store(store) => {
                    Reached::store(&Config::new(store.clone(), Owner::Client), &self.registry).await
                }
            }
        };
        let reached = reached.await.map_err(|error| Status::unavailable(format!("{error:#}")))?;
        Ok((reached.connection, reached.hosted))
    }
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<String, &'static str> {
    let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
    let port: u16 = port.parse().map_err(|_| "write a port or HOST:PORT, such as 8080")?;
    Ok(format!("{}:{port}", if host.is_empty() { "127.0.0.1" } else { host }))
}
