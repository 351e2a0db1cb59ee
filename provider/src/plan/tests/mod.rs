//! The core, on test-only declarations and on the real ones.

mod core;
mod identity;
mod ignoring;
mod labels;
mod pair;
mod rules;
mod secrets;

use serde_json::Value as Json;

use super::canonical::Scope;
use super::{
    Check, Checked, Diff, Explainer, Gaps, Naming, Observer, Plan, Policy, Purpose, Served,
};
use crate::meaning::{Name, ProjectNumbers};
use crate::model::{Resource, Secrecy, Value};
use crate::testing::{now, value};

fn declared(name: &str) -> &'static Resource {
    crate::resources::all().into_iter().find(|resource| resource.name == name).unwrap()
}

/// One resource's state, put through the calls that the engine would make.
struct Stack<'a> {
    resource: &'a Resource,
    policy: Policy,
    inputs: Value,
    outputs: Value,
    ignore_changes: Vec<String>,
}

impl<'a> Stack<'a> {
    fn empty(resource: &'a Resource) -> Self {
        let policy = Policy { project: Some("mine".to_owned()), ..Policy::default() };
        Self {
            resource,
            policy,
            inputs: Value::Null,
            outputs: Value::Null,
            ignore_changes: Vec::new(),
        }
    }

    fn up(resource: &'a Resource, program: Json) -> Self {
        let mut stack = Self::empty(resource);
        stack.create(program);
        stack
    }

    fn create(&mut self, program: Json) {
        self.inputs = self.accepted(program).inputs;
        let mut wanted = Scope::of_name(&self.name()).read(&self.resource.fields, &self.inputs);
        wanted.set("labels", super::labels::wanted(&self.inputs));
        let (name, inputs) = (self.name(), &self.inputs);
        self.outputs = self
            .observing(|o| o.predict(Some(&name), inputs, &wanted, &Value::Null, Gaps::Absent))
            .unwrap();
    }

    fn ignoring(self, paths: &[&str]) -> Self {
        Self { ignore_changes: paths.iter().map(ToString::to_string).collect(), ..self }
    }

    fn name(&self) -> Name {
        let id = self.inputs.get("name").text().unwrap_or("imported");
        let collection = self.resource.collection;
        Name::parse(&format!("projects/mine/locations/global/{collection}/{id}")).unwrap()
    }

    fn check(&self, program: Json) -> Checked {
        Check {
            resource: self.resource,
            policy: &self.policy,
            olds: &self.inputs,
            news: &value(program),
            secrecy: &Secrecy::default(),
            naming: &Naming {
                logical_name: "web".to_owned(),
                seed: vec![0xab; 4],
                ..Naming::default()
            },
            former_project: None,
            now: now(),
        }
        .run()
    }

    fn accepted(&self, program: Json) -> Checked {
        let checked = self.check(program);
        assert_eq!(checked.problems, []);
        checked
    }

    fn problems(&self, program: Json) -> Vec<String> {
        self.check(program).problems.iter().map(ToString::to_string).collect()
    }

    fn plan(&self, program: Json) -> Plan {
        let checked = self.accepted(program);
        self.diff(&checked.inputs, checked.withheld.as_ref().map(|key| key.id()), Purpose::Decide)
    }

    fn changes(&self, program: Json) -> Vec<String> {
        let plan = self.plan(program);
        assert_eq!(plan.problems, []);
        paths(&plan)
    }

    fn explain(&self, program: Json, served: &[Served]) -> Vec<String> {
        let explainer =
            Explainer { resource: self.resource, plan: &self.plan(program), now: now() };
        explainer.explain(served).iter().map(ToString::to_string).collect()
    }

    /// Reads the API's `object`, and returns the drift that the engine would show.
    fn refresh(&mut self, object: Json) -> Vec<String> {
        let mut live = crate::google::wire::decode(&self.resource.fields, &value(object));
        super::identity::stamp(self.resource, &self.name(), &mut live);
        (self.resource.derive)(&mut live, None);
        let observed = self.observing(|observer| observer.observe(&self.inputs, &live)).unwrap();
        let before = std::mem::replace(&mut self.inputs, observed.inputs);
        self.outputs = observed.outputs;
        paths(&self.diff(&before, None, Purpose::Probe))
    }

    fn diff(
        &self,
        news: &Value,
        withheld: Option<&crate::meaning::KeyId>,
        purpose: Purpose,
    ) -> Plan {
        let diff = Diff {
            resource: self.resource,
            policy: &self.policy,
            name: &self.name(),
            old_inputs: &self.inputs,
            old_outputs: &self.outputs,
            news,
            ignore_changes: &self.ignore_changes,
            withheld,
            purpose,
        };
        diff.run(&numbers()).unwrap()
    }

    fn observing<T>(&self, work: impl FnOnce(Observer<'_>) -> T) -> T {
        let (scope, numbers) = (Scope::of_name(&self.name()), numbers());
        work(Observer {
            resource: self.resource,
            policy: &self.policy,
            scope: &scope,
            numbers: &numbers,
        })
    }
}

fn numbers() -> ProjectNumbers {
    let mut numbers = ProjectNumbers::default();
    numbers.confirm("mine", "111");
    numbers
}

/// The changed paths, with a `!` after each that replaces.
fn paths(plan: &Plan) -> Vec<String> {
    let mark = |replaces| if replaces { "!" } else { "" };
    plan.changes.iter().map(|change| format!("{}{}", change.path, mark(change.replaces))).collect()
}

const NONE: [&str; 0] = [];
