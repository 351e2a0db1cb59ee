//! Domain names. Case and a final dot mean nothing, and Unicode equals its punycode.

use std::collections::BTreeSet;

use idna::AsciiDenyList;

/// The lower-case ASCII form, with no final dot. A leading `*.` is kept.
pub fn canonical(text: &str) -> Result<String, &'static str> {
    const MALFORMED: &str = "is not a domain name. Give a name such as www.example.com or \
                             *.example.com, with no scheme, port or path";
    const TOO_LONG: &str = "is longer than a domain name may be: 253 characters, and 63 between \
                            dots. Shorten it";
    if text.len() > 1024 {
        return Err(TOO_LONG);
    }
    let ascii = idna::domain_to_ascii_cow(text.trim().as_bytes(), AsciiDenyList::URL);
    let ascii = ascii.map_err(|_| MALFORMED)?;
    let name = ascii.strip_suffix('.').unwrap_or(&ascii);
    let labels = || name.strip_prefix("*.").unwrap_or(name).split('.');
    let is_legal = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if labels().any(|label| label.is_empty() || !label.chars().all(is_legal)) {
        return Err(MALFORMED);
    }
    if name.len() > 253 || labels().any(|label| label.len() > 63) {
        return Err(TOO_LONG);
    }
    Ok(name.to_owned())
}

/// The names of one certificate.
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn new(names: &[String]) -> Self {
        Self(names.iter().map(|name| folded(name)).collect())
    }

    /// Whether the certificate can serve `hostname`. A wildcard stands for one label.
    pub fn cover(&self, hostname: &str) -> bool {
        let hostname = folded(hostname);
        let wildcard = hostname.split_once('.').map(|(_, parent)| format!("*.{parent}"));
        self.0.contains(&hostname) || wildcard.is_some_and(|wildcard| self.0.contains(&wildcard))
    }

    /// Whether it can serve all that `other` can.
    pub fn cover_all(&self, other: &Self) -> bool {
        other.0.iter().all(|name| self.cover(name))
    }

    /// The names that `other` lacks.
    pub fn without(&self, other: &Self) -> Vec<String> {
        self.0.difference(&other.0).cloned().collect()
    }
}

fn folded(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}
