//! References to projects and to other objects. Two are equal when they name the same thing.
//!
//! A project has an id and a number. The standard spelling uses the id wherever that is known,
//! since people know their projects by id, while the API rewrites references to use the number.

use super::Place;
use crate::google::{Name, ProjectNumbers, parse_project};
use crate::model::{Canonical, Format, Meaning, Parsed, Scope, Undecided, Value};

/// A project's id or number.
pub struct ProjectFormat;

/// A member of one collection: by its full name, or by its short id if it is in the same place.
#[derive(Clone, Copy)]
pub struct ReferenceFormat {
    /// The host name of the API that has the collection.
    pub service: &'static str,
    pub collection: &'static str,
}

/// A parsed reference to an object.
pub struct Reference {
    pub name: Name,
    text: String,
    project: Project,
}

struct Project {
    id_or_number: String,
    /// What was known of projects when this one was parsed.
    numbers: ProjectNumbers,
}

impl Format for ProjectFormat {
    fn parse(&self, text: &str, scope: &dyn Scope) -> Result<Canonical, String> {
        Ok(Canonical::of(Project::new(parse_project(text)?, Place::from_scope(scope))))
    }
}

impl Format for ReferenceFormat {
    fn parse(&self, text: &str, scope: &dyn Scope) -> Result<Canonical, String> {
        let (place, text, collection) = (Place::from_scope(scope), text.trim(), self.collection);
        let name = match (&place.project, &place.location) {
            _ if !Name::is_segment(text) => Name::parse_reference(text, self.service),
            (Some(project), Some(location)) => Some(Name::new(project, location, collection, text)),
            _ => return Ok(Value::Unknown),
        };
        let mut name = name.filter(|name| name.collection == collection).ok_or_else(|| {
            format!(
                "does not name one of the {collection}. Give the resource's `id`, which is \
                 projects/PROJECT/locations/LOCATION/{collection}/NAME"
            )
        })?;
        let project = Project::new(&name.project, place);
        name.project.clone_from(&project.id_or_number);
        Ok(Canonical::of(Reference { text: name.to_string(), name, project }))
    }
}

impl Project {
    fn new(id_or_number: &str, place: &Place) -> Self {
        let id_or_number = place.numbers.id_of(id_or_number).unwrap_or(id_or_number).to_owned();
        Self { id_or_number, numbers: place.numbers.clone() }
    }

    fn same_as(&self, other: &Self) -> Result<bool, Undecided> {
        self.numbers.same(&self.id_or_number, &other.id_or_number)
    }
}

impl Meaning for Project {
    fn text(&self) -> &str {
        &self.id_or_number
    }

    fn is_equivalent(&self, other: &Parsed) -> Result<bool, Undecided> {
        other.downcast().map_or(Ok(false), |other| self.same_as(other))
    }
}

impl Meaning for Reference {
    fn text(&self) -> &str {
        &self.text
    }

    fn is_equivalent(&self, other: &Parsed) -> Result<bool, Undecided> {
        match other.downcast::<Self>() {
            Some(other) if self.name.same_within_project(&other.name) => {
                self.project.same_as(&other.project)
            }
            _ => Ok(false),
        }
    }
}
