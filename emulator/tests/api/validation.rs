use serde_json::{Value, json};

use crate::support::{Client, Pair, name};

const REGION: &str = "/v1/projects/demo/locations/us-east1";

fn assert_cause_is_in_the_details(error: &Value, message: &str, field: &str) {
    assert_eq!(error["message"], message);
    assert_eq!(error["details"][0]["@type"], "type.googleapis.com/google.rpc.BadRequest");
    assert_eq!(error["details"][0]["fieldViolations"][0]["field"], field);
}

#[tokio::test]
async fn the_message_of_a_validation_error_does_not_give_the_cause() {
    let (client, create) = (Client::new(), "certificates?certificateId=web");
    let body = json!({"managed": {"domains": ["*.a.test"]}});
    let error = client.refused("POST", create, body, "wildcard").await;
    assert_cause_is_in_the_details(&error, "Config validation failed", "managed.domains");

    let body = json!({"managed": {"domains": ["a.test"], "dnsAuthorizations": ["a"]}});
    let error = client.refused("POST", create, body, "invalid name").await;
    assert_cause_is_in_the_details(&error, "Validation failed", "managed.dnsAuthorizations");
}

#[tokio::test]
async fn neither_does_that_of_a_failed_operation() {
    let client = Client::new();
    client.inject(json!({"kind": "failOperation", "code": 3})).await;
    let create = client.ok("POST", "certificateMaps?certificateMapId=m", json!({})).await;
    let error = &client.poll(&create).await["error"];
    assert_cause_is_in_the_details(error, "Config validation failed", "name");

    // An entry's new certificate is deleted while the entry's update runs.
    let entries = "certificateMaps/m/certificateMapEntries";
    let entry = |id: &str| {
        client.seed(&format!("certificates?certificateId={id}"), Pair::new(&[]).body());
        json!({"matcher": "PRIMARY", "certificates": [name(&format!("certificates/{id}"))]})
    };
    client.seed("certificateMaps?certificateMapId=m", json!({}));
    client.seed(&format!("{entries}?certificateMapEntryId=e"), entry("old"));
    client.inject(json!({"kind": "hangOperation"})).await;
    let update =
        client.ok("PATCH", &format!("{entries}/e?updateMask=certificates"), entry("new")).await;
    client.ok("DELETE", "certificates/new", Value::Null).await;
    client.0.release();
    let error = &client.poll(&update).await["error"];
    assert_cause_is_in_the_details(error, "Config validation failed", "certificates");
    assert_eq!(error["code"], 3);
}

#[tokio::test]
async fn an_id_is_up_to_63_lower_case_letters_digits_and_hyphens() {
    let (client, create) = (Client::new(), "certificateMaps?certificateMapId=");
    for id in ["1password-com", &"a".repeat(63)] {
        client.ok("POST", &format!("{create}{id}"), json!({})).await;
    }
    for id in ["", "web_cert", "WebCert", &"a".repeat(64)] {
        client.refused("POST", &format!("{create}{id}"), json!({}), "[a-z0-9-]{1,63}").await;
    }
}

#[tokio::test]
async fn a_region_needs_its_own_pool_and_no_load_balancer_authorization() {
    let client = Client::new();
    let config = |region: &str| {
        let pool = format!("projects/demo/locations/{region}/caPools/p");
        json!({
            "certificateAuthorityConfig": {"certificateAuthorityServiceConfig": {"caPool": pool}},
            "keyAlgorithm": "RSA_2048", "lifetime": "1814400s", "rotationWindowPercentage": 50,
        })
    };
    let create = "certificateIssuanceConfigs?certificateIssuanceConfigId=ca";
    client.seed(create, config("us-west1"));
    let create = format!("{REGION}/{create}");
    client.refused("POST", &create, config("us-west1"), "its own region").await;
    let config = client.seed(&create, config("us-east1"));

    let create = format!("{REGION}/certificates?certificateId=web");
    let mut body = json!({"managed": {"domains": ["a.test"]}});
    client.refused("POST", &create, body.clone(), "a regional certificate needs").await;
    body["managed"]["issuanceConfig"] = config["name"].clone();
    client.ok("POST", &create, body).await;
}
