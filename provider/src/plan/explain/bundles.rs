//! Which CAs a change adds and removes.

use std::collections::BTreeMap;

use super::line::{Explanation, Tag, list};
use crate::meaning::{Certificate, Chain};
use crate::model::{Kind, Path, Value};
use crate::plan::compare::keys_of_both;

pub fn compare_bundles(kind: &Kind, old: &Value, new: &Value, path: &Path, line: &mut Explanation) {
    match kind {
        Kind::Block(block) => block.fields.iter().for_each(|field| {
            let name = field.name;
            compare_bundles(&field.kind, old.get(name), new.get(name), &path.key(name), line);
        }),
        Kind::Map(kind) => keys_of_both(old, new).into_iter().for_each(|key| {
            compare_bundles(kind, old.get(key), new.get(key), &path.key(key), line);
        }),
        Kind::List(kind) => (0..old.items().len().max(new.items().len())).for_each(|at| {
            compare_bundles(kind, old.item(at), new.item(at), &path.index(at), line);
        }),
        Kind::Set(member) if !new.has_unknown() => {
            let Some(field) = member.bundle_field() else { return };
            let (old, new) = (described(old, field.name), described(new, field.name));
            for (tag, verb, these, those) in
                [(Tag::CaAdded, "gains", &new, &old), (Tag::CaRemoved, "loses", &old, &new)]
            {
                let missing = these.iter().filter(|(pem, _)| !those.contains_key(*pem));
                let missing: Vec<_> = missing.map(|(_, description)| description.clone()).collect();
                if !missing.is_empty() {
                    line.add(tag, format!("{path} {verb} {}", list(&missing)));
                }
            }
        }
        _ => {}
    }
}

/// The certificates of a canonical set, each described, by their PEM.
fn described<'a>(set: &'a Value, field: &str) -> BTreeMap<&'a str, String> {
    let describe = |ca: &Certificate| {
        format!("{} (expires {}, SHA-256 {})", ca.title(), ca.expires(), ca.fingerprint)
    };
    let texts = set.texts_under(&[field]).into_iter();
    texts.filter_map(|pem| Some((pem, describe(Chain::parse(pem).ok()?.leaf())))).collect()
}
