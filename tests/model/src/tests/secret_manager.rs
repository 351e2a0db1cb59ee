//! Where the calls to Secret Manager go, and how soon.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use gcpcerts::{Transport, Undelivered};
use http::{Request, Response};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::urn;
use crate::plugin::Host;
use crate::program::HOME;

/// Notes the host of each request, and finds nothing.
#[derive(Default)]
struct Hosts(Mutex<Vec<String>>);

#[async_trait::async_trait]
impl Transport for Hosts {
    async fn exchange(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Undelivered> {
        self.0.lock().unwrap().extend(request.uri().host().map(String::from));
        let body = json!({"error": {"code": 404, "status": "NOT_FOUND", "message": "no secret"}});
        Ok(Response::builder().status(404).body(body.to_string().into()).unwrap())
    }
}

#[tokio::test(start_paused = true)]
async fn each_secret_is_asked_of_its_own_host_and_none_waits_for_quota() {
    let endpoint = "https://certificatemanager.googleapis.com";
    let config = json!({"project": HOME, "endpoint": endpoint, "requestsPerMinute": 1});
    let (hosts, started) = (Arc::new(Hosts::default()), Instant::now());
    let host = Host::start(config, hosts.clone(), Arc::default()).await;

    for secret in ["secrets/web", "locations/europe-west1/secrets/web"] {
        let name = format!("projects/{HOME}/{secret}");
        let pair = json!({"certificateSecretVersion": name, "privateKeySecretVersion": name});
        host.check(&urn(0), &Value::Null, &json!({"selfManaged": pair})).await.unwrap_err();
    }

    assert_eq!(
        *hosts.0.lock().unwrap(),
        ["secretmanager.googleapis.com", "secretmanager.europe-west1.rep.googleapis.com"]
    );
    assert_eq!(started.elapsed(), Duration::ZERO);
}
