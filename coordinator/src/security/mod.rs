//! Who may connect, and what they may do.

mod credentials;
mod gate;
mod peers;
mod tls;

pub use self::credentials::{Credentials, Pass, new_worker_access, write_new_access};
pub use self::gate::{Gate, Method};
pub use self::peers::{Peer, RESERVED_FILES, Trust, accept, allow_most_files};
pub use self::tls::{Identity, Tls, TlsError};

/// A number that nobody can guess.
pub fn random() -> std::io::Result<u64> {
    Ok(getrandom::u64()?)
}
