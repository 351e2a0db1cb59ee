//! The objects that stay in the stack after this run.
//!
//! Two resources in state can have one object: after a rename followed by an import, or when an
//! `import` option is spelled differently. The engine then deletes the old resource, and with it
//! the object that the new one still has.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::call::{Call, lock};
use crate::google::Name;

/// By the [subject](Call::subject) of the resource that has each object.
#[derive(Default)]
pub struct Kept(Mutex<HashMap<String, Name>>);

impl Kept {
    /// Notes that the call's resource has imported the object `name`, or is not replacing it.
    pub fn note(&self, call: &Call, name: &Name) {
        lock(&self.0).insert(call.subject.clone(), name.clone());
    }

    /// Notes that the call's resource is getting a new object after all.
    pub fn forget(&self, call: &Call) {
        lock(&self.0).remove(&call.subject);
    }

    /// The kept objects that are `name`, or would be if an id and a number are one project.
    pub fn like(&self, name: &Name) -> Vec<Name> {
        lock(&self.0).values().filter(|kept| kept.may_be(name)).cloned().collect()
    }
}
