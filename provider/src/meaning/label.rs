//! What Google takes as a label.

pub const MOST: usize = 64;
pub const ALPHABET: &str = "at most 63 lower-case letters, digits, `_` and `-`";

pub fn is_key(text: &str) -> bool {
    text.starts_with(is_letter) && is_value(text)
}

pub fn is_value(text: &str) -> bool {
    text.chars().count() <= 63
        && text.chars().all(|c| is_letter(c) || c.is_numeric() || c == '_' || c == '-')
}

/// Letters of scripts that have no case count too.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !c.is_uppercase()
}
