//! Tells inputs that Check returned from those that an import or another provider stored.
//!
//! Only checked inputs record everything that the program asked for. An import cannot know the
//! fields that the API never returns.

use super::{Labels, Resource};
use crate::model::Spelled;

/// A hidden input that Check sets for a resource without labels.
const CHECKED: &str = "__checked";

/// Leaves the mark that [`was_checked`] looks for.
pub fn mark_checked(resource: &Resource, inputs: &mut Spelled) {
    inputs.set(CHECKED, resource.labels.is_none().then_some(true));
}

/// Whether these inputs have been through Check.
pub fn was_checked(resource: &Resource, inputs: &Spelled) -> bool {
    // Only Check records who owns the labels. Released state has no other mark, so for a resource
    // with labels that record is the mark.
    let mark = if resource.labels.is_some() { Labels::OWNED } else { CHECKED };
    !inputs.get(mark).is_null()
}
