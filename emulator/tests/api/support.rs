use std::time::{Duration, SystemTime};

use bytes::Bytes;
use gcpcerts_emulator::{Emulator, Settings};
use http::{Request, Response};
use rcgen::{CertificateParams, DnType, KeyPair};
use serde_json::{Value, json};

pub const GLOBAL: &str = "projects/demo/locations/global";

/// A client of a fresh emulator. Paths that do not start with `/` are under [`GLOBAL`].
pub struct Client(pub Emulator);

impl Client {
    pub fn new() -> Self {
        Self::with(Settings::default())
    }

    pub fn with(settings: Settings) -> Self {
        let start = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        Self(Emulator::starting_at(settings, start))
    }

    pub async fn send(&self, method: &str, path: &str, body: &Value) -> Option<Response<Bytes>> {
        let request = Request::builder()
            .method(method)
            .uri(absolute(path))
            .header("authorization", "Bearer sesame")
            .body(if body.is_null() { Bytes::new() } else { body.to_string().into() });
        self.0.handle(request.unwrap()).await
    }

    pub async fn call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let response = self.send(method, path, &body).await.expect("a reply");
        (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap())
    }

    pub async fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.call(method, path, body).await;
        assert_eq!(status, 200, "{method} {path}: {reply}");
        reply
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null).await
    }

    pub async fn status(&self, path: &str) -> u16 {
        self.call("GET", path, Value::Null).await.0
    }

    pub async fn poll(&self, operation: &Value) -> Value {
        self.get(&format!("/v1/{}", operation["name"].as_str().unwrap())).await
    }

    /// Asserts that a call is refused with `text` in the message or a violation, and gives the error.
    pub async fn refused(&self, method: &str, path: &str, body: Value, text: &str) -> Value {
        let (_, reply) = self.call(method, path, body).await;
        let violation = &reply["error"]["details"][0]["fieldViolations"][0];
        let says = |words: &Value| words.as_str().is_some_and(|words| words.contains(text));
        let is_said = says(&reply["error"]["message"]) || says(&violation["description"]);
        assert!(is_said, "{method} {path}: no {text:?} in {reply}");
        reply["error"].clone()
    }

    /// Creates an object behind the client's back.
    pub fn seed(&self, path: &str, body: Value) -> Value {
        self.0.direct(http::Method::POST, &absolute(path), body).unwrap()
    }

    pub async fn inject(&self, fault: Value) {
        self.ok("POST", "/emulator/faults", fault).await;
    }
}

fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("/v1/{GLOBAL}/{path}") }
}

pub fn name(path: &str) -> String {
    format!("{GLOBAL}/{path}")
}

/// [`name`] with the project's number.
pub fn numbered(path: &str) -> String {
    name(path).replace("demo", &gcpcerts_emulator::project_number("demo").to_string())
}

/// A self-signed certificate with the common name `example.com`.
pub struct Pair {
    pub certificate: String,
    pub key: KeyPair,
}

impl Pair {
    pub fn new(names: &[&str]) -> Self {
        Self::with_key(names, KeyPair::generate().unwrap())
    }

    pub fn with_key(names: &[&str], key: KeyPair) -> Self {
        let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        let mut params = CertificateParams::new(names).unwrap();
        params.distinguished_name.push(DnType::CommonName, "example.com");
        Self { certificate: params.self_signed(&key).unwrap().pem(), key }
    }

    pub fn body(&self) -> Value {
        upload(&self.certificate, &self.key.serialize_pem())
    }
}

pub fn upload(certificate: &str, key: &str) -> Value {
    json!({"selfManaged": {"pemCertificate": certificate, "pemPrivateKey": key}})
}
