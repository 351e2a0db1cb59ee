//! Diff: what it takes to get from the live object to what the program means.

use super::canonical::Scope;
use super::compare::{Change, Comparer};
use super::ignore::{Ignored, Sides};
use super::{Pair, Policy, hidden, identity, labels};
use crate::meaning::{KeyId, Name, ProjectNumbers, Undecided};
use crate::model::{Field, Path, Problem, Resource, Role, Stage, Step, Value};

/// The three sides of a comparison.
#[derive(Clone, Copy)]
pub struct Diff<'a> {
    pub resource: &'a Resource,
    pub policy: &'a Policy,
    pub name: &'a Name,
    pub old_inputs: &'a Value,
    /// What is live, as far as anyone has looked.
    pub old_outputs: &'a Value,
    pub news: &'a Value,
    pub ignore_changes: &'a [String],
    /// The write-only key that Check took from `news`.
    pub withheld: Option<&'a KeyId>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To choose a step, for inputs that were checked in this run.
    Decide,
    /// To answer for inputs that nobody checked: those of a refresh, which runs Diff backwards,
    /// and those of a dependent that the engine thinks of deleting.
    Probe,
    /// To carry out a step that is already chosen.
    Write,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// Paths are spelled as the program spells them.
    pub changes: Vec<Change>,
    /// The live object, in canonical form.
    pub current: Value,
    /// What it should be. `labels` here is all of them, other people's included.
    pub wanted: Value,
    /// The output that says that the object has failed for good.
    pub failed: Option<Path>,
    pub collision: Option<Collision>,
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

/// Why a replacement cannot exist beside the object that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collision {
    SameId,
    /// They would share the resource's `unique` fields.
    SameSlot,
}

impl Plan {
    pub fn replaces(&self) -> bool {
        self.changes.iter().any(|change| change.replaces)
    }

    /// Answers a probe with "update", so that the engine does not delete the object out of turn.
    pub fn defer_replacement(&mut self) {
        self.changes.iter_mut().for_each(|change| change.replaces = false);
        self.collision = None;
    }

    /// Whether anything in this top-level field changes.
    pub fn touches(&self, field: &str) -> bool {
        // Default labels are shown under the output, but the API has one field for all labels.
        let in_api = |name| if name == "effectiveLabels" { "labels" } else { name };
        self.changes.iter().any(|change| in_api(change.path.root()) == in_api(field))
    }
}

