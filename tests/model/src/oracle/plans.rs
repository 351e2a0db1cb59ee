//! What a plan should be: the difference between what a program means and what state has seen.
//!
//! Drift that state has not seen is no change, until a refresh or a write has recorded it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Allow, Labels, Meaning, Served};
use crate::pki::PKI;
use crate::plugin::bag::reveal;
use crate::program::{Declaration, IGNORED_LABELS, Kind, Policy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Op {
    Same,
    Update,
    Replace,
    Create,
    Delete,
}

/// What the program asks of one resource.
#[derive(Clone)]
pub struct Intent {
    pub declaration: Declaration,
    /// Its labels include the defaults.
    pub meaning: Meaning,
    /// The `selfManaged` block that Check gets. Under `ignoreChanges` it may be the stored one.
    pub pair: Value,
    /// Whether the engine replaces the resource whatever Diff would say.
    pub is_forced: bool,
    /// The label keys that it claims.
    owned: Owned,
}

/// Label keys, and for each whether it comes from `defaultLabels`.
type Owned = BTreeMap<String, bool>;

/// What the oracle remembers beside each resource in state.
#[derive(Clone, Default)]
pub struct Known {
    /// The object when a call last reported on it.
    pub seen: Meaning,
    pub seen_failed: bool,
    /// The tags that the stored inputs ask for. After an import nobody knows.
    tags: Option<Option<String>>,
    pub owned: Owned,
    /// The `deletionPolicy` and `allow` in the stored inputs.
    pub policy: Policy,
    pub allowed: Allow,
    /// For a certificate, what the stored inputs ask for. A preview has yet to write it.
    pub planned: Option<Served>,
    /// Whether the stored inputs mean what was seen.
    pub is_in_step: bool,
    /// Whether it succeeds a serving certificate, and has not been issued yet.
    pub owes_issuance: bool,
    /// Whether its create left no object, so that the name is free for anyone.
    pub was_never_created: bool,
    /// Whether it is a superseded copy that its resource has no record of, as after `--replace`.
    pub is_beyond_recall: bool,
}

/// What differs between an intent and an object.
#[derive(Debug, Default)]
pub struct Changes {
    pub fields: BTreeSet<&'static str>,
    pub labels: BTreeSet<String>,
}

impl Intent {
    /// `inputs` are what Check gets. The labels in them may be stored ones, under `ignoreChanges`.
    pub fn new(
        declaration: Declaration,
        meaning: &Meaning,
        inputs: &Value,
        defaults: Labels,
    ) -> Self {
        let mut owned: Owned = defaults.keys().map(|key| (key.clone(), true)).collect();
        let mut meaning = meaning.clone();
        meaning.labels = defaults;
        for (key, value) in reveal(&inputs["labels"]).as_object().into_iter().flatten() {
            if let Some(value) = reveal(value).as_str() {
                owned.insert(key.clone(), false);
                meaning.labels.insert(key.clone(), value.into());
            }
        }
        Self { declaration, meaning, pair: inputs["selfManaged"].clone(), is_forced: false, owned }
    }

    pub fn forced(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    /// The certificate that it asks for.
    pub fn certificate(&self) -> Served {
        // Certificates that are pasted beside the key are no part of the chain.
        let halves = reveal(&self.pair).as_object().into_iter().flatten();
        let chains = halves.filter(|(field, _)| !is_private_key(field));
        let text = String::from_iter(chains.map(|(_, chain)| chain.to_string()));
        Served::of_meaning(&self.meaning).with_chain(PKI.names_within(&text))
    }

    pub fn ignores_pair(&self) -> bool {
        ignores(self.declaration.ignored(), "selfManaged")
    }

    /// Whether it sets the label or removes it, as opposed to leaving it to others.
    pub fn manages_label(&self, key: &str, known: &Known) -> bool {
        let is_ignored = || {
            let mut paths = self.declaration.ignored().iter();
            paths.any(|path| *path == "labels" || path.strip_prefix("labels.") == Some(key))
        };
        let is_default = self.owned.get(key).or(known.owned.get(key));
        !key.starts_with(IGNORED_LABELS) && is_default.is_some_and(|is| *is || !is_ignored())
    }

    pub fn changes(&self, known: &Known, object: &Meaning) -> Changes {
        let ignored = self.declaration.ignored();
        let mut fields = self.meaning.differences(object);
        // An ignored key is the live one, and a renewal needs no other.
        let is_renewal =
            ignored.iter().all(|path| is_private_key(path)) && self.meaning.key() == object.key();
        fields.retain(|&field| match field {
            "name" => self.meaning.one("name").is_some(),
            "selfManaged" if is_renewal => true,
            _ => !ignores(ignored, field),
        });
        if known.tags.as_ref().is_some_and(|tags| tags.as_deref() != self.meaning.one("tags")) {
            fields.insert("tags");
        }
        let keys = self.owned.keys().chain(known.owned.keys());
        let differs = |key: &&String| self.meaning.labels.get(*key) != object.labels.get(*key);
        let labels = keys.filter(differs).filter(|key| self.manages_label(key, known));
        Changes { fields, labels: labels.cloned().collect() }
    }

    /// Whether a FAILED certificate with a fixed name may be replaced all the same, since it failed
    /// before its write was complete.
    pub fn may_replace_failed(&self, known: &Known, is_partial: bool) -> bool {
        known.seen_failed && is_partial && !self.is_protected(known)
    }

    fn is_protected(&self, known: &Known) -> bool {
        [known.policy, self.declaration.policy()].contains(&Policy::Prevent)
    }

    pub fn expected(&self, known: &Known) -> Op {
        let changes = self.changes(known, &known.seen);
        let renews =
            known.seen_failed && !self.is_protected(known) && self.meaning.one("name").is_none();
        // Google does not let a rotation change a certificate's names.
        let renames = changes.fields.contains("selfManaged")
            && !Served::of_meaning(&self.meaning).has_names_of(&Served::of_meaning(&known.seen));
        if renews || renames || !changes.fields.iter().all(|field| Meaning::is_updatable(field)) {
            Op::Replace
        } else if !changes.is_empty() {
            Op::Update
        } else {
            Op::Same
        }
    }
}

impl Known {
    pub fn imported(seen: Meaning, seen_failed: bool) -> Self {
        Self { seen, seen_failed, is_in_step: true, ..Self::default() }
    }

    /// Notes that the engine has stored the inputs of `intent`.
    pub fn store(&mut self, intent: &Intent) {
        self.tags = Some(intent.meaning.one("tags").map(String::from));
        self.owned.clone_from(&intent.owned);
        (self.policy, self.allowed) = (intent.declaration.policy(), intent.declaration.allowed());
        let is_certificate = intent.declaration.slot.kind() == Kind::Certificate;
        self.planned = is_certificate.then(|| intent.certificate());
        let is_held_back = intent.ignores_pair() && intent.meaning.key() != self.seen.key();
        self.is_in_step = intent.changes(self, &self.seen).is_empty() && !is_held_back;
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.labels.is_empty()
    }
}

/// Whether the field at `path` gives the key of a pair, under any of its names.
fn is_private_key(path: &str) -> bool {
    path.to_lowercase().contains("privatekey")
}

/// Whether `ignoreChanges` names the field, a block around it, or a half of it.
pub fn ignores(paths: &[&str], field: &str) -> bool {
    let is_within = |inner: &str, outer: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let mut paths = paths.iter().map(|path| path.replace("[0]", ""));
    paths.any(|path| is_within(field, &path) || is_within(&path, field))
}
