//! `backup`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use nimgrid_client::{Client, ClientError};
use nimgrid_proto::{Connection, v1};
use nimgrid_shared::engine::show_bytes;

use crate::exit::{BadInput, note};

#[derive(Args)]
pub struct BackupArgs {
    /// A new or empty directory, on this machine
    directory: PathBuf,
}

/// The copy is made under another name, so that a directory of the name asked for is always whole.
pub async fn backup(args: BackupArgs, client: &mut Client) -> Result<()> {
    let (target, shown) = (std::path::absolute(&args.directory)?, args.directory.display());
    if target.exists() && !fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_none()) {
        bail!(BadInput(format!("{shown} is in the way; name a new or empty directory")));
    }
    let parent = target.parent().unwrap_or(&target);
    let copy = async |connection: Connection| {
        fs::create_dir_all(parent)?;
        let draft = tempfile::TempDir::with_prefix_in("partial-backup-", parent)?;
        let bytes = receive(connection, draft.path()).await?;
        fs::rename(draft.path(), &target)?;
        File::open(parent)?.sync_all()?;
        Ok(bytes)
    };
    let bytes = client.call(copy).await.with_context(|| format!("cannot back up to {shown}"))?;
    note!("copied {} to {shown}; `--store {shown}` opens it", show_bytes(bytes));
    Ok(())
}

async fn receive(connection: Connection, directory: &Path) -> Result<u64, ClientError> {
    let ensure = |holds: bool, or: &str| holds.then_some(()).ok_or(ClientError::Failed(or.into()));
    let mut pieces = connection.upkeep().copy_store(v1::CopyStoreRequest {}).await?.into_inner();
    let (mut written, mut bytes) = (BTreeSet::<PathBuf>::new(), 0);
    while let Some(piece) = pieces.message().await? {
        let is_inside =
            Path::new(&piece.path).components().all(|c| matches!(c, Component::Normal(_)));
        ensure(is_inside, "the coordinator sent a file that is not in its store")?;
        let path = directory.join(&piece.path);
        if !written.contains(&path) {
            fs::create_dir_all(path.parent().unwrap_or(directory))?;
            written.extend(path.ancestors().filter(|p| p.starts_with(directory)).map(Into::into));
        }
        File::options().create(true).append(true).open(&path)?.write_all(&piece.data)?;
        bytes += piece.data.len() as u64;
    }
    ensure(nimgrid_coordinator::store_exists(directory)?, "the copy was cut short")?;
    written.iter().try_for_each(|path| File::open(path)?.sync_all())?;
    Ok(bytes)
}
