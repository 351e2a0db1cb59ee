//! Which children each set of hosts gets, and which inputs are refused.

mod remedies;

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::COMPONENT;
use crate::components::{Blueprint, Child, ChildKey, Request, Resolved, Sources};
use crate::model::{Path, Problem, Secrecy, Spelled, Value};

/// Gives the component's inputs, and has each child's outputs be that child's name.
struct Names(Spelled);

impl Sources for Names {
    fn input(&self, path: &Path) -> Resolved {
        Resolved { value: self.0.at(path).clone(), ..Resolved::default() }
    }

    fn output(&self, child: &ChildKey, _: &Path) -> Resolved {
        let dependencies = [format!("{} {}", child.type_name, child.name)].into();
        Resolved { value: child.name.as_str().into(), is_secret: false, dependencies }
    }
}

fn blueprint_of(inputs: &Spelled, secrecy: &Secrecy) -> Result<Blueprint, Vec<Problem>> {
    COMPONENT.blueprint(Request { name: "s", inputs, secrecy, project: Some("ours") })
}

fn design(inputs: Json) -> (Blueprint, Names) {
    let inputs = Spelled::from(inputs);
    (blueprint_of(&inputs, &Secrecy::default()).unwrap(), Names(inputs))
}

/// Each child of this type, with the texts in its input `field`.
fn children(inputs: Json, type_name: &str, field: &[&str]) -> Vec<String> {
    let (blueprint, names) = design(inputs);
    let of_type = blueprint.children.iter().filter(|child| child.key.type_name == type_name);
    let describe = |child: &Arc<Child>| {
        let value = child.inputs[field[0]].resolve(&names).value;
        format!("{}: {}", child.key.name, value.texts_under(&field[1..]).join(" "))
    };
    of_type.map(describe).collect()
}

fn refusal(inputs: &Spelled, secrecy: &Secrecy) -> String {
    let problems = blueprint_of(inputs, secrecy).err().unwrap();
    Vec::from_iter(problems.iter().map(ToString::to_string)).join("\n")
}

#[test]
fn each_host_gets_the_certificates_that_its_settings_ask_for() {
    let own = json!({"certificates": ["own"]});
    // The hosts; the names of each managed certificate; the certificates of each entry.
    let cases: [(Json, &[&str], &[&str]); 12] = [
        (json!({}), &[], &[]),
        (
            json!({"a.com": {}, "www.a.com": null}),
            &["s/a.com: a.com", "s/www.a.com: www.a.com"],
            &["s/a.com: s/a.com", "s/www.a.com: s/www.a.com"],
        ),
        (
            json!({"A.com.": {}, "*.a.COM": {"managed": false, "certificates": []}}),
            &["s/a.com: a.com *.a.com"],
            &["s/*.a.com: s/a.com", "s/a.com: s/a.com"],
        ),
        (
            json!({"*.a.com": {}, "www.a.com": {}, "x.y.a.com": {}}),
            &["s/a.com: *.a.com", "s/x.y.a.com: x.y.a.com"],
            &["s/*.a.com: s/a.com", "s/x.y.a.com: s/x.y.a.com"],
        ),
        (
            json!({"*.a.com": {}, "pay.a.com": own}),
            &["s/a.com: *.a.com"],
            &["s/*.a.com: s/a.com", "s/pay.a.com: own"],
        ),
        (
            json!({"*.a.com": {}, "www.a.com": {"managed": true}}),
            &["s/a.com: *.a.com", "s/www.a.com: www.a.com"],
            &["s/*.a.com: s/a.com", "s/www.a.com: s/a.com s/www.a.com"],
        ),
        (
            json!({"*.a.com": own, "www.a.com": {"managed": true}, "api.a.com": {}}),
            &["s/www.a.com: www.a.com"],
            &["s/*.a.com: own", "s/www.a.com: own s/www.a.com"],
        ),
        (
            json!({"*.a.com": {}, "pay.a.com": {"certificates": ["own"], "managed": true}}),
            &["s/a.com: *.a.com", "s/pay.a.com: pay.a.com"],
            &["s/*.a.com: s/a.com", "s/pay.a.com: own s/pay.a.com"],
        ),
        (
            json!({"*.a.com": {}, "b.a.com": {}, "*.b.a.com": {}}),
            &["s/a.com: *.a.com", "s/b.a.com: b.a.com *.b.a.com"],
            &["s/*.a.com: s/a.com", "s/*.b.a.com: s/b.a.com", "s/b.a.com: s/b.a.com"],
        ),
        (
            json!({"a.com": own, "*.a.com": {}}),
            &["s/a.com: *.a.com"],
            &["s/*.a.com: s/a.com", "s/a.com: own"],
        ),
        (
            json!({"a.com": {}, "*.a.com": own}),
            &["s/a.com: a.com"],
            &["s/*.a.com: own", "s/a.com: s/a.com"],
        ),
        (
            json!({"bücher.de": {}}),
            &["s/xn--bcher-kva.de: xn--bcher-kva.de"],
            &["s/xn--bcher-kva.de: s/xn--bcher-kva.de"],
        ),
    ];
    for (hosts, certificates, entries) in cases {
        let inputs = || json!({"hosts": hosts});
        assert_eq!(children(inputs(), "Certificate", &["managed", "domains"]), certificates);
        assert_eq!(children(inputs(), "CertificateMapEntry", &["certificates"]), entries);
        assert_eq!(children(inputs(), "DnsAuthorization", &["domain"]).len(), certificates.len());
    }
}

