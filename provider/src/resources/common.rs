//! The fields and rules that resources share.

use crate::meaning::{Name, ProjectNumbers};
use crate::model::{Field, Kind, Problem, Target, Value};

pub const SERVICE: &str = "certificatemanager.googleapis.com";
const LABEL_SOURCES: &[&[&str]] = &[&["labels"], &["defaultLabels"]];

/// A resource's own fields, and those that every resource has and it does not redefine.
pub fn with_common(mut own: Vec<Field>) -> Vec<Field> {
    let labels =
        |name, about| Field::output(name, Kind::map(Kind::Text), about).reveals(LABEL_SOURCES);
    let common = [
        name(),
        project(),
        Field::input("description", Kind::Text, "A description, for people.").rule(no_key),
        Field::input(
            "labels",
            Kind::Labels,
            "Labels. Only these keys and those of `defaultLabels` are managed; others are left alone.",
        ),
        deletion_policy(),
        labels("effectiveLabels", "Every label on the object, whoever set it.")
            .api_name("labels")
            .required(),
        labels("pulumiLabels", "The labels that Pulumi manages: `defaultLabels` and `labels`.")
            .required(),
        text_output("createTime", "When the object was created, in RFC 3339.").required(),
        text_output("updateTime", "When it was last changed, in RFC 3339.").required().volatile(),
    ];
    for field in common {
        if Field::find(&own, field.name).is_none() {
            own.push(field);
        }
    }
    own
}

pub fn name() -> Field {
    let about = "The short id. When left out, it is generated from the resource's logical name, \
                 which lets a replacement exist beside the object that it replaces.";
    Field::identity("name", Kind::Text, about).rule(|name| {
        let name = name.text().unwrap_or_default();
        let is_legal = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        require(
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.len() <= 64
                && name.chars().all(is_legal),
            "must start with a letter and have at most 64 letters, digits, `-` and `_`",
        )
    })
}

pub fn project() -> Field {
    Field::identity(
        "project",
        Kind::Project,
        "The project's id or number. The default is the provider's.",
    )
}

pub fn location() -> Field {
    let about = "`global`, which is the default, or a region such as `europe-west1`.";
    Field::identity("location", Kind::Text, about).default(|_| "global").rule(|location| {
        let location = location.text().unwrap_or_default();
        let is_legal = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        require(
            location.starts_with(char::is_alphabetic) && location.chars().all(is_legal),
            "must be `global` or a region, such as europe-west1",
        )
    })
}

pub fn tags() -> Field {
    let about = "Resource Manager tags to bind at creation, such as `\"123/environment\": \
                 \"production\"`. The API never returns them, so drift is not seen.";
    Field::input("tags", Kind::map(Kind::Text), about).input_only().immutable()
}

pub fn deletion_policy() -> Field {
    let values = &[
        ("DELETE", "Deleting the resource deletes the object."),
        ("PREVENT", "Deleting or replacing the resource fails."),
        ("ABANDON", "Deleting the resource leaves the object in place."),
    ];
    let about = "What deleting the resource does: `DELETE` (the default), `PREVENT` or `ABANDON`. \
                 It changes nothing in the cloud, so `up` stores a new value without showing a change.";
    Field::local("deletionPolicy", Kind::Enum("DeletionPolicy", values), about)
}

pub fn text_output(name: &'static str, about: &'static str) -> Field {
    Field::output(name, Kind::Text, about)
}

pub fn texts_output(name: &'static str, about: &'static str) -> Field {
    Field::output(name, Kind::list(Kind::Text), about)
}

/// A reference to a member of one of Certificate Manager's collections.
pub fn reference(collection: &'static str) -> Kind {
    Kind::Reference(Target { service: SERVICE, collection })
}

pub fn require(holds: bool, predicate: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(predicate.to_owned()) }
}

/// A rule's verdict on the size of a list.
pub fn at_most(limit: usize, count: usize, what: &str) -> Result<(), String> {
    require(count <= limit, &format!("has {count} {what}, and the limit is {limit}. Remove some"))
}

/// The location of canonical inputs, if it is known.
pub fn location_of(inputs: &Value) -> Option<&str> {
    let location = inputs.get("location");
    if location.is_null() { Some("global") } else { location.text() }
}

/// Refuses references under `keys` that plainly lead out of the resource's project or location.
pub fn same_place(inputs: &Value, keys: &[&str]) -> Option<Problem> {
    let (project, location) = (inputs.get("project").text(), location_of(inputs));
    let is_elsewhere = |name: &Name| {
        let is_other =
            |project| ProjectNumbers::default().same(project, &name.project) == Ok(false);
        project.is_some_and(is_other) || location.is_some_and(|location| location != name.location)
    };
    let stray = inputs.texts_under(keys).into_iter().filter_map(Name::parse).find(is_elsewhere)?;
    let predicate = format!(
        "names {stray}, which is in another project or location. Use one in the same as this resource"
    );
    Some(Problem::at(keys, predicate))
}

fn no_key(text: &Value) -> Result<(), String> {
    let holds_key = text.text().is_some_and(|text| text.contains("PRIVATE KEY-----"));
    require(
        !holds_key,
        "holds a private key, which everyone who can list the object would see. Remove it",
    )
}
