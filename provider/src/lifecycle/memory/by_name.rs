//! A map whose keys are the names of objects, however their projects are spelled.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::call::lock;
use crate::google::Name;

/// Values by object. An id and a number count as the same project: it takes a call to tell them
/// apart, and a run seldom has two objects that differ in nothing else.
pub struct ByName<T>(Mutex<HashMap<Name, Vec<(Name, T)>>>);

impl<T: Clone> ByName<T> {
    pub fn insert(&self, name: &Name, value: T) {
        self.remove(name);
        lock(&self.0).entry(name.without_project()).or_default().push((name.clone(), value));
    }

    pub fn get(&self, name: &Name) -> Option<T> {
        let values = lock(&self.0);
        let mut namesakes = values.get(&name.without_project())?.iter();
        namesakes.find(|(other, _)| other.may_be(name)).map(|(_, value)| value.clone())
    }

    pub fn remove(&self, name: &Name) {
        if let Some(namesakes) = lock(&self.0).get_mut(&name.without_project()) {
            namesakes.retain(|(other, _)| !other.may_be(name));
        }
    }
}

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