impl Diff<'_> {
    pub fn run(&self, numbers: &ProjectNumbers) -> Result<Plan, Undecided> {
        let fields = &self.resource.fields;
        let pair = Pair::of(self.resource);
        let ignored = Ignored::resolve(fields, self.ignore_changes);
        let mut plan = self.sides();
        plan.warnings.clone_from(&ignored.warnings);
        plan.warnings.extend(self.missing_outputs_warning());
        self.trust_unrecorded_inputs(&mut plan);

        if let Some(pair) = pair {
            pair.infer_key(&mut plan.current, self.old_inputs);
        }
        let scope = &Scope::of_name(self.name);
        let sides =
            Sides { current: &plan.current, news: self.news, outputs: self.old_outputs, scope };
        ignored.graft(fields, &mut plan.wanted, sides);
        if let Some(pair) = pair {
            pair.settle(&mut plan, self, &ignored);
            plan.warnings.extend(pair.leftover_warning(self.old_outputs));
        }

        plan.changes =
            Comparer(numbers).block(fields, &plan.current, &plan.wanted, &Path::default())?;
        for change in &mut plan.changes {
            change.path = self.respell(&change.path);
        }
        self.add_forced_replacements(&mut plan);

        let live = labels::read(self.old_outputs.get("effectiveLabels"));
        let (changes, after) =
            labels::diff(self.old_inputs, self.news, &live, &ignored, self.policy);
        plan.changes.extend(changes);
        plan.wanted.set("labels", after.or_null());

        plan.collision = self.collision(&plan);

        // The engine deletes a dependent that says "replace" before it checks that dependent's
        // inputs. One with no key to come back with waits for its own turn, and its own Check.
        if self.purpose == Purpose::Probe && pair.is_some_and(|pair| self.lacks_key(pair, &plan)) {
            plan.defer_replacement();
        }
        Ok(plan)
    }

    /// Whether this key can be sent, as opposed to merely named.
    pub(super) fn holds(&self, pair: Pair<'_>, key: &KeyId) -> bool {
        let mut held = pair.keys_in(self.news).chain(pair.keys_in(self.old_inputs));
        self.withheld == Some(key) || held.any(|held| held.id() == key)
    }

    fn lacks_key(&self, pair: Pair<'_>, plan: &Plan) -> bool {
        pair.chain_in(&plan.wanted).is_some_and(|chain| !self.holds(pair, &chain.leaf().key))
    }

    fn sides(&self) -> Plan {
        let Resource { fields, one_of, .. } = self.resource;
        let mut live = self.old_outputs.clone();
        identity::stamp(self.resource, self.name, &mut live);
        for field in fields.iter().filter(|field| field.role == Role::InputOnly) {
            live.set(field.name, self.old_inputs.get(field.name).clone());
        }
        let current = Scope::of_name(self.name).read(fields, &live);
        let mut wanted = Scope::of_inputs(self.news, Some(self.name)).read(fields, self.news);

        // Inputs from pulumi-gcp may leave these out, and then mean "as it is".
        let has_no_alternative = one_of.iter().all(|name| wanted.get(name).is_null());
        let alternatives = one_of.iter().filter(|_| has_no_alternative);
        for name in ["name", "project"].iter().chain(alternatives) {
            if wanted.get(name).is_null() {
                wanted.set(name, current.get(name).clone());
            }
        }
        Plan { current, wanted, ..Plan::default() }
    }

    /// "No change" leaves the outputs as pulumi-gcp wrote them, without those that it lacks.
    fn missing_outputs_warning(&self) -> Option<String> {
        let promised = self.resource.fields.iter().filter(|f| f.role == Role::Output && f.required);
        let mut missing = promised.filter(|field| self.old_outputs.get(field.name).is_null());
        let missing =
            missing.next().filter(|_| !self.old_outputs.get(hidden::FOREIGN).is_null())?;
        Some(format!(
            "the stored outputs, written by another provider, lack some of ours, such as {}. Run \
             `pulumi refresh` before using them",
            missing.name
        ))
    }

    /// An import cannot read what the API never returns. Replacing the object on a guess would be
    /// worse than taking the program's word for it.
    fn trust_unrecorded_inputs(&self, plan: &mut Plan) {
        if hidden::was_checked(self.old_inputs) {
            return;
        }
        for field in self.resource.fields.iter().filter(|field| field.role == Role::InputOnly) {
            let wanted = plan.wanted.get(field.name);
            if plan.current.get(field.name).is_null() && !wanted.is_null() {
                plan.current.set(field.name, wanted.clone());
                plan.warnings.push(format!(
                    "{}: the API never returns this field, so the existing object is taken to have \
                     the program's value already. Nothing is written",
                    field.name
                ));
                if wanted.has_unknown() {
                    plan.current.take(field.name);
                    plan.wanted.take(field.name);
                }
            }
        }
    }

    /// A switch between fields that exclude each other, and an object that failed for good.
    fn add_forced_replacements(&self, plan: &mut Plan) {
        let one_of = self.resource.one_of;
        let is_new = |name: &&str| plan.current.get(name).is_null() && plan.touches(name);
        if one_of.iter().any(is_new) {
            let switched = plan.changes.iter_mut().filter(|c| one_of.contains(&c.path.root()));
            switched.for_each(|change| change.replaces = true);
        }
        if let Some(readiness) = self.resource.readiness.as_ref()
            && self.purpose == Purpose::Decide
            && let Stage::Failed(keys) = (readiness.stage)(self.old_outputs)
        {
            let path = Path::of(keys);
            let change = Change::new(path.clone(), self.old_outputs.at(&path), &Value::Null);
            plan.changes.push(Change { replaces: true, ..change });
            plan.failed = Some(path);
        }
    }

    fn collision(&self, plan: &Plan) -> Option<Collision> {
        let stay = |names: &[&str]| !names.iter().any(|name| plan.touches(name));
        let parent = self.resource.parent.map_or("", |parent| parent.field);
        if !plan.replaces() || !stay(&["project", "location", parent]) {
            None
        } else if stay(&["name"]) && !hidden::name_is_generated(self.news) {
            Some(Collision::SameId)
        } else {
            let unique = self.resource.unique;
            (!unique.is_empty() && stay(unique)).then_some(Collision::SameSlot)
        }
    }

    /// The path under the names that the program uses, which is where the engine looks it up.
    fn respell(&self, path: &Path) -> Path {
        let mut fields = self.resource.fields.as_slice();
        let mut spelled = Path::default();
        for step in path.steps() {
            let field = if let Step::Key(key) = step { Field::find(fields, key) } else { None };
            spelled = match field {
                Some(field) => spelled.key(field.name_in(self.news.at(&spelled))),
                None => spelled.then(step.clone()),
            };
            fields = field.map_or(&[], |field| field.kind.fields());
        }
        spelled
    }
}
