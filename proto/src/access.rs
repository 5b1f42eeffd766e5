//! Access files: where a store's owner listens, and a credential that it accepts.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Far above any real access file.
const MAX_BYTES: u64 = 1 << 16;

/// The content of an access file. It is not `Debug`, to keep the token out of logs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Access {
    /// `host:port`.
    pub address: String,
    /// The credential.
    pub token: String,
    /// The kind of process that wrote the file.
    #[serde(default)]
    pub owner: Owner,
    /// The one certificate that the owner may show, as PEM. Without one there is no TLS.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certificate: Option<String>,
}

/// What a credential allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Everything.
    Admin,
    /// Taking leases and fetching their blocks.
    Worker,
    /// Reading jobs and results.
    Reader,
}

impl Role {
    /// Every role, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Admin, Self::Worker, Self::Reader];

    /// Its access file in the store in `directory`.
    pub fn path_in(self, directory: &Path) -> PathBuf {
        directory.join(match self {
            Self::Admin => "access.json",
            Self::Worker => "worker-access.json",
            Self::Reader => "reader-access.json",
        })
    }

    /// The word that users see.
    pub fn word(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Worker => "worker",
            Self::Reader => "reader",
        }
    }
}

/// The kind of process that has a store open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    /// `nimgrid coordinator`, which runs every unfinished job.
    #[default]
    Coordinator,
    /// `nimgrid run`, which runs only the jobs submitted or resumed while it lives.
    Run,
    /// Any other command, for a moment. It takes no workers.
    Client,
}

/// Why an access file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    /// The file cannot be read.
    #[error("cannot read the access file {0}")]
    Unreadable(PathBuf, #[source] io::Error),
    /// The file holds something else.
    /// The parser's own message is left out, since it may quote the token.
    #[error("{0}, line {1}: this is not an access file like the access.json in a store")]
    Malformed(PathBuf, usize),
    /// The address is not `host:port`.
    #[error("the access file's address '{0}' is not HOST:PORT")]
    Address(String),
    /// The token cannot be sent.
    #[error("the access file's token holds characters that no token has; copy the file again")]
    Token,
    /// The certificate is not PEM.
    #[error("the access file's certificate cannot be read; copy the file again")]
    Certificate,
}

impl Access {
    /// Reads an access file.
    pub fn read(path: &Path) -> Result<Self, AccessError> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
            .map_err(|error| AccessError::Unreadable(path.to_owned(), error))?;
        serde_json::from_str(&nimgrid_shared::decode_text(&bytes))
            .map_err(|error| AccessError::Malformed(path.to_owned(), error.line()))
    }

    /// Writes an access file with [`write_secret`].
    pub fn write(&self, path: &Path) -> io::Result<()> {
        write_secret(path, &format!("{}\n", serde_json::to_string_pretty(self)?))
    }
}

/// Replaces a file at one stroke, with one that only its owner can read.
pub fn write_secret(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
