//! Fetches what state alone cannot tell.

use super::{Failure, Object};
use crate::google::{Code, Error};
use crate::meaning::{Name, ProjectNumbers, Undecided};
use crate::model::{Holder, Value};
use crate::plan::canonical::Scope;
use crate::plan::{Pair, Served, hidden, project_pairs};

impl Object<'_> {
    /// The project numbers that state records or, as pulumi-gcp wrote it, implies.
    pub(super) fn known_numbers(&self, inputs: &Value, outputs: &Value) -> ProjectNumbers {
        let (fields, scope) = (&self.resource.fields, Scope::of_name(&self.name));
        let mut numbers = hidden::project_numbers(outputs);
        project_pairs(
            fields,
            &scope.read(fields, inputs),
            &scope.read(fields, outputs),
            &mut numbers,
        );
        numbers
    }

    /// Runs a plan, asking Resource Manager whenever it cannot tell a project's id from a number.
    pub(super) async fn decide<T>(
        &self,
        numbers: &mut ProjectNumbers,
        plan: impl Fn(&ProjectNumbers) -> Result<T, Undecided>,
    ) -> Result<T, Failure> {
        loop {
            let Undecided { id, number } = match plan(numbers) {
                Ok(decided) => return Ok(decided),
                Err(undecided) => undecided,
            };
            let own = self.project_number(&id).await.map_err(|cause| {
                Failure::new(format!(
                    "cannot tell whether project {id} is project number {number}, and will not \
                     guess. Spell it the same way throughout, or allow \
                     resourcemanager.projects.get. Resource Manager said: {cause}"
                ))
            })?;
            numbers.confirm(&id, &own);
        }
    }

    /// Asks once in a run, whatever the answer.
    pub(super) async fn project_number(&self, id: &str) -> Result<String, String> {
        let mut known = self.provider.project_numbers.lock().await;
        if let Some(answer) = known.get(id) {
            return answer.clone();
        }
        let answer = self.provider.client.project_number(self.call, id).await;
        let answer = answer.map_err(|error| self.call.redactor().redact(&error.to_string()));
        known.insert(id.to_owned(), answer.clone());
        answer
    }

    /// The stored outputs or, where pulumi-gcp's refresh has wiped the chain from them, live ones.
    pub(super) async fn unwiped(&self, outputs: &Value) -> Result<Value, Failure> {
        let is_wiped = Pair::of(self.resource).is_some_and(|pair| {
            let mut rivals = self.resource.one_of.iter().filter(|name| **name != pair.block.name);
            pair.chain_in(outputs).is_none() && rivals.all(|name| outputs.get(name).is_unset())
        });
        Ok(if is_wiped { self.live(&self.get_existing().await?) } else { outputs.clone() })
    }

    /// The full names of what keeps the object in use.
    pub(super) async fn holders(&self) -> Result<Vec<String>, Failure> {
        let mut holders = Vec::new();
        for holder in self.resource.holders {
            let found = match self.holders_by(holder).await {
                // What does not exist has no children to list.
                Err(error) if error.code == Code::NotFound => continue,
                found => found,
            };
            holders.extend(found.map_err(|error| self.cannot("tell what uses", error))?);
        }
        Ok(holders)
    }

    /// The host names that the object's holders serve with it.
    pub(super) async fn served(&self) -> Result<Vec<Served>, Failure> {
        let Some((collection, key)) = self.resource.coverage.as_ref().map(|c| c.served_by) else {
            return Ok(Vec::new());
        };
        let mut served = Vec::new();
        for holder in self.holders().await? {
            let Some(name) = Name::parse(&holder).filter(|name| name.collection == collection)
            else {
                continue;
            };
            let found = self.provider.client.read(self.call, &name).await;
            let found =
                found.map_err(|error| self.cannot("tell which names are served with", error))?;
            let hostname = found.and_then(|found| found.get(key).text().map(str::to_owned));
            served.extend(hostname.map(|hostname| Served { hostname, holder }));
        }
        Ok(served)
    }

    async fn holders_by(&self, holder: &Holder) -> Result<Vec<String>, Error> {
        let (client, name) = (&self.provider.client, &self.name);
        let (objects, keys) = match holder {
            Holder::Named(keys) => {
                (Vec::from_iter(client.get(self.call, &name.to_string()).await?), *keys)
            }
            Holder::NamedByParent(keys) => {
                let parent = name.parent_name().unwrap_or_else(|| name.clone()).to_string();
                (Vec::from_iter(client.get(self.call, &parent).await?), *keys)
            }
            Holder::Children(collection) => {
                (client.list(self.call, &format!("{name}/{collection}"), "").await?, &["name"][..])
            }
            Holder::Referrers(collection, keys) => {
                let beside = Name { collection: (*collection).to_owned(), ..name.clone() };
                let mut all = client.list(self.call, &beside.collection_path(), "").await?;
                all.retain(|other| {
                    let mut references =
                        other.texts_under(keys).into_iter().filter_map(Name::parse);
                    references.any(|reference| reference.same_within_project(name))
                });
                (all, &["name"][..])
            }
        };
        let names = objects.iter().flat_map(|object| object.texts_under(keys));
        Ok(names.map(without_service).collect())
    }
}

/// A full name without the `//service/` before it.
pub(super) fn without_service(name: &str) -> String {
    name.find("projects/").and_then(|start| name.get(start..)).unwrap_or(name).to_owned()
}
