//! Compares what a program means with what is live, for any declared fields.
//!
//! Everything here is a pure function, with no I/O and no clock. Values are compared in their
//! canonical form, while the stack's state keeps the user's own spelling.

mod canonical;
mod compare;
mod ignore;
mod predict;
mod refresh;
mod secrets;

pub use canonical::{Reader, one_of_problem};
pub use compare::{Action, Change, compare, keys_of_both};
pub use ignore::{Ignored, Sides};
pub use predict::{MissingOutputs, predict_live};
pub use refresh::{build_outputs, refresh_inputs};
pub use secrets::{hide_secret_paths, secret_around, secret_paths, secret_texts};

use crate::model::{Canonical, Path, Problem};

/// What it takes to turn the live object into the one that the program describes.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Their paths use the field names that the program uses.
    pub changes: Vec<Change>,
    /// The live object.
    pub current: Canonical,
    /// Whether a field that the API never returns is only assumed there, as after an import.
    pub is_current_assumed: bool,
    /// The object as it will be once the changes are made.
    pub wanted: Canonical,
    /// Why changes force a replacement, by their paths, where the field is not simply immutable.
    pub replacement_reasons: Vec<(Path, String)>,
    /// Set if a replacement cannot exist beside the object that it replaces.
    pub collision: Option<Collision>,
    /// Reasons why the plan cannot be carried out.
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

/// Why an object has to be deleted before its replacement is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collision {
    SameId,
    /// The two would share field values that the API allows only one object to have.
    SameUniqueFields,
}

impl Plan {
    /// Whether the object has to be replaced.
    pub fn replaces(&self) -> bool {
        self.changes.iter().any(|change| change.replaces)
    }

    /// Turns a replacement into an update of the same fields.
    pub fn report_as_update(&mut self) {
        self.changes.iter_mut().for_each(|change| change.replaces = false);
        self.collision = None;
    }

    /// Whether anything in this top-level field changes.
    pub fn touches(&self, field: &str) -> bool {
        self.changes.iter().any(|change| change.field == field)
    }
}
