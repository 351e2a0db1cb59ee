//! Sends messages for the user to the engine.

use std::sync::OnceLock;
use std::time::Duration;

use gcpcerts_proto::pulumirpc::engine_client::EngineClient;
use gcpcerts_proto::pulumirpc::{LogRequest, LogSeverity};
use tonic::transport::{Channel, Endpoint};

use crate::call::{Level, Reporter};

const LOG_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Engine(OnceLock<EngineClient<Channel>>);

#[async_trait::async_trait]
impl Reporter for Engine {
    async fn report(&self, urn: &str, level: Level, message: &str) {
        let Some(client) = self.0.get() else { return };
        let severity =
            if level == Level::Warning { LogSeverity::Warning } else { LogSeverity::Info };
        let request = LogRequest {
            severity: severity.into(),
            message: message.to_owned(),
            urn: urn.to_owned(),
            ephemeral: level == Level::Status,
        };
        // This fails only if the engine has exited, and then there is nowhere to show the message.
        let _ = client.clone().log(request).await;
    }

    fn attach(&self, address: &str) {
        if let Ok(endpoint) = Endpoint::from_shared(format!("http://{address}")) {
            self.0.get_or_init(|| EngineClient::new(endpoint.timeout(LOG_TIMEOUT).connect_lazy()));
        }
    }
}
