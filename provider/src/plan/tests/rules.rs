//! Input that Google would refuse is refused first, all of it at once.

use serde_json::json;

use super::{Stack, declared};

fn refused_paths(resource: &str, program: serde_json::Value) -> Vec<String> {
    let problems = Stack::empty(declared(resource)).check(program).problems;
    problems.iter().map(|problem| problem.path.to_string()).collect()
}

#[test]
fn every_failure_is_reported_together() {
    let program = json!({
        "name": "1st", "scope": "EDGE", "descripton": "x", "labels": {"Team": "web", "ok": "No"},
        "managed": {"domains": ["*.a.example", "not a name"]}, "waitForActive": true,
    });
    let expected = [
        "descripton",
        "labels.Team",
        "labels.ok",
        "managed.domains",
        "managed.domains[1]",
        "name",
        "scope",
        "waitForActive",
    ];
    assert_eq!(refused_paths("Certificate", program), expected);
}

#[test]
fn fields_that_exclude_each_other_or_are_missing_are_refused() {
    let entry = "CertificateMapEntry";
    assert_eq!(refused_paths(entry, json!({})), ["certificates", "hostname", "map"]);
    let both = json!({"map": "m", "certificates": ["a", "b", "c", "d", "e"], "hostname": "a.example", "matcher": "PRIMARY"});
    assert_eq!(refused_paths(entry, both), ["certificates", "hostname"]);
    let foreign = json!({"map": "m", "certificates": ["projects/other/locations/global/certificates/a"], "matcher": "PRIMARY"});
    assert_eq!(refused_paths(entry, foreign), ["certificates"]);
}

#[test]
fn renewal_leaves_a_week_on_each_side() {
    let pool = json!({"certificateAuthorityServiceConfig": {"caPool": "projects/p/locations/us-east1/caPools/c"}});
    for (lifetime, legal) in [("21d", 34..=66), ("720h", 24..=76)] {
        for percentage in 0..=100 {
            let program = json!({
                "certificateAuthorityConfig": pool, "keyAlgorithm": "RSA_2048",
                "lifetime": lifetime, "rotationWindowPercentage": percentage,
            });
            let refused = refused_paths("CertificateIssuanceConfig", program);
            assert_eq!(refused.is_empty(), legal.contains(&percentage), "{lifetime} {percentage}");
        }
    }
}

#[test]
fn what_google_has_accepted_is_not_refused() {
    let mut stack = Stack::empty(declared("CertificateMap"));
    stack.refresh(json!({"labels": {"Odd": "x"}}));
    assert_eq!(stack.problems(json!({"labels": {"Odd": "x"}})).len(), 0);
    assert_eq!(stack.problems(json!({"labels": {"Odd": "x", "Odder": "x"}})).len(), 1);
}
