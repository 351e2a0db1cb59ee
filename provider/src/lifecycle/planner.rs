//! The pure part of Diff and Update: works out the plan for one resource.

use super::Object;
use crate::behaviours::Labels;
use crate::behaviours::identity::set_id_fields;
use crate::behaviours::naming::{self, NAME};
use crate::behaviours::placement::{LOCATION, PROJECT, place_of};
use crate::google::ProjectNumbers;
use crate::kinds::Place;
use crate::model::{Field, Path, Role, Spelled, Step, Undecided};
use crate::plan::{Collision, Ignored, Plan, Reader, Sides, compare};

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
    pub object: &'a Object<'a>,
    pub edit: Edit<'a>,
    pub purpose: Purpose,
}

/// A plan that has both of its sides, and whose changes are still to be found.
pub struct Draft<'a> {
    pub planner: &'a Planner<'a>,
    pub plan: Plan,
    pub ignored: Ignored,
    place: &'a Place,
}

impl Draft<'_> {
    /// Gives the wanted side the current value at each ignored path.
    pub fn apply_ignore_changes(&mut self) {
        let Edit { news, old_outputs, .. } = self.planner.edit;
        let Plan { current, wanted, .. } = &mut self.plan;
        let sides = Sides { current, news, outputs: old_outputs, scope: self.place };
        self.ignored.apply(&self.planner.object.resource.fields, wanted, sides);
    }

    /// Compares the two sides.
    pub fn find_changes(&mut self) -> Result<(), Undecided> {
        let Self { planner, plan, .. } = self;
        plan.changes = compare(&planner.object.resource.fields, &plan.current, &plan.wanted)?;
        for change in &mut plan.changes {
            change.path = planner.as_the_program_spells(&change.path);
        }
        planner.replace_if_alternative_changes(plan);
        Ok(())
    }
}

impl Planner<'_> {
    pub fn plan(&self, numbers: &ProjectNumbers) -> Result<Plan, Undecided> {
        let Object { provider, resource, name, .. } = self.object;
        let Edit { old_inputs, old_outputs, news, ignore_changes } = self.edit;
        let place = &Place::of(name, numbers);
        let ignored = Ignored::resolve(&resource.fields, ignore_changes);
        let mut plan = self.read_both_sides(place);
        plan.warnings.clone_from(&ignored.warnings);
        if let Some(pulumi_gcp) = resource.pulumi_gcp {
            pulumi_gcp.keep_omitted_inputs(resource, &mut plan);
        }
        self.trust_unrecorded_inputs(&mut plan);

        let mut draft = Draft { planner: self, plan, ignored, place };
        self.object.hooks().plan(&mut draft)?;
        let Draft { mut plan, ignored, .. } = draft;

        Labels.plan(&mut plan, [old_inputs, old_outputs, news], &ignored, &provider.defaults);
        plan.collision = self.collision(&plan);
        let moved =
            resource.pulumi_gcp.and_then(|gcp| gcp.refuse_other_project(name, old_inputs, &plan));
        plan.problems.extend(moved);
        Ok(plan)
    }

    fn read_both_sides(&self, place: &Place) -> Plan {
        let (fields, edit) = (&self.object.resource.fields, self.edit);
        let mut live = edit.old_outputs.clone();
        set_id_fields(self.object.resource, &self.object.name, &mut live);
        for field in self.input_only_fields() {
            live.set(field.name, edit.old_inputs.get(field.name).clone());
        }
        let new_place = place_of(edit.news, Some(&self.object.name), &place.numbers);
        let current = Reader::new(place).inputs(fields, &live);
        let wanted = Reader::new(&new_place).inputs(fields, edit.news);
        Plan { current, wanted, ..Plan::default() }
    }

    /// An import cannot read what the API never returns. We assume that the object has the
    /// program's value, since the alternative is to replace it on a guess.
    fn trust_unrecorded_inputs(&self, plan: &mut Plan) {
        if Labels::is_ownership_recorded(self.edit.old_inputs) {
            return;
        }
        for field in self.input_only_fields() {
            let wanted = plan.wanted.get(field.name);
            let is_unrecorded = plan.current.get(field.name).is_null();
            plan.is_current_assumed |= is_unrecorded;
            if is_unrecorded && !wanted.is_null() {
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
        let one_of = self.object.resource.one_of;
        if one_of.iter().any(|name| plan.current.get(name).is_null() && plan.touches(name)) {
            let switched = plan.changes.iter_mut().filter(|c| one_of.contains(&c.path.root()));
            switched.for_each(|change| change.replaces = true);
        }
    }

    fn collision(&self, plan: &Plan) -> Option<Collision> {
        let are_unchanged = |names: &[&str]| !names.iter().any(|name| plan.touches(name));
        let parent = self.object.resource.parent.map_or("", |parent| parent.field);
        let unique = self.object.resource.unique;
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
        let mut fields = self.object.resource.fields.as_slice();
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
        self.object.resource.fields.iter().filter(|field| field.role == Role::InputOnly)
    }
}
