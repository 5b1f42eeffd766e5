//! `dashboard`, and the flag `--dashboard`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use nimgrid_client::{Client, Reached, Target};
use nimgrid_coordinator::dashboard::{self, Source};
use nimgrid_coordinator::{Coordinator, Tls};
use nimgrid_proto::{Connection, Role};
use nimgrid_shared::Registry;
use nimgrid_shared::engine::show_error;
use tokio::net::TcpListener;
use tonic::Status;

use super::Context;
use super::services::stopped_by;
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
pub struct Dashboard(TcpListener);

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
        Ok(Self(listener))
    }

    /// Serves beside a process that has the store open, until that ends.
    pub fn serve_beside(self, tls: &Tls, context: &Context) -> Result<()> {
        self.serve(Target::Access(context.target.access_file(Role::Admin)), tls, context)
    }

    fn serve(self, target: Target, tls: &Tls, context: &Context) -> Result<()> {
        let (store, access_files) = match &context.target {
            Target::Store(store) => {
                (Some(&**store), [Role::Reader, Role::Admin].map(|role| role.path_in(store)).into())
            }
            Target::Access(file) => (None, vec![file.clone()]),
        };
        let file = access_files[0].display().to_string();
        let shown = Shown { target, access_files, registry: context.registry.clone() };
        let url = dashboard::start(self.0, tls, store, shown)?;
        note!("the dashboard is at {url}; sign in with {file}");
        Ok(())
    }
}

pub async fn dashboard(args: DashboardArgs, client: &mut Client, context: &Context) -> Result<()> {
    let dashboard = Dashboard::bind(args.listen.as_deref(), "--listen").await?;
    client.reach().await?;
    client.close().await?;
    let signal = context.signals.next();
    dashboard.serve(context.target.clone(), &Tls::default(), context)?;
    stopped_by(signal.await)
}

struct Shown {
    target: Target,
    access_files: Vec<PathBuf>,
    registry: Arc<Registry>,
}

#[tonic::async_trait]
impl Source for Shown {
    fn access_files(&self) -> Vec<PathBuf> {
        self.access_files.clone()
    }

    async fn reach(&self) -> Result<(Connection, Option<Coordinator>), Status> {
        let reached = async {
            self.target.must_exist()?;
            Reached::to_read(&self.target, &self.registry).await
        };
        let reached = reached.await.map_err(|error| Status::unavailable(show_error(&error)))?;
        Ok((reached.connection, reached.hosted))
    }
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<String, &'static str> {
    let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
    let port: u16 = port.parse().map_err(|_| "write a port or HOST:PORT, such as 8080")?;
    Ok(format!("{}:{port}", if host.is_empty() { "127.0.0.1" } else { host }))
}