#[test]
fn the_primary_entry_has_what_serves_its_host_and_the_allow_that_goes_with_it() {
    let hosts = json!({
        "*.a.com": {"certificates": ["own"], "allow": ["untrusted"]},
        "www.a.com": {"allow": ["expired"]},
    });
    let entries = |field| {
        children(json!({"hosts": hosts, "primary": "WWW.a.com."}), "CertificateMapEntry", &[field])
    };
    assert_eq!(entries("certificates"), ["s/*.a.com: own", "s/PRIMARY: own"]);
    assert_eq!(entries("allow"), ["s/*.a.com: untrusted", "s/PRIMARY: untrusted expired"]);
}

#[test]
fn the_maps_outputs_depend_on_every_entry_and_the_records_on_none() {
    let hosts = json!({"*.a.com": {}, "www.a.com": {}, "b.com": {"certificates": ["own"]}});
    let (blueprint, names) = design(json!({"hosts": hosts, "primary": "b.com"}));
    let output = |name| blueprint.outputs[name].resolve(&names);
    let full_map = [
        "CertificateMap s",
        "CertificateMapEntry s/*.a.com",
        "CertificateMapEntry s/PRIMARY",
        "CertificateMapEntry s/b.com",
    ];
    assert_eq!(Vec::from_iter(output("mapUri").dependencies), full_map);
    assert_eq!(Vec::from_iter(output("mapName").dependencies), full_map);
    assert_eq!(Vec::from_iter(output("dnsRecords").dependencies), ["DnsAuthorization s/a.com"]);
    assert_eq!(
        output("certificateIds").value.to_json(),
        json!({"*.a.com": ["s/a.com"], "www.a.com": ["s/a.com"], "b.com": ["own"]})
    );
}

#[test]
fn a_given_authorization_takes_the_place_of_the_components_own() {
    let inputs = || {
        json!({
            "hosts": {"a.com": {}, "*.a.com": {}, "*.b.com": {}, "c.com": {}},
            "authorizations": {"A.com.": "for-a", "*.b.com": "for-b", "c.com": "", "d.com": "spare"},
        })
    };
    assert_eq!(children(inputs(), "DnsAuthorization", &["domain"]), ["s/c.com: c.com"]);
    assert_eq!(
        children(inputs(), "Certificate", &["managed", "dnsAuthorizations"]),
        ["s/a.com: for-a", "s/b.com: for-b", "s/c.com: s/c.com"]
    );
    let (blueprint, names) = design(inputs());
    let records = blueprint.outputs["dnsRecords"].resolve(&names).value;
    assert_eq!(Vec::from_iter(records.entries().map(|(domain, _)| domain)), ["c.com"]);
}

