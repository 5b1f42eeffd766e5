//! `access.json`: where a store's owner listens, and the credential that it accepts.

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
    #[error("{0} is not an access file like the access.json in a store")]
    Malformed(PathBuf, #[source] serde_json::Error),
    /// The address is not `host:port`.
    #[error("the access file's address '{0}' is not HOST:PORT")]
    Address(String),
    /// The token cannot be sent.
    #[error("the access file's token holds characters that no token has; copy the file again")]
    Token,
}

impl Access {
    /// The access file of the store in `directory`.
    pub fn path_in(directory: &Path) -> PathBuf {
        directory.join("access.json")
    }

    /// Reads an access file.
    pub fn read(path: &Path) -> Result<Self, AccessError> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
            .map_err(|error| AccessError::Unreadable(path.to_owned(), error))?;
        serde_json::from_str(&nimgrid_shared::decode_text(&bytes))
            .map_err(|error| AccessError::Malformed(path.to_owned(), error))
    }

    /// Replaces the access file in `directory` at one stroke. Only its owner can read it.
    pub fn publish(&self, directory: &Path) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
        file.as_file().sync_all()?;
        file.persist(Self::path_in(directory))?;
        Ok(())
    }
}
