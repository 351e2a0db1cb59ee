//! Names for resources whose program gives none.

use super::hidden;
use crate::model::{Problem, Value};

/// The longest id that every collection takes.
const LONGEST: usize = 63;
const RANDOM_DIGITS: usize = 7;

/// What the engine offers to name a resource by.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    pub logical_name: String,
    pub seed: Vec<u8>,
    pub autonaming: Autonaming,
}

/// The stack's `pulumi:autonaming` setting.
#[derive(Clone, Debug, Default)]
pub enum Autonaming {
    #[default]
    Default,
    /// A name that we may make legal.
    Proposed(String),
    Enforced(String),
    Disabled,
}

impl Naming {
    /// Gives `inputs` a name: the program's, else the stored one, else a new one.
    pub(super) fn apply(&self, inputs: &mut Value, olds: &Value) -> Result<(), Problem> {
        inputs.take(hidden::DEFAULTS);
        if !inputs.get("name").is_unset() {
            return Ok(());
        }
        let proposed = match &self.autonaming {
            Autonaming::Proposed(name) => Some(legal(name, LONGEST)),
            Autonaming::Enforced(name) => Some(name.clone()),
            Autonaming::Default | Autonaming::Disabled => None,
        };
        let stored = olds.get("name").text().filter(|name| !name.is_empty()).map(str::to_owned);
        let name = match stored.or(proposed.clone()) {
            Some(name) => name,
            None if matches!(self.autonaming, Autonaming::Disabled) => {
                let predicate = "is required, since pulumi:autonaming is disabled. Set it";
                return Err(Problem::at(&["name"], predicate));
            }
            None => self.generate(),
        };
        // A pattern that gives this same name again is a fixed name in all but spelling.
        if proposed.as_ref() != Some(&name) {
            inputs.set(hidden::DEFAULTS, vec!["name"]);
        }
        inputs.set("name", name);
        Ok(())
    }

    fn generate(&self) -> String {
        let suffix: String = hex::encode(&self.seed).chars().take(RANDOM_DIGITS).collect();
        format!("{}-{suffix}", legal(&self.logical_name, LONGEST - RANDOM_DIGITS - 1))
    }
}

/// The closest thing to `text` that matches `[a-z][a-z0-9-]*` and fits in `longest`.
fn legal(text: &str, longest: usize) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        name.insert_str(0, "r-");
    }
    name.truncate(longest);
    name.trim_end_matches('-').to_owned()
}
