//! The verdict on a delete.
//!
//! A case lists maps between `|`. Each starts with `attached` or `unattached`, or with `planned` for
//! entries that are not created. The first entry of the first map is the one that is deleted. Before
//! any other entry, `+` says that the program declares it, `=` that it is the deleted entry's own
//! resource, `-` that it is being deleted too, and `^` that it is newer than the deleted entry.

use serde_json::json;
use time::Duration;

use super::pictures::{name, outcome_with_hosts, route};
use super::refusals::allowing;
use crate::call::Audience;
use crate::site::findings::Explanation;
use crate::site::serving::Route;
use crate::site::verdict::{Allow, DeclaredEntry, LiveEntry, LiveMap, Policy, Refusals, Removal};
use crate::testing::now;

const DELETED: &str = "the deleted resource";

fn removal(case: &str, sees_program: bool) -> Removal {
    let (mut maps, mut declared, mut also_deleted) = (Vec::new(), Vec::new(), Vec::new());
    let mut primary_names = std::collections::BTreeMap::new();
    for (number, text) in case.split('|').enumerate() {
        let mut words = text.split_whitespace();
        let state = words.next().unwrap();
        let map =
            name("certificateMaps", &format!("map{}", if state == "planned" { 0 } else { number }));
        let mut entries = Vec::new();
        for word in words {
            let text = word.trim_start_matches(['+', '=', '-', '^']);
            let marks = word.strip_suffix(text).unwrap();
            let mut route = route(text);
            route.name = map.child("certificateMapEntries", &format!("{}-{number}", route.name.id));
            route.is_pending |= state == "unattached";
            let subject =
                if marks.contains('=') { DELETED.to_owned() } else { route.name.to_string() };
            if marks.contains(['+', '=']) {
                let names = route.certificates.iter().flat_map(|it| it.hostnames.iter());
                primary_names.insert(subject.clone(), names.collect());
                declared.push(declaration(&route, subject).into());
            }
            also_deleted.extend(marks.contains('-').then(|| route.name.clone()));
            let created = Some(now() + Duration::days(if marks.contains('^') { 1 } else { -9 }));
            entries.push(LiveEntry { route, created });
        }
        if state != "planned" {
            maps.push(LiveMap { name: map, is_attached: state == "attached", entries });
        }
    }
    let map = maps.remove(0);
    let deleted = LiveEntry { created: Some(now()), ..map.entries[0].clone() };
    let subject = DELETED.to_owned();
    Removal {
        deleted,
        subject,
        map,
        other_maps: maps,
        declared,
        primary_names,
        also_deleted,
        sees_program,
    }
}

fn declaration(route: &Route, subject: String) -> DeclaredEntry {
    DeclaredEntry {
        subject,
        logical_name: route.name.id.clone(),
        name: Some(route.name.clone()),
        host: Some(route.host.clone()),
        certificates: None,
        allow: Some(Allow::default()),
        allow_holder: route.name.id.clone(),
    }
}

fn check(sees_program: bool, cases: &[(&str, &str)]) {
    for (case, expected) in cases {
        let found = outcome_with_hosts(&removal(case, sees_program).verdict().comparison);
        assert_eq!(found, *expected, "{case}");
    }
}

#[test]
fn a_declared_entry_in_the_same_map_must_work_before_the_delete() {
    check(
        true,
        &[
            ("attached www=good", "ok"),
            ("attached www=good +*=next", "ok"),
            ("attached www=good +*=dns", "issue www"),
            ("attached www=good +*=next?", "time www"),
            ("attached www=good +*=failed", "hostname-dropped www"),
            ("attached www=good +*=staging", "hostname-dropped www"),
            ("attached www=expired +*=failed", "ok"),
            ("attached www=good +P=expired", "hostname-dropped www"),
            ("attached www=good +P=other", "ok"),
            ("attached *=good +www=www?", "time www"),
            ("attached *=good +www=expired", "ok"),
        ],
    );
}

#[test]
fn a_declared_entry_elsewhere_keeps_the_hosts_that_it_takes() {
    check(
        true,
        &[
            ("attached www=good | planned +*=next", "hostname-dropped www"),
            ("attached www=good +P=www | planned +*=next", "ok"),
            ("attached www=good | planned =www=good", "hostname-dropped www"),
            ("attached www=good | planned =api=good", "ok"),
            ("attached www=good | unattached +www=good", "hostname-dropped www"),
            ("attached *=good | unattached +api=both", "hostname-dropped api"),
            ("attached *=good api=both | unattached +api=both", "ok"),
            ("attached P=both | unattached +P=www", "hostname-dropped www"),
            ("attached P=both | unattached +P=other", "ok"),
            ("attached www=good | attached +www=next", "ok"),
            ("attached www=good | attached =www=next", "hostname-dropped www"),
            ("attached www=good | attached +www=staging", "ok"),
            ("attached P=both | attached +P=both2", "ok"),
            ("attached www=good | attached +www=dns", "issue www"),
            ("attached www=good | attached +www=expired", "hostname-dropped www"),
            ("attached www=good | attached +www=next +*=expired", "ok"),
        ],
    );
}

#[test]
fn an_entry_that_is_not_known_may_take_any_host() {
    for forget in [
        (|it| it.declared[0] = DeclaredEntry { host: None, ..(*it.declared[0]).clone() }.into())
            as fn(&mut Removal),
        |it| it.primary_names.clear(),
    ] {
        let mut removal = removal("attached www=good | planned +P=other", true);
        forget(&mut removal);
        assert_eq!(outcome_with_hosts(&removal.verdict().comparison), "hostname-dropped www");
    }
}

