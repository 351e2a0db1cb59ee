//! Domain names. Case and a final dot mean nothing, and Unicode equals its punycode.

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

/// Whether a certificate for `names` can serve `hostname`. A wildcard stands for one label.
pub fn covers(names: &[String], hostname: &str) -> bool {
    let hostname = hostname.trim_end_matches('.');
    let wildcard = hostname.split_once('.').map(|(_, parent)| format!("*.{parent}"));
    names.iter().map(|name| name.trim_end_matches('.')).any(|name| {
        name.eq_ignore_ascii_case(hostname)
            || wildcard.as_ref().is_some_and(|wildcard| name.eq_ignore_ascii_case(wildcard))
    })
}
