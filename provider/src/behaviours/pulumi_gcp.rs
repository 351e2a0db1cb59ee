//! Taking over resources that pulumi-gcp created. Every allowance for its state is in this file.
//!
//! When Diff finds no change the engine keeps the old outputs, so pulumi-gcp's can stay in state
//! for many runs, until the first refresh or update.

use super::naming::NAME;
use super::placement::PROJECT;
use super::{Behaviour, Resource, project_numbers};
use crate::google::{Name, ProjectNumbers};
use crate::kinds::Place;
use crate::model::{Role, Spelled};
use crate::plan::{Plan, Reader};

/// A hidden output that pulumi-gcp writes, and we do not.
const META: &str = "__meta";

/// pulumi-gcp has a resource of the same name, and this one can take its place in a stack.
#[derive(Clone, Copy)]
pub struct PulumiGcp;

impl Behaviour for PulumiGcp {
    fn attach(self, resource: &mut Resource) {
        resource.pulumi_gcp = Some(self);
    }
}

impl PulumiGcp {
    /// The resource's type in pulumi-gcp.
    pub fn token(self, resource: &Resource) -> String {
        let mut letters = resource.name.chars();
        let first = letters.next().into_iter().flat_map(char::to_lowercase);
        let module: String = first.chain(letters).collect();
        format!("gcp:certificatemanager/{module}:{}", resource.name)
    }

    /// A refresh under pulumi-gcp can empty the key pair's block. The live chain then has to be read.
    pub fn has_lost_chain(self, resource: &Resource, outputs: &Spelled) -> bool {
        resource.key_pair.as_ref().is_some_and(|pair| {
            !resource.sets_alternative_to(pair.block, outputs)
                && pair.halves(outputs).chain().is_none()
        })
    }

    /// pulumi-gcp's stored inputs may leave out the name, the project, or a block that a refresh
    /// emptied. Each of these then means "as it is now".
    pub fn keep_omitted_inputs(self, resource: &Resource, plan: &mut Plan) {
        let sets_no_alternative = resource.one_of.iter().all(|it| plan.wanted.get(it).is_null());
        let alternatives = resource.one_of.iter().filter(|_| sets_no_alternative);
        for name in [NAME, PROJECT].iter().chain(alternatives) {
            if plan.wanted.get(name).is_null() {
                plan.wanted.set(name, plan.current.get(name).clone());
            }
        }
    }

    /// pulumi-gcp records no project numbers. But it stores references among its inputs as the
    /// program wrote them, and among its outputs as the API returned them.
    pub fn learn_project_numbers(
        self,
        resource: &Resource,
        name: &Name,
        (inputs, outputs): (&Spelled, &Spelled),
        numbers: &mut ProjectNumbers,
    ) {
        let place = Place::of(name, &ProjectNumbers::NONE);
        let sent = Reader::new(&place).inputs(&resource.fields, inputs);
        project_numbers::learn(&resource.fields, (&sent, outputs), &place, numbers);
    }

    /// Asks for a refresh while the stored outputs lack something of ours, or hold a private key.
    pub fn warnings(self, resource: &Resource, outputs: &Spelled) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut promised = resource.fields.iter().filter(|f| f.role == Role::Output && f.required);
        if !outputs.get(META).is_null()
            && let Some(missing) = promised.find(|field| outputs.get(field.name).is_null())
        {
            warnings.push(format!(
                "the stored outputs, written by another provider, lack some of ours, such as {}. \
                 Run `pulumi refresh` before using them",
                missing.name
            ));
        }
        if let Some(pair) = &resource.key_pair
            && pair.key.spellings(outputs.get(pair.block)).any(|(_, key)| key.text().is_some())
        {
            warnings.push(format!(
                "{}: the stored outputs, written by another provider, still hold the private key. \
                 Run `pulumi refresh` to remove it",
                pair.path(&pair.key, outputs)
            ));
        }
        warnings
    }
}
