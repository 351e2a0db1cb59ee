//! The pure part of Diff and Update: works out the plan for one resource.

use std::sync::Arc;

use crate::behaviours::identity::set_id_fields;
use crate::behaviours::naming::{self, NAME};
use crate::behaviours::placement::{LOCATION, PROJECT, place_of};
use crate::behaviours::{Defaults, DeletionPolicy, Issuance, Resource, Stage, origin};
use crate::google::{Name, ProjectNumbers};
use crate::kinds::Place;
use crate::model::{Field, Path, Role, Spelled, Step, Undecided, Value};
use crate::pki::PrivateKey;
use crate::plan::{Change, Collision, Ignored, Plan, Reader, Sides, compare};

/// What the engine passes to Diff and to Update.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub old_inputs: &'a Spelled,
    /// The object as it was last seen.
    pub old_outputs: &'a Spelled,
    /// The new inputs.
    pub news: &'a Spelled,
    pub ignore_changes: &'a [String],
}

/// Why a plan is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The engine chooses a step for inputs that Check returned in this run.
    ChooseStep,
    /// The engine asks about inputs that were not checked. It does so after a refresh, to show the
    /// drift, and for each dependent of a resource that it has to delete before replacing.
    Unchecked,
    /// The step is chosen, and is being previewed or carried out.
    Write,
}

pub struct Planner<'a> {
    pub resource: &'a Resource,
    pub defaults: &'a Defaults,
    pub name: &'a Name,
    pub edit: Edit<'a>,
    /// The key that Check took out of the new inputs.
    pub write_only_key: Option<Arc<PrivateKey>>,
    pub purpose: Purpose,
}

