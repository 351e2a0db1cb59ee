//! Field declarations: a kind, a role and a few flags.

use super::Value;

/// One property of a resource, of a block inside it, or of the provider's configuration.
#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
    pub role: Role,
    /// An input that must be set, or an output that is always there.
    pub required: bool,
    /// A change here, or anywhere beneath, replaces the resource.
    pub immutable: bool,
    /// Always secret, whether or not the program marked it.
    pub secret: bool,
    /// An output that every write changes, so that the preview of an update cannot know it.
    pub volatile: bool,
    /// The value that "not set" stands for, given the resource's location.
    pub default: Option<fn(&str) -> &'static str>,
    pub aliases: Vec<Alias>,
    /// The API's name for it.
    pub api_name: &'static str,
    /// Inputs that this output gives away, so that it is secret whenever one of them is.
    pub reveals: &'static [&'static [&'static str]],
    pub rule: Option<Rule>,
}

/// Judges a known, canonical value. The error continues a sentence that starts with the path.
pub type Rule = fn(&Value) -> Result<(), String>;

/// What a value is, and thereby when two of them are equal.
#[derive(Clone)]
pub enum Kind {
    Text,
    Bool,
    Integer,
    /// The name of the schema's type, and its values with their descriptions.
    Enum(&'static str, &'static [(&'static str, &'static str)]),
    Domain,
    Duration,
    Project,
    Reference(Target),
    /// PEM certificates that form one chain.
    Chain,
    /// PEM certificates that each count alone. The block that holds them, which must be the
    /// member of a set, stands for one member per certificate.
    Bundle,
    PrivateKey,
    /// Text by key, owned key by key.
    Labels,
    List(Box<Kind>),
    /// A list in which order and repetition mean nothing.
    Set(Box<Kind>),
    Map(Box<Kind>),
    Block(Block),
}

/// An object with declared fields.
#[derive(Clone)]
pub struct Block {
    /// The name of the schema's type.
    pub name: &'static str,
    pub about: &'static str,
    pub fields: Vec<Field>,
}

/// What a reference may point at.
#[derive(Clone, Copy)]
pub struct Target {
    pub service: &'static str,
    pub collection: &'static str,
}

/// Where a field's value comes from and where it goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Sent to the API, which returns it.
    Input,
    /// Sent to the API, which never returns it.
    InputOnly,
    /// Part of the resource's id.
    Identity,
    /// An instruction to the provider. Nothing live corresponds to it, so it never differs.
    Local,
    Output,
}

/// Another name that a field is accepted under.
#[derive(Clone, Copy)]
pub enum Alias {
    Deprecated(&'static str),
    /// A name, and its description, under which a private key never enters state.
    WriteOnly(&'static str, &'static str),
}

impl Alias {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deprecated(name) | Self::WriteOnly(name, _) => name,
        }
    }
}

impl Kind {
    pub fn list(element: Self) -> Self {
        Self::List(Box::new(element))
    }

    pub fn set(member: Self) -> Self {
        Self::Set(Box::new(member))
    }

    pub fn map(value: Self) -> Self {
        Self::Map(Box::new(value))
    }

    pub fn block(name: &'static str, about: &'static str, fields: Vec<Field>) -> Self {
        Self::Block(Block { name, about, fields })
    }

    /// A block's fields; none for any other kind.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Block(block) => &block.fields,
            _ => &[],
        }
    }

    /// The field through which a set's member holds a bundle.
    pub fn bundle_field(&self) -> Option<&Field> {
        self.fields().iter().find(|field| matches!(field.kind, Self::Bundle))
    }
}

impl Field {
    pub fn input(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self {
            name,
            about,
            secret: matches!(kind, Kind::PrivateKey),
            kind,
            role: Role::Input,
            required: false,
            immutable: false,
            volatile: false,
            default: None,
            aliases: Vec::new(),
            api_name: name,
            reveals: &[],
            rule: None,
        }
    }

    pub fn output(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { role: Role::Output, ..Self::input(name, kind, about) }
    }

    pub fn identity(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { role: Role::Identity, ..Self::input(name, kind, about).immutable() }
    }

    pub fn local(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { role: Role::Local, ..Self::input(name, kind, about) }
    }

    pub fn input_only(self) -> Self {
        Self { role: Role::InputOnly, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn immutable(self) -> Self {
        Self { immutable: true, ..self }
    }

    pub fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    pub fn volatile(self) -> Self {
        Self { volatile: true, ..self }
    }

    pub fn default(self, default: fn(&str) -> &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub fn alias(mut self, alias: Alias) -> Self {
        self.aliases.push(alias);
        self
    }

    pub fn api_name(self, api_name: &'static str) -> Self {
        Self { api_name, ..self }
    }

    pub fn reveals(self, reveals: &'static [&'static [&'static str]]) -> Self {
        Self { reveals, ..self }
    }

    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// The field that goes by `name`, under any of its names.
    pub fn find<'a>(fields: &'a [Self], name: &str) -> Option<&'a Self> {
        fields.iter().find(|field| field.names().any(|known| known == name))
    }

    /// Its own name, then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.aliases.iter().map(|alias| alias.name()))
    }

    /// Each name under which `object` sets this field, with the value.
    pub fn spellings<'a>(
        &self,
        object: &'a Value,
    ) -> impl Iterator<Item = (&'static str, &'a Value)> {
        self.names().map(|name| (name, object.get(name))).filter(|(_, value)| !value.is_unset())
    }

    /// The name that `object` uses for this field.
    pub fn name_in(&self, object: &Value) -> &'static str {
        self.spellings(object).next().map_or(self.name, |(name, _)| name)
    }

    pub fn is_write_only(&self, name: &str) -> bool {
        self.aliases.iter().any(|alias| matches!(alias, Alias::WriteOnly(own, _) if *own == name))
    }

    /// Whether the value is part of a request body.
    pub fn is_sent(&self) -> bool {
        matches!(self.role, Role::Input | Role::InputOnly)
    }
}
