//! What goes wrong with a block store.
//!
//! The errors of `object_store` quote the server's address and its reply, which may repeat a key.
//! These messages reach logs and the store, so they keep only a status and an error code.

use std::error::Error;
use std::io::{self, ErrorKind};

use object_store::client::{HttpError, HttpErrorKind};

use crate::Place;

/// Why a block store did not do as asked.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the block store {place} {trouble}")]
pub struct PackError {
    /// Which one.
    pub place: Place,
    /// What went wrong.
    pub trouble: Trouble,
}

/// The rest of a [`PackError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Trouble {
    /// Its server does not answer, or cannot for now.
    #[error("is out of reach ({0})")]
    Away(String),
    /// It is not there, or is not the one that the coordinator writes to.
    #[error("is not visible from this machine")]
    Unseen,
    /// It has no room.
    #[error("is full ({0}); make room there")]
    Full(String),
    /// Its server does not accept the keys.
    #[error(
        "refuses the credentials ({0}); check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and \
         AWS_REGION"
    )]
    Denied(String),
    /// Anything else that no pack is to blame for.
    #[error("cannot be used ({0})")]
    Unusable(String),
    /// The pack at this path is gone.
    #[error("lacks the pack {0}; `nimgrid verify --repair` computes it again")]
    Missing(String),
    /// The pack at this path is not as it was written.
    #[error("has a cut or damaged pack, {0}; `nimgrid verify --repair` computes it again")]
    Damaged(String),
}

impl PackError {
    /// Whether waiting may be enough.
    pub fn is_passing(&self) -> bool {
        matches!(self.trouble, Trouble::Away(_))
    }

    /// Whether a pack is at fault, and not the block store as a whole.
    pub fn is_loss(&self) -> bool {
        matches!(self.trouble, Trouble::Missing(_) | Trouble::Damaged(_))
    }
}

const CHECK_SETTINGS: &str = "check AWS_ENDPOINT_URL, and set AWS_ALLOW_HTTP=true if it is http://";

impl Trouble {
    pub(crate) fn of_settings() -> Self {
        Self::Unusable(format!("the AWS_* variables are incomplete or wrong; {CHECK_SETTINGS}"))
    }

    pub(crate) fn of_disk(error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::Unseen,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::Full(error.to_string()),
            ErrorKind::StaleNetworkFileHandle | ErrorKind::TimedOut => {
                Self::Away(error.to_string())
            }
            _ => Self::Unusable(error.to_string()),
        }
    }

    pub(crate) fn of_directory(error: &object_store::Error) -> Self {
        cause(error).map_or_else(|| Self::Unusable(error.to_string()), Self::of_disk)
    }

    pub(crate) fn of_bucket(error: &object_store::Error) -> Self {
        let text = error.to_string();
        if let Some(failure) = cause::<HttpError>(error) {
            return Self::of_connection(failure, &text);
        }
        // The type that holds these two is private.
        let status = word_after("status code: ", &text).and_then(|word| word.parse::<u16>().ok());
        let code = word_after("<Code>", &text).unwrap_or_default();
        let Some(status) = status else { return Self::Unusable("an unexpected reply".into()) };
        let reply = format!("{status} {code}").trim_end().to_owned();
        match status {
            _ if status == 507 || code.contains("Quota") => Self::Full(reply),
            401 | 403 => Self::Denied(reply),
            408 | 429 | 500.. => Self::Away(reply),
            404 if code != "NoSuchBucket" => Self::Unseen,
            _ => Self::Unusable(reply),
        }
    }

    fn of_connection(failure: &HttpError, text: &str) -> Self {
        let why = match (failure.kind(), cause::<io::Error>(failure)) {
            (HttpErrorKind::Unknown, None) => return Self::of_settings(),
            // With no keys, the client asks the machine's own metadata service for some.
            _ if text.contains("/latest/api/token") => "AWS_ACCESS_KEY_ID is not set".into(),
            (_, Some(error)) if error.raw_os_error().is_some() => error.to_string(),
            (HttpErrorKind::Timeout, _) => "it does not answer".into(),
            (HttpErrorKind::Connect, _) => {
                "its name is unknown, or its certificate untrusted".into()
            }
            _ => "the connection broke".into(),
        };
        Self::Away(why)
    }
}

fn cause<'a, E: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a E> {
    std::iter::successors(Some(error), |&error| error.source()).find_map(|e| e.downcast_ref())
}

fn word_after<'a>(start: &str, text: &'a str) -> Option<&'a str> {
    text.split_once(start)?.1.split(|c: char| !c.is_ascii_alphanumeric()).next()
}
