//! The coordinator's certificate: the site's own, or one that it makes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nimgrid_proto::{TLS_NAME, cryptography, write_secret};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

/// In the store.
const OWN_FILE: &str = "tls.pem";

/// When a listener uses TLS.
#[derive(Clone, Debug, Default)]
pub enum Tls {
    /// Unless it is on loopback, with a certificate kept in the store.
    #[default]
    BeyondLoopback,
    /// Always, with a certificate kept in the store.
    Always,
    /// Always, with these PEM files.
    Site {
        /// The certificate, followed by its chain.
        certificate: PathBuf,
        /// Its private key.
        key: PathBuf,
    },
}

/// Why a certificate cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    /// A file cannot be read or written.
    #[error("cannot use {0} for TLS")]
    Io(PathBuf, #[source] io::Error),
    /// A file lacks what it should hold.
    #[error("{0} holds no {1} in PEM, which starts with -----BEGIN")]
    Missing(PathBuf, &'static str),
    /// The key is of an unusual kind, or belongs to another certificate.
    #[error("the key in {0} does not work with the certificate")]
    Mismatch(PathBuf, #[source] rustls::Error),
    /// The system gave no random numbers.
    #[error("cannot make a certificate")]
    Generate(#[from] rcgen::Error),
}

/// A certificate with its key.
#[derive(Clone)]
pub struct Identity {
    pub acceptor: TlsAcceptor,
    /// What the access files pin.
    pub certificate: String,
}

impl Identity {
    /// The one that is kept in a store, which is made if it is missing.
    pub fn of_store(store: &Path) -> Result<Self, TlsError> {
        let path = store.join(OWN_FILE);
        if !path.exists() {
            let made = rcgen::generate_simple_self_signed([TLS_NAME.to_owned()])?;
            let written =
                write_secret(&path, &(made.cert.pem() + &made.signing_key.serialize_pem()));
            written.map_err(|error| TlsError::Io(path.clone(), error))?;
        }
        Self::read(&path, &path)
    }

    pub fn read(certificate: &Path, key: &Path) -> Result<Self, TlsError> {
        let read = |path: &Path| {
            let bytes = std::fs::read(path).map_err(|error| TlsError::Io(path.into(), error))?;
            Ok::<_, TlsError>(nimgrid_shared::decode_text(&bytes))
        };
        let chain: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(read(certificate)?.as_bytes()).collect();
        let chain = chain.ok().filter(|chain| !chain.is_empty());
        let chain = chain.ok_or_else(|| TlsError::Missing(certificate.into(), "certificate"))?;
        let secret = PrivateKeyDer::from_pem_slice(read(key)?.as_bytes())
            .map_err(|_| TlsError::Missing(key.into(), "unencrypted private key"))?;
        let unix = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
        let pinned = pem::encode_config(&pem::Pem::new("CERTIFICATE", chain[0].to_vec()), unix);

        let config = ServerConfig::builder_with_provider(cryptography().into())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
        let mut config = config.map_err(|error| TlsError::Mismatch(key.into(), error))?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(Self { acceptor: Arc::new(config).into(), certificate: pinned })
    }
}
