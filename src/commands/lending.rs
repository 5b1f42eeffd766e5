//! Lending this machine's threads to the store's owner for the length of a command.

use anyhow::Result;
use nimgrid_client::Target;
use nimgrid_proto::Role;
use nimgrid_worker::Config;

use super::Context;
use crate::exit::Interrupted;
use crate::resources::{Resources, default_memo};

/// A worker on this machine for the owner of `target`.
pub fn local_worker(resources: &Resources, target: &Target) -> Result<Config> {
    let (memo, is_beside_store) = match target {
        Target::Store(store) => (store.join(nimgrid_coordinator::MEMO), true),
        Target::Access(_) => (default_memo(), false),
    };
    Ok(Config { is_beside_store, ..resources.worker(target.access_file(Role::Worker), memo)? })
}

/// Runs a worker until `task` ends or a signal comes.
pub async fn lend<T>(
    config: Config,
    context: &Context,
    task: impl Future<Output = Result<T>>,
) -> Result<T> {
    let interruptible = async {
        tokio::select! {
            outcome = task => outcome,
            _ = context.signals.next() => Err(Interrupted.into()),
        }
    };
    nimgrid_client::lend(config, context.registry.clone(), interruptible).await?
}
