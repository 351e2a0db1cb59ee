//! Brings values to the one spelling in which they are compared and sent.
//!
//! Former names become current ones, text is coerced to the declared type, and whatever is empty
//! or at its default disappears. A private key becomes its stand-in, so no canonical value holds
//! one. What cannot be read is left as it is.

use std::collections::HashSet;
use std::fmt::Display;

use super::hidden;
use crate::meaning::{self, Chain, KeyId, Name, domain, duration};
use crate::model::{Field, Kind, Path, Problem, Role, Target, Value, advice};

/// Where a resource is, which completes short references and decides some defaults.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// `None` while unknown.
    pub project: Option<String>,
    pub location: Option<String>,
}

impl Scope {
    pub fn of_name(name: &Name) -> Self {
        Self { project: Some(name.project.clone()), location: Some(name.location.clone()) }
    }

    /// The scope that inputs ask for. Without a project they stay where `existing` is.
    pub fn of_inputs(inputs: &Value, existing: Option<&Name>) -> Self {
        let project = match inputs.get("project") {
            unset if unset.is_unset() => existing.map(|name| name.project.clone()),
            Value::Number(number) => Some(number.to_string()),
            other => other.text().and_then(|text| meaning::project(text).ok()).map(str::to_owned),
        };
        let location = inputs.get("location");
        let location = if location.is_unset() { Some("global") } else { location.text() };
        Self { project, location: location.map(str::to_owned) }
    }

    /// The canonical form of an object's inputs.
    pub fn read(&self, fields: &[Field], object: &Value) -> Value {
        self.reader(None).block(fields, object, &Path::default())
    }

    /// As [`read`](Self::read), with everything that is wrong with them.
    pub fn read_strictly(&self, fields: &[Field], object: &Value) -> (Value, Vec<Problem>) {
        let mut reader = self.reader(Some(Vec::new()));
        let canonical = reader.block(fields, object, &Path::default());
        (canonical, reader.problems.unwrap_or_default())
    }

    pub fn read_field(&self, field: &Field, value: &Value) -> Value {
        self.reader(None).field(field, value, &Path::default())
    }

    pub fn read_value(&self, kind: &Kind, value: &Value) -> Value {
        self.reader(None).value(kind, value, &Path::default())
    }

    pub fn default_of(&self, field: &Field) -> Option<&'static str> {
        Some(field.default?(self.location.as_deref()?))
    }

    fn reader(&self, problems: Option<Vec<Problem>>) -> Reader<'_> {
        Reader { scope: self, problems }
    }

    fn complete(&self, text: &str, target: Target) -> Result<Value, String> {
        let Target { service, collection } = target;
        let text = text.trim();
        if Name::is_segment(text) {
            let (Some(project), Some(location)) = (&self.project, &self.location) else {
                return Ok(Value::Unknown);
            };
            return Ok(
                format!("projects/{project}/locations/{location}/{collection}/{text}").into()
            );
        }
        match Name::parse_reference(text, service) {
            Some(name) if name.collection == collection => Ok(name.to_string().into()),
            _ => Err(format!(
                "does not name one of the {collection}. Give the resource's `id`, which is \
                 projects/PROJECT/locations/LOCATION/{collection}/NAME"
            )),
        }
    }
}

struct Reader<'a> {
    scope: &'a Scope,
    /// `None` when nobody wants them.
    problems: Option<Vec<Problem>>,
}