#[test]
fn a_preview_need_not_know_the_id_of_a_given_authorization() {
    let mut inputs = Spelled::from(json!({"hosts": {"a.com": {}}}));
    inputs.set("authorizations", Spelled::from_iter([("a.com", Value::Unknown)]));
    let blueprint = blueprint_of(&inputs, &Secrecy::default()).unwrap();
    let types = Vec::from_iter(blueprint.children.iter().map(|child| child.key.type_name));
    assert_eq!(types, ["CertificateMap", "Certificate", "CertificateMapEntry"]);
}

#[test]
fn the_managed_certificates_alone_get_wait_for_active() {
    for setting in [true, false] {
        let (blueprint, names) = design(json!({"hosts": {"a.com": {}}, "waitForActive": setting}));
        let settings = blueprint.children.iter().filter_map(|child| {
            Some((child.key.type_name, child.inputs.get("waitForActive")?.resolve(&names).value))
        });
        assert_eq!(Vec::from_iter(settings), [("Certificate", Value::Bool(setting))]);
    }
}

#[test]
fn a_given_map_takes_the_entries_however_it_is_spelled() {
    let id = "projects/ours/locations/global/certificateMaps/shared";
    let uri = format!("//certificatemanager.googleapis.com/{id}");
    for spelling in ["shared", id, &uri] {
        let inputs = || json!({"hosts": {"a.com": {}}, "map": spelling});
        assert_eq!(children(inputs(), "CertificateMap", &["name"]), [""; 0]);
        assert_eq!(children(inputs(), "CertificateMapEntry", &["map"]), [format!("s/a.com: {id}")]);
        let (blueprint, names) = design(inputs());
        for (output, expected) in [("mapUri", uri.as_str()), ("mapName", "shared")] {
            let output = blueprint.outputs[output].resolve(&names);
            assert_eq!(output.value.text(), Some(expected));
            assert_eq!(Vec::from_iter(output.dependencies), ["CertificateMapEntry s/a.com"]);
        }
    }
}

#[test]
fn each_child_comes_after_those_that_it_refers_to() {
    let hosts = json!({"*.z.com": {}, "a.z.com": {"managed": true}, "b.com": {}});
    let (blueprint, _) = design(json!({"hosts": hosts, "primary": "a.z.com"}));
    for (position, child) in blueprint.children.iter().enumerate() {
        for needed in child.inputs.values().flat_map(|input| input.children()) {
            assert!(blueprint.children[..position].iter().any(|earlier| earlier.key == *needed));
        }
    }
}

#[test]
fn each_adopted_resource_goes_to_its_child() {
    let adopt = json!({
        "map": "m",
        "entries": {"*.A.com": "e"},
        "primary": "p",
        "certificates": {"*.a.com": "c"},
        "authorizations": {"a.com.": "d"},
    });
    let (blueprint, _) =
        design(json!({"hosts": {"*.a.com": {}, "a.com": {}}, "primary": "a.com", "adopt": adopt}));
    let adopted = Vec::from_iter(blueprint.children.iter().map(|child| child.adopts.as_deref()));
    assert_eq!(adopted, [Some("m"), Some("d"), Some("c"), Some("e"), None, Some("p")]);
}

