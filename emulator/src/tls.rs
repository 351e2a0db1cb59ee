//! A loopback port that answers TLS handshakes.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use bytes::Bytes;
use http::Response;
use http_body_util::Empty;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::server::{ClientHello, NoServerSessionStorage, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio_rustls::TlsAcceptor;

/// An open port. Dropping this closes it.
pub(crate) struct Listener {
    pub(crate) port: u16,
    task: AbortHandle,
}

impl Listener {
    /// Listens on a free port, and asks `choose` for the certificate of each handshake.
    pub(crate) fn open(
        choose: impl Fn(&ClientHello<'_>) -> Option<CertifiedKey> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let runtime = Handle::try_current().map_err(io::Error::other)?;
        let mut config = ServerConfig::builder_with_provider(Arc::new(default_provider()))
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(Resolver(choose)));
        // A resumed session sends no certificate, so it would hide a change.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;

        let socket = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let port = socket.local_addr()?.port();
        let accepting = accept(TcpListener::from_std(socket)?, Arc::new(config).into());
        Ok(Self { port, task: runtime.spawn(accepting).abort_handle() })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn accept(socket: TcpListener, acceptor: TlsAcceptor) {
    loop {
        match socket.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(answer(stream, acceptor.clone()))),
            // The process may be out of file descriptors until some connection ends.
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

/// After the handshake every HTTP request gets an empty 200, so that a client such as curl succeeds.
async fn answer(stream: TcpStream, acceptor: TlsAcceptor) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let stream = TokioIo::new(acceptor.accept(stream).await?);
    let service =
        service_fn(|_| async { Ok::<_, Infallible>(Response::<Empty<Bytes>>::default()) });
    http1::Builder::new().serve_connection(stream, service).await.map_err(io::Error::other)
}

struct Resolver<F>(F);

impl<F: Fn(&ClientHello<'_>) -> Option<CertifiedKey> + Send + Sync> ResolvesServerCert
    for Resolver<F>
{
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0(&hello).map(Arc::new)
    }
}

impl<F> fmt::Debug for Resolver<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Resolver")
    }
}
