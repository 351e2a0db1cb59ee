use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use gcpcerts_emulator::{Settings, project_number};
use serde_json::{Value, json};

use crate::support::Client;

const SECRETS: &str = "/v1/projects/demo/secrets";
const SECRET: &str = "/v1/projects/demo/secrets/key";
/// The standard check value: the CRC-32C of `123456789`.
const CHECKSUM: &str = "3808858755";

fn payload(bytes: impl AsRef<[u8]>) -> Value {
    json!({"payload": {"data": STANDARD.encode(bytes)}})
}

/// A client with the secret `key` under `secrets`, whose versions hold `123456789` and `second`.
fn with_two_versions(secrets: &str) -> Client {
    let client = Client::new();
    client.seed(&format!("{secrets}?secretId=key"), json!({}));
    for text in ["123456789", "second"] {
        client.seed(&format!("{secrets}/key:addVersion"), payload(text));
    }
    client
}

fn access(version: &str) -> String {
    format!("{SECRET}/versions/{version}:access")
}

/// The name in a reply, for a path.
fn numbered(path: &str) -> String {
    path.replace("/v1/projects/demo", &format!("projects/{}", project_number("demo")))
}

#[tokio::test]
async fn a_version_answers_to_its_number_to_latest_and_to_an_alias() {
    let regional = "/v1/projects/demo/locations/us-east1/secrets";
    for (secrets, elsewhere) in [(SECRETS, regional), (regional, SECRETS)] {
        let client = with_two_versions(secrets);
        let aliases = json!({"versionAliases": {"live": 1}});
        client.ok("PATCH", &format!("{secrets}/key?updateMask=version_aliases"), aliases).await;

        let first = json!({
            "name": numbered(&format!("{secrets}/key/versions/1")),
            "payload": {"data": STANDARD.encode("123456789"), "dataCrc32c": CHECKSUM},
        });
        for version in ["1", "live"] {
            assert_eq!(
                client.get(&format!("{secrets}/key/versions/{version}:access")).await,
                first
            );
        }
        let latest = format!("/v1/{}/key/versions/latest:access", numbered(secrets));
        assert_eq!(
            client.get(&latest).await["name"],
            numbered(&format!("{secrets}/key/versions/2"))
        );
        assert_eq!(client.get(elsewhere).await, json!({}));
    }
}

#[tokio::test]
async fn what_is_missing_is_named() {
    let client = with_two_versions(SECRETS);
    client.seed(&format!("{SECRETS}?secretId=empty"), json!({}));
    for id in ["empty", "absent"] {
        let text = format!("Secret [{}/{id}] not found or has no versions.", numbered(SECRETS));
        let path = format!("{SECRETS}/{id}/versions/latest:access");
        assert_eq!(client.refused("GET", &path, Value::Null, &text).await["code"], 404);
    }
    for id in ["0", "3", "live", "99999999999999999999999"] {
        let text = format!("Secret Version [{}/versions/{id}] not found.", numbered(SECRET));
        assert_eq!(client.refused("GET", &access(id), Value::Null, &text).await["code"], 404);
    }
    client.ok("DELETE", SECRET, Value::Null).await;
    assert_eq!(client.status(&access("1")).await, 404);
}

#[tokio::test]
async fn disabling_can_be_undone_and_destroying_cannot() {
    let client = with_two_versions(SECRETS);
    let enable = format!("{SECRET}/versions/2:enable");
    for (action, state, enabling) in [("disable", "DISABLED", 200), ("destroy", "DESTROYED", 400)] {
        client.ok("POST", &format!("{SECRET}/versions/2:{action}"), json!({})).await;
        let text = format!("Secret Version [{}/versions/2] is in {state} state.", numbered(SECRET));
        let error = client.refused("GET", &access("latest"), Value::Null, &text).await;
        assert_eq!(error["status"], "FAILED_PRECONDITION");
        assert_eq!(client.status(&access("1")).await, 200);

        assert_eq!(client.call("POST", &enable, json!({})).await.0, enabling);
        assert_eq!(client.status(&access("2")).await, enabling);
    }
}

#[tokio::test]
async fn bad_writes_are_refused() {
    let (client, add) = (with_two_versions(SECRETS), format!("{SECRET}:addVersion"));
    let alias = format!("{SECRET}?updateMask=versionAliases");
    for (method, path, body, text) in [
        ("POST", &format!("{SECRETS}?secretId=key"), json!({}), "already exists"),
        ("POST", &format!("{SECRETS}?secretId=a.b"), json!({}), "secret ID"),
        ("POST", &add, json!({}), "empty"),
        ("POST", &add, json!({"payload": {"data": "!"}}), "base64"),
        ("POST", &add, payload(vec![0; 65_537]), "64 KiB"),
        ("POST", &add, json!({"payload": {"data": "AA==", "dataCrc32c": CHECKSUM}}), "Checksum"),
        ("PATCH", &alias, json!({"versionAliases": {"latest": 1}}), "Invalid alias"),
        ("PATCH", &alias, json!({"versionAliases": {"live": "3"}}), "no version"),
    ] {
        client.refused(method, path, body, text).await;
    }
    let largest = URL_SAFE_NO_PAD.encode(vec![0xff; 65_536]);
    client.ok("POST", &add, json!({"payload": {"data": largest}})).await;
}

#[tokio::test]
async fn faults_speak_of_secret_manager() {
    let client = with_two_versions(SECRETS);
    for (kind, text) in [
        ("permissionDenied", "Permission 'secretmanager.versions.access' denied"),
        ("apiDisabled", "Secret Manager API has not been used"),
        ("rateLimited", "'secretmanager.googleapis.com'"),
    ] {
        client.inject(json!({"kind": kind, "path": "*:access"})).await;
        let error = client.refused("GET", &access("1"), Value::Null, text).await;
        assert!(!error.to_string().contains("certificatemanager"));
    }

    client.ok("POST", "/emulator/corrupt/projects/demo/secrets/key/versions/1", Value::Null).await;
    let read = client.get(&access("1")).await;
    assert_eq!(read["payload"]["data"], STANDARD.encode("123456789"));
    assert_ne!(read["payload"]["dataCrc32c"], CHECKSUM);
}

#[tokio::test]
async fn calls_are_logged_without_payloads_and_spend_no_quota() {
    let client = with_two_versions(SECRETS);
    client.0.configure(Settings { requests_per_minute: 1, ..Settings::default() });
    let (add, canary) = (format!("{SECRET}:addVersion"), STANDARD.encode("canary"));
    client.ok("POST", &add, payload("canary")).await;
    client.call("POST", &add, json!({"data": canary})).await;
    client.call("POST", &format!("{SECRET}:misspelt"), payload("canary")).await;
    client.get(&access("3")).await;
    client.get("certificates").await;

    let log = client.0.requests(Some("demo"));
    assert_eq!(log.len(), 5);
    assert!(!format!("{log:?}").contains(&canary));
    client.0.reset();
    assert_eq!(client.status(SECRET).await, 404);
}
