//! What applies to every certificate field, wherever it is in a resource.

use std::sync::Arc;

use time::OffsetDateTime;

use super::Policy;
use crate::meaning::{Certificate, Chain};
use crate::model::{Field, Kind, Path, Value};

/// A certificate field that could be read.
pub struct PemField {
    pub path: Path,
    pub chain: Arc<Chain>,
    /// The text as it arrived, if a private key was taken out of it.
    pub with_key: Option<Value>,
    is_bundle: bool,
}

/// Takes private keys out of the certificate fields in `inputs`, and returns those fields.
pub fn sweep(fields: &[Field], inputs: &mut Value) -> Vec<PemField> {
    let mut found = Vec::new();
    sweep_block(fields, inputs, &Path::default(), &mut found);
    found
}

fn sweep_block(fields: &[Field], object: &mut Value, path: &Path, found: &mut Vec<PemField>) {
    let Value::Object(entries) = object else { return };
    for (key, value) in entries {
        if let Some(field) = Field::find(fields, key) {
            sweep_value(&field.kind, value, path.key(key), found);
        }
    }
}

fn sweep_value(kind: &Kind, value: &mut Value, path: Path, found: &mut Vec<PemField>) {
    match (kind, &mut *value) {
        (Kind::Block(block), _) => sweep_block(&block.fields, value, &path, found),
        (Kind::List(kind) | Kind::Set(kind), Value::List(items)) => {
            for (at, item) in items.iter_mut().enumerate() {
                sweep_value(kind, item, path.index(at), found);
            }
        }
        (Kind::Map(kind), Value::Object(entries)) => {
            for (key, entry) in entries {
                sweep_value(kind, entry, path.key(key), found);
            }
        }
        (Kind::Chain | Kind::Bundle, Value::Text(text)) => {
            let Ok(chain) = Chain::parse(text) else { return };
            let with_key = chain.had_key().then(|| std::mem::replace(value, chain.to_pem().into()));
            found.push(PemField { path, chain, with_key, is_bundle: matches!(kind, Kind::Bundle) });
        }
        _ => {}
    }
}

impl PemField {
    /// A warning for a chain's leaf, or for each member of a bundle, that is near its end.
    pub fn expiry_warnings(&self, policy: &Policy, now: OffsetDateTime) -> Vec<String> {
        let watched = self.chain.certificates().take(if self.is_bundle { usize::MAX } else { 1 });
        let warn = |certificate: &Certificate| {
            let left = certificate.not_after - now;
            let state = if left.is_negative() {
                format!("expired on {}. Renew it", certificate.expires())
            } else if !certificate.is_valid_at(now) {
                format!("is not valid until {}", certificate.starts())
            } else if left < policy.expiry_warning {
                let days = left.whole_days();
                format!("expires in {days} days, on {}. Renew it", certificate.expires())
            } else {
                return None;
            };
            Some(format!("{}: {} {state}", self.path, certificate.title()))
        };
        watched.filter_map(warn).collect()
    }
}