impl Reader<'_> {
    fn block(&mut self, fields: &[Field], object: &Value, path: &Path) -> Value {
        let mut canonical = Value::Null;
        let mut missing = Vec::new();
        for field in fields.iter().filter(|field| field.role != Role::Output) {
            let mut read = Value::Null;
            for (name, value) in field.spellings(object) {
                let value = self.field(field, value, &path.key(name));
                if read.is_null() {
                    read = value;
                }
            }
            if field.required && read.is_null() && object.get(field.name).number().is_none() {
                missing.push(field.name);
            }
            canonical.set(field.name, read);
        }
        if self.problems.is_some() {
            self.refuse_strangers(fields, object, path);
            // An empty block is an absent one, and lacks nothing.
            if !canonical.is_null() || path.steps().is_empty() {
                missing.iter().for_each(|name| self.refuse(&path.key(name), "is required. Set it"));
            }
        }
        canonical
    }

    fn field(&mut self, field: &Field, value: &Value, path: &Path) -> Value {
        let found = self.problems.as_ref().map(Vec::len);
        let value = self.value(&field.kind, value, path);
        let is_sound = self.problems.as_ref().is_some_and(|problems| found == Some(problems.len()));
        if let Some(rule) =
            field.rule.filter(|_| is_sound && !value.is_null() && !value.is_unknown())
            && let Err(predicate) = rule(&value)
        {
            self.refuse(path, predicate);
        }
        let is_zero = value.bool() == Some(false) || value.number() == Some(0.0);
        let is_default = value.text().is_some() && value.text() == self.scope.default_of(field);
        if field.role != Role::Local && (is_zero || is_default) { Value::Null } else { value }
    }

    fn value(&mut self, kind: &Kind, value: &Value, path: &Path) -> Value {
        if value.is_unset() || value.is_unknown() {
            return value.clone().or_null();
        }
        let read = match (kind, value) {
            (Kind::Block(block), Value::Object(_)) => Ok(self.block(&block.fields, value, path)),
            (Kind::Map(kind), Value::Object(_)) => Ok(self.map(kind, value, path)),
            (Kind::Labels, Value::Object(_)) => Ok(self.map(&Kind::Text, value, path)),
            (Kind::List(kind), Value::List(items)) => Ok(self.list(kind, items, path)),
            (Kind::Set(kind), Value::List(items)) => Ok(self.set(kind, items, path)),
            (Kind::Block(_) | Kind::Map(_) | Kind::Labels, _) => {
                Err("must be an object".to_owned())
            }
            (Kind::List(_) | Kind::Set(_), _) => Err("must be a list".to_owned()),
            (_, Value::Text(text)) => self.scalar(kind, text),
            (_, Value::Number(number)) => self.scalar(kind, &number.to_string()),
            (_, Value::Bool(flag)) => self.scalar(kind, &flag.to_string()),
            _ => Err("must be a single value, not a list, an object or an asset".to_owned()),
        };
        read.unwrap_or_else(|predicate| {
            self.refuse(path, predicate);
            value.clone()
        })
    }

    fn scalar(&self, kind: &Kind, text: &str) -> Result<Value, String> {
        Ok(match kind {
            Kind::Bool => {
                Value::Bool(text.to_lowercase().parse().map_err(|_| "must be true or false")?)
            }
            Kind::Integer => {
                let number: i32 = text.trim().parse().map_err(|_| "must be a whole number")?;
                Value::Number(number.into())
            }
            Kind::Enum(_, values) if values.iter().all(|(value, _)| *value != text) => {
                let values: Vec<_> = values.iter().map(|(value, _)| *value).collect();
                return Err(format!("must be one of {}", values.join(", ")));
            }
            Kind::Domain => domain::canonical(text)?.into(),
            Kind::Duration => duration::canonical(text)?.into(),
            Kind::Project => meaning::project(text)?.into(),
            Kind::Reference(target) => self.scope.complete(text, *target)?,
            Kind::Chain | Kind::Bundle => {
                Chain::parse(text).map_err(|flaw| flaw.to_string())?.to_pem().into()
            }
            Kind::PrivateKey => {
                KeyId::of_text(text).map_err(|flaw| flaw.to_string())?.stand_in().into()
            }
            _ => text.into(),
        })
    }

    /// An entry counts even when its value is empty: a label may have no value.
    fn map(&mut self, kind: &Kind, map: &Value, path: &Path) -> Value {
        let entries = map.entries().filter(|(_, value)| !value.is_null());
        let entries = entries.map(|(key, value)| match self.value(kind, value, &path.key(key)) {
            Value::Null if matches!(kind, Kind::Text) => (key, "".into()),
            Value::Null => (key, Value::object()),
            read => (key, read),
        });
        entries.collect::<Value>().or_null()
    }

    fn list(&mut self, kind: &Kind, items: &[Value], path: &Path) -> Value {
        let read =
            items.iter().enumerate().map(|(at, item)| self.value(kind, item, &path.index(at)));
        Value::List(read.filter(|item| !item.is_null()).collect()).or_null()
    }

    fn set(&mut self, kind: &Kind, items: &[Value], path: &Path) -> Value {
        let mut members = Vec::new();
        for (at, item) in items.iter().enumerate() {
            match self.value(kind, item, &path.index(at)) {
                Value::Null if item.is_null() => {}
                Value::Null => self.refuse(&path.index(at), "is empty. Fill it in or remove it"),
                member => members.extend(unbundle(kind, member)),
            }
        }
        let mut seen = HashSet::new();
        members.retain(|member| member.has_unknown() || seen.insert(member.clone()));
        Value::List(members).or_null()
    }

    /// pulumi-gcp's blocks take their outputs as arguments, so only top-level ones are refused.
    fn refuse_strangers(&mut self, fields: &[Field], object: &Value, path: &Path) {
        let given = object.entries().filter(|(key, v)| !hidden::is_hidden(key) && !v.is_null());
        for (key, _) in given {
            match Field::find(fields, key) {
                None => {
                    let inputs = fields.iter().filter(|field| field.role != Role::Output);
                    let advice = advice(key, inputs.map(|field| field.name));
                    self.refuse(&path.key(key), format!("is not a property. {advice}"));
                }
                Some(field) if field.role == Role::Output && path.steps().is_empty() => {
                    self.refuse(&path.key(key), "is an output and cannot be set. Remove it");
                }
                Some(_) => {}
            }
        }
    }

    fn refuse(&mut self, path: &Path, predicate: impl Display) {
        if let Some(problems) = &mut self.problems {
            problems.push(Problem::new(path.clone(), predicate));
        }
    }
}

/// The members of a set that one canonical element stands for.
pub(super) fn unbundle(kind: &Kind, element: Value) -> Vec<Value> {
    let bundle = kind
        .bundle_field()
        .and_then(|field| Some((field.name, Chain::parse(element.get(field.name).text()?).ok()?)));
    let Some((name, bundle)) = bundle else { return vec![element] };
    bundle.certificates().map(|one| Value::from_iter([(name, one.pem.as_str().into())])).collect()
}
