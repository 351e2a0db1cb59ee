//! The Pulumi package schema, written out from the declarations.

use serde_json::{Map, Value as Json, json};

use super::{Alias, Field, Kind, Lookup, Resource, Role};

/// Outputs that Check fills in, so that they are always there.
const ALWAYS_FILLED: [&str; 4] = ["name", "project", "location", "deletionPolicy"];

/// The whole schema, as `schema.json` holds it.
pub fn render(config: &[Field], resources: &[&Resource], lookups: &[Lookup]) -> String {
    let mut writer = Writer::default();
    let variables = writer.properties(config, Side::Input);
    let resources: Map<_, _> = resources.iter().map(|r| (r.token(), writer.resource(r))).collect();
    let functions: Map<_, _> = lookups.iter().map(|l| (token(l.name), writer.lookup(l))).collect();
    let schema = json!({
        "name": "gcpcerts",
        "displayName": "Google Cloud Certificate Manager",
        "version": env!("CARGO_PKG_VERSION"),
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "license": env!("CARGO_PKG_LICENSE"),
        "keywords": ["pulumi", "gcp", "certificates", "tls", "category/cloud", "kind/native"],
        "config": { "variables": variables },
        "provider": {
            "type": "object",
            "description": "Credentials and defaults for Certificate Manager resources.",
            "inputProperties": variables,
        },
        "resources": resources,
        "functions": functions,
        "types": writer.types,
        "language": {
            "nodejs": {
                "packageName": "pulumi-gcpcerts",
                "packageDescription": env!("CARGO_PKG_DESCRIPTION"),
                "readme": "The Node.js SDK of gcpcerts. It needs the plugin of the same version.",
                "respectSchemaVersion": true,
            },
            "python": {
                "packageName": "pulumi_gcpcerts",
                "readme": "The Python SDK of gcpcerts. It needs the plugin of the same version.",
                "inputTypes": "classes-and-dicts",
                "pyproject": { "enabled": true },
                "respectSchemaVersion": true,
            },
        },
    });
    format!("{schema:#}\n")
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

/// Gathers the named types that properties refer to.
#[derive(Default)]
struct Writer {
    types: Map<String, Json>,
    /// Inside a look-up's result, types trade the resource's name for this prefix.
    renaming: Option<(&'static str, String)>,
}

impl Writer {
    fn resource(&mut self, resource: &Resource) -> Json {
        let fields = &resource.fields;
        let inputs: Vec<_> = fields.iter().filter(|f| f.role != Role::Output).cloned().collect();
        let parent = resource.parent.map(|parent| format!("{}/PARENT/", parent.collection));
        let location = if resource.field("location").is_some() { "LOCATION" } else { "global" };
        let import = format!(
            "## Import\n\n```sh\npulumi import {} example projects/PROJECT/locations/{location}/\
             {}{}/NAME\n```\n",
            resource.token(),
            parent.unwrap_or_default(),
            resource.collection,
        );
        json!({
            "type": "object",
            "description": format!("{}\n{import}", resource.about),
            "aliases": [{ "type": resource.former_token() }],
            "inputProperties": self.properties(&inputs, Side::Input),
            "requiredInputs": names(&inputs, |field| field.required),
            "properties": self.properties(fields, Side::Output),
            "required": names(fields, is_always_output),
            "stateInputs": { "type": "object", "properties": self.properties(fields, Side::Input) },
        })
    }

    fn lookup(&mut self, lookup: &Lookup) -> Json {
        let arguments = json!({
            "type": "object",
            "properties": self.properties(&lookup.arguments, Side::Output),
            "required": names(&lookup.arguments, |field| field.required),
        });
        let suffix = if lookup.listed_as.is_some() { lookup.resource.name } else { "" };
        let prefix = format!("{}{suffix}", lookup.name);
        self.renaming = Some((lookup.resource.name, prefix));
        let mut results = lookup.reported.clone();
        if let Some(listed_as) = lookup.listed_as {
            let one = Kind::block(lookup.resource.name, "One object that was found.", results);
            results = lookup.arguments.clone();
            results.push(Field::output(listed_as, Kind::list(one), "What was found.").required());
            results.push(Field::output("id", Kind::Text, "The listed collection.").required());
        }
        let properties = self.properties(&results, Side::Output);
        self.renaming = None;
        json!({
            "description": lookup.about,
            "inputs": arguments,
            "outputs": {
                "type": "object",
                "properties": properties,
                "required": names(&results, |field| field.required),
            },
        })
    }

    fn properties(&mut self, fields: &[Field], side: Side) -> Map<String, Json> {
        let mut properties = Map::new();
        for field in fields {
            let mut property = self.type_of(&field.kind, side);
            let mut put = |key: &str, value: Json| property.insert(key.to_owned(), value);
            put("description", field.about.into());
            if field.secret {
                put("secret", true.into());
            }
            if field.immutable && side == Side::Input {
                put("willReplaceOnChanges", true.into());
            }
            for alias in &field.aliases {
                let (key, text) = match alias {
                    Alias::WriteOnly(_, about) => ("description", (*about).to_owned()),
                    Alias::Deprecated(name) => {
                        ("deprecationMessage", format!("`{name}` is now `{}`.", field.name))
                    }
                };
                let mut aliased = property.clone();
                aliased.insert(key.to_owned(), text.into());
                properties.insert(alias.name().to_owned(), aliased.into());
            }
            properties.insert(field.name.to_owned(), property.into());
        }
        properties
    }

    fn type_of(&mut self, kind: &Kind, side: Side) -> Map<String, Json> {
        let entries = match kind {
            Kind::Bool => vec![("type", json!("boolean"))],
            Kind::Integer => vec![("type", json!("integer"))],
            Kind::Labels => return self.type_of(&Kind::map(Kind::Text), side),
            Kind::List(element) | Kind::Set(element) => {
                vec![("type", json!("array")), ("items", self.type_of(element, side).into())]
            }
            Kind::Map(value) => {
                let values = self.type_of(value, side).into();
                vec![("type", json!("object")), ("additionalProperties", values)]
            }
            Kind::Enum(name, values) if side == Side::Input => {
                let values =
                    values.iter().map(|(v, about)| json!({"value": v, "description": about}));
                let about = format!("The values of `{name}`. Plain strings work too.");
                let definition = json!({ "type": "string", "description": about, "enum": Json::from_iter(values) });
                let reference = self.define(name, definition);
                vec![("oneOf", json!([{ "type": "string" }, { "$ref": reference }]))]
            }
            Kind::Block(block) => {
                // Inputs and outputs share the type, so only what a program must set is required.
                let in_lookup = self.renaming.is_some();
                let required = |f: &Field| f.required && (in_lookup || f.role != Role::Output);
                let side = if in_lookup { Side::Output } else { Side::Input };
                let definition = json!({
                    "type": "object",
                    "description": block.about,
                    "properties": self.properties(&block.fields, side),
                    "required": names(&block.fields, required),
                });
                vec![("$ref", self.define(block.name, definition).into())]
            }
            _ => vec![("type", json!("string"))],
        };
        entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Adds a named type and returns the reference to it.
    fn define(&mut self, name: &str, definition: Json) -> String {
        let token = match &self.renaming {
            Some((resource, prefix)) => token(&name.replacen(resource, prefix, 1)),
            None => token(name),
        };
        let reference = format!("#/types/{token}");
        self.types.insert(token, definition);
        reference
    }
}

fn token(name: &str) -> String {
    format!("gcpcerts:index:{name}")
}

fn is_always_output(field: &Field) -> bool {
    field.required || field.default.is_some() || ALWAYS_FILLED.contains(&field.name)
}

fn names(fields: &[Field], wanted: impl Fn(&Field) -> bool) -> Vec<&'static str> {
    fields.iter().filter(|field| wanted(field)).map(|field| field.name).collect()
}