#[test]
fn an_old_map_keeps_its_entries_until_the_proxy_has_arrived() {
    check(
        true,
        &[
            ("unattached www=good | attached +www=next?", "time www"),
            ("unattached www=good | attached =www=next?", "time www"),
            ("unattached *=good | attached +www=next? +api=both", "time www"),
            ("unattached www=good -*=good | attached +www=dns", "issue www"),
            ("unattached www=good | attached +www=expired", "hostname-dropped www"),
            ("unattached www=good | attached =www=next", "ok"),
            ("unattached www=dns | attached +www=dns2?", "ok"),
            ("unattached www=good | unattached +www=dns", "ok"),
            ("unattached www=good +*=expired | planned +www=good", "ok"),
            ("unattached www=good | attached ^www=dns?", "ok"),
        ],
    );
}

#[test]
fn a_live_entry_of_the_same_map_counts_whatever_its_age_and_is_not_waited_for() {
    for sees_program in [true, false] {
        check(
            sees_program,
            &[
                ("attached www=good *=next", "ok"),
                ("attached www=good *=dns", "hostname-dropped www"),
                ("attached www=good ^*=dns", "hostname-dropped www"),
                ("attached www=good *=next?", "time www"),
                ("attached www=good P=other", "ok"),
                ("attached www=good +*=dns P=expired", "issue www"),
                ("attached www=good *=dns +P=good", "hostname-dropped www"),
            ],
        );
    }
}

#[test]
fn a_live_entry_of_an_unattached_map_counts_only_if_it_is_newer_and_the_program_is_hidden() {
    check(
        false,
        &[
            ("attached www=good | unattached ^www=good", "hostname-dropped www"),
            ("attached www=good | unattached ^P=www", "hostname-dropped www"),
            ("attached www=good | unattached ^P=other", "ok"),
            ("attached www=good | unattached www=good", "ok"),
            ("attached www=good | unattached -^www=good", "ok"),
        ],
    );
    check(true, &[("attached www=good | unattached ^www=good", "ok")]);
}

#[test]
fn an_entry_that_is_being_deleted_takes_no_host_and_goes_first_if_it_would_fail_one() {
    check(
        true,
        &[
            ("attached www=good -*=dns", "ok"),
            ("attached www=good -*=good | unattached +www=good", "hostname-dropped www"),
            ("attached *=good -www=good | unattached +www=good", "hostname-dropped www"),
            ("attached www=good -*=dns +P=good", "time www"),
            ("attached www=good -*=next +P=good", "ok"),
        ],
    );
}

#[test]
fn only_a_map_that_is_ready_for_every_host_is_one_to_move_the_proxy_to() {
    for (case, start) in [
        ("attached www=good api=both | unattached +*=next", "Point the proxy"),
        ("attached www=good api=both | unattached +www=good +api=both", "Point the proxy"),
        ("attached www=good api=expired | unattached +www=good +api=dns", "Point the proxy"),
        ("attached www=good | unattached +www=dns", "Leave the proxy"),
        ("attached www=good | unattached +www=staging", "Leave the proxy"),
        ("attached www=good api=both | unattached +www=good +api=dns", "Leave the proxy"),
        ("attached www=good api=both | unattached +www=good +api=expired", "Leave the proxy"),
        ("attached www=good api=both | unattached +www=good +*=dns api=both", "Leave the proxy"),
        ("attached www=good P=other | unattached +www=good +P=www", "Leave the proxy"),
        ("attached www=good +api=both | unattached +www=good", "Leave the proxy"),
        ("attached www=good P=other | unattached +www=good", "Leave the proxy"),
        ("attached www=good | unattached ^www=good", "Leave the proxy"),
    ] {
        let findings = removal(case, false).verdict().comparison.findings;
        assert!(findings[0].remedy.starts_with(start), "{case}: {findings:?}");
    }
}

#[test]
fn the_advised_allow_lifts_every_refusal_that_the_successors_cause() {
    let advice = |case: &str, allows: &[serde_json::Value]| {
        let (mut verdict, mut explanation) =
            (removal(case, true).verdict(), Explanation::default());
        verdict
            .holders
            .iter_mut()
            .zip(allows)
            .for_each(|(it, items)| it.allow = allowing(items.clone()));
        explanation.add_findings(verdict.comparison.findings);
        let mut refusals =
            Refusals::new(&Policy::default(), Allow::default(), None, Audience::Stack);
        refusals.heed(verdict.holders);
        refusals.how_to_pass(&explanation).map(|advice| advice.replace(".example.com", ""))
    };
    let [www, api] = ["www", "api"].map(|host| format!("hostname-dropped:{host}.example.com"));

    let split = "attached *=good | unattached +www=good +api=both";
    let both = r#"set `allow: ["hostname-dropped:www"]` on www-1, and `allow: ["hostname-dropped:api"]` on api-1"#;
    assert_eq!(advice(split, &[]).unwrap(), both);
    assert_eq!(advice(split, &[json!([www]), json!([api])]), None);
    assert!(advice(split, &[json!(["hostname-dropped"])]).is_some());

    // The entry for `api` is deleted by another call, which must not ask for more.
    let merged = r#"set `allow: ["hostname-dropped:www", "hostname-dropped:api"]` on *-1"#;
    assert_eq!(advice("attached www=good api=both | unattached +*=good", &[]).unwrap(), merged);
    assert_eq!(
        advice("attached api=both www=good | unattached +*=good", &[json!([www, api])]),
        None
    );
}
