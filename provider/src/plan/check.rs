//! Check: completes a program's inputs, and finds everything that is wrong with them.

use std::collections::BTreeSet;
use std::sync::Arc;

use time::OffsetDateTime;

use super::canonical::Scope;
use super::pem_fields::{self, PemField};
use super::{Naming, Pair, Policy, labels};
use crate::meaning::{Name, PrivateKey, ProjectNumbers};
use crate::model::{Kind, Path, Problem, Resource, Secrecy, Value};

pub struct Check<'a> {
    pub resource: &'a Resource,
    pub policy: &'a Policy,
    /// Empty for a new resource, and for the second Check of a replacement.
    pub olds: &'a Value,
    pub news: &'a Value,
    pub secrecy: &'a Secrecy,
    pub naming: &'a Naming,
    /// The project of the object that this one replaces.
    pub former_project: Option<&'a str>,
    pub now: OffsetDateTime,
}

pub struct Checked {
    /// What the engine stores. Fields keep the names and spellings that the program gave them.
    pub inputs: Value,
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    /// The write-only key, whose stand-in is in `inputs`.
    pub withheld: Option<Arc<PrivateKey>>,
}

impl Check<'_> {
    pub fn run(&self) -> Checked {
        let pair = Pair::of(self.resource);
        let mut inputs = self.news.clone();
        let mut problems = BTreeSet::new();
        if let Some(pair) = pair.filter(|pair| !self.sets_a_rival_of(pair.block.name)) {
            pair.fill(&mut inputs, self.olds);
        }
        problems.extend(self.naming.apply(&mut inputs, self.olds).err());
        problems.extend(self.place(&mut inputs).err());
        labels::record(&mut inputs, self.policy);
        let pem_fields = pem_fields::sweep(&self.resource.fields, &mut inputs);
        problems.extend(self.new_problems(&inputs, pair));

        let mut warnings = Vec::new();
        for field in &pem_fields {
            warnings.extend(field.expiry_warnings(self.policy, self.now));
            warnings.extend(stray_key_warning(field, pair, &inputs));
        }
        if let Some(pair) = pair {
            problems.extend(pair.problems(&inputs, self.olds));
            warnings.extend(pair.warnings(&inputs, self.olds, self.secrecy));
        }
        let withheld = pair.and_then(|pair| pair.withhold(&mut inputs));
        Checked { inputs, problems: problems.into_iter().collect(), warnings, withheld }
    }

    fn sets_a_rival_of(&self, name: &str) -> bool {
        let mut rivals = self.resource.one_of.iter().filter(|rival| **rival != name);
        rivals.any(|rival| !self.news.get(rival).is_unset())
    }

    /// Records the project and the location, so that they are judged resource by resource.
    fn place(&self, inputs: &mut Value) -> Result<(), Problem> {
        if let Some(default) = self.resource.field("location").and_then(|field| field.default)
            && inputs.get("location").is_unset()
        {
            inputs.set("location", default(""));
        }
        let parent = self.resource.parent.and_then(|parent| self.resource.field(parent.field));
        let given_parent = parent.map_or(&Value::Null, |field| inputs.get(field.name));
        let parent_project = parent.and_then(|field| match field.kind {
            Kind::Reference(to) => {
                Some(Name::parse_reference(given_parent.text()?, to.service)?.project)
            }
            _ => None,
        });
        if !inputs.get("project").is_unset() {
            let own = Scope::of_inputs(inputs, None).project;
            return match own.zip(parent_project).zip(parent) {
                Some(((a, b), field)) if ProjectNumbers::default().same(&a, &b) == Ok(false) => {
                    let predicate = format!("is not the project of {}. Leave it out", field.name);
                    Err(Problem::at(&["project"], predicate))
                }
                _ => Ok(()),
            };
        }
        let stored = self.olds.get("project").clone().or_null();
        let project = match parent_project.as_ref().or(self.policy.project.as_ref()) {
            _ if given_parent.is_unknown() => Value::Unknown,
            Some(project) => project.as_str().into(),
            // The environment never moves what exists. pulumi-gcp leaves the project to the id.
            None if !self.olds.is_unset() => stored,
            None => match self.former_project.or(self.policy.ambient_project.as_deref()) {
                Some(project) => project.into(),

                None => return Err(no_project()),
            },
        };
        inputs.set("project", project);
        Ok(())
    }

    /// What the live object already has, Google accepted, whatever we think of it.
    fn new_problems(&self, inputs: &Value, pair: Option<Pair<'_>>) -> BTreeSet<Problem> {
        let (new, mut found) = self.read(inputs);
        if found.is_empty() || self.olds.is_unset() {
            return found;
        }
        let (old, stored) = self.read(self.olds);
        // A half that cannot be read cannot be compared either, so it has to be mended.
        let is_half = |path: &Path| {
            pair.is_some_and(|pair| path.root() == pair.block.name) && path.steps().len() > 1
        };
        found.retain(|problem| {
            let path = &problem.path;
            !stored.contains(problem) || new.at(path) != old.at(path) || is_half(path)
        });
        found
    }

    fn read(&self, inputs: &Value) -> (Value, BTreeSet<Problem>) {
        let scope = Scope::of_inputs(inputs, None);
        let (canonical, mut problems) = scope.read_strictly(&self.resource.fields, inputs);
        problems.extend(labels::problems("labels", &labels::wanted(inputs)));
        problems.extend(one_of_problem(self.resource.one_of, &canonical));
        problems.extend((self.resource.rules)(&canonical));
        (canonical, problems.into_iter().collect())
    }
}

pub fn no_project() -> Problem {
    let predicate = "is not set. Set it here, run `pulumi config set gcpcerts:project PROJECT`, or \
                     set GOOGLE_PROJECT";
    Problem::at(&["project"], predicate)
}

fn one_of_problem(names: &[&str], canonical: &Value) -> Option<Problem> {
    let (first, others) = names.split_first()?;
    let set: Vec<_> = names.iter().filter(|name| !canonical.get(name).is_null()).collect();
    let known: Vec<_> = set.iter().filter(|name| !canonical.get(name).is_unknown()).collect();
    match known.as_slice() {
        [a, b, ..] => Some(Problem::at(&[a], format!("and {b} exclude each other. Keep one"))),
        _ if set.is_empty() => {
            let predicate = format!("or {} is required. Set one of them", others.join(" or "));
            Some(Problem::at(&[first], predicate))
        }
        _ => None,
    }
}

/// One combined file given for both halves of a pair is routine. Any other key is a surprise.
fn stray_key_warning(field: &PemField, pair: Option<Pair<'_>>, inputs: &Value) -> Option<String> {
    let removed = PrivateKey::parse(field.with_key.as_ref()?.text()?);
    let is_own =
        |pair: Pair<'_>| removed.is_ok_and(|key| pair.key_ids(inputs).any(|own| own == *key.id()));
    (!pair.is_some_and(is_own)).then(|| {
        format!(
            "{} also holds a private key, which is neither sent nor stored. Take it out of the file",
            field.path
        )
    })
}
