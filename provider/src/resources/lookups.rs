//! The functions. Each reports a resource's outputs, in the shape that pulumi-gcp gives them.

use std::sync::LazyLock;

use super::common::{domain, text_output};
use super::{certificate, certificate_map, dns_authorization};
use crate::behaviours::placement::project_field;
use crate::behaviours::{Location, Resource, naming};
use crate::lifecycle::Lookup;
use crate::model::{Field, Kind, Role};

pub static LOOKUPS: LazyLock<Vec<Lookup>> = LazyLock::new(|| {
    let named = || Field { about: "The object's short id.", ..naming::field().required() };
    let filter = "A filter in the API's syntax, such as `labels.team=web`.";
    let region = "The location to list: `global`, which is the default, a region, or `-` for all.";
    let expected = "The domain that it must be for. Left out, any is accepted.";
    vec![
        Lookup {
            name: "getCertificates",
            about: "Lists the certificates of a location, with their names and expiry.",
            resource: &certificate::RESOURCE,
            arguments: vec![
                project_field(),
                Field::input("filter", Kind::Text, filter),
                Field::input("region", Kind::Text, region).rule(|region| match region.text() {
                    Some("-") => Ok(()),
                    _ => Location::validate(region),
                }),
            ],
            listed_as: Some("certificates"),
            reported: reported(&certificate::RESOURCE),
        },
        Lookup {
            name: "getCertificateMap",
            about: "Reads a certificate map.",
            resource: &certificate_map::RESOURCE,
            arguments: vec![named(), project_field()],
            listed_as: None,
            reported: reported(&certificate_map::RESOURCE),
        },
        Lookup {
            name: "getDnsAuthorization",
            about: "Reads a DNS authorization, with the record that it needs.",
            resource: &dns_authorization::RESOURCE,
            arguments: vec![
                named(),
                project_field(),
                Field { default: None, ..Location::field() },
                Field::input("domain", domain(), expected),
            ],
            listed_as: None,
            reported: reported(&dns_authorization::RESOURCE),
        },
    ]
});

fn reported(resource: &Resource) -> Vec<Field> {
    let is_live =
        |field: &&Field| !["allow", "selfManaged", "tags", "waitForActive"].contains(&field.name);
    let report = |field: &Field| {
        let is_always_there =
            field.required || field.role != Role::Output && field.name != "managedIdentity";
        let field = Field { api_name: field.name, required: is_always_there, ..field.clone() };
        match field.name {
            "managed" => Field { name: "manageds", kind: Kind::list(field.kind), ..field },
            // A function manages nothing, so it has no labels of its own to tell from the rest.
            "labels" | "pulumiLabels" => {
                Field { about: "Every label on the object.", api_name: "effectiveLabels", ..field }
            }
            _ => field,
        }
    };
    let id = text_output("id", "The object's full name, which is also its import id.").required();
    resource.fields.iter().filter(is_live).map(report).chain([id]).collect()
}
