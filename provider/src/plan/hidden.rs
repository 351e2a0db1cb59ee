//! The hidden properties in which state records what Diff cannot otherwise know.
//!
//! These are part of the state format: every later release must go on reading them.

use crate::meaning::ProjectNumbers;
use crate::model::Value;

/// Input: the inputs that Check made up. pulumi-gcp uses the same property.
pub const DEFAULTS: &str = "__defaults";
/// Input: the label keys that are ours. Absent until the inputs have been through Check.
pub const OWNED_LABELS: &str = "__ownedLabels";
/// Input: the labels that came from the provider's `defaultLabels`.
pub const DEFAULT_LABELS: &str = "__defaultLabels";
/// Output: the number of each project id that a reference has used.
pub const PROJECT_NUMBERS: &str = "__projectNumbers";
/// Output: the create was not seen to finish. Holds what is known of its operation.
pub const CREATING: &str = "__creating";
/// Output: the wait for readiness has not finished.
pub const WAITING: &str = "__waiting";

/// Output: pulumi-gcp's own record, which stays until we first write the outputs.
pub const FOREIGN: &str = "__meta";

pub fn is_hidden(key: &str) -> bool {
    key.starts_with("__")
}

pub fn name_is_generated(inputs: &Value) -> bool {
    inputs.texts_under(&[DEFAULTS]).contains(&"name")
}

/// False for inputs that an import or pulumi-gcp wrote.
pub fn was_checked(inputs: &Value) -> bool {
    !inputs.get(OWNED_LABELS).is_null()
}

pub fn project_numbers(outputs: &Value) -> ProjectNumbers {
    let mut numbers = ProjectNumbers::default();
    for (id, number) in outputs.get(PROJECT_NUMBERS).entries() {
        numbers.learn(id, number.text().unwrap_or(id));
    }
    numbers
}

pub fn record_project_numbers(outputs: &mut Value, numbers: &ProjectNumbers) {
    let record: Value = numbers.pairs().map(|(id, number)| (id, number.into())).collect();
    outputs.set(PROJECT_NUMBERS, record.or_null());
}
