use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use crate::support::Client;

const CREATE: &str = "dnsAuthorizations?dnsAuthorizationId=";

fn with_one() -> Client {
    let client = Client::new();
    client.seed(&format!("{CREATE}first"), json!({"domain": "a.test"}));
    client
}

#[tokio::test]
async fn a_domain_has_one_authorization_of_each_type() {
    let (client, second) = (with_one(), format!("{CREATE}second"));
    let error = client.refused("POST", &second, json!({"domain": "A.test."}), "the tuple").await;
    assert_eq!(error["code"], 400);
    let same_id = client.call("POST", &format!("{CREATE}first"), json!({"domain": "a.test"})).await;
    assert_eq!(same_id.0, 409);

    client.seed(&second, json!({"domain": "a.test", "type": "PER_PROJECT_RECORD"}));
    for parent in ["other/locations/global", "demo/locations/us-east1"] {
        client.seed(&format!("/v1/projects/{parent}/{second}"), json!({"domain": "a.test"}));
    }
    client.ok("DELETE", "dnsAuthorizations/first", Value::Null).await;
    client.ok("POST", &format!("{CREATE}third"), json!({"domain": "a.test"})).await;
}

#[tokio::test(start_paused = true)]
async fn a_deleted_authorization_lingers_for_as_long_as_is_set() {
    let (client, second) = (with_one(), format!("{CREATE}second"));
    client.ok("PATCH", "/emulator/settings", json!({"authorizationLingerMs": 150_000})).await;
    client.ok("DELETE", "dnsAuthorizations/first", Value::Null).await;
    sleep(Duration::from_secs(149)).await;
    assert_eq!(client.get("dnsAuthorizations").await, json!({}));
    client.refused("POST", &second, json!({"domain": "a.test"}), "already exists").await;
    client.ok("POST", &format!("{CREATE}other"), json!({"domain": "b.test"})).await;

    sleep(Duration::from_secs(1)).await;
    client.ok("POST", &second, json!({"domain": "a.test"})).await;
}
