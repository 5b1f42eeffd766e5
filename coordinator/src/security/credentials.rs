//! The three tokens, and the access files that hold them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use nimgrid_proto::{Access, Owner, Role};
use subtle::ConstantTimeEq;
use tokio::sync::watch;

use super::random;
use super::tls::new_certificate;

/// By role.
type Tokens = [String; 3];

pub struct Credentials {
    /// Where the access files are, if there are any.
    directory: Option<PathBuf>,
    /// What every access file says, but for its token. It is locked while one is replaced.
    template: Mutex<Access>,
    tokens: watch::Sender<Tokens>,
    /// Whether a file outside the store says what the workers' token is.
    is_worker_fixed: bool,
}

/// Proof that a caller has shown a token.
#[derive(Clone)]
pub struct Pass {
    pub role: Role,
    token: String,
    tokens: watch::Receiver<Tokens>,
}

impl Credentials {
    /// Writes the access files in `directory`. Each keeps the token that it had, or gets a new one,
    /// unless the workers' is given.
    pub fn publish(
        directory: &Path,
        template: Access,
        workers: Option<String>,
    ) -> io::Result<Self> {
        let mut tokens = Tokens::default();
        // The admin's file comes last, since others wait for it.
        for role in Role::ALL.into_iter().rev() {
            let path = role.path_in(directory);
            let kept =
                Access::read(&path).map(|access| access.token).ok().filter(|t| !t.is_empty());
            // Only clients on this machine need to find one that owns the store for a moment.
            let is_current =
                kept.is_some() && role != Role::Admin && template.owner == Owner::Client;
            let given = workers.clone().filter(|_| role == Role::Worker);
            let token = given.or(kept).map_or_else(new_token, Ok)?;
            if !is_current {
                Access { token: token.clone(), ..template.clone() }.write(&path)?;
            }
            tokens[role as usize] = token;
        }
        let (template, tokens) = (Mutex::new(template), watch::Sender::new(tokens));
        Ok(Self {
            directory: Some(directory.to_owned()),
            template,
            tokens,
            is_worker_fixed: workers.is_some(),
        })
    }

    /// Tokens that only this process knows.
    pub fn private(template: Access) -> io::Result<Self> {
        let tokens = watch::Sender::new([new_token()?, new_token()?, new_token()?]);
        Ok(Self { directory: None, template: template.into(), tokens, is_worker_fixed: false })
    }

    pub fn token(&self, role: Role) -> String {
        self.tokens.borrow()[role as usize].clone()
    }

    pub fn check(&self, given: &[u8]) -> Option<Pass> {
        let tokens = self.tokens.subscribe();
        let is_given = |role: &Role| tokens.borrow()[*role as usize].as_bytes().ct_eq(given).into();
        let role = Role::ALL.into_iter().find(is_given)?;
        Some(Pass { role, token: String::from_utf8_lossy(given).into(), tokens })
    }

    /// Replaces a token, and returns the new one.
    pub fn rotate(&self, role: Role) -> io::Result<String> {
        if role == Role::Worker && self.is_worker_fixed {
            return Err(io::Error::other(
                "it comes from --worker-access; replace that file, and restart the coordinator",
            ));
        }
        let template = self.template.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let directory = self.directory.as_ref().ok_or(io::ErrorKind::ReadOnlyFilesystem)?;
        let (path, token) = (role.path_in(directory), new_token()?);
        // A client that owns the store for a moment leaves the coordinator's address in place.
        let access = Access::read(&path).unwrap_or_else(|_| template.clone());
        Access { token: token.clone(), ..access }.write(&path)?;
        self.tokens.send_modify(|tokens| tokens[role as usize] = token.clone());
        Ok(token)
    }
}

impl Pass {
    /// Returns once the token has been replaced, or the coordinator has gone.
    pub async fn revoked(mut self) {
        _ = self.tokens.wait_for(|tokens| tokens[self.role as usize] != self.token).await;
    }
}

/// Writes an access file with a new token, and returns the token.
pub fn write_new_access(path: &Path, template: Access) -> io::Result<String> {
    let access = Access { token: new_token()?, ..template };
    access.write(&std::path::absolute(path)?)?;
    Ok(access.token)
}

/// For a coordinator that has yet to start at `address`: its workers' access file, and the private
/// key of the certificate in it, as PEM.
pub fn new_worker_access(address: String) -> io::Result<(Access, String)> {
    let (certificate, key) = new_certificate().map_err(io::Error::other)?;
    let (token, certificate) = (new_token()?, Some(certificate));
    Ok((Access { address, token, owner: Owner::Coordinator, certificate }, key))
}

fn new_token() -> io::Result<String> {
    (0..4).map(|_| Ok(format!("{:016x}", random()?))).collect()
}
