//! One secret: its metadata, its aliases and its versions.

use serde_json::{Value, json};

use super::payload::Payload;
use super::version::Version;
use crate::Fields;
use crate::error::{ApiError, Result, require_explained};
use crate::wire::{Read, camel_case, integer, set};

const ALIASES: &str = "versionAliases";
/// The fields that can be updated. With `replication`, they are all that is kept of a secret.
const UPDATABLE: [&str; 3] = ["labels", "annotations", ALIASES];

pub(super) struct Secret {
    pub(super) name: String,
    /// Version 1 comes first.
    pub(super) versions: Vec<Version>,
    fields: Fields,
}

impl Secret {
    pub(super) fn new(parent: &str, id: &str, body: &Value, now: String) -> Result<Self> {
        let cause = "The secret ID must have 1 to 255 letters, digits, hyphens and underscores.";
        require_explained(is_word(id, 255), "secretId", cause)?;
        let name = format!("{parent}/secrets/{id}");
        let mut fields = Fields::new();
        set(&mut fields, "name", name.as_str());
        set(&mut fields, "createTime", now);
        set(&mut fields, "replication", body.field("replication").clone());
        let mut secret = Self { name, versions: Vec::new(), fields };
        secret.update(&UPDATABLE.join(","), body)?;
        Ok(secret)
    }

    pub(super) fn render(&self) -> Value {
        self.fields.clone().into()
    }

    pub(super) fn update(&mut self, mask: &str, body: &Value) -> Result<Value> {
        let mut fields = self.fields.clone();
        for path in mask.split(',').map(camel_case) {
            let cause = format_args!("The emulator cannot update the path \"{path}\" of a secret.");
            require_explained(UPDATABLE.contains(&path.as_str()), "updateMask", cause)?;
            let mut entries = body.field(&path).as_object().cloned().unwrap_or_default();
            if path == ALIASES {
                self.check_aliases(&mut entries)?;
            }
            set(&mut fields, &path, Some(entries).filter(|entries| !entries.is_empty()));
        }
        self.fields = fields;
        Ok(self.render())
    }

    /// Checks each alias, and rewrites its version's number as text. Guess: the wording.
    fn check_aliases(&self, aliases: &mut Fields) -> Result<()> {
        for (alias, target) in aliases {
            let is_valid = is_word(alias, 63)
                && alias.starts_with(|c: char| c.is_ascii_alphabetic())
                && alias != "latest";
            require_explained(is_valid, ALIASES, format_args!("Invalid alias [{alias}]."))?;
            let number = integer(target).unwrap_or_default();
            let exists = (1..=self.versions.len() as u64).contains(&number);
            require_explained(exists, ALIASES, format_args!("Alias [{alias}] names no version."))?;
            *target = json!(number.to_string());
        }
        Ok(())
    }

    pub(super) fn add_version(&mut self, body: &Value, now: String) -> Result<Value> {
        let payload = body.field("payload");
        let name = format!("{}/versions/{}", self.name, self.versions.len() + 1);
        let version = Version::new(name, Payload::decode(payload)?, payload.has("dataCrc32c"), now);
        let rendered = version.render();
        self.versions.push(version);
        Ok(rendered)
    }

    /// The version with this number or alias. `latest` is the newest, whatever its state.
    pub(super) fn version(&mut self, id: &str) -> Result<&mut Version> {
        let number = match id {
            "latest" => Some(self.versions.len()),
            _ => self.fields.field(ALIASES).field(id).as_str().unwrap_or(id).parse().ok(),
        };
        let name = &self.name;
        let missing =
            || ApiError::new(404, format!("Secret Version [{name}/versions/{id}] not found."));
        number.and_then(|number| self.versions.get_mut(number.checked_sub(1)?)).ok_or_else(missing)
    }
}

fn is_word(text: &str, max_length: usize) -> bool {
    (1..=max_length).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}
