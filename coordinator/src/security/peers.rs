//! Accepting connections: only so many, through TLS, and from strangers only for a moment.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::Sleep;
use tokio_rustls::TlsAcceptor;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::server::Connected;
use tracing::warn;

const MOST_CONNECTIONS: u64 = 20_000;
/// The files that connections leave for the store, a memo and the rest of the process.
pub const RESERVED_FILES: u64 = 200;
/// How long a connection may last without showing a credential.
const PROBATION: Duration = Duration::from_secs(10);

trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

/// One accepted connection.
pub struct Peer {
    socket: Box<dyn Socket>,
    trust: Trust,
    probation: Pin<Box<Sleep>>,
    _place: OwnedSemaphorePermit,
}

/// Whether a connection has shown a credential.
#[derive(Clone, Default)]
pub struct Trust(Arc<AtomicBool>);

impl Trust {
    pub fn grant(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Raises the limit on open files as far as it may go, since each worker's connection takes one.
pub fn allow_most_files() {
    let limit = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

/// Accepts connections until the stream is dropped. Those past the limit are closed at once.
pub fn accept(listener: TcpListener, tls: Option<TlsAcceptor>) -> ReceiverStream<io::Result<Peer>> {
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let most = files.saturating_sub(RESERVED_FILES).clamp(16, MOST_CONNECTIONS);
    let places = Arc::new(Semaphore::new(most as usize));
    let (sender, peers) = mpsc::channel(16);
    tokio::spawn(async move {
        let mut has_warned = false;
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = sender.closed() => return,
            };
            match (accepted, places.clone().try_acquire_owned()) {
                (Ok((socket, _)), Ok(place)) => {
                    let (sender, tls) = (sender.clone(), tls.clone());
                    tokio::spawn(async move {
                        let greeted = tokio::time::timeout(PROBATION, greet(socket, tls, place));
                        if let Ok(Ok(peer)) = greeted.await {
                            _ = sender.send(Ok(peer)).await;
                        }
                    });
                }
                (Ok(_), Err(_)) if std::mem::replace(&mut has_warned, true) => {}
                (Ok(_), Err(_)) => {
                    warn!("turning away connections past {most}; `ulimit -n` allows {files} files");
                }
                (Err(_), _) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    });
    ReceiverStream::new(peers)
}

async fn greet(
    socket: TcpStream,
    tls: Option<TlsAcceptor>,
    place: OwnedSemaphorePermit,
) -> io::Result<Peer> {
    let probation = Box::pin(tokio::time::sleep(PROBATION));
    socket.set_nodelay(true)?;
    let socket: Box<dyn Socket> = match tls {
        Some(tls) => Box::new(tls.accept(socket).await?),
        None => Box::new(socket),
    };
    Ok(Peer { socket, trust: Trust::default(), probation, _place: place })
}

impl Peer {
    /// The socket, unless the peer has been a stranger for too long.
    fn socket(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut Box<dyn Socket>>> {
        let is_trusted = self.trust.0.load(Ordering::Relaxed);
        if !is_trusted && self.probation.as_mut().poll(context).is_ready() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(Pin::new(&mut self.socket))
    }
}

impl Connected for Peer {
    type ConnectInfo = Trust;

    fn connect_info(&self) -> Trust {
        self.trust.clone()
    }
}

impl AsyncRead for Peer {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.socket(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Peer {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.socket(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.socket(context)?.poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket(context)?.poll_shutdown(context)
    }
}
