//! The provider's settings, from the stack's configuration and from the environment.
//!
//! The provider reads the environment itself, not through the SDKs, so that nothing found there
//! ever enters state.

mod environment;
mod fields;
#[cfg(test)]
mod tests;

use regex::Regex;

pub use self::environment::Environment;
pub use self::fields::FIELDS;
use crate::google::{Access, Connection, Endpoint, Impersonation, Source};
use crate::model::{Field, Kind, Problem, Value, advice};
use crate::plan::canonical::Scope;
use crate::plan::{Policy, Tag, hidden, labels};

/// Google's default quota.
const REQUESTS_PER_MINUTE: f64 = 300.0;
/// The engine keeps these among a provider's inputs.
const RESERVED: [&str; 5] =
    ["version", "pluginDownloadURL", "name", "pluginChecksums", "parameterization"];

/// The configuration in canonical form.
pub struct Config {
    values: Value,
    /// An empty `refuse` is not the default one.
    refuses_nothing: bool,
    pub problems: Vec<Problem>,
    /// One for each key that means nothing here. pulumi-gcp has many, so they are not errors.
    pub warnings: Vec<String>,
}

impl Config {
    pub fn read(given: &Value) -> Self {
        let (mut known, mut warnings) = (Value::Null, Vec::new());
        for (key, value) in given.entries().filter(|(_, value)| !value.is_null()) {
            match Field::find(&FIELDS, key) {
                Some(field) => known.set(key, decode(&field.kind, value)),
                None if RESERVED.contains(&key) || hidden::is_hidden(key) => {}
                None => warnings.push(format!(
                    "gcpcerts:{key} is not a setting, and is ignored. {}",
                    advice(key, FIELDS.iter().map(|field| field.name))
                )),
            }
        }
        let (values, mut problems) = Scope::default().read_strictly(&FIELDS, &known);
        problems.extend(labels::problems("defaultLabels", values.get("defaultLabels")));
        let refuses_nothing = *known.get("refuse") == Value::List(Vec::new());
        Self { values, refuses_nothing, problems, warnings }
    }

    /// The settings whose meaning differs between the two.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let differs = |name: &&str| {
            self.values.get(name) != other.values.get(name)
                || other.values.get(name).has_unknown()
                || (*name == "refuse" && self.refuses_nothing != other.refuses_nothing)
        };
        FIELDS.iter().map(|field| field.name).filter(differs).collect()
    }

    pub fn settings(
        &self,
        environment: &Environment,
    ) -> Result<(Policy, Connection), Vec<Problem>> {
        let (ambient, mut problems) = environment.read(|name| self.values.get(name).is_null());
        problems.extend(self.problems.iter().cloned());
        if !problems.is_empty() {
            return Err(problems);
        }
        Ok((self.policy(&ambient), self.connection(&ambient, environment)))
    }

    fn policy(&self, ambient: &Value) -> Policy {
        let (values, defaults) = (&self.values, Policy::default());
        let listed = values.texts_under(&["refuse"]);
        let refused =
            Tag::ALL.iter().filter(|(_, name)| listed.contains(name)).map(|(tag, _)| *tag);
        let patterns = values.texts_under(&["ignoreLabels"]).into_iter();
        let warning_days = values.get("expiryWarningDays").number();
        Policy {
            project: owned(values.get("project")),
            ambient_project: owned(ambient.get("project")),
            default_labels: values.get("defaultLabels").clone(),
            ignore_labels: patterns.filter_map(|pattern| Regex::new(pattern).ok()).collect(),
            refuse: match listed.is_empty() && !self.refuses_nothing {
                true => defaults.refuse,
                false => refused.collect(),
            },
            expiry_warning: warning_days
                .map_or(defaults.expiry_warning, |days| time::Duration::days(days as i64)),
            deletion_policy: owned(values.get("deletionPolicy"))
                .unwrap_or(defaults.deletion_policy),
        }
    }

    fn connection(&self, ambient: &Value, environment: &Environment) -> Connection {
        let setting = |name| {
            Some(self.values.get(name)).filter(|v| !v.is_null()).unwrap_or(ambient.get(name))
        };
        let endpoint = |name| setting(name).text().and_then(|url| Endpoint::parse(url).ok());
        let api = endpoint("endpoint").unwrap_or_default();
        let secret = |name| owned(self.values.get(name)).map(Into::into);
        let token = secret("accessToken").map(|token| Source::Token("gcpcerts:accessToken", token));
        let json = secret("credentials").map(|json| Source::Json("gcpcerts:credentials", json));
        let by_default = (!api.is_plain_http()).then_some(Source::ApplicationDefault);
        let delegates = self.values.texts_under(&["impersonateServiceAccountDelegates"]);
        let impersonation = setting("impersonateServiceAccount").text().map(|name| Impersonation {
            account: fields::account(name).to_owned(),
            delegates: delegates.into_iter().map(|name| fields::account(name).to_owned()).collect(),
            endpoint: endpoint("iamCredentialsCustomEndpoint")
                .and_then(|endpoint| endpoint.custom_root().map(str::to_owned)),
        });
        let access = Access {
            configured: token.or(json),
            ambient: environment.credentials().or(by_default),
            impersonation,
            user_project_override: setting("userProjectOverride").bool().unwrap_or_default(),
            billing_project: owned(setting("billingProject")),
        };
        let per_minute = setting("requestsPerMinute").number().unwrap_or(REQUESTS_PER_MINUTE);
        Connection { endpoint: api, access, requests_per_minute: per_minute as u32 }
    }
}

/// The engine and the SDKs pass lists and maps as JSON text.
fn decode(kind: &Kind, value: &Value) -> Value {
    let is_compound = matches!(kind, Kind::List(_) | Kind::Set(_) | Kind::Labels);
    let text = value.text().filter(|_| is_compound);
    let json = text.and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    json.map_or_else(|| value.clone(), Value::from)
}

fn owned(value: &Value) -> Option<String> {
    value.text().map(str::to_owned)
}
