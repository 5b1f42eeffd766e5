//! `backup`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use clap::Args;
use nimgrid_client::{Client, ClientError};
use nimgrid_coordinator::{Claim, FORMAT_FILE, store_exists};
use nimgrid_proto::{Connection, v1};
use nimgrid_shared::engine::show_bytes;

use super::Context;
use crate::exit::{BadInput, Interrupted, note};

const DRAFT_PREFIX: &str = "partial-backup-";

#[derive(Args)]
pub struct BackupArgs {
    /// A new or empty directory, on this machine
    directory: PathBuf,
}

/// The copy is made under another name, so that a directory of the name asked for is always whole.
pub async fn backup(args: BackupArgs, client: &mut Client, context: &Context) -> Result<()> {
    let (target, shown) = (std::path::absolute(&args.directory)?, args.directory.display());
    if target.exists() && !fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_none()) {
        bail!(BadInput(format!("{shown} is in the way; name a new or empty directory")));
    }
    let parent = target.parent().unwrap_or(&target);
    let copy = async |connection: Connection| {
        fs::create_dir_all(parent)?;
        remove_abandoned_drafts(parent);
        let draft = tempfile::TempDir::with_prefix_in(DRAFT_PREFIX, parent)?;
        // A backup may go where there are no locks.
        let _claim = Claim::take(draft.path());
        let bytes = receive(connection, draft.path()).await?;
        fs::rename(draft.path(), &target)?;
        File::open(parent)?.sync_all()?;
        Ok(bytes)
    };
    let bytes = tokio::select! {
        bytes = client.call(copy) => bytes.with_context(|| format!("cannot back up to {shown}"))?,
        _ = context.signals.next() => bail!(Interrupted),
    };
    note!("copied {} to {shown}; `--store {shown}` opens it", show_bytes(bytes));
    Ok(())
}

/// Removes what killed backups have left in a folder: stores that were begun, and that nobody holds.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, draft) = (entry.file_name(), entry.path());
        // The rest of the name is six random letters.
        let rest = name.to_str().and_then(|name| name.strip_prefix(DRAFT_PREFIX));
        if rest.is_some_and(|rest| rest.len() == 6)
            && store_exists(&draft).is_ok_and(|is_whole| !is_whole)
            && Claim::take(&draft).is_ok()
        {
            _ = fs::remove_dir_all(draft);
        }
    }
}

async fn receive(connection: Connection, directory: &Path) -> Result<u64, ClientError> {
    let ensure = |holds: bool, or: &str| holds.then_some(()).ok_or(ClientError::Failed(or.into()));
    let mut pieces = connection.upkeep().copy_store(v1::CopyStoreRequest {}).await?.into_inner();
    let (mut written, mut bytes) = (BTreeSet::<PathBuf>::new(), 0);
    let sync = |path: &PathBuf| File::open(path)?.sync_all();
    while let Some(piece) = pieces.message().await? {
        let is_inside =
            Path::new(&piece.path).components().all(|c| matches!(c, Component::Normal(_)));
        ensure(is_inside, "the coordinator sent a file that is not in its store")?;
        let path = directory.join(&piece.path);
        // The file that makes it a store comes last, once all else is safe.
        if piece.path == FORMAT_FILE {
            std::mem::take(&mut written).iter().try_for_each(sync)?;
        }
        if !written.contains(&path) {
            fs::create_dir_all(path.parent().unwrap_or(directory))?;
            written.extend(path.ancestors().filter(|p| p.starts_with(directory)).map(Into::into));
        }
        File::options().create(true).append(true).open(&path)?.write_all(&piece.data)?;
        bytes += piece.data.len() as u64;
        // A signal is heard only here, if pieces come faster than the disk takes them.
        tokio::task::yield_now().await;
    }
    ensure(store_exists(directory)?, "the copy was cut short")?;
    written.iter().try_for_each(sync)?;
    Ok(bytes)
}
