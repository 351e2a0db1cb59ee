//! The emulator behind a socket.

use std::error::Error;
use std::io;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use crate::Emulator;

/// Far more than the largest trust config; a longer body closes the connection.
const MAX_BODY_BYTES: usize = 32 << 20;

/// Serves `emulator` over HTTP/1.1 until `listener` fails.
pub async fn serve(emulator: Emulator, listener: TcpListener) -> io::Result<()> {
    loop {
        let (stream, _) = listener.accept().await?;
        let emulator = emulator.clone();
        tokio::spawn(async move {
            stream.set_nodelay(true)?;
            let service = service_fn(|request| answer(emulator.clone(), request));
            let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
            connection.await.map_err(io::Error::other)
        });
    }
}

/// On an error, hyper closes the connection without a reply.
async fn answer(
    emulator: Emulator,
    request: Request<Incoming>,
) -> Result<Response<Full<Bytes>>, Box<dyn Error + Send + Sync>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await?.to_bytes();
    // In a task of its own, a call that has arrived takes effect even if the client goes away.
    let call = tokio::spawn(async move { emulator.handle(Request::from_parts(head, body)).await });
    Ok(call.await?.ok_or("a fault dropped the connection")?.map(Full::new))
}
