//! Between a resource's id and the inputs that make it up.

use crate::meaning::Name;
use crate::model::{Resource, Value};

/// The id that canonical inputs ask for, once all of its parts are known.
pub fn name_of(resource: &Resource, canonical: &Value) -> Option<Name> {
    let location = canonical.get("location");
    let mut name = Name {
        project: canonical.get("project").text()?.to_owned(),
        location: if location.is_null() { "global" } else { location.text()? }.to_owned(),
        parent: None,
        collection: resource.collection.to_owned(),
        id: canonical.get("name").text()?.to_owned(),
    };
    if let Some(parent) = resource.parent {
        let parent = Name::parse(canonical.get(parent.field).text()?)?;
        (name.project, name.location) = (parent.project, parent.location);
        name.parent = Some((parent.collection, parent.id));
    }
    Name::parse(&name.to_string())
}

/// Writes the parts of an id into an object's properties.
pub fn stamp(resource: &Resource, name: &Name, object: &mut Value) {
    object.set("name", name.id.as_str());
    object.set("project", name.project.as_str());
    if resource.field("location").is_some() {
        object.set("location", name.location.as_str());
    }
    if let Some((parent, (_, id))) = resource.parent.zip(name.parent.as_ref()) {
        object.set(parent.field, id.as_str());
    }
}

/// Reads the id of a resource of this kind, in its one spelling.
///
/// The engine takes another spelling of an `import` id for another object, and deletes the first.
/// So a short form is refused, with the full one as far as `project` lets it be worked out.
pub fn parse_id(resource: &Resource, id: &str, project: Option<&str>) -> Result<Name, String> {
    let parents = resource.parent.map(|parent| parent.collection);
    let fits = |name: &Name| {
        name.collection == resource.collection
            && name.parent.as_ref().map(|(collection, _)| collection.as_str()) == parents
    };
    if let Some(name) = Name::parse(id).filter(fits) {
        return Ok(name);
    }
    let path = id.find("projects/").and_then(|start| id.get(start..));
    let full = path.and_then(|path| Name::parse(path.trim_end_matches(['/', ' ']))).filter(fits);
    let full = full.unwrap_or_else(|| {
        let is_short = path.is_none() && id.split('/').all(Name::is_segment);
        let mut parts = id.rsplit('/').filter(|_| is_short);
        let mut next = |fallback: &str| parts.next().unwrap_or(fallback).to_owned();
        let id = next("NAME");
        let parent = parents.map(|collection| (collection.to_owned(), next("PARENT")));
        let is_placed = resource.field("location").is_some();
        let location = if is_placed { next("global") } else { "global".to_owned() };
        let project = next(project.unwrap_or("PROJECT"));
        Name { project, location, parent, collection: resource.collection.to_owned(), id }
    });
    Err(format!("this is not the full id of a {}. Use {full}", resource.name))
}
