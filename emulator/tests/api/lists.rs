use gcpcerts_emulator::Settings;
use serde_json::{Value, json};

use crate::support::Client;

fn with_five_configs() -> Client {
    let client = Client::with(Settings { max_page_size: 3, ..Settings::default() });
    for id in ["d", "b", "a", "c"] {
        client.seed(&format!("trustConfigs?trustConfigId={id}"), json!({"labels": {"id": id}}));
    }
    client.seed("/v1/projects/demo/locations/us-east1/trustConfigs?trustConfigId=e", json!({}));
    client.seed("/v1/projects/other/locations/global/trustConfigs?trustConfigId=z", json!({}));
    client
}

fn ids(page: &Value) -> String {
    let items = page["trustConfigs"].as_array().into_iter().flatten();
    items.filter_map(|item| item["name"].as_str()?.rsplit('/').next()).collect()
}

#[tokio::test]
async fn pages_are_capped_and_unmoved_by_writes() {
    let client = with_five_configs();
    let everywhere = "/v1/projects/demo/locations/-/trustConfigs?pageSize=100";
    let first = client.get(everywhere).await;
    client.ok("DELETE", "trustConfigs/a", Value::Null).await;
    let token = first["nextPageToken"].as_str().unwrap();
    let second = client.get(&format!("{everywhere}&pageToken={token}")).await;

    assert_eq!([ids(&first), ids(&second)], ["abc", "de"]);
    assert!(second["nextPageToken"].is_null());
    client.refused("GET", "trustConfigs?pageToken=!", Value::Null, "invalid pageToken").await;
}

#[tokio::test]
async fn lists_are_filtered_and_ordered() {
    let client = with_five_configs();
    for (query, expected) in [
        ("filter=labels.id=b", "b"),
        ("filter=labels.id!=%22b%22+AND+name:trustConfigs", "acd"),
        ("filter=description:*", ""),
        ("orderBy=name+desc", "dcb"),
        ("orderBy=create_time", "dba"),
    ] {
        assert_eq!(ids(&client.get(&format!("trustConfigs?{query}")).await), expected, "{query}");
    }
    client.refused("GET", "trustConfigs?filter=a=b+OR+c=d", Value::Null, "invalid filter").await;
}
