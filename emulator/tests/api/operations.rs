use std::time::Duration;

use gcpcerts_emulator::Settings;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::support::Client;

const CREATE: &str = "certificateMaps?certificateMapId=m";
const MAP: &str = "certificateMaps/m";
const DESCRIBE: &str = "certificateMaps/m?updateMask=description";

fn slow() -> Client {
    Client::with(Settings { operation_ms: 1000, ..Settings::default() })
}

#[tokio::test(start_paused = true)]
async fn an_update_takes_effect_when_its_operation_ends() {
    let client = slow();
    client.seed(CREATE, json!({}));
    let operation = client.ok("PATCH", DESCRIBE, json!({"description": "new"})).await;
    sleep(Duration::from_millis(999)).await;
    assert_eq!(client.poll(&operation).await["done"], false);
    assert!(client.get(MAP).await["description"].is_null());
    assert_eq!(client.refused("DELETE", MAP, Value::Null, "running").await["status"], "ABORTED");

    sleep(Duration::from_millis(201)).await;
    assert_eq!(client.poll(&operation).await["response"]["description"], "new");
    let times = &client.get("/emulator/operations").await["operations"][0];
    assert_eq!((&times["endedMs"], &times["noticedMs"]), (&json!(1000.0), &json!(1200.0)));
}

#[tokio::test(start_paused = true)]
async fn operations_are_listed_cancelled_and_deleted() {
    let client = slow();
    let first = client.ok("POST", "certificateMaps?certificateMapId=a", json!({})).await;
    sleep(Duration::from_secs(1)).await;
    let second = client.ok("POST", CREATE, json!({})).await;
    assert_eq!(client.get("operations?filter=done=false").await, json!({"operations": [second]}));
    let page = client.get("operations?pageSize=1").await;
    assert_eq!(page["operations"][0]["name"], first["name"]);
    assert!(page["nextPageToken"].is_string());

    let path = format!("/v1/{}", second["name"].as_str().unwrap());
    client.ok("POST", &format!("{path}:cancel"), json!({})).await;
    assert_eq!(client.poll(&second).await["error"]["code"], 1);
    assert_eq!(client.status(MAP).await, 404);
    client.ok("DELETE", &path, Value::Null).await;
    assert_eq!(client.status(&path).await, 404);
}

#[tokio::test]
async fn the_server_adds_its_labels_to_a_clients_writes() {
    let client = Client::new();
    client.ok("PATCH", "/emulator/settings", json!({"serverLabels": {"added": "yes"}})).await;
    assert!(client.seed(CREATE, json!({}))["labels"].is_null());
    client.ok("PATCH", DESCRIBE, json!({})).await;
    assert_eq!(client.get(MAP).await["labels"], json!({"added": "yes"}));
    client.refused("PATCH", "/emulator/settings", json!({"latency": 1}), "unknown field").await;
}

#[tokio::test(start_paused = true)]
async fn the_quota_is_per_project_and_minute() {
    let client =
        Client::with(Settings { requests_per_minute: 2, latency_ms: 100, ..Settings::default() });
    let start = Instant::now();
    assert_eq!([client.status(MAP).await, client.status(MAP).await], [404, 404]);
    client.refused("GET", MAP, Value::Null, "per minute").await;
    assert_eq!(client.status("/v1/projects/other/locations/global/certificates").await, 200);
    assert_eq!(start.elapsed(), Duration::from_millis(400));

    sleep(Duration::from_millis(59_600)).await;
    assert_eq!(client.status(MAP).await, 404);
}

#[tokio::test]
async fn only_listed_tokens_are_accepted() {
    let client = Client::with(Settings { tokens: vec!["other".to_owned()], ..Settings::default() });
    assert_eq!(client.status("certificates").await, 401);
    client.0.configure(Settings::default());
    assert_eq!(client.status("certificates").await, 200);
    let anonymous = http::Request::get("/v3/projects/demo").body(Default::default()).unwrap();
    assert_eq!(client.0.handle(anonymous).await.unwrap().status(), 401);
}
