//! The three tokens, and the access files that hold them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use nimgrid_proto::{Access, Owner, Role};
use subtle::ConstantTimeEq;
use tokio::sync::watch;

use super::random;

/// By role.
type Tokens = [String; 3];

pub struct Credentials {
    directory: PathBuf,
    /// What every access file says, but for its token. It is locked while one is replaced.
    template: Mutex<Access>,
    tokens: watch::Sender<Tokens>,
}

/// Proof that a caller has shown a token.
#[derive(Clone)]
pub struct Pass {
    pub role: Role,
    token: String,
    tokens: watch::Receiver<Tokens>,
}

impl Credentials {
    /// Writes the access files in `directory`. Each keeps the token that it had, or gets a new one.
    pub fn publish(directory: &Path, template: Access) -> io::Result<Self> {
        let mut tokens = Tokens::default();
        // The admin's file comes last, since others wait for it.
        for role in Role::ALL.into_iter().rev() {
            let path = role.path_in(directory);
            let kept =
                Access::read(&path).map(|access| access.token).ok().filter(|t| !t.is_empty());
            // Only clients on this machine need to find one that owns the store for a moment.
            let is_current =
                kept.is_some() && role != Role::Admin && template.owner == Owner::Client;
            let token = kept.map_or_else(new_token, Ok)?;
            if !is_current {
                Access { token: token.clone(), ..template.clone() }.write(&path)?;
            }
            tokens[role as usize] = token;
        }
        let (template, tokens) = (Mutex::new(template), watch::Sender::new(tokens));
        Ok(Self { directory: directory.to_owned(), template, tokens })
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
        let template = self.template.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (path, token) = (role.path_in(&self.directory), new_token()?);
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

fn new_token() -> io::Result<String> {
    (0..4).map(|_| Ok(format!("{:016x}", random()?))).collect()
}
