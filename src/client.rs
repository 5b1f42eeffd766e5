//! Reaching a store: through its owner, or by becoming the owner.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use nimgrid_coordinator::{Config, Coordinator, CoordinatorError, StoreError, store_exists};
use nimgrid_proto::{Access, Connection, Owner, Role, is_outage, root_cause};
use nimgrid_shared::Registry;
use tonic::{Code, Status};

use crate::exit::{BadInput, note};

const RETRY: Duration = Duration::from_millis(50);
/// How long a coordinator named by an access file may be out of reach.
const DIAL_PATIENCE: Duration = Duration::from_secs(5);
/// How long a store's owner may take to answer: it may be replaying its log.
const OWNER_PATIENCE: Duration = Duration::from_secs(60);

/// Where the jobs are.
#[derive(Clone)]
pub enum Target {
    Store(PathBuf),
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
            bail!(BadInput(format!(
                "there is no store at {store}; give --store DIR, or run a search"
            )));
        }
        Ok(())
    }
}

/// The coordinator is not there now, and may be back.
#[derive(Debug, thiserror::Error)]
#[error("cannot reach the coordinator at {address}: {cause}")]
pub struct Away {
    address: String,
    cause: String,
}

/// A way to a store's owner, which may be this process.
pub struct Reached {
    pub access: Access,
    pub connection: Connection,
    pub hosted: Option<Coordinator>,
}

impl Reached {
    /// `role` is what this process is, if it comes to own the store.
    pub async fn target(target: &Target, role: Owner, registry: &Arc<Registry>) -> Result<Self> {
        match target {
            Target::Access(file) => Self::dial(file).await,
            Target::Store(store) => Self::store(&Config::new(store.clone(), role), registry).await,
        }
    }

    /// Becomes the owner of a store, or finds the coordinator or `run` that is. Another client that
    /// owns it for a moment will do only for a client; the others wait for it to go.
    pub async fn store(config: &Config, registry: &Arc<Registry>) -> Result<Self> {
        let (mut answered, mut has_said) = (Instant::now(), false);
        let began = answered;
        loop {
            match Coordinator::start(config, registry.clone()).await {
                Ok(coordinator) => {
                    let access = coordinator.access().clone();
                    let connection = Connection::new(&access)?;
                    return Ok(Self { access, connection, hosted: Some(coordinator) });
                }
                Err(CoordinatorError::Store(StoreError::Owned(_))) => {}
                Err(error) => return Err(error.into()),
            }
            let store = config.store.display();
            match Self::dial(&Role::Admin.path_in(&config.store)).await {
                Ok(owner)
                    if owner.access.owner != Owner::Client || config.owner == Owner::Client =>
                {
                    return Ok(owner);
                }
                Ok(_) => answered = Instant::now(),
                Err(error) if answered.elapsed() > OWNER_PATIENCE => bail!(
                    "another process has {store} open and does not answer; is it suspended, or on \
                     another machine? ({error:#})"
                ),
                Err(_) => {}
            }
            if began.elapsed() > Duration::from_secs(2) && !std::mem::replace(&mut has_said, true) {
                note!("waiting for the other process that has {store} open");
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn dial(access_file: &Path) -> Result<Self> {
        let access = Access::read(access_file)?;
        let connection = Connection::new(&access)?;
        connection.list_workers().await.map_err(|status| error_of(&status, &access))?;
        // A new owner takes its predecessor's port before it rewrites the file.
        let owner = Access::read(access_file)?.owner;
        Ok(Self { access: Access { owner, ..access }, connection, hosted: None })
    }
}

/// Makes calls on whoever owns the store at the time.
pub struct Client {
    target: Target,
    /// What this process is, if it comes to own the store.
    role: Owner,
    registry: Arc<Registry>,
    reached: Option<Reached>,
}

impl Client {
    pub fn new(target: Target, role: Owner, registry: Arc<Registry>) -> Self {
        Self { target, role, registry, reached: None }
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub async fn reach(&mut self) -> Result<&Reached> {
        let reached = match self.reached.take() {
            Some(reached) => reached,
            None => Reached::target(&self.target, self.role, &self.registry).await?,
        };
        Ok(self.reached.insert(reached))
    }

    /// Runs `calls`, and runs it again if the store changes hands meanwhile.
    pub async fn call<T>(
        &mut self,
        mut calls: impl AsyncFnMut(Connection) -> Result<T>,
    ) -> Result<T> {
        let mut first_failure = None;
        loop {
            match self.try_call(&mut calls).await {
                Err(error) if error.is::<Away>() => {
                    if first_failure.get_or_insert_with(Instant::now).elapsed() > DIAL_PATIENCE {
                        return Err(error);
                    }
                    tokio::time::sleep(RETRY).await;
                }
                result => return result,
            }
        }
    }

    /// Runs `calls` once. An [`Away`] error means that another try may work.
    pub async fn try_call<T>(
        &mut self,
        calls: impl AsyncFnOnce(Connection) -> Result<T>,
    ) -> Result<T> {
        let Reached { connection, access, .. } = self.reach().await?;
        let error = match calls(connection.clone()).await {
            Ok(value) => return Ok(value),
            Err(error) => error.downcast().map_or_else(|other| other, |s| error_of(&s, access)),
        };
        if error.is::<Away>() {
            // If the owner was this process, its own error is the one to show.
            self.close().await?;
        }
        Err(error)
    }

    /// Hangs up, and gives up the store if this process owns it.
    pub async fn close(&mut self) -> Result<()> {
        let hosted = self.reached.take().and_then(|reached| reached.hosted);
        if let Some(coordinator) = hosted {
            coordinator.stop().await?;
        }
        Ok(())
    }
}

fn error_of(status: &Status, access: &Access) -> anyhow::Error {
    let cause = root_cause(status);
    match status.code() {
        _ if is_outage(status) => Away { address: access.address.clone(), cause }.into(),
        Code::InvalidArgument | Code::NotFound => BadInput(cause).into(),
        _ => anyhow!(cause),
    }
}
