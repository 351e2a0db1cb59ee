//! Keeps keys, tokens and other secrets out of text that a person will see.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use zeroize::Zeroizing;

pub const MASK: &str = "[secret]";
/// Any run of this many bytes from a credential is masked, so that it is caught even when a server
/// echoes only part of it, or wraps it differently.
const FRAGMENT_LENGTH: usize = 12;
/// Masking anything shorter would garble messages and protect nothing.
const SHORTEST: usize = 4;

/// Stops at a quote, so that JSON stays JSON when the END line has been cut off.
static KEY_BLOCK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let block = r#"-----BEGIN [A-Z ]*PRIVATE KEY-----[^"-]*(-----END [A-Z ]*PRIVATE KEY-----)?"#;
    Regex::new(block).ok()
});

/// The secrets that one call has handled.
#[derive(Default)]
pub struct Redactor {
    /// Masked where they appear whole. The longest come first, since one may contain another.
    values: BTreeSet<(Reverse<usize>, Box<str>)>,
    /// Masked even in part.
    credentials: Vec<Zeroizing<String>>,
}

impl Redactor {
    /// Adds something that the program marked secret.
    pub fn add_value(&mut self, secret: &str) {
        // The domain under a wildcard shows up by itself in the names of DNS records.
        let forms = [secret, secret.trim_start_matches("*.")].into_iter();
        let forms = forms.filter(|form| form.len() >= SHORTEST);
        self.values.extend(forms.map(|form| (Reverse(form.len()), form.into())));
    }

    /// Adds a token, or a private key in PEM.
    pub fn add_credential(&mut self, secret: &str) {
        self.add_value(secret);
        let body: Zeroizing<String> =
            secret.lines().filter(|line| !line.starts_with("-----")).collect::<String>().into();
        if body.len() >= 2 * FRAGMENT_LENGTH && !self.credentials.contains(&body) {
            self.credentials.push(body);
        }
    }

    pub fn redact(&self, text: &str) -> String {
        let mut text = without_key_blocks(text).into_owned();
        for (_, secret) in &self.values {
            if text.contains(&**secret) {
                text = text.replace(&**secret, MASK);
            }
        }
        let fragments: HashSet<_> = self
            .credentials
            .iter()
            .flat_map(|secret| secret.as_bytes().windows(FRAGMENT_LENGTH))
            .collect();
        let mut masked_until = 0;
        let mut redacted = String::with_capacity(text.len());
        for (at, c) in text.char_indices() {
            let window = text.as_bytes().get(at..at + FRAGMENT_LENGTH);
            if window.is_some_and(|window| fragments.contains(window)) {
                if at >= masked_until {
                    redacted.push_str(MASK);
                }
                masked_until = at + FRAGMENT_LENGTH;
            } else if at >= masked_until {
                redacted.push(c);
            }
        }
        redacted
    }
}

/// Removes private keys and `token` from a successful reply, and leaves the rest of its JSON intact.
pub fn scrub_reply<'a>(reply: &'a str, token: &str) -> Cow<'a, str> {
    let reply = without_key_blocks(reply);
    // Only tests use tokens as short as a word, and such a word may also be the name of an object.
    if token.len() >= 2 * FRAGMENT_LENGTH && reply.contains(token) {
        return reply.replace(token, MASK).into();
    }
    reply
}

fn without_key_blocks(text: &str) -> Cow<'_, str> {
    if !text.contains("PRIVATE KEY-----") {
        return text.into();
    }
    KEY_BLOCK.as_ref().map_or(MASK.into(), |block| block.replace_all(text, MASK))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::key;

    #[test]
    fn a_key_is_masked_however_the_server_mangles_it() {
        let pem = key().serialize_pem();
        let body: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
        let mut redactor = Redactor::default();
        redactor.add_credential(&pem);
        let tail: String = body.chars().skip(70).collect();
        for echo in [pem.clone(), format!("{pem:?}"), pem.replace('\n', " "), body.clone(), tail] {
            let redacted = redactor.redact(&format!("bad request: {echo}, sorry"));
            assert!(redacted.starts_with("bad request: ") && redacted.ends_with(", sorry"));
            assert!(redacted.len() < 36, "{} bytes are left", redacted.len());
        }
    }

    #[test]
    fn a_reply_loses_keys_and_tokens_and_stays_json() {
        let token = "ya29.a-token-of-a-realistic-length";
        let reply =
            serde_json::json!({"a": key().serialize_pem(), "b": token, "c": "kept"}).to_string();
        assert_eq!(scrub_reply(&reply, token), r#"{"a":"[secret]\n","b":"[secret]","c":"kept"}"#);
    }
}
