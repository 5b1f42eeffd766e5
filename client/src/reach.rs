//! Reaching a store: through its owner, or by becoming the owner.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use nimgrid_coordinator::{Config, Coordinator, CoordinatorError, StoreError, store_exists};
use nimgrid_packs::Place;
use nimgrid_proto::{Access, Connection, Owner, Role};
use nimgrid_shared::Registry;
use nimgrid_shared::engine::show_error;

use crate::{ClientError, Result};

pub const RETRY: Duration = Duration::from_millis(50);
/// How long a store's owner may take to answer: it may be replaying its log.
const OWNER_PATIENCE: Duration = Duration::from_secs(60);

/// Where the jobs are.
#[derive(Clone)]
pub enum Target {
    /// A store's directory.
    Store(PathBuf),
    /// A coordinator's access file.
    Access(PathBuf),
}

impl Target {
    /// The access file to read for a role.
    pub fn access_file(&self, role: Role) -> PathBuf {
        match self {
            Self::Store(store) => role.path_in(store),
            Self::Access(file) => file.clone(),
        }
    }

    /// Refuses a store that is not there, so that a command that only reads does not make one.
    pub fn must_exist(&self) -> Result<()> {
        if let Self::Store(store) = self
            && !store_exists(store)?
            && !nimgrid_coordinator::store_is_owned(store)
        {
            let store = store.display();
            return Err(ClientError::BadInput(format!(
                "there is no store at {store}; give --store DIR, or run a search"
            )));
        }
        Ok(())
    }
}

/// A way to a store's owner, which may be this process.
pub struct Reached {
    /// What the owner's access file says.
    pub access: Access,
    /// The way to call it.
    pub connection: Connection,
    /// What answers the calls, if that is this process.
    pub hosted: Option<Coordinator>,
}

impl Reached {
    /// `role` is what this process is, and `blocks` where it puts them, if it comes to own the store.
    pub async fn target(
        target: &Target,
        role: Owner,
        blocks: Option<Place>,
        registry: &Arc<Registry>,
    ) -> Result<Self> {
        match target {
            Target::Access(file) => Self::dial(file).await,
            Target::Store(store) => {
                Self::store(&Config { blocks, ..Config::new(store.clone(), role) }, registry).await
            }
        }
    }

    /// As [`target`](Self::target), for calls that change nothing. A store at rest stays so.
    pub async fn to_read(target: &Target, registry: &Arc<Registry>) -> Result<Self> {
        match target {
            Target::Access(file) => Self::dial(file).await,
            Target::Store(store) => {
                let read = || Coordinator::read(store, registry.clone());
                Self::host_or_dial(store, Owner::Client, read).await
            }
        }
    }

    /// Becomes the owner of a store, or finds the coordinator or `run` that is. Another client that
    /// owns it for a moment will do only for a client; the others wait for it to go.
    pub async fn store(config: &Config, registry: &Arc<Registry>) -> Result<Self> {
        let start = || Coordinator::start(config, registry.clone());
        Self::host_or_dial(&config.store, config.owner, start).await
    }

    async fn host_or_dial<Hosted: Future<Output = Result<Coordinator, CoordinatorError>>>(
        path: &Path,
        role: Owner,
        host: impl Fn() -> Hosted,
    ) -> Result<Self> {
        let (mut answered, mut has_said) = (Instant::now(), false);
        let began = answered;
        loop {
            match host().await {
                Ok(coordinator) => {
                    let access = coordinator.access().clone();
                    let connection = Connection::new(&access)?;
                    return Ok(Self { access, connection, hosted: Some(coordinator) });
                }
                Err(CoordinatorError::Store(StoreError::Owned(_))) => {}
                Err(error) => return Err(error.into()),
            }
            let store = path.display();
            match Self::dial(&Role::Admin.path_in(path)).await {
                Ok(owner) if owner.access.owner != Owner::Client || role == Owner::Client => {
                    return Ok(owner);
                }
                Ok(_) => answered = Instant::now(),
                Err(error) if answered.elapsed() > OWNER_PATIENCE => {
                    return Err(ClientError::Failed(format!(
                        "another process has {store} open and does not answer; is it suspended, or \
                         on another machine? ({})",
                        show_error(&error)
                    )));
                }
                Err(_) => {}
            }
            if began.elapsed() > Duration::from_secs(2) && !std::mem::replace(&mut has_said, true) {
                tracing::warn!("waiting for the other process that has {store} open");
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn dial(access_file: &Path) -> Result<Self> {
        let access = Access::read(access_file)?;
        let connection = Connection::new(&access)?;
        let answer = connection.list_workers().await;
        answer.map_err(|status| ClientError::from(status).at(&access.address))?;
        // A new owner takes its predecessor's port before it rewrites the file.
        let owner = Access::read(access_file)?.owner;
        Ok(Self { access: Access { owner, ..access }, connection, hosted: None })
    }
}
