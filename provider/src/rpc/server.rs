//! Runs the gRPC server for as long as the engine wants it.

use std::io;
use std::sync::Arc;

use gcpcerts_proto::pulumirpc::resource_provider_server::ResourceProviderServer;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use super::Plugin;
use super::engine::Engine;
use crate::call::Reporter;
use crate::config::Environment;

/// The engine's own limit.
const LARGEST_MESSAGE: usize = 400 << 20;

/// Serves the provider on `listener` until it is interrupted or its engine has gone.
///
/// Without `engine`, the address comes later, in a Handshake or Attach call.
pub async fn serve(listener: std::net::TcpListener, engine: Option<&str>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let incoming = TcpIncoming::from(tokio::net::TcpListener::from_std(listener)?);
    let reporter = Arc::new(Engine::default());
    engine.inspect(|address| reporter.attach(address));
    let plugin = Plugin::new(Environment::of_process(), reporter, None);
    let service = ResourceProviderServer::new(plugin).max_decoding_message_size(LARGEST_MESSAGE);
    let server = Server::builder().serve_with_incoming(service, incoming.with_nodelay(Some(true)));
    tokio::select! {
        served = server => served.map_err(io::Error::other),
        interrupted = tokio::signal::ctrl_c() => interrupted,
        () = orphaned(), if engine.is_some() => Ok(()),
    }
}

/// Returns once the parent process has exited. An engine that is killed cannot stop its plugins, and
/// this one should not run on, since it holds keys and may be writing.
#[cfg(unix)]
async fn orphaned() {
    use std::os::unix::process::parent_id;

    let engine = parent_id();
    while parent_id() == engine {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
}

/// Other systems do not tell a process that its parent has gone.
#[cfg(not(unix))]
async fn orphaned() {
    std::future::pending().await
}