#[test]
fn a_mistake_gets_an_error_that_names_it() {
    let cases = [
        (json!({}), "hosts is required"),
        (json!({"hosts": ["a.com"]}), "hosts must be an object"),
        (json!({"hosts": {"https://a.com": {}}}), r#"hosts["https://a.com"] is not a domain name"#),
        (json!({"hosts": {"": {}}}), r#"hosts[""] is not a domain name"#),
        (
            json!({"hosts": {"a.com": {}, "A.com.": {}}}),
            r#"hosts["a.com"] is the same host as hosts["A.com."]"#,
        ),
        (
            json!({"hosts": {"a.com": {}}, "primary": "b.com"}),
            "primary is b.com, which is not among",
        ),
        (json!({"hosts": {"a.com": {}}, "primary": "b c"}), "primary is b c, which is not among"),
        (
            json!({"hosts": {"a.com": {"certificate": ["own"]}}}),
            r#"hosts["a.com"].certificate is not a property. Did you mean certificates?"#,
        ),
        (json!({"hosts": {"a.com": {"allow": ["all"]}}}), r#"hosts["a.com"].allow "#),
        (
            json!({"hosts": {}, "authorizations": {"*.a.com": "x", "a.com": "x"}}),
            r#"authorizations["a.com"] is for the same domain as authorizations["*.a.com"]"#,
        ),
        (
            json!({"hosts": {}, "authorizations": {"a.com": "projects/p/locations/global/x/y"}}),
            r#"authorizations["a.com"] does not name one of the dnsAuthorizations"#,
        ),
        (json!({"hosts": {}, "waitForActive": "soon"}), "waitForActive must be true or false"),
        (json!({"hosts": {}, "map": "m", "mapName": "m"}), "map and mapName exclude each other"),
        (json!({"hosts": {}, "map": "m", "adopt": {"map": "m"}}), "adopt.map cannot be adopted"),
        (
            json!({"hosts": {}, "map": "projects/theirs/locations/global/certificateMaps/m"}),
            "map is in the project theirs, but the certificates would be in ours",
        ),
        (json!({"hosts": {}, "mapName": "a/b"}), "mapName must be an id"),
        (json!({"hosts": {}, "adopt": {"primary": "p"}}), "adopt.primary cannot be adopted"),
        (
            json!({"hosts": {"*.a.com": {}, "b.a.com": {}}, "adopt": {"entries": {"b.a.com": "e"}}}),
            r#"adopt.entries["b.a.com"] cannot be adopted"#,
        ),
        (
            json!({"hosts": {"a.com": {}}, "adopt": {"entries": {"A.com": "e", "a.com": "f"}}}),
            r#"adopt.entries["a.com"] would become the same child"#,
        ),
    ];
    for (inputs, expected) in cases {
        let refusal = refusal(&inputs.into(), &Secrecy::default());
        assert!(refusal.starts_with(expected) && !refusal.contains('\n'), "{refusal}");
    }
}

#[test]
fn a_map_in_another_project_is_taken_once_project_names_that_one() {
    let map = "projects/theirs/locations/global/certificateMaps/m";
    let inputs = json!({"hosts": {"a.com": {}}, "map": map, "project": "theirs"});
    assert_eq!(children(inputs, "Certificate", &["project"]), ["s/a.com: theirs"]);
}

#[test]
fn what_decides_the_children_must_be_known() {
    let with_unknown = |keys: &[&str]| {
        let nest = |inner, key: &&str| Spelled::from_iter([(*key, inner)]);
        keys.iter().rev().fold(Value::Unknown, nest)
    };
    let deciding: [&[&str]; 6] = [
        &["hosts"],
        &["hosts", "a"],
        &["hosts", "a", "managed"],
        &["primary"],
        &["adopt"],
        &["authorizations"],
    ];
    for keys in deciding {
        let refusal = refusal(&with_unknown(keys), &Secrecy::default());
        assert!(refusal.starts_with(&format!("{} is not known", keys.join("."))), "{refusal}");
    }
    let inputs = with_unknown(&["hosts", "a", "certificates"]);
    let blueprint = blueprint_of(&inputs, &Secrecy::default()).unwrap();
    let types = Vec::from_iter(blueprint.children.iter().map(|child| child.key.type_name));
    assert_eq!(types, ["CertificateMap", "CertificateMapEntry"]);
}

#[test]
fn secret_hosts_are_refused_without_being_named() {
    let inputs = Spelled::from(json!({"hosts": {"hidden name": {}}}));
    let mut secrecy = Secrecy::default();
    secrecy.mark(Path::of(&["hosts"]), inputs.get("hosts").clone());
    let refusal = refusal(&inputs, &secrecy);
    assert!(refusal.starts_with("hosts is secret") && !refusal.contains("hidden"), "{refusal}");
}
