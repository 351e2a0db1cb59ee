//! What is remembered of each resource, by the [subject](Call::subject) of its calls.
//!
//! The engine calls Check, then Diff, and then either Update or, for a replacement, Check again and
//! Create. It does not pass on what the earlier of these found out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::digest;
use crate::behaviours::{DeletionPolicy, Host};
use crate::call::{Call, lock};
use crate::google::Name;
use crate::model::{Problem, Spelled};
use crate::pki::PrivateKey;

#[derive(Default)]
pub struct Resources(Mutex<HashMap<String, Notes>>);

#[derive(Default)]
struct Notes {
    /// The digest of the inputs that Check returned last.
    checked_inputs: Option<u64>,
    /// A key that is not in the inputs: a write-only one, or one from Secret Manager.
    unstored_key: Option<Arc<PrivateKey>>,
    /// Why the key could not be read from Secret Manager.
    denied_key: Option<Problem>,
    deletion_policy: Option<DeletionPolicy>,
    predecessor: Option<Arc<Predecessor>>,
    /// Set from the Check that has the stored inputs until Diff.
    awaited_diff: Option<AwaitedDiff>,
}

/// A Diff that the engine must not skip on its way to a replacement.
#[derive(Clone)]
pub enum AwaitedDiff {
    OfMoveFromPulumiGcp,
    /// Of the map entry with this name and host.
    OfEntry(Box<Name>, Host),
}

/// The object that a resource is about to replace, as Diff saw it.
pub struct Predecessor {
    pub name: Name,
    pub outputs: Spelled,
    /// The new inputs that Diff was given.
    pub diffed_inputs: Spelled,
    /// Whether the resource has the `ignoreChanges` option.
    pub ignores_changes: bool,
    /// Whether clients depend on it, or on an earlier certificate that it was meant to replace.
    pub is_serving: bool,
}

impl Resources {
    /// Notes the inputs that Check returns, the write-only key that it took out of them, and their
    /// deletion policy.
    pub fn note_checked(
        &self,
        call: &Call,
        inputs: &Spelled,
        key: Option<Arc<PrivateKey>>,
        policy: Option<DeletionPolicy>,
    ) {
        self.edit(call, |notes| {
            (notes.checked_inputs, notes.unstored_key) = (Some(digest(inputs)), key);
            notes.deletion_policy = policy;
        });
    }

    /// Whether Check returned these very inputs in this run.
    pub fn were_checked(&self, call: &Call, inputs: &Spelled) -> bool {
        self.read(call, |notes| notes.checked_inputs) == Some(digest(inputs))
    }

    pub fn note_key(&self, call: &Call, key: Arc<PrivateKey>) {
        self.edit(call, |notes| notes.unstored_key = Some(key));
    }

    pub fn note_denied_key(&self, call: &Call, problem: Problem) {
        self.edit(call, |notes| notes.denied_key = Some(problem));
    }

    pub fn denied_key(&self, call: &Call) -> Option<Problem> {
        self.read(call, |notes| notes.denied_key.clone())
    }

    pub fn unstored_key(&self, call: &Call) -> Option<Arc<PrivateKey>> {
        self.read(call, |notes| notes.unstored_key.clone())
    }

    /// The policy that the program has for the resource, if Check has seen it in this run.
    pub fn deletion_policy(&self, call: &Call) -> Option<DeletionPolicy> {
        self.read(call, |notes| notes.deletion_policy)
    }

    pub fn note_awaited_diff(&self, call: &Call, awaited: Option<AwaitedDiff>) {
        self.edit(call, |notes| notes.awaited_diff = awaited);
    }

    pub fn awaited_diff(&self, call: &Call) -> Option<AwaitedDiff> {
        self.read(call, |notes| notes.awaited_diff.clone())
    }

    pub fn note_predecessor(&self, call: &Call, predecessor: Predecessor) {
        self.edit(call, |notes| notes.predecessor = Some(predecessor.into()));
    }

    pub fn predecessor(&self, call: &Call) -> Option<Arc<Predecessor>> {
        self.read(call, |notes| notes.predecessor.clone())
    }

    fn read<T>(&self, call: &Call, part: impl FnOnce(&Notes) -> Option<T>) -> Option<T> {
        lock(&self.0).get(&call.subject).and_then(part)
    }

    fn edit(&self, call: &Call, change: impl FnOnce(&mut Notes)) {
        change(lock(&self.0).entry(call.subject.clone()).or_default());
    }
}
