//! Where a resource is. This completes short references, and decides some defaults.

use crate::google::{Name, ProjectNumbers};
use crate::model::Scope;

/// The location of every object that is not in a region.
pub const GLOBAL: &str = "global";

/// The [`Scope`] in which a resource's properties are read.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// `None` while it is unknown.
    pub project: Option<String>,
    /// `None` while it is unknown.
    pub location: Option<String>,
    pub numbers: ProjectNumbers,
}

impl Scope for Place {}

impl Place {
    /// The place of the object `name`.
    pub fn of(name: &Name, numbers: &ProjectNumbers) -> Self {
        let (project, location) = (Some(name.project.clone()), Some(name.location.clone()));
        Self { project, location, numbers: numbers.clone() }
    }

    /// The place that `scope` is. Values that belong to no resource are in an unknown place.
    pub fn from_scope(scope: &dyn Scope) -> &Self {
        static UNKNOWN: Place =
            Place { project: None, location: None, numbers: ProjectNumbers::NONE };
        scope.downcast().unwrap_or(&UNKNOWN)
    }
}
