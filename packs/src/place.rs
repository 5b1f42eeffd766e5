//! What `--blocks` names.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use object_store::path::Path;

/// Where packs are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// An absolute path.
    Directory(PathBuf),
    /// `s3://bucket/prefix`. The server and the keys come from the `AWS_*` variables.
    Bucket {
        /// The bucket, which must exist.
        name: String,
        /// What every key starts with. It has no slash at either end.
        prefix: String,
    },
}

/// Text that names no [`Place`].
#[derive(Debug, thiserror::Error)]
pub enum BadPlace {
    /// It is empty, or another kind of URL.
    #[error("write a directory or s3://BUCKET/PREFIX; an S3 server goes in AWS_ENDPOINT_URL")]
    Unknown,
    /// It has a user, a port or a query, or its bucket has no name.
    #[error(
        "write s3://BUCKET/PREFIX, with only letters, digits, '.', '-' and '_' in the bucket; the \
         server and the keys go in AWS_* variables"
    )]
    Bucket,
    /// Its prefix cannot start a key.
    #[error("the prefix has a '?', or an empty, '.' or '..' part")]
    Prefix,
}

impl FromStr for Place {
    type Err = BadPlace;

    fn from_str(text: &str) -> Result<Self, BadPlace> {
        if text.contains(char::is_control) {
            return Err(BadPlace::Unknown);
        }
        match text.split_once(':') {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("s3") => bucket(rest),
            Some((scheme, rest)) if rest.starts_with("//") && !scheme.contains('/') => {
                Err(BadPlace::Unknown)
            }
            _ => std::path::absolute(text).map(Self::Directory).or(Err(BadPlace::Unknown)),
        }
    }
}

fn bucket(address: &str) -> Result<Place, BadPlace> {
    let address = address.strip_prefix("//").ok_or(BadPlace::Bucket)?;
    let (name, prefix) = address.split_once('/').unwrap_or((address, ""));
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c)) {
        return Err(BadPlace::Bucket);
    }
    let prefix = Path::parse(prefix).ok().filter(|_| !prefix.contains('?'));
    Ok(Place::Bucket { name: name.into(), prefix: prefix.ok_or(BadPlace::Prefix)?.into() })
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Directory(path) => path.display().fmt(f),
            Self::Bucket { name, prefix } if prefix.is_empty() => write!(f, "s3://{name}"),
            Self::Bucket { name, prefix } => write!(f, "s3://{name}/{prefix}"),
        }
    }
}
