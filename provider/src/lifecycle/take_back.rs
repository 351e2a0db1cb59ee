//! Going back from a replacement that is only half finished.
//!
//! The old object stays live until the engine has deleted it. If the program goes back before
//! then, the engine asks for a new object that is just like the old one, and the two would
//! collide. So Create takes the old object back, and its pending delete then leaves it alone.

use super::Failure;
use super::memory::Predecessor;
use super::object::Object;
use super::patch::Patch;
use super::planner::{Edit, Purpose};
use super::resolver::Resolver;
use crate::behaviours::hidden::{self, FormerObject, PendingCreate};
use crate::behaviours::naming::{self, NAME};
use crate::behaviours::{DeletionPolicy, Resource, UsedBy};
use crate::google::Name;
use crate::model::{Field, Path, Role, Spelled, Wire};

/// Nothing tells us when an old object has been deleted, so the record would grow for ever.
const MOST_RECORDED: usize = 4;

/// An object that the resource had before, and that is still live.
pub struct Survivor {
    pub name: Name,
    inputs: Spelled,
    outputs: Spelled,
}

/// Gives the `outputs` of the new `object` the record of the one that it `replaces`.
pub fn record(object: &Object<'_>, replaces: &Predecessor, outputs: &mut Spelled) {
    let Some(plan) = &replaces.plan else { return };
    let mut record = hidden::FORMER_OBJECTS.get(&replaces.outputs);
    let is_secret = |field: &Field| replaces.secrecy.touches(&Path::of(&[field.name]));
    // An abandoned object is no longer ours, and a secret must not be copied into the outputs.
    if replaces.deletion_policy != DeletionPolicy::Abandon
        && !input_only(object.resource).any(is_secret)
    {
        let value = |field: &Field| (field.name, plan.current.get(field.name).spell());
        let inputs = input_only(object.resource).map(value).filter(|(_, value)| !value.is_null());
        let former = FormerObject {
            name: replaces.name.clone(),
            create_time: replaces.outputs.get("createTime").text().map(str::to_owned),
            pending: hidden::CREATING.get(&replaces.outputs),
            inputs: if plan.is_current_assumed { Spelled::Null } else { inputs.collect() },
        };
        record.insert(0, former);
    }
    // A project's id and a number may stand for two projects, which only the time tells apart.
    let is_current = |FormerObject { name, create_time, .. }: &FormerObject| {
        let is_as_old = create_time.as_deref() == outputs.get("createTime").text();
        *name == object.name || (name.may_be(&object.name) && is_as_old)
    };
    record.retain(|former| !is_current(former));
    record.truncate(MOST_RECORDED);
    hidden::FORMER_OBJECTS.set(outputs, &record);
}

/// The former object that can serve for the new `object`, which has the inputs `news`.
pub async fn find(
    object: &Object<'_>,
    news: &Spelled,
    replaces: Option<&Predecessor>,
) -> Result<Option<Survivor>, Failure> {
    // Without a plan of ours, the user has asked the engine for a new object.
    let Some(replaces) = replaces.filter(|old| old.plan.is_some()) else { return Ok(None) };
    // Under a generated name, most objects can simply be made again beside the old one.
    let has_children = object.resource.used_by.iter().any(|by| matches!(by, UsedBy::Children(_)));
    let takes_any_name =
        naming::is_generated(news) && (has_children || !object.resource.unique.is_empty());
    for former in hidden::FORMER_OBJECTS.get(&replaces.outputs) {
        let name = Name { id: former.name.id.clone(), ..object.name.clone() };
        if !name.may_be(&former.name) || !(takes_any_name || name == object.name) {
            continue;
        }
        let candidate = Object { name, ..*object };
        let Some(found) = find_if_ours(&candidate, &former).await? else { continue };
        let (mut outputs, mut news) = (candidate.decode(&found), news.clone());
        hidden::PROJECT_NUMBERS.copy(&replaces.outputs, &mut outputs);
        news.set(NAME, former.name.id);
        let mut inputs = news.clone();
        // As after an import, an object whose inputs nobody knows is taken to have the program's.
        for field in input_only(object.resource).filter(|_| !former.inputs.is_null()) {
            inputs.set(field.name, former.inputs.get(field.name).clone());
        }
        let edit =
            Edit { old_inputs: &inputs, old_outputs: &outputs, news: &news, ignore_changes: &[] };
        // The old object was not made from these inputs. So they show which id goes with a project's
        // number only if every reference has to be to the object's own project.
        let evidence = if object.resource.own_project_only { &inputs } else { &Spelled::Null };
        let mut resolver = Resolver::from_state(&candidate, evidence, &outputs);
        if !resolver.plan(Purpose::ChooseStep, edit).await?.replaces() {
            return Ok(Some(Survivor { name: candidate.name, inputs, outputs }));
        }
    }
    Ok(None)
}

/// The live object `candidate`, unless it is another than the one in the record `former`.
async fn find_if_ours(
    candidate: &Object<'_>,
    former: &FormerObject,
) -> Result<Option<Wire>, Failure> {
    if let Some(pending) = &former.pending {
        let status = pending.status(candidate, PendingCreate::short_wait(candidate.call)).await?;
        return Ok(status.object);
    }
    let is_as_old = |found: &Wire| found.get("createTime").text() == former.create_time.as_deref();
    Ok(candidate.get().await?.filter(is_as_old))
}

impl Survivor {
    /// Brings the object into line with `news`, and returns its outputs.
    pub async fn take_back(&self, object: &Object<'_>, news: &Spelled) -> Result<Spelled, Failure> {
        let Self { inputs, outputs, .. } = self;
        let edit = Edit { old_inputs: inputs, old_outputs: outputs, news, ignore_changes: &[] };
        Box::pin(Patch::new(object, edit).run()).await
    }
}

fn input_only(resource: &Resource) -> impl Iterator<Item = &Field> {
    resource.fields.iter().filter(|field| field.role == Role::InputOnly)
}
