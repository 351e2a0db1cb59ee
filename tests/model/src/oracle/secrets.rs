//! Looks for secrets in everything that the provider says. All that is in state was said so.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use serde_json::Value;

use super::{Journal, Rule};
use crate::pki::{PKI, digits_of};
use crate::plugin::bag::{any_text, is_secret, reveal};
use crate::plugin::{Stored, TOKEN};

/// Two adjacent pieces of each encoded key, so that a line break cannot hide both, and the token.
static CREDENTIALS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let encodings = PKI.keys.iter().flat_map(|key| key.encodings.iter().zip(key.private_at));
    let pieces =
        encodings.flat_map(|(block, at)| block.base64.as_bytes()[at / 3 * 4..].chunks(16).take(2));
    AhoCorasick::new(pieces.chain([TOKEN.as_bytes()])).expect("a few short patterns")
});

/// Audits an error or a message. `sent` are the inputs of the call that it came from.
pub fn audit_text(journal: &Journal, sent: &Value, text: &str) {
    let is_clean = !CREDENTIALS.is_match(text) && !reveals_description(sent, text);
    journal.require(is_clean, Rule::SecretsStaySecret, || format!("a message leaks: {text}"));
}

/// Audits the state that a call with the inputs `sent` returned.
pub fn audit_state(journal: &Journal, call: &str, urn: &str, sent: &Value, stored: &Stored) {
    let Stored { id, inputs, outputs } = stored;
    journal.note(|| match call {
        "Check" => format!("    Check {urn}: {}", abridge(inputs)),
        "Read" => format!("    Read {urn}: {id} {} {}", abridge(inputs), abridge(outputs)),
        _ => format!("    {call} {urn}: {id} {}", abridge(outputs)),
    });
    let pair = reveal(&sent["selfManaged"]);
    let has = |name: &str| !reveal(&pair[name]).is_null();
    let is_write_only = has("pemPrivateKeyWo") && !has("pemPrivateKey") && !has("privateKeyPem");
    for (part, bag, may_hold_key) in
        [("inputs", inputs, !is_write_only), ("outputs", outputs, false)]
    {
        let leaks = |text: &str, is_secret: bool| {
            (!(is_secret && may_hold_key) && CREDENTIALS.is_match(text))
                || (!is_secret && reveals_description(sent, text))
        };
        journal.require(!any_text(bag, &leaks), Rule::SecretsStaySecret, || {
            format!("the {part} from {call} of {urn} leak: {}", abridge(bag))
        });
    }
}

/// JSON to read in a transcript, with a secret as `{"secret": ...}` and PEM by name.
pub fn abridge(value: &Value) -> Value {
    match value {
        _ if is_secret(value) => Value::from_iter([("secret", abridge(reveal(value)))]),
        Value::String(text) if text.contains("-----BEGIN") => {
            let digits = digits_of(text);
            let keys = PKI.keys.iter().enumerate().filter(|(_, key)| {
                key.encodings.iter().any(|block| digits.contains(&block.base64))
            });
            let names = PKI.names_within(text).into_iter().map(String::from);
            let names: Vec<_> = names.chain(keys.map(|(at, _)| format!("key {at}"))).collect();
            format!("<PEM: {}>", names.join(", ")).into()
        }
        Value::Array(items) => items.iter().map(abridge).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, abridge(value))).collect(),
        other => other.clone(),
    }
}

/// The description stands for any input that a program may mark secret.
fn reveals_description(sent: &Value, text: &str) -> bool {
    let description = &sent["description"];
    let hidden = reveal(description).as_str().filter(|_| is_secret(description));
    hidden.is_some_and(|hidden| !hidden.is_empty() && text.contains(hidden))
}
