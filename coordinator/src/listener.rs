//! Where a coordinator listens, and what it tells others to dial.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use nimgrid_proto::{Access, Role};
use tokio::net::TcpListener;

use crate::{Config, CoordinatorError};

/// Listens where told, or else on loopback: on the last owner's port if that is free, so that copies
/// of the access file keep working.
pub async fn bind(config: &Config) -> Result<TcpListener, CoordinatorError> {
    let loopback = |port: u16| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    if config.listen.is_none()
        && let Ok(last) = Access::read(&Role::Admin.path_in(&config.store))
        && let Ok(last) = last.address.parse::<SocketAddr>()
        && let Ok(listener) = TcpListener::bind(loopback(last.port())).await
    {
        return Ok(listener);
    }
    let address = config.listen.clone().unwrap_or_else(|| loopback(0).to_string());
    TcpListener::bind(&address).await.map_err(|error| CoordinatorError::Listen(address, error))
}

/// The address that reaches a listener bound to `bound`.
pub fn dialable(bound: SocketAddr, advertise: Option<&str>) -> String {
    let port = bound.port();
    match advertise {
        Some(host) if host.parse::<Ipv6Addr>().is_ok() => format!("[{host}]:{port}"),
        Some(address)
            if address.rsplit_once(':').is_some_and(|(_, p)| p.parse::<u16>().is_ok()) =>
        {
            address.to_owned()
        }
        Some(host) => format!("{host}:{port}"),
        None if bound.ip().is_unspecified() => {
            format!("{}:{port}", rustix::system::uname().nodename().to_string_lossy())
        }
        None => bound.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_address_can_be_dialled() {
        let any = "0.0.0.0:7070".parse().unwrap();
        assert_eq!(dialable("[::1]:7070".parse().unwrap(), None), "[::1]:7070");
        assert_eq!(dialable(any, Some("head")), "head:7070");
        assert_eq!(dialable(any, Some("head:443")), "head:443");
        assert_eq!(dialable(any, Some("fd00::5")), "[fd00::5]:7070");
        assert!(!dialable(any, None).starts_with("0.0.0.0"));
    }
}
