//! Functions that read objects without managing them.

use super::{Failure, Object, Provider};
use crate::call::Call;
use crate::meaning::{Name, ProjectNumbers};
use crate::model::{Kind, Lookup, Problem, Value};
use crate::plan::canonical::Scope;
use crate::plan::no_project;

impl Provider {
    pub async fn look_up(
        &self,
        call: &Call<'_>,
        lookup: &Lookup,
        arguments: &Value,
    ) -> Result<Value, Failure> {
        let (mut given, problems) = Scope::default().read_strictly(&lookup.arguments, arguments);
        if !problems.is_empty() {
            return Err(Failure::all(&problems));
        }
        let project = given.get("project").text().or(self.policy.default_project());
        let project = project.ok_or_else(|| Failure::new(no_project()))?;
        let location = given.get("location").text().or(given.get("region").text());
        let name = Name {
            project: project.to_owned(),
            location: location.unwrap_or("global").to_owned(),
            parent: None,
            collection: lookup.resource.collection.to_owned(),
            id: given.get("name").text().unwrap_or_default().to_owned(),
        };
        let object = |name| Object { provider: self, call, resource: lookup.resource, name };
        let Some(listed_as) = lookup.listed_as else {
            return object(name).look_up(lookup, &given).await;
        };

        let path = name.collection_path();
        let listed =
            self.client.list(call, &path, given.get("filter").text().unwrap_or_default()).await;
        let listed =
            listed.map_err(|error| Failure::new(format!("cannot list {path}: {error}")))?;
        let found = listed.iter().filter_map(|found| {
            let Name { location, id, .. } = Name::parse(found.get("name").text()?)?;
            Some(object(Name { location, id, ..name.clone() }).report(lookup, found))
        });
        given.set(listed_as, found.collect::<Vec<_>>());
        given.set("id", path);
        Ok(given)
    }
}

impl Object<'_> {
    async fn look_up(&self, lookup: &Lookup, given: &Value) -> Result<Value, Failure> {
        let missing =
            || Failure::new(format!("{} was not found. Check its name and place", self.name));
        let found = self.report(lookup, &self.get().await?.ok_or_else(missing)?);
        let scope = Scope::default();
        let canonical = scope.read(&lookup.arguments, &found);
        match given.entries().find(|(key, value)| canonical.get(key) != *value) {
            Some((key, _)) => {
                let predicate = format!("is not that of {}. Correct it or leave it out", self.name);
                Err(Failure::new(Problem::at(&[key], predicate)))
            }
            None => Ok(found),
        }
    }

    /// The outputs that an import would give, cut down to what the look-up reports.
    fn report(&self, lookup: &Lookup, object: &Value) -> Value {
        let live = self.live(object);
        let observed = self.observe(&Value::Null, &live, &ProjectNumbers::default());
        let mut outputs = observed.map_or(live, |observed| observed.outputs);
        outputs.set("id", self.name.to_string());
        let reported = lookup.reported.iter().map(|field| {
            let value = match (&field.kind, outputs.get(field.api_name)) {
                (Kind::List(_), Value::Null) => Value::List(Vec::new()),
                (Kind::List(_), one @ Value::Object(_)) => vec![one.clone()].into(),
                (Kind::Text, Value::Null) if field.required => "".into(),
                (_, value) => value.clone(),
            };
            (field.name, value)
        });
        reported.filter(|(_, value)| !value.is_null()).collect()
    }
}
