//! Converts between a resource's id and the inputs that make it up.

use super::naming::NAME;
use super::placement::{LOCATION, PROJECT};
use super::{Location, Resource};
use crate::google::Name;
use crate::kinds::{GLOBAL, Reference};
use crate::model::{Canonical, Spelled};

/// The id that `inputs` ask for, once all of its parts are known.
pub fn name_of(resource: &Resource, inputs: &Canonical) -> Option<Name> {
    let (project, id) = (inputs.get(PROJECT).text()?, inputs.get(NAME).text()?);
    let mut name = Name::new(project, Location::of(inputs)?, resource.collection, id);
    if let Some(parent) = resource.parent {
        let parent = inputs.get(parent.field).meaning::<Reference>()?.name.clone();
        (name.project, name.location) = (parent.project, parent.location);
        name.parent = Some((parent.collection, parent.id));
    }
    Name::parse(&name.to_string())
}

/// A name with an empty id, in the place that `inputs` ask for. It stands for an object whose id or
/// parent is not known yet.
pub fn placeholder_name(resource: &Resource, inputs: &Canonical) -> Option<Name> {
    Some(Name::new(inputs.get(PROJECT).text()?, Location::of(inputs)?, resource.collection, ""))
}

/// Writes the parts of an id into an object's properties.
pub fn set_id_fields(resource: &Resource, name: &Name, object: &mut Spelled) {
    object.set(NAME, name.id.as_str());
    object.set(PROJECT, name.project.as_str());
    if resource.location.is_some() {
        object.set(LOCATION, name.location.as_str());
    }
    if let Some((parent, (_, id))) = resource.parent.zip(name.parent.as_ref()) {
        object.set(parent.field, id.as_str());
    }
}

/// The form of this resource's ids, with its variable parts in capitals.
pub fn id_pattern(resource: &Resource) -> String {
    let location = if resource.location.is_some() { "LOCATION" } else { GLOBAL };
    let parent = resource.parent.map(|parent| (parent.collection.into(), "PARENT".into()));
    Name { parent, ..Name::new("PROJECT", location, resource.collection, "NAME") }.to_string()
}

/// Reads the full id of a resource of this type.
///
/// If the `import` option has a different text from the id in state, the engine imports the object
/// again and deletes the "old" one, which is the same object. So short forms are refused. The error
/// gives the full id, using `project` if the short form has none.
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
        let location = if resource.location.is_some() { next(GLOBAL) } else { GLOBAL.to_owned() };
        let project = next(project.unwrap_or("PROJECT"));
        Name { project, location, parent, collection: resource.collection.to_owned(), id }
    });
    Err(format!("this is not the full id of a {}. Use {full}", resource.name))
}
