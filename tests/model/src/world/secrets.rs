//! Puts the halves of a pair into the emulator's Secret Manager.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Method;
use serde_json::{Value, json};

use super::Cloud;
use crate::plugin::bag::reveal;
use crate::program::{Declaration, HOME};

/// Each field that names a version, and the fields that it stands in for.
const SOURCES: [(&str, &[&str]); 2] = [
    ("certificateSecretVersion", &["pemCertificate", "certificatePem"]),
    ("privateKeySecretVersion", &["pemPrivateKey", "pemPrivateKeyWo", "privateKeyPem"]),
];

impl Cloud {
    /// Replaces one half of the pair in `inputs`, or both, with the name of a version that holds
    /// it. That changes no meaning, so the declaration's spelling decides. Returns whether it did.
    pub fn move_to_secrets(&self, declaration: &Declaration, inputs: &mut Value) -> bool {
        let Some(mut pair) = reveal(&inputs["selfManaged"]).as_object().cloned() else {
            return false;
        };
        let (moved, is_numbered) = (declaration.spelling % 7, declaration.spelling % 5 < 2);
        let sources = match moved {
            1 => &SOURCES[..1],
            2 => &SOURCES[1..],
            3 | 4 => &SOURCES[..],
            _ => return false,
        };
        for (source, fields) in sources {
            let half = fields.iter().find_map(|field| pair.remove(*field)).unwrap_or_default();
            let secret = format!("{}-{source}", declaration.slot.name());
            let number = self.publish(&secret, reveal(&half).as_str().unwrap_or_default());
            let version = if is_numbered { &number } else { "latest" };
            let name = format!("projects/{HOME}/secrets/{secret}/versions/{version}");
            pair.insert((*source).into(), name.into());
        }
        inputs["selfManaged"] = pair.into();
        true
    }

    /// Makes `payload` the secret's latest version, unless it is already, and returns its number.
    fn publish(&self, secret: &str, payload: &str) -> String {
        let (secrets, data) = (format!("projects/{HOME}/secrets"), STANDARD.encode(payload));
        let latest = self.get(&format!("{secrets}/{secret}/versions/latest:access"));
        if latest.is_none() {
            let body = json!({"replication": {"automatic": {}}});
            self.call(Method::POST, &format!("{secrets}?secretId={secret}"), body);
        }
        let version = latest.filter(|latest| latest["payload"]["data"] == data).or_else(|| {
            let body = json!({"payload": {"data": data}});
            self.call(Method::POST, &format!("{secrets}/{secret}:addVersion"), body)
        });
        let version = version.expect("the emulator takes a version");
        version["name"].as_str().and_then(|name| name.rsplit('/').next()).unwrap_or_default().into()
    }
}
