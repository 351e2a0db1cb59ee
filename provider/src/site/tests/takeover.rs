//! An entry of a map that no proxy uses, judged as if its map were about to take over.

use serde_json::{Value as Json, json};

use super::pictures::{host, outcome_with_hosts, picture, route};
use super::{Made, expire, roots};
use crate::site::serving::{Host, Picture, Served};
use crate::site::verdict::Takeover;
use crate::testing::now;

/// `today` has a picture for each load balancer, between `|`. In `new`, the written route comes
/// first, and then the hosts of its map's other entries.
fn takeover(today: &str, new: &str) -> Takeover {
    let (written, neighbours) = new.split_once(' ').unwrap_or((new, ""));
    let today = Vec::from_iter(today.split('|').map(picture));
    Takeover::by_entry(
        &today,
        &route(written),
        &Vec::from_iter(neighbours.split_whitespace().map(host)),
    )
}

#[test]
fn a_new_entry_is_compared_with_whatever_serves_its_hosts_today() {
    for (today, new, expected) in [
        ("", "www=dns", "ok"),
        ("api=both", "www=dns", "ok"),
        ("www=expired", "www=dns", "ok"),
        ("www=dns", "www=dns2", "ok"),
        ("P=other", "www=dns", "ok"),
        ("www=good", "www=good", "ok"),
        ("www=good", "www=next", "ok"),
        ("www=good", "www=dns", "issue www"),
        ("www=good", "www=good+dns", "ok"),
        ("www=good", "www=expired", "expired www"),
        ("www=good", "www=failed", "not-issued www"),
        ("www=good+rsa", "www=next", "hostname-dropped www"),
        ("www=public", "www=good", "untrusted www"),
        ("www=expired | www=good", "www=dns", "issue www"),
        ("*=good", "www=dns", "issue www"),
        ("*=good www=expired", "www=dns", "ok"),
        ("P=www", "www=dns", "issue www"),
        ("www=good api=both", "*=dns", "issue api www"),
        ("www=good api=both", "*=dns www P", "issue api"),
        ("*=good", "*=dns www", "issue *"),
        ("www=good api=both", "P=dns", "issue api www"),
        ("www=good api=both", "P=dns *", "ok"),
        ("www=good api=both", "P=balancer", "issue www"),
        ("www=good", "P=dns-other", "ok"),
        ("P=both", "P=www", "ok"),
    ] {
        let found = outcome_with_hosts(&takeover(today, new).comparison);
        assert_eq!(found, expected, "[{today}] to {new}");
    }
}

#[test]
fn a_certificate_that_needs_a_proxy_cannot_be_issued_before_the_move() {
    for (today, new, can_end) in [
        ("www=good", "www=dns", true),
        ("www=good", "www=balancer", false),
        ("www=good", "www=balancer+dns", true),
        ("www=good+balancer", "www=balancer", true),
    ] {
        let takeover = takeover(today, new);
        assert_eq!(takeover.can_end(&takeover.comparison.waits[0].awaited), can_end, "{new}");
    }
}

#[test]
fn a_classic_certificate_serves_its_names_while_it_is_valid() {
    let ca = Made::root("Old");
    let (valid, expired) = (ca.leaf(|_| {}) + &ca.pem, ca.leaf(expire) + &ca.pem);
    let unreadable = |end: &str| json!({"certificate": "?", "subjectAlternativeNames": ["WWW.example.com"], "expireTime": end});
    let cases: [(Json, _, _); _] = [
        (json!({"certificate": valid}), "www=dns", "issue www"),
        (json!({"certificate": valid}), "*=dns", "issue www"),
        (json!({"certificate": valid}), "www=good", "ok"),
        (json!({"certificate": expired}), "www=dns", "ok"),
        (
            json!({"certificate": valid, "managed": {"status": "RENEWAL_FAILED"}}),
            "www=good",
            "untrusted www",
        ),
        (
            json!({"managed": {"domains": ["www.example.com"], "status": "PROVISIONING"}}),
            "www=dns",
            "ok",
        ),
        (unreadable("2999-03-06T07:33:58.591-08:00"), "www=dns", "issue www"),
        (unreadable("2019-03-06T07:33:58.591-08:00"), "www=dns", "ok"),
    ];
    for (item, new, expected) in cases {
        let classic = Served::classic("p", &item.clone().into(), &roots(&[]), now());
        let today = Vec::from_iter(classic.iter().map(Picture::direct));
        let comparison = Takeover::by_entry(&today, &route(new), &[]).comparison;
        assert_eq!(outcome_with_hosts(&comparison), expected, "{new} after {item}");
    }
}

#[test]
fn a_host_has_one_spelling_however_the_api_writes_it() {
    assert_eq!(Host::named("*.Example.COM."), host("*"));
}
