//! `rotate`.

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use nimgrid_client::{Client, Target};
use nimgrid_proto::{Access, Role, v1};

use crate::exit::note;

#[derive(Args)]
pub struct RotateArgs {
    /// Whose credential
    #[arg(ignore_case = true)]
    role: Whose,
}

#[derive(Clone, Copy, ValueEnum)]
enum Whose {
    /// In access.json; it allows everything
    Admin,
    /// In worker-access.json
    Worker,
    /// In reader-access.json
    Reader,
}

pub async fn rotate(args: RotateArgs, client: &mut Client) -> Result<()> {
    let (role, named) = match args.role {
        Whose::Admin => (Role::Admin, v1::Role::Admin),
        Whose::Worker => (Role::Worker, v1::Role::Worker),
        Whose::Reader => (Role::Reader, v1::Role::Reader),
    };
    let request = v1::RotateCredentialRequest { role: named.into() };
    let rotated = client.try_call(async |to| Ok(to.upkeep().rotate_credential(request).await?));
    let token = rotated.await?.into_inner().token;
    let file = role.path_in("".as_ref());
    note!("the {} credential is replaced, in the store's {}", role.word(), file.display());
    if let (Target::Access(file), Role::Admin) = (client.target(), role) {
        let updated = Access { token, ..Access::read(file)? }.write(&std::fs::canonicalize(file)?);
        updated.with_context(|| format!("cannot update {}; copy it again", file.display()))?;
    }
    Ok(())
}
