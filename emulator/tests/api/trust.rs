use serde_json::{Value, json};

use crate::support::{Client, Pair};

const CREATE: &str = "trustConfigs?trustConfigId=t";

#[tokio::test]
async fn a_stale_etag_aborts_a_write() {
    let client = Client::new();
    let etag = client.seed(CREATE, json!({"labels": {"ours": "1"}}))["etag"].clone();
    client.inject(json!({"kind": "changeFirst", "body": {"labels": {"theirs": "2"}}})).await;
    let update = "trustConfigs/t?updateMask=labels";
    let error = client.refused("PATCH", update, json!({"etag": etag}), "etag").await;
    assert_eq!((&error["code"], &error["status"]), (&json!(409), &json!("ABORTED")));
    client.refused("DELETE", "trustConfigs/t?etag=stale", Value::Null, "etag").await;

    let live = client.get("trustConfigs/t").await;
    assert_eq!(live["labels"], json!({"ours": "1", "theirs": "2"}));
    client.ok("PATCH", update, json!({"etag": live["etag"]})).await;
    assert!(client.get("trustConfigs/t").await["labels"].is_null());
}

#[tokio::test]
async fn limits_are_enforced() {
    let client = Client::new();
    let pem = Pair::new(&[]).certificate;
    let copies = |count| vec![json!({"pemCertificate": pem}); count];
    let cases = [
        (json!({"trustStores": [{}, {}]}), "only one"),
        (json!({"trustStores": [{"trustAnchors": copies(201)}]}), "200 certificates"),
        (json!({"spiffeTrustStores": {"a": {"intermediateCas": copies(11)}}}), "at most 10"),
        (json!({"allowlistedCertificates": copies(501)}), "at most 500"),
        (json!({"allowlistedCertificates": [{"pemCertificate": pem.repeat(2)}]}), "exactly one"),
        (json!({"allowlistedCertificates": [{"pemCertificate": pem.repeat(20)}]}), "5kB"),
    ];
    for (body, text) in cases {
        client.refused("POST", CREATE, body, text).await;
    }
    client.ok("POST", CREATE, json!({"trustStores": [{"trustAnchors": copies(200)}]})).await;
}
