//! Resource declarations. Check, Diff, Read, requests and the schema are all derived from these.

use super::{Field, Problem, Value};

/// One kind of resource.
pub struct Resource {
    /// The last part of the type token, such as `Certificate`.
    pub name: &'static str,
    /// Markdown for the schema, with an example in each language.
    pub about: &'static str,
    pub collection: &'static str,
    pub parent: Option<Parent>,
    pub fields: Vec<Field>,
    /// Top-level fields of which exactly one is set.
    pub one_of: &'static [&'static str],
    /// Fields whose values, taken together, no two siblings may share.
    pub unique: &'static [&'static str],
    /// Rules that span fields. They see canonical inputs, parts of which may be unknown.
    pub rules: fn(&Value) -> Vec<Problem>,
    /// Adds the outputs that are computed, not returned, given the id if it is known.
    pub derive: fn(&mut Value, Option<&str>),
    /// Whether a finished operation carries the whole object, which saves reading it.
    pub operation_is_complete: bool,
    pub holders: &'static [Holder],
    pub readiness: Option<Readiness>,
    pub coverage: Option<Coverage>,
}

/// The object that a nested resource lives in.
#[derive(Clone, Copy)]
pub struct Parent {
    /// The reference field that names it.
    pub field: &'static str,
    pub collection: &'static str,
}

/// One way to learn what keeps an object in use. Keys are the API's.
pub enum Holder {
    /// The object names its holders under these keys.
    Named(&'static [&'static str]),
    /// Its parent does.
    NamedByParent(&'static [&'static str]),
    /// The members of this collection beneath it.
    Children(&'static str),
    /// The members of this collection beside it that refer to it under these keys.
    Referrers(&'static str, &'static [&'static str]),
}

/// For objects that become usable some time after they are created.
pub struct Readiness {
    /// The input that turns waiting on or off.
    pub switch: &'static str,
    /// Whether an object with these canonical inputs gets ready with nothing attached to it.
    pub can_wait: fn(&Value) -> bool,
    /// How far an object has come, from its outputs.
    pub stage: fn(&Value) -> Stage,
    /// The keys under which it names the objects that `progress` wants to see.
    pub related: &'static [&'static str],
    /// What it is waiting for, from its outputs and those objects.
    pub progress: fn(&Value, &[Value]) -> String,
}

/// How far an object is from serving.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It was usable from the start.
    Immediate,
    Pending,
    Ready,
    /// It will never be ready. The keys lead to the output that says so.
    Failed(&'static [&'static str]),
}

/// For objects that cover host names, which their holders serve.
pub struct Coverage {
    /// The names that these canonical inputs cover, if known.
    pub names: fn(&Value) -> Option<Vec<String>>,
    /// The collection of the holders that serve a name, and the key that holds it.
    pub served_by: (&'static str, &'static str),
}

/// A function that reads objects without managing them.
pub struct Lookup {
    /// The last part of the token, such as `getCertificates`.
    pub name: &'static str,
    pub about: &'static str,
    pub resource: &'static Resource,
    pub arguments: Vec<Field>,
    /// For a look-up of many, the result that lists them; otherwise the result is the one found.
    pub listed_as: Option<&'static str>,
    /// What is reported of each object. `api_name` is the resource's output to take it from.
    pub reported: Vec<Field>,
}

impl Resource {
    /// A resource with nothing but fields. Set the rest with `..Resource::new(…)`.
    pub fn new(
        name: &'static str,
        collection: &'static str,
        about: &'static str,
        fields: Vec<Field>,
    ) -> Self {
        Self {
            name,
            about,
            collection,
            parent: None,
            fields,
            one_of: &[],
            unique: &[],
            rules: |_| Vec::new(),
            derive: |_, _| {},
            operation_is_complete: false,
            holders: &[],
            readiness: None,
            coverage: None,
        }
    }

    pub fn token(&self) -> String {
        format!("gcpcerts:index:{}", self.name)
    }

    /// The token of the same resource in pulumi-gcp.
    pub fn former_token(&self) -> String {
        format!("gcp:certificatemanager/{}:{}", self.lower_camel_name(), self.name)
    }

    pub fn lower_camel_name(&self) -> String {
        let mut letters = self.name.chars();
        letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        Field::find(&self.fields, name)
    }
}
