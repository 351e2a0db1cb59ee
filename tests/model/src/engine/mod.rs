//! A small model of Pulumi's engine: which calls it makes, in what order, and what it stores.
//!
//! It follows release 3.280, with one simplification: what is deleted ahead of its replacement
//! leaves state at once.

mod delete;
mod flag;
mod ignore;
mod proxy;
mod read;
mod schedule;
mod up;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use futures_util::stream::{self, StreamExt};

pub use self::flag::Flag;
#[cfg(test)]
pub use self::up::op_for;
use crate::oracle::{Allow, Handshakes, Known, Meaning, Op, Oracle, Remedy, Served};
use crate::plugin::{Host, Mode, Stored};
use crate::program::{Config, Slot};

/// A stack's checkpoint.
#[derive(Clone, Default)]
pub struct State {
    pub current: BTreeMap<Slot, Resource>,
    /// Replaced, and to be deleted at the end of the next run that gets so far.
    pub superseded: Vec<Resource>,
    /// Refresh and destroy configure the provider from here.
    pub config: Config,
    /// How many resources have been superseded so far.
    replacements: u32,
}

#[derive(Clone)]
pub struct Resource {
    pub slot: Slot,
    pub stored: Stored,
    /// Whether it has init errors.
    pub is_partial: bool,
    /// Tells a superseded copy from the others. Two may have one id, if the program went back.
    pub copy: Option<u32>,
    pub ignored: &'static [&'static str],
    /// Each field that depends on another resource, with that resource.
    pub references: Vec<(&'static str, Slot)>,
    /// The oracle's notes. No call to the provider depends on them.
    pub known: Known,
}

/// One Pulumi command.
pub struct Run<'a> {
    pub host: &'a Host,
    /// The process that gets the deletes. After a change of the plugin's version it is the old
    /// version's, which sees nothing of the program.
    pub deleting_host: &'a Host,
    pub oracle: Oracle<'a>,
    pub handshakes: &'a Handshakes,
    pub mode: Mode,
    pub flag: Option<Flag>,
    /// The `--continue-on-error` option.
    pub continues_on_error: bool,
    /// The `--parallel` option.
    pub parallel: usize,
    pub state: RefCell<State>,
    /// Set by a failure or by Ctrl-C: running steps finish, and no other starts.
    pub is_stopping: Cell<bool>,
    /// The resources that failed, and those that were skipped since they depend on one.
    pub unfinished: RefCell<BTreeSet<Slot>>,
    /// What the resources that failed depended on. The engine does not delete these.
    pub spared: RefCell<BTreeSet<Slot>>,
    /// The steps that were chosen, short of those that change nothing.
    pub changes: RefCell<Vec<(Slot, Op)>>,
    pub failures: RefCell<Vec<Failure>>,
}

#[derive(Debug)]
pub struct Failure {
    pub slot: Slot,
    pub call: &'static str,
    pub message: String,
    /// Set if the oracle finds the refusal right.
    pub remedy: Option<Remedy>,
}

impl State {
    pub fn all(&self) -> impl Iterator<Item = &Resource> {
        self.current.values().chain(&self.superseded)
    }

    /// The ids under which an object has been ours, with the project as a number.
    pub fn claims(&self) -> impl Iterator<Item = String> {
        self.all().filter(|it| !it.known.was_never_created).map(|it| Meaning::of_id(&it.stored.id))
    }

    /// Stands for an `up` that adds `allow` to the resource with the object `id`, and changes nothing.
    pub fn store_allow(&mut self, id: &str, allow: Allow) {
        let all = self.current.values_mut().chain(&mut self.superseded);
        for resource in all.filter(|resource| Meaning::of_id(&resource.stored.id) == id) {
            resource.known.allowed.0.extend(allow.0.iter().cloned());
            let items = resource.known.allowed.0.iter().map(ToString::to_string);
            resource.stored.inputs["allow"] = items.collect();
        }
    }

    /// Whether `slot` has an old copy that the provider has no record of, and that has no host in
    /// common with the current copy.
    pub fn has_lost_track_of(&self, slot: Slot) -> bool {
        let served = |resource: &Resource| Served::of_meaning(&resource.known.seen);
        let current = self.current.get(&slot).and_then(|it| it.known.planned.clone());
        let is_linked = |copy: &Resource| {
            slot.has_generated(&copy.stored.id)
                && current.as_ref().is_some_and(|it| it.shares_a_host_with(&served(copy)))
        };
        let mut copies = self.superseded.iter().filter(|copy| copy.slot == slot);
        copies.any(|copy| copy.known.is_beyond_recall && !is_linked(copy))
    }

    /// Notes that the provider has no record of the superseded copies of `slot`.
    fn forget_copies(&mut self, slot: Slot) {
        let copies = self.superseded.iter_mut().filter(|copy| copy.slot == slot);
        copies.for_each(|copy| copy.known.is_beyond_recall = true);
    }

    fn supersede(&mut self, old: Resource) {
        self.replacements += 1;
        self.superseded.push(Resource { copy: Some(self.replacements), ..old });
    }

    /// Puts `new` in the place of `old`, or drops `old`.
    fn swap(&mut self, old: &Resource, new: Option<Resource>) {
        if let Some(at) = self.superseded.iter().position(|other| other.copy == old.copy) {
            self.superseded.splice(at..=at, new);
        } else {
            self.current.remove(&old.slot);
            self.current.extend(new.map(|new| (new.slot, new)));
        }
    }
}

impl Run<'_> {
    /// Runs steps that do not depend on each other.
    async fn each<T>(&self, steps: Vec<T>, run: impl AsyncFn(T) -> Result<(), Failure>) {
        let attempt = async |step| {
            if !self.is_stopping.get()
                && let Err(failure) = run(step).await
            {
                self.fail_step(failure);
            }
        };
        stream::iter(steps).for_each_concurrent(self.parallel, attempt).await;
    }

    fn includes(&self, slot: Slot) -> bool {
        self.flag.is_none_or(|flag| flag.includes(slot))
    }

    /// Records a failed write. Under `--continue-on-error` the run goes on without what needs it.
    fn fail_step(&self, failure: Failure) {
        if !self.continues_on_error {
            return self.fail(failure);
        }
        self.oracle.journal.count("route: --continue-on-error");
        self.oracle.has_skipped.set(true);
        self.unfinished.borrow_mut().insert(failure.slot);
        self.failures.borrow_mut().push(failure);
    }

    /// Keeps from deletion whatever `failed` depends on, however indirectly.
    fn spare_dependencies(&self, failed: &Resource) {
        for &(_, slot) in &failed.references {
            self.spared.borrow_mut().insert(slot);
            let state = self.state.borrow();
            state
                .all()
                .filter(|used| used.slot == slot)
                .for_each(|used| self.spare_dependencies(used));
        }
    }

    /// Records a failure that ends the run.
    fn fail(&self, failure: Failure) {
        self.is_stopping.set(true);
        self.failures.borrow_mut().push(failure);
    }

    fn choose(&self, slot: Slot, op: Op) {
        self.oracle.journal.count(match op {
            Op::Same => "plan: no change",
            Op::Update => "plan: update",
            Op::Replace => "plan: replace",
            Op::Create => "plan: create",
            Op::Delete => "plan: delete",
        });
        self.changes.borrow_mut().extend((op != Op::Same).then_some((slot, op)));
    }
}

impl Failure {
    fn new(slot: Slot, call: &'static str, message: String) -> Self {
        Self { slot, call, message, remedy: None }
    }

    /// What the message advises the user to allow.
    pub fn advised(&self) -> Allow {
        Allow::advised_in(&self.message)
    }
}
