//! Remembers what a text parsed to, since one run meets the same PEM in several calls.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use aws_lc_rs::digest::{SHA256, digest};

use super::Flaw;

/// Room for the chains or keys of a full project, each under a few spellings.
const CAPACITY: usize = 8192;

/// Results by the SHA-256 of their text, so that the text itself is not kept.
pub struct Memo<T>(Mutex<BTreeMap<Vec<u8>, Arc<T>>>);

impl<T> Memo<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn parse(&self, text: &str, parse: fn(&str) -> Result<T, Flaw>) -> Result<Arc<T>, Flaw> {
        let key = digest(&SHA256, text.as_bytes());
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(parsed) = known.get(key.as_ref()) {
            return Ok(Arc::clone(parsed));
        }
        let parsed = Arc::new(parse(text)?);
        if known.len() >= CAPACITY {
            known.clear();
        }
        known.insert(key.as_ref().to_vec(), Arc::clone(&parsed));
        Ok(parsed)
    }
}
