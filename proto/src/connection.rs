//! Dialling a coordinator.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};

use crate::pin::Pin;
use crate::v1::jobs_client::JobsClient;
use crate::v1::parts_client::PartsClient;
use crate::v1::queries_client::QueriesClient;
use crate::v1::upkeep_client::UpkeepClient;
use crate::v1::work_client::WorkClient;
use crate::{Access, AccessError, FLOW_WINDOW_BYTES, FRAME_BYTES, MAX_MESSAGE_BYTES, v1};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const PING_EVERY: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(20);

/// A channel that adds the credential to each call.
pub type Transport = InterceptedService<Channel, Bearer>;

/// The way to one coordinator. It dials on the first call, and clones share the socket.
#[derive(Clone)]
pub struct Connection(Transport);

#[derive(Clone)]
pub struct Bearer(AsciiMetadataValue);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert("authorization", self.0.clone());
        Ok(request)
    }
}

impl Connection {
    /// Prepares to dial. This needs a Tokio runtime.
    pub fn new(access: &Access) -> Result<Self, AccessError> {
        let mut bearer: AsciiMetadataValue =
            format!("Bearer {}", access.token).parse().map_err(|_| AccessError::Token)?;
        bearer.set_sensitive(true);
        let channel = endpoint(access)?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_EVERY)
            .keep_alive_timeout(PING_TIMEOUT)
            .initial_stream_window_size(FLOW_WINDOW_BYTES)
            .initial_connection_window_size(2 * FLOW_WINDOW_BYTES)
            .max_frame_size(FRAME_BYTES)
            .connect_lazy();
        Ok(Self(InterceptedService::new(channel, Bearer(bearer))))
    }

    /// The channel itself, for the health and reflection services.
    pub fn transport(&self) -> Transport {
        self.0.clone()
    }

    /// A client of the `Jobs` service.
    pub fn jobs(&self) -> JobsClient<Transport> {
        JobsClient::new(self.transport()).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    /// A client of the `Parts` service.
    pub fn parts(&self) -> PartsClient<Transport> {
        PartsClient::new(self.transport()).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    /// A client of the `Queries` service.
    pub fn queries(&self) -> QueriesClient<Transport> {
        QueriesClient::new(self.transport()).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    /// A client of the `Upkeep` service.
    pub fn upkeep(&self) -> UpkeepClient<Transport> {
        UpkeepClient::new(self.transport())
    }

    /// A client of the `Work` service.
    pub fn work(&self) -> WorkClient<Transport> {
        WorkClient::new(self.transport()).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    /// Every job, oldest first.
    pub async fn list_jobs(&self) -> Result<Vec<v1::Job>, Status> {
        Ok(self.jobs().list_jobs(v1::ListJobsRequest {}).await?.into_inner().jobs)
    }

    /// The workers that are connected.
    pub async fn list_workers(&self) -> Result<Vec<v1::Worker>, Status> {
        Ok(self.jobs().list_workers(v1::ListWorkersRequest {}).await?.into_inner().workers)
    }
}

/// Whether a call failed for want of a coordinator, so that another try may work.
pub fn is_outage(status: &Status) -> bool {
    // A status has a source only if it was made on this side, by a failing connection.
    status.code() == Code::Unavailable || status.source().is_some()
}

/// Why a call failed, in the words of its innermost error.
pub fn root_cause(status: &Status) -> String {
    let causes = std::iter::successors(status.source(), |&cause| cause.source());
    causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string)
}

fn endpoint(access: &Access) -> Result<Endpoint, AccessError> {
    let scheme = if access.certificate.is_some() { "https" } else { "http" };
    let endpoint = Endpoint::from_shared(format!("{scheme}://{}", access.address))
        .ok()
        .filter(|endpoint| endpoint.uri().port().is_some())
        .ok_or_else(|| AccessError::Address(access.address.clone()))?;
    let Some(certificate) = &access.certificate else { return Ok(endpoint) };
    let tls = ClientTlsConfig::new().domain_name(crate::TLS_NAME).timeout(CONNECT_TIMEOUT);
    let pinned = endpoint.tls_config_with_verifier(tls, Arc::new(Pin::new(certificate)?));
    pinned.map_err(|_| AccessError::Certificate)
}