impl Planner<'_> {
    pub fn plan(&self, numbers: &ProjectNumbers) -> Result<Plan, Undecided> {
        let (resource, Edit { old_inputs, old_outputs, news, .. }) = (self.resource, self.edit);
        let (fields, place) = (&resource.fields, &Place::of(self.name, numbers));
        let mut ignored = Ignored::resolve(fields, self.edit.ignore_changes);
        if let Some(pair) = &resource.key_pair {
            pair.extend_ignored(&mut ignored);
        }
        let mut plan = self.read_both_sides(place);
        plan.warnings.clone_from(&ignored.warnings);
        if let Some(pulumi_gcp) = resource.pulumi_gcp {
            pulumi_gcp.keep_omitted_inputs(resource, &mut plan);
        }
        self.trust_unrecorded_inputs(&mut plan);

        let pair =
            resource.key_pair.as_ref().map(|it| (it, it.halves(old_inputs), it.halves(news)));
        if let Some((pair, stored, _)) = &pair {
            pair.infer_live_key(&mut plan.current, stored);
        }
        let sides = Sides { current: &plan.current, news, outputs: old_outputs, scope: place };
        ignored.apply(fields, &mut plan.wanted, sides);
        let mut lacks_key = false;
        if let Some((pair, stored, given)) = &pair {
            let keys = given.private_keys().chain(stored.private_keys());
            let keys: Vec<_> = keys.chain(self.write_only_key.clone()).collect();
            pair.plan(&mut plan, given, &keys, &ignored);
            lacks_key = pair.lacks_key(&plan.wanted, &keys);
        }

        plan.changes = compare(fields, &plan.current, &plan.wanted)?;
        for change in &mut plan.changes {
            change.path = self.as_the_program_spells(&change.path);
        }
        self.replace_if_alternative_changes(&mut plan);
        self.replace_if_issuance_failed(&mut plan);
        if let Some(labels) = resource.labels {
            labels.plan(&mut plan, [old_inputs, old_outputs, news], &ignored, self.defaults);
        }
        plan.collision = self.collision(&plan);
        let moved = resource
            .pulumi_gcp
            .and_then(|it| it.refuse_other_project(resource, self.name, old_inputs, &plan));
        plan.problems.extend(moved);

        // Answer "update", not "replace": the engine would delete this certificate at once, and we
        // have no key to create it again. It gets its own Check and Diff later in the run.
        if self.purpose == Purpose::Unchecked && lacks_key {
            plan.report_as_update();
        }
        Ok(plan)
    }

    fn read_both_sides(&self, place: &Place) -> Plan {
        let (fields, edit) = (&self.resource.fields, self.edit);
        let mut live = edit.old_outputs.clone();
        set_id_fields(self.resource, self.name, &mut live);
        for field in self.input_only_fields() {
            live.set(field.name, edit.old_inputs.get(field.name).clone());
        }
        let new_place = place_of(edit.news, Some(self.name), &place.numbers);
        let current = Reader::new(place).inputs(fields, &live);
        let wanted = Reader::new(&new_place).inputs(fields, edit.news);
        Plan { current, wanted, ..Plan::default() }
    }

    /// An import cannot read what the API never returns. We assume that the object has the
    /// program's value, since the alternative is to replace it on a guess.
    fn trust_unrecorded_inputs(&self, plan: &mut Plan) {
        if origin::was_checked(self.resource, self.edit.old_inputs) {
            return;
        }
        for field in self.input_only_fields() {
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

    /// An object cannot switch between fields that exclude each other.
    fn replace_if_alternative_changes(&self, plan: &mut Plan) {
        let one_of = self.resource.one_of;
        if one_of.iter().any(|name| plan.current.get(name).is_null() && plan.touches(name)) {
            let switched = plan.changes.iter_mut().filter(|c| one_of.contains(&c.path.root()));
            switched.for_each(|change| change.replaces = true);
        }
    }

    /// A certificate that has failed is replaced if the new one can be created beside it. Otherwise
    /// it is left alone, so that it can be adopted first and repaired later.
    fn replace_if_issuance_failed(&self, plan: &mut Plan) {
        let Edit { old_inputs, old_outputs, news, .. } = self.edit;
        let failed = self.resource.issuance.filter(|it| it.stage(old_outputs) == Stage::Failed);
        let failed = failed.and_then(|issuance| issuance.state_path(old_outputs));
        let Some(path) = failed.filter(|_| self.purpose == Purpose::ChooseStep) else { return };
        let is_protected =
            |inputs| DeletionPolicy::of(inputs, self.defaults) == Ok(DeletionPolicy::Prevent);
        let mut remedies = Vec::new();
        if is_protected(old_inputs) || is_protected(news) {
            remedies.push("set deletionPolicy to DELETE and run `pulumi up`");
        }
        // One that failed while its own create waited for it has never been of use to anyone.
        if !naming::is_generated(news) && !Issuance::is_waiting(old_outputs) {
            remedies.push("give it another `name`, or none");
        }
        if remedies.is_empty() || plan.replaces() {
            let change = Change::new(path.clone(), old_outputs.at(&path), &Value::Null);
            plan.changes.push(Change { replaces: true, ..change });
            plan.failed = Some(path);
        } else {
            plan.warnings.push(format!(
                "{path} is FAILED, which is final, and the certificate cannot be replaced as it is \
                 declared. Fix the cause, then {}. The next `pulumi up` replaces it",
                remedies.join(", and ")
            ));
        }
    }

    fn collision(&self, plan: &Plan) -> Option<Collision> {
        let are_unchanged = |names: &[&str]| !names.iter().any(|name| plan.touches(name));
        let parent = self.resource.parent.map_or("", |parent| parent.field);
        let unique = self.resource.unique;
        if !plan.replaces() || !are_unchanged(&[PROJECT, LOCATION, parent]) {
            None
        } else if !unique.is_empty() && are_unchanged(unique) {
            // This comes first, since another name would cure only the other collision.
            Some(Collision::SameUniqueFields)
        } else {
            let keeps_id = are_unchanged(&[NAME]) && !naming::is_generated(self.edit.news);
            keeps_id.then_some(Collision::SameId)
        }
    }

    /// The engine looks a changed path up in the new inputs, which may use a field's alias.
    fn as_the_program_spells(&self, path: &Path) -> Path {
        let mut fields = self.resource.fields.as_slice();
        let mut spelled = Path::default();
        for step in path.steps() {
            let field = if let Step::Key(key) = step { Field::find(fields, key) } else { None };
            spelled = match field {
                Some(field) => spelled.key(field.name_in(self.edit.news.at(&spelled))),
                None => spelled.then(step.clone()),
            };
            fields = field.map_or(&[], |field| field.kind.fields());
        }
        spelled
    }

    fn input_only_fields(&self) -> impl Iterator<Item = &Field> {
        self.resource.fields.iter().filter(|field| field.role == Role::InputOnly)
    }
}
