//! Settings, as the engine and the environment spell them.

use serde_json::json;

use super::Settings;
use super::{Config, Environment};
use crate::call::Audience;
use crate::testing::value;

fn settings(
    config: serde_json::Value,
    variables: &[(&str, &str)],
) -> Result<Settings, Vec<String>> {
    let environment: Environment =
        variables.iter().map(|(k, v)| (k.to_string(), v.to_string())).collect();
    let settings = Config::read(&value(config)).settings(&environment);
    settings.map_err(|failure| {
        failure.to_string().lines().map(|line| line.split(' ').next().unwrap().into()).collect()
    })
}

#[test]
fn text_and_typed_values_are_one_configuration() {
    let typed = json!({"defaultLabels": {"a": "1"}, "refuse": ["re-key"], "requestsPerMinute": 0, "userProjectOverride": true});
    let text = json!({"defaultLabels": r#"{"a":1}"#, "refuse": r#"["re-key"]"#, "requestsPerMinute": "0", "userProjectOverride": "true"});
    assert!(
        Config::read(&value(typed)).differences(&Config::read(&value(text.clone()))).is_empty()
    );
    let Settings { policy, connection, .. } = settings(text, &[]).unwrap();
    assert_eq!(
        (policy.refuse, connection.certificate_manager.requests_per_minute),
        (vec![crate::site::findings::ChangeKind::ReKey], 0)
    );
    let Settings { policy, connection, .. } = settings(json!({}), &[]).unwrap();
    assert_eq!(
        (policy.refuse, connection.certificate_manager.requests_per_minute),
        (Vec::new(), 300)
    );
}

#[test]
fn every_bad_setting_is_named() {
    let config = json!({"ignoreLabels": ["("], "refuse": ["expird"], "requestsPerMinute": -1, "region": "x"});
    let variable = "GOOGLE_CERTIFICATE_MANAGER_CUSTOM_ENDPOINT";
    let problems = settings(config, &[(variable, "http://example.com")]).err().unwrap();
    assert_eq!(problems, [variable, "ignoreLabels", "refuse", "requestsPerMinute"]);
}

#[test]
fn plain_http_is_for_loopback_and_explicit_credentials() {
    for refused in [
        "http://10.0.0.1",
        "http://127.0.0.1.example.com",
        "https://u:p@host",
        "host:443",
        "ftp://host",
    ] {
        assert!(settings(json!({"endpoint": refused}), &[]).is_err(), "{refused}");
    }
    for url in ["http://127.0.0.1:1", "http://127.0.0.1:1/", "http://127.0.0.1:1/v1/"] {
        let Settings { connection, .. } = settings(json!({"endpoint": url}), &[]).unwrap();
        assert_eq!(
            connection.certificate_manager.endpoint.custom_root(),
            Some("http://127.0.0.1:1")
        );
        assert!(connection.access.ambient.is_none());
    }
    for other in
        ["computeCustomEndpoint", "secretManagerCustomEndpoint", "iamCredentialsCustomEndpoint"]
    {
        let plain = settings(json!({other: "http://127.0.0.1:1"}), &[]).unwrap();
        assert!(plain.connection.access.ambient.is_none(), "{other}");
    }
    assert!(settings(json!({}), &[]).unwrap().connection.access.ambient.is_some());
}

#[test]
fn the_first_variable_that_is_set_wins() {
    let variables =
        [("GOOGLE_PROJECT", ""), ("GCLOUD_PROJECT", "third"), ("GOOGLE_CLOUD_PROJECT", "second\n")];
    let Settings { defaults, .. } = settings(json!({}), &variables).unwrap();
    assert_eq!((defaults.project, defaults.ambient_project.as_deref()), (None, Some("second")));
}

#[test]
fn only_a_loopback_endpoint_gets_project_look_ups() {
    for (url, is_shared) in [("https://localhost:1", true), ("https://private.example", false)] {
        let Settings { connection, .. } = settings(json!({"endpoint": url}), &[]).unwrap();
        assert_eq!(connection.resource_manager.endpoint.custom_root(), is_shared.then_some(url));
    }
}

#[test]
fn the_override_is_spelled_as_in_terraform_and_a_billing_project_needs_it() {
    let access = |text| {
        let variables = [("USER_PROJECT_OVERRIDE", text), ("GOOGLE_BILLING_PROJECT", "payer")];
        settings(json!({}), &variables).map(|settings| settings.connection.access)
    };
    for (text, is_on) in [("1", true), ("T", true), ("TRUE", true), ("0", false), ("", false)] {
        let access = access(text).unwrap();
        assert_eq!(
            (access.user_project_override, access.warning(Audience::Stack).is_none()),
            (is_on, is_on)
        );
    }
    assert_eq!(access("yes").err().unwrap(), ["USER_PROJECT_OVERRIDE"]);
    let bad_quota = settings(json!({}), &[("GOOGLE_CLOUD_QUOTA_PROJECT", "My Project")]);
    assert_eq!(bad_quota.err().unwrap(), ["GOOGLE_CLOUD_QUOTA_PROJECT"]);
}

#[test]
fn the_other_services_take_their_endpoints_from_the_environment() {
    let variables = [
        ("GOOGLE_SECRET_MANAGER_CUSTOM_ENDPOINT", "https://secrets.example/v1/"),
        ("GOOGLE_COMPUTE_CUSTOM_ENDPOINT", "https://compute.example/compute/v1/"),
        ("GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT", "https://iam.example/v1/"),
    ];
    let config = json!({"impersonateServiceAccount": "robot@example.com"});
    let Settings { connection, .. } = settings(config, &variables).unwrap();
    assert_eq!(connection.secret_manager.endpoint.custom_root(), Some("https://secrets.example"));
    assert_eq!(connection.compute.endpoint.custom_root(), Some("https://compute.example"));
    let impersonation = connection.access.impersonation.unwrap();
    assert_eq!(impersonation.endpoint.as_deref(), Some("https://iam.example"));
}

#[test]
fn another_universe_is_refused() {
    let variable = "GOOGLE_CLOUD_UNIVERSE_DOMAIN";
    assert_eq!(settings(json!({}), &[(variable, "sovereign.example")]).err().unwrap(), [variable]);
    assert!(settings(json!({}), &[(variable, "googleapis.com")]).is_ok());
}
